// What the table beside the flame graph lists: the sites, or the functions.

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} heading
 * @property {Value} value
 * @property {Map<number, number>} amounts by row
 * @property {boolean} [isChange] signed, and sorted by its size
 * @property {boolean} [overlaps] its rows share bytes or samples, so it has no total
 */

/**
 * @typedef {object} Listing
 * @property {string} heading
 * @property {number[]} rows -1 is for all that was folded
 * @property {Column[]} columns
 * @property {boolean} [isRanked] the rows come in their order
 * @property {Column} main which has the shares, and otherwise orders the rows
 * @property {Map<number, number>[]} tieBreakers amounts by row, the most decisive first
 * @property {number} whole what the shares are of
 * @property {number} chosen a row, or -1
 * @property {(row: number) => {name: string, label: string, note: string}} describe
 * @property {(row: number) => Partial<View>} choose
 */

/**
 * @param {Scene} scene
 * @returns {Column[]} that of what Java classes retain, or none
 */
function retainedColumns({view: {from, dump}, dataset, detail: {retention}}) {
    const value = dataset.values.find(({unit}) => unit === 'bytes');
    if (!retention || !value)
        return [];
    const amounts = new Map(retention[dump - 1].retained);
    for (const [site, bytes] of from > 0 ? retention[from - 1].retained : [])
        addTo(amounts, site, -bytes);
    const isChange = from > 0;
    return [{id: 'retained', heading: 'Retained', value, amounts, isChange, overlaps: true}];
}

/**
 * @param {Scene} scene
 * @returns {Column[]} the main one last in a difference, and else first
 */
function siteColumns(scene) {
    const {view: {from, dump}, value, dataset} = scene;
    /** @type {(id: string, heading: string, value: Value, from: number, to: number) => Column} */
    const column = (id, heading, value, from, to) =>
        ({id, heading, value, amounts: siteAmounts(scene, value, from, to)});
    if (scene.isDifference) {
        return [
            column('before', 'Before', value, 0, from),
            column('after', 'After', value, 0, dump),
            {...column('change', 'Change', value, from, dump), isChange: true},
        ];
    }
    const others = dataset.values.filter(
        other => other !== value && (dataset.kind !== 'heap' || other.unit === value.unit));
    return [value, ...others].map(each => column(each.id, each.heading, each, from, dump));
}

/**
 * @param {Scene} scene
 * @param {Column[]} columns
 * @returns {Map<number, number>[]} what orders equal rows in `top` and `diff`
 */
function siteTieBreakers(scene, [first, second]) {
    const {view: {from, dump}, dataset, isDifference} = scene;
    const allocated = dataset.values.filter(({id}) => id === 'alloc_space')
                          .map(value => siteAmounts(scene, value, from, dump));
    return isDifference ? [...allocated, second.amounts, first.amounts] : allocated;
}

/**
 * @param {Scene} scene
 * @returns {Listing} of a difference, only the sites that changed
 */
function listSites(scene) {
    const {index: {sites}, dataset, detail, view, value, isDifference} = scene;
    const columns = siteColumns(scene), main = columns[isDifference ? columns.length - 1 : 0];
    const rows = new Set((isDifference ? [main] : columns)
                             .flatMap(({amounts}) => [...amounts.keys()].filter(
                                          site => Math.round(amounts.get(site) || 0))));
    const matches = makeMatcher(view.search);
    const isListed = /** @param {number} site */ site => (site >= 0 && site === view.site) ||
        (rows.has(site) && (!matches || (site >= 0 && Object.values(sites[site]).some(matches))));
    const isRanked = isDifference && !!detail.diffRows && value === dataset.values[dataset.shown];
    const isNoise = new Map(isRanked ? detail.diffRows : []);
    /** @type {Listing['describe']} */
    const describe = site => {
        if (site < 0)
            return {name: '', label: siteCaption(scene, site), note: 'each too small to list'};
        const noise = isNoise.get(site) ? 'within sampling noise' : '';
        return {...sites[site], note: joinFacts(sites[site].note, noise)};
    };
    return {
        heading: dataset.kind === 'java_heap' ? 'Class' : 'Site',
        rows: [...new Set([...isNoise.keys(), ...rows, view.site])].filter(isListed),
        isRanked,
        columns: [...columns, ...retainedColumns(scene)],
        main,
        tieBreakers: siteTieBreakers(scene, columns),
        whole: sum([...main.amounts.values()].map(Math.abs)),
        chosen: view.site,
        describe,
        choose: site => toggleSite(view, site),
    };
}

/**
 * @param {Stacks} stacks
 * @param {(frame: number) => boolean} isListed
 * @returns {Map<number, number>} by function, the stacks through it, each counted once
 */
function functionTotals({scene, frames, parents, leaves}, isListed) {
    const {func} = scene.index.frames, callees = new Callees(leaves, parents);
    /** @type {Map<number, number>} */
    const totals = new Map();
    const timesOnStack = new Int32Array(func.length);
    // A negative entry is the return from that node.
    const waiting = callees.of(0);
    for (let node; (node = waiting.pop());) {
        const frame = frames[Math.abs(node)];
        timesOnStack[func[frame]] += Math.sign(node);
        if (node < 0)
            continue;
        if (timesOnStack[func[frame]] === 1 && isListed(frame))
            addTo(totals, func[frame], callees.grown[node] - callees.shrunk[node]);
        waiting.push(-node);
        callees.of(node).forEach(callee => waiting.push(callee));
    }
    return totals;
}

/**
 * @param {Scene} scene
 * @param {Stacks} stacks
 * @param {boolean[]|null} matches by frame; a search lists hidden functions too
 * @returns {Listing}
 */
function listFunctions({index, view, value, isDifference: isChange}, stacks, matches) {
    const {strings, frames: {func, flags, name, label, library}} = index;
    const isListed = /** @param {number} frame */ frame =>
        !(flags[frame] & FRAME.group) && (matches ? matches[frame] : !stacks.isHidden(frame));
    const owners =
        stacks.nearest(node => stacks.shownNodes[node] === node || isListed(stacks.frames[node]));
    /** @type {Map<number, number>} */
    const own = new Map();
    for (const {node, grown, shrunk} of stacks.leaves.filter(leaf => owners[leaf.node] > 0))
        addTo(own, func[stacks.frames[owners[node]]], grown - shrunk);
    const totals = functionTotals(stacks, isListed);
    const main = {id: 'self', heading: 'Self', value, amounts: own, isChange};
    return {
        heading: 'Function',
        rows: [...totals.keys()].filter(row => totals.get(row) || own.get(row)),
        columns: [main, {...main, id: 'total', heading: 'Total', amounts: totals, overlaps: true}],
        main,
        tieBreakers: [totals],
        whole: stacks.whole.size,
        chosen: view.focus,
        describe: row => ({
            name: strings[name[row]],
            label: strings[label[row]],
            note: joinFacts(strings[library[row]], stacks.isHidden(row) && 'hidden'),
        }),
        choose: row => row === view.focus ? {...UNZOOMED, focus: -1} : focusOn(index, row),
    };
}
