// The list of heaps and sampled events, each with its own small timeline.

/**
 * @param {Dataset} dataset
 * @returns {[string, string]} the amount that its view opens on, and which amount that is
 */
function headlineOf(dataset) {
    const {totals, values, shown, sides, holdsPeaks} = dataset, value = values[shown];
    if (sides.length > 0)
        return [
            formatAmount(value, totals[1] - totals[0] * (value.scaleBefore || 1), true), 'change'
        ];
    if (hasSlices(dataset))
        return [formatAmount(value, sum(totals)), 'total'];
    const dump = defaultDump(dataset);
    const isPeak = holdsPeaks || dump < totals.length;
    return [formatAmount(value, totals[dump - 1]), isPeak ? 'peak' : 'last'];
}

/**
 * @param {Index} index
 * @param {number} chosen
 * @param {Navigate} navigate
 */
function showDatasets(index, chosen, navigate) {
    const {datasets} = index, filter = control('dataset-filter');
    const matches = makeMatcher(filter.value);
    byId('datasets').hidden = datasets.length < 2;
    filter.hidden = datasets.length < 8;
    filter.oninput = () => showDatasets(index, chosen, navigate);

    const ids = [...datasets.keys()].filter(
        id => !matches || matches(`${datasets[id].title} ${datasets[id].subtitle}`));
    showSome(byId('dataset-list'), ids, Math.max(50, ids.indexOf(chosen) + 10), id => {
        const {title, subtitle, timesNs, totals} = datasets[id];
        const [amount, which] = headlineOf(datasets[id]);
        // How the reader looks stays: the value, the search, the direction and the switch.
        const open = () => navigate({
            ...UNZOOMED,
            dataset: id,
            dump: 0,
            from: 0,
            process: -1,
            thread: -1,
            site: -1,
            focus: -1
        });
        const button = makeButton('dataset', open, make('span', 'name', title),
                                  make('b', '', make('span', 'note', which), ` ${amount}`),
                                  make('span', 'note', subtitle),
                                  hasTimeline(datasets[id]) ? makeSparkline(timesNs, totals) : '');
        button.title = joinFacts(title, subtitle);
        button.dataset.key = String(id);
        button.setAttribute('aria-pressed', String(id === chosen));
        return button;
    });
    scrollWithin(byId('dataset-list'), byId('dataset-list').querySelector('[aria-pressed="true"]'));
}
