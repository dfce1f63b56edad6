// The top of the page: what was recorded, and how healthy it is.

/** @param {Index} index */
function showOverview(index) {
    document.title = `${index.name} · trace_to_text`;
    byId('trace-name').textContent = index.name;
    byId('version').textContent = index.version;
    refill(byId('facts'), listFacts(index).map(fact => make('li', '', fact)));

    byId('health').hidden = index.warnings.length === 0;
    showSome(byId('warnings'), index.warnings, 3, text => make('p', 'warning', text));
}

/**
 * @param {Index} index
 * @returns {string[]}
 */
function listFacts({sources, threads, durationNs}) {
    /** @type {(kind: string) => Source[]} */
    const ofKind = kind => sources.filter(source => source.kind === kind);
    /** @type {(kind: string) => number} */
    const stepsOf = kind => sum(ofKind(kind).map(source => source.totals.length));
    const dumped = sources.filter(source => source.kind !== 'cpu');
    const pids = new Set([...dumped, ...threads].map(owner => owner.pid));
    const facts = [
        durationNs >= 1e6 && formatTime(durationNs),
        counted(pids.size, 'process', 'processes'),
        stepsOf('heap') > 0 &&
            `${counted(stepsOf('heap'), 'dump')} of ${counted(ofKind('heap').length, 'heap')}`,
        stepsOf('java') > 0 && counted(stepsOf('java'), 'Java heap graph'),
        ...ofKind('cpu').map(source => counted(sum(source.totals), 'CPU sample')),
    ];
    return facts.flatMap(fact => fact || []);
}
