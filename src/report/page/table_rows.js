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
 * @property {Column} main which orders the rows at first, and has the shares
 * @property {number} whole what the shares are of
 * @property {number} chosen a row, or -1
 * @property {(row: number) => {name: string, label: string, note: string}} describe
 * @property {(row: number) => Partial<View>} choose
 */

/**
 * @param {Scene} scene
 * @returns {Column[]} the main one last in a difference, and else first
 */
function siteColumns(scene) {
    const {view: {from, dump}, value, dataset, detail: {retention}} = scene;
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
    const columns = [value, ...others].map(each => column(each.id, each.heading, each, from, dump));
    const bytes = dataset.values.find(({unit}) => unit === 'bytes');
    if (!retention || !bytes)
        return columns;
    const amounts = new Map(retention[dump - 1].retained);
    return [
        ...columns, {id: 'retained', heading: 'Retained', value: bytes, amounts, overlaps: true}
    ];
}

/**
 * @param {Scene} scene
 * @returns {Listing} of a difference, only the sites that changed
 */
function listSites(scene) {
    const {index: {sites}, dataset, detail, view, isDifference} = scene;
    const columns = siteColumns(scene), main = columns[isDifference ? columns.length - 1 : 0];
    const present =
        (isDifference ? [main] : columns.filter(({overlaps}) => !overlaps))
            .flatMap(({amounts}) => [...amounts].filter(([, amount]) => Math.round(amount) !== 0))
            .map(([site]) => site);
    const matches = makeMatcher(view.search);
    const rows =
        present.filter(site => !matches || (site >= 0 && Object.values(sites[site]).some(matches)));
    const noisy = new Set(isDifference ? detail.noisySites : []);
    return {
        heading: dataset.kind === 'java_heap' ? 'Class' : 'Site',
        rows: [...new Set(view.site < 0 ? rows : [...rows, view.site])],
        columns,
        main,
        whole: sum([...main.amounts.values()].map(Math.abs)),
        chosen: view.site,
        describe: site =>
            site < 0 ? {name: '', label: 'Other sites', note: 'each too small to list'} : {
                ...sites[site],
                note: joinFacts(sites[site].note, noisy.has(site) && 'within sampling noise')
            },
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
