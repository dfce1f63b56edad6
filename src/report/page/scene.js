// A view checked against the data, and the amounts that it selects from a sparse table.

/**
 * @typedef {object} Scene
 * @property {Index} index
 * @property {Dataset} dataset
 * @property {Detail} detail
 * @property {Tree} tree the one of the detail's that is shown
 * @property {View} view with its defaults filled in
 * @property {Value} value
 * @property {boolean} isDifference
 */

/**
 * @param {Index} index
 * @param {Detail} detail
 * @param {View} wanted
 * @returns {Scene}
 */
function makeScene(index, detail, wanted) {
    const dataset = index.datasets[wanted.dataset];
    const {values, totals, sides} = dataset;
    const value = values.find(({id}) => id === wanted.value) || values[dataset.shown];
    const hasDump = totals[wanted.dump - 1] !== undefined;
    const dump = hasDump ? wanted.dump : defaultDump(dataset);
    const from = sides.length > 0 && !hasDump ? 1 : wanted.from < dump ? wanted.from : 0;
    const threads = [...new Set(detail.sites.thread)].filter(thread => thread >= 0);
    const thread = threads.includes(wanted.thread) ? wanted.thread : -1;
    const process = thread >= 0 ? index.threads[thread].process : wanted.process;
    const view = {
        ...wanted,
        dump,
        from,
        value: value.id,
        process: threads.some(each => index.threads[each].process === process) ? process : -1,
        thread,
        site: index.sites[wanted.site] ? wanted.site : -1,
        focus: index.frames.func[wanted.focus] === wanted.focus ? wanted.focus : -1,
    };
    const tree = (view.dominators && detail.dominators) || detail.tree;
    const isDifference = from > 0 && !hasSlices(dataset);
    return {index, dataset, detail, tree, view, value, isDifference};
}

/**
 * @param {Dataset} dataset
 * @returns {boolean} whether its steps are slices of time, and not moments
 */
function hasSlices({kind, sides}) {
    return kind === 'perf' && sides.length === 0;
}

/**
 * @param {Dataset} dataset
 * @returns {number} the last step, or a heap's peak if all was freed by then
 */
function defaultDump({kind, sides, totals}) {
    if (kind === 'perf' || sides.length > 0 || totals[totals.length - 1] > 0)
        return totals.length;
    return peakOf(totals);
}

/**
 * @param {number[]} amounts by step
 * @returns {number} the first step, from 1, that has the most
 */
function peakOf(amounts) {
    return Math.max(0, amounts.indexOf(largest(amounts))) + 1;
}

/**
 * Visits the cells of the chosen process and thread, step by step.
 * @param {Scene} scene
 * @param {SparseTable} table
 * @param {Value} value
 * @param {(row: number, step: number, amount: number) => void} visit steps count from 1
 */
function eachCell({index, dataset, view}, table, value, visit) {
    const cells = table.cells[dataset.values.indexOf(value)];
    const isKept =
        table.thread.map(thread => view.process < 0 || thread === view.thread ||
                             (view.thread < 0 && index.threads[thread].process === view.process));
    const {scaleBefore = 1} = value;
    let cell = 0;
    table.cellCounts.forEach((count, step) => {
        for (let row = 0; count > 0; count--, cell++) {
            row += table.rowGaps[cell];
            if (cells[cell] !== 0 && isKept[row])
                visit(row, step + 1, step === 0 ? cells[cell] * scaleBefore : cells[cell]);
        }
    });
}

/**
 * @param {Scene} scene
 * @param {SparseTable} table
 * @param {Value} value
 * @param {number} from
 * @param {number} to
 * @returns {Float64Array} by row, the amount at step `to` less that at step `from`
 */
function amountsBetween(scene, table, value, from, to) {
    const amounts = new Float64Array(table.site.length);
    eachCell(scene, table, value, (row, step, amount) => {
        if (value.isRunning ? step > from && step <= to : step === to)
            amounts[row] += amount;
        else if (!value.isRunning && step === from)
            amounts[row] -= amount;
    });
    return amounts;
}

/**
 * @param {Scene} scene
 * @param {Value} value
 * @param {number} from
 * @param {number} to
 * @returns {Map<number, number>} as amountsBetween, by site
 */
function siteAmounts(scene, value, from, to) {
    const {sites} = scene.detail;
    /** @type {Map<number, number>} */
    const bySite = new Map();
    amountsBetween(scene, sites, value, from, to).forEach((amount, row) => {
        if (amount !== 0)
            addTo(bySite, sites.site[row], amount);
    });
    return bySite;
}

/**
 * @param {Dataset} dataset
 * @param {number} from
 * @param {number} to
 * @returns {string} the times of a stretch of slices are exact, so that `top` can be given them
 */
function describeSteps(dataset, from, to) {
    const {timesNs, startNs, sides, holdsPeaks, dumpNumbers, dumpCount} = dataset;
    if (sides.length > 0)
        return from > 0 ? 'after, less before' : ['before', 'after'][to - 1];
    if (timesNs.length === 0)
        return '';
    if (hasSlices(dataset)) {
        const [start, end] = [from > 0 ? timesNs[from - 1] : startNs, timesNs[to - 1]];
        return `from ${formatTime(start, 9)} to ${formatTime(end, 9)}`;
    }
    const [earlier, later] = [from, to].map(step => `dump ${dumpNumbers[step - 1]}`);
    const end = formatTime(timesNs[to - 1]);
    if (from > 0)
        return `from ${earlier} at ${formatTime(timesNs[from - 1])} to ${later} at ${end}`;
    return `${holdsPeaks ? 'the peak up to ' : ''}${later} of ${dumpCount}, at ${end}`;
}
