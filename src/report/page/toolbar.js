// The controls around the flame graph, and the heading above the timeline.

/**
 * The buttons that choose one thing, with the change that each makes. One is pressed when the view
 * has what it would set.
 * @type {Record<string, Partial<View>>}
 */
const SEGMENTS = {
    'top-down': {up: false, focus: -1},
    'bottom-up': {up: true, focus: -1},
    'by-paths': {dominators: false},
    'by-dominators': {dominators: true},
    'side-change': {from: 1, dump: 2},
    'side-before': {from: 0, dump: 1},
    'side-after': {from: 0, dump: 2},
    'list-sites': {functions: false},
    'list-functions': {functions: true},
};

/** @param {Navigate} navigate */
function startToolbar(navigate) {
    /**
     * @type {(id: string, event: string, change: (it: HTMLInputElement) => Partial<View>) => void}
     */
    const on = (id, event, change) =>
        byId(id).addEventListener(event, () => navigate(change(control(id))));
    for (const [id, change] of Object.entries(SEGMENTS))
        on(id, 'click', () => 'up' in change ? {...UNZOOMED, ...change} : change);
    on('value', 'change', ({value}) => ({value}));
    on('process', 'change', ({value}) => ({...UNZOOMED, process: Number(value), thread: -1}));
    on('thread', 'change', ({value}) => ({...UNZOOMED, thread: Number(value)}));
    on('hide-runtime', 'change', ({checked}) => ({runtime: !checked}));
    on('find-functions', 'click', () => ({functions: true}));
    on('clear-range', 'click', () => ({from: 0, dump: 0}));
    on('clear-site', 'click', () => ({...UNZOOMED, site: -1}));
    on('clear-focus', 'click', () => ({...UNZOOMED, focus: -1}));
    on('clear-zoom', 'click', () => ({zoom: ''}));
}

/**
 * @param {string} id
 * @param {[string|number, string][]} choices values and labels; without two, it is hidden
 * @param {string|number} chosen
 */
function fillSelect(id, choices, chosen) {
    refill(byId(id), choices.map(([value, label]) => new Option(label, String(value))));
    control(id).value = String(chosen);
    byId(id).hidden = choices.length < 2;
}

/**
 * @param {Scene} scene
 * @param {'process'|'thread'} level
 * @returns {[number, string][]} the busiest in the chosen time first, after a choice of all
 */
function threadChoices(scene, level) {
    const {index: {threads}, detail: {sites}, view, value} = scene;
    const isByThread = level === 'thread';
    if (isByThread && view.process < 0)
        return [];
    const whole = {...scene, view: {...view, process: isByThread ? view.process : -1, thread: -1}};
    const amounts = amountsBetween(whole, sites, value, view.from, view.dump);
    /** @type {Map<number, {label: string, amount: number}>} */
    const owners = new Map();
    sites.thread.forEach((id, row) => {
        if (id < 0 || (isByThread && threads[id].process !== view.process))
            return;
        const {process, processLabel, label} = threads[id];
        remember(owners, isByThread ? id : process,
                 () => ({label: isByThread ? label : processLabel, amount: 0}))
            .amount += amounts[row];
    });
    /** @type {[number, string][]} */
    const choices =
        [...owners]
            .filter(([id, {amount}]) => amount > 0 || id === view[level])
            .sort((a, b) => b[1].amount - a[1].amount)
            .map(([id, {label, amount}]) => [id, joinFacts(label, formatAmount(value, amount))]);
    if ([...owners.values()].every(({label}) => !label))
        return [];
    return [[-1, isByThread ? 'All threads' : 'All processes'], ...choices];
}

/** @param {Scene} scene */
function showChoices(scene) {
    const {dataset, view} = scene;
    fillSelect('value', dataset.values.map(({id, label}) => [id, label]), view.value);
    fillSelect('process', threadChoices(scene, 'process'), view.process);
    fillSelect('thread', threadChoices(scene, 'thread'), view.thread);
}

/** @param {Scene} scene */
function showToolbar({dataset, detail, view}) {
    for (const [id, change] of Object.entries(SEGMENTS)) {
        const isPressed = Object.entries(change).every(
            ([key, value]) => view[/** @type {keyof View} */ (key)] === value);
        byId(id).setAttribute('aria-pressed', String(isPressed));
    }
    control('hide-runtime').checked = !view.runtime;
    byId('runtime-switch').hidden = byId('lists').hidden = dataset.kind === 'java_heap';
    byId('java-trees').hidden = !detail.dominators;
    byId('sides').hidden = dataset.sides.length === 0;
}

/** @param {Scene} scene */
function showHeading(scene) {
    const {dataset, view} = scene, {title, subtitle, intervalBytes, holdsPeaks} = dataset;
    byId('dataset-title').textContent = title;
    byId('dataset-subtitle').textContent =
        joinFacts(subtitle, intervalBytes > 1 && `sampled every ${formatBytes(intervalBytes)}`,
                  holdsPeaks && 'recorded at its peak (dump_at_max)');
    const hint = hasSlices(dataset) ? 'Drag to choose a stretch of time'
                                    : 'Click a dump, or drag to compare';
    byId('timeline-hint').textContent =
        view.site >= 0 ? `Only ${siteCaption(scene, view.site)}` : hint;
    byId('timeline-hint').hidden = byId('history').hidden = !hasTimeline(dataset);
    byId('peak').hidden = !hasTimeline(dataset) || hasSlices(dataset);
    byId('bars').hidden = hasTimeline(dataset);
}
