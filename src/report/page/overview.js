// The top of the page: what was recorded, and how healthy it is.

/** @param {Index} index */
function showOverview(index) {
    const name = index.files.join(' → ');
    document.title = `${name} · trace_to_text`;
    byId('trace-name').textContent = name;
    byId('version').textContent = index.version;
    refill(byId('facts'), listFacts(index).map(fact => make('li', '', fact)));

    byId('health').hidden = index.warnings.length === 0;
    showSome(byId('warnings'), index.warnings, 3, text => make('p', 'warning', text));
}

/**
 * @param {Index} index
 * @returns {string[]}
 */
function listFacts({datasets, threads, durationNs}) {
    if (datasets[0].sides.length > 0)
        return datasets[0].values[0].scaleBefore ? ['before is scaled to the total after'] : [];
    /** @type {(kind: string) => Dataset[]} */
    const ofKind = kind => datasets.filter(dataset => dataset.kind === kind);
    /** @type {(kind: string) => number} */
    const stepsOf = kind => sum(ofKind(kind).map(dataset => dataset.totals.length));
    const pids = new Set([...datasets, ...threads].map(owner => owner.pid).filter(Boolean));
    const facts = [
        durationNs >= 1e6 && formatTime(durationNs),
        pids.size > 0 && counted(pids.size, 'process', 'processes'),
        stepsOf('heap') > 0 &&
            `${counted(stepsOf('heap'), 'dump')} of ${counted(ofKind('heap').length, 'heap')}`,
        stepsOf('java_heap') > 0 && counted(stepsOf('java_heap'), 'Java heap graph'),
        ...ofKind('perf').slice(0, 3).map(({values, shown, totals}) => {
            const total = sum(totals);
            return `${formatAmount(values[shown], total)} ${nounOf(values[shown], total)}`;
        }),
    ];
    return facts.flatMap(fact => fact || []);
}
