// A view checked against the data, and the amounts that it selects from a series.

/**
 * @typedef {object} Scene
 * @property {Index} index
 * @property {Source} source
 * @property {Detail} detail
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
    const source = index.sources[wanted.source];
    const isCpu = source.kind === 'cpu';
    const value = source.values.find(({id}) => id === wanted.value) || source.values[source.shown];
    const dump = source.totals[wanted.dump - 1] === undefined ? defaultDump(source) : wanted.dump;
    const thread = isCpu && index.threads[wanted.thread];
    const hasProcess = isCpu && index.threads.some(({process}) => process === wanted.process);
    const view = {
        ...wanted,
        dump,
        from: wanted.from < dump ? wanted.from : 0,
        value: value.id,
        process: thread  ? thread.process
            : hasProcess ? wanted.process
                         : -1,
        thread: thread ? wanted.thread : -1,
        site: index.sites[wanted.site] ? wanted.site : -1,
    };
    return {index, source, detail, view, value, isDifference: view.from > 0 && !isCpu};
}

/**
 * @param {Source} source
 * @returns {number} the last dump, or the peak if all was freed by then
 */
function defaultDump({kind, totals}) {
    if (kind === 'cpu' || totals[totals.length - 1] > 0)
        return totals.length;
    return totals.lastIndexOf(largest(totals)) + 1;
}

/**
 * @param {number[]|Float64Array} numbers
 * @returns {number} at least 0
 */
function largest(numbers) {
    let most = 0;
    for (const number of numbers)
        most = Math.max(most, number);
    return most;
}

/**
 * @param {number[]|Float64Array} numbers
 * @returns {number}
 */
function sum(numbers) {
    let total = 0;
    for (const number of numbers)
        total += number;
    return total;
}

/**
 * Visits the cells of the chosen process and thread, step by step.
 * @param {Scene} scene
 * @param {Series} series
 * @param {Value} value
 * @param {(row: number, step: number, amount: number) => void} visit steps count from 1
 */
function eachCell({index, source, view}, series, value, visit) {
    const cells = series.cells[source.values.indexOf(value)];
    const isKept =
        series.thread.map(thread => view.process < 0 || thread === view.thread ||
                              (view.thread < 0 && index.threads[thread].process === view.process));
    let cell = 0;
    series.cellCounts.forEach((count, step) => {
        for (let row = 0; count > 0; count--, cell++) {
            row += series.rowGaps[cell];
            if (cells[cell] !== 0 && isKept[row])
                visit(row, step + 1, cells[cell]);
        }
    });
}

/**
 * @param {Scene} scene
 * @param {Series} series
 * @param {Value} value
 * @param {number} from
 * @param {number} to
 * @returns {Float64Array} by row, the amount at step `to` less that at step `from`
 */
function amountsBetween(scene, series, value, from, to) {
    const amounts = new Float64Array(series.site.length);
    eachCell(scene, series, value, (row, step, amount) => {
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
            bySite.set(sites.site[row], (bySite.get(sites.site[row]) || 0) + amount);
    });
    return bySite;
}
