// The controls around the flame graph, and the lines that say what it shows.

/**
 * @param {string} id
 * @returns {HTMLInputElement} or a select, which has what we use of one
 */
function control(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {Navigate} navigate */
function startToolbar(navigate) {
    /**
     * @type {(id: string, event: string, change: (it: HTMLInputElement) => Partial<View>) => void}
     */
    const on = (id, event, change) =>
        byId(id).addEventListener(event, () => navigate(change(control(id))));
    on('value', 'change', ({value}) => ({value}));
    on('process', 'change', ({value}) => ({process: Number(value), thread: -1, zoom: ''}));
    on('thread', 'change', ({value}) => ({thread: Number(value), zoom: ''}));
    on('top-down', 'click', () => ({up: false, zoom: ''}));
    on('bottom-up', 'click', () => ({up: true, zoom: ''}));
    on('hide-runtime', 'change', ({checked}) => ({runtime: !checked, zoom: ''}));
    on('search', 'input', ({value}) => ({search: value}));
    on('clear-range', 'click', () => ({from: 0, dump: 0}));
    on('clear-site', 'click', () => ({site: -1, zoom: ''}));
    on('clear-zoom', 'click', () => ({zoom: ''}));
    addEventListener('keydown', event => {
        const isTyping = event.target instanceof HTMLInputElement && event.target.type === 'search';
        if (event.key === '/' && !isTyping) {
            event.preventDefault();
            control('search').select();
        }
    });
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
 * @returns {[number, string][]} the busiest first, after a choice of all
 */
function threadChoices(scene, level) {
    const {index, detail: {sites}, source, view, value} = scene;
    if (source.kind !== 'cpu' || (level === 'thread' && view.process < 0))
        return [];
    const whole = {
        ...scene,
        view: {...view, process: level === 'thread' ? view.process : -1, thread: -1}
    };
    /** @type {Map<number, {name: string, samples: number}>} */
    const owners = new Map();
    eachCell(whole, sites, value, (row, _, samples) => {
        const {process, processName, pid, name, tid} = index.threads[sites.thread[row]];
        const id = level === 'thread' ? sites.thread[row] : process;
        const owner = owners.get(id) || {
            name: level === 'thread' ? `${name} (tid ${tid})`
                                     : `${programName(processName)} (pid ${pid})`,
            samples: 0,
        };
        owner.samples += samples;
        owners.set(id, owner);
    });
    const ranked = [...owners].sort((a, b) => b[1].samples - a[1].samples);
    /** @type {[number, string][]} */
    const choices =
        ranked.map(([id, {name, samples}]) => [id, joinFacts(name, formatCount(samples))]);
    return [[-1, level === 'thread' ? 'All threads' : 'All processes'], ...choices];
}

/**
 * Fills the heading and the lists, which change only with the source, value and thread.
 * @param {Scene} scene
 */
function showChoices(scene) {
    const {source, view} = scene;
    const interval =
        source.intervalBytes > 1 && `sampled every ${formatBytes(source.intervalBytes)}`;
    byId('source-title').textContent = sourceTitle(source);
    byId('source-subtitle').textContent = joinFacts(sourceSubtitle(source), interval);
    byId('timeline-hint').textContent = source.kind === 'cpu'
        ? 'Drag to choose a stretch of time'
        : 'Click a dump, or drag between two to compare them';
    byId('timeline-hint').hidden = source.totals.length < 2;
    fillSelect('value', source.values.map(({id, label}) => [id, label]), view.value);
    fillSelect('process', threadChoices(scene, 'process'), view.process);
    fillSelect('thread', threadChoices(scene, 'thread'), view.thread);
}

/**
 * @param {Scene} scene
 * @param {CallTree} tree
 * @param {boolean[]|null} matches
 */
function showToolbar(scene, tree, matches) {
    const {source, view} = scene;
    byId('top-down').setAttribute('aria-pressed', String(!view.up));
    byId('bottom-up').setAttribute('aria-pressed', String(view.up));
    control('hide-runtime').checked = !view.runtime;
    byId('runtime-switch').hidden = source.kind === 'java';
    if (control('search').value !== view.search)
        control('search').value = view.search;
    byId('matched').textContent = matches ? describeMatches(tree, matches) : '';
}

/**
 * @param {CallTree} tree
 * @param {boolean[]} matches
 * @returns {string}
 */
function describeMatches(tree, matches) {
    const {size, net} = tree.measureMatches(matches);
    const amount = formatAmount(tree.scene.value, net, tree.scene.isDifference);
    return size === 0 ? 'No match' : joinFacts(formatShare(size, tree.root.size), amount);
}

/**
 * The lines above and below the flame graph.
 * @param {Scene} scene
 * @param {CallTree} tree
 */
function showCaptions(scene, tree) {
    const {index, source, detail, view, value, isDifference} = scene;
    byId('total').textContent = formatAmount(value, tree.root.net, isDifference);
    byId('total').title = formatCount(tree.root.net);
    byId('shown').textContent =
        joinFacts(value.label.toLowerCase(), describeSteps(scene, view.from, view.dump));
    const isCut = source.kind === 'cpu' && view.dump < source.totals.length;
    byId('clear-range').hidden = view.from === 0 && !isCut;
    byId('clear-range').textContent = isDifference ? 'Difference' : 'Time range';
    byId('clear-site').hidden = view.site < 0;
    byId('clear-site').replaceChildren(make('span', 'name', siteLabel(index, view.site)));
    byId('clear-zoom').hidden = tree.follow(view.zoom) === tree.root;

    byId('difference-key').hidden = !isDifference;
    byId('inlined-key').hidden = !index.frames.flags.some(flags => flags & FRAME.inlined);
    byId('unnamed-key').hidden = !index.frames.flags.some(flags => flags & FRAME.unnamed);
    byId('colour-key').hidden = isDifference;
    byId('colour-key').textContent =
        `Coloured by ${source.kind === 'java' ? 'package' : 'library'}`;
    byId('folded').hidden = detail.foldedBelowPpm === 0;
    byId('folded').textContent = `Frames and sites below ${detail.foldedBelowPpm / 1e4}% are ` +
        'folded together to keep this file small. Totals are exact, but a search sees only ' +
        'the frames that remain.';
}
