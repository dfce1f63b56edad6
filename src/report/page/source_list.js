// The list of heaps and CPU samples, each with its own small timeline.

/**
 * @param {Index} index
 * @param {number} chosen
 * @param {Navigate} navigate
 */
function showSources(index, chosen, navigate) {
    const filter = /** @type {HTMLInputElement} */ (byId('source-filter'));
    const wanted = filter.value.trim().toLowerCase();
    byId('sources').hidden = index.sources.length < 2;
    filter.hidden = index.sources.length < 8;
    filter.oninput = () => showSources(index, chosen, navigate);

    const ids = [...index.sources.keys()].filter(id => {
        const source = index.sources[id];
        const text = `${source.process} ${sourceTitle(source)} ${sourceSubtitle(source)}`;
        return text.toLowerCase().includes(wanted);
    });
    showSome(byId('source-list'), ids, Math.max(50, ids.indexOf(chosen) + 10), id => {
        const source = index.sources[id];
        const amount =
            source.kind === 'cpu' ? sum(source.totals) : source.totals[defaultDump(source) - 1];
        const button = makeButton('source', () => navigate({...DEFAULT_VIEW, source: id}),
                                  make('span', 'name', sourceTitle(source)),
                                  make('b', '', formatAmount(source.values[source.shown], amount)),
                                  make('span', 'note', sourceSubtitle(source)),
                                  makeSparkline(source.timesNs, source.totals));
        button.title = source.process;
        button.dataset.key = String(id);
        button.setAttribute('aria-pressed', String(id === chosen));
        return button;
    });
}
