// The timeline's data: a source's largest sites, step by step.

/**
 * @typedef {object} Band
 * @property {number} site -1 for all the others
 * @property {string} colour its name in the theme
 * @property {Float64Array} amounts by step
 */

/**
 * @param {Scene} scene
 * @returns {number[]} by their peaks, as many as there are colours
 */
function largestSites(scene) {
    const {detail: {sites}, value} = scene;
    /** @type {Map<number, {now: number, peak: number}>} */
    const sizes = new Map();
    eachCell(scene, sites, value, (row, _, amount) => {
        const size = sizes.get(sites.site[row]) || {now: 0, peak: 0};
        size.now = value.isRunning ? size.now + amount : amount;
        size.peak = Math.max(size.peak, size.now);
        sizes.set(sites.site[row], size);
    });
    sizes.delete(-1);
    const ranked = [...sizes].sort((a, b) => b[1].peak - a[1].peak);
    return ranked.slice(0, PALETTE_SIZE).map(([site]) => site);
}

/**
 * @param {Scene} scene
 * @returns {Band[]} from the bottom up
 */
function makeBands(scene) {
    const {detail: {sites}, value, source} = scene;
    /** @type {(site: number, colour: string) => Band} */
    const makeBand = (site, colour) =>
        ({site, colour, amounts: new Float64Array(source.totals.length)});
    const bands = largestSites(scene).map((site, rank) => makeBand(site, `series-${rank}`));
    const others = makeBand(-1, 'series-other');
    const bandOfRow = sites.site.map(site => bands.find(band => band.site === site) || others);
    eachCell(scene, sites, value,
             (row, step, amount) => bandOfRow[row].amounts[step - 1] += amount);
    if (source.kind !== 'cpu') {
        for (const {amounts} of value.isRunning ? [...bands, others] : []) {
            for (let step = 1; step < amounts.length; step++)
                amounts[step] += amounts[step - 1];
        }
        // With the steadiest at the bottom, a passing peak does not bend the shape of a leak.
        /** @type {(band: Band) => number} */
        const steadiness = ({amounts}) => sum(amounts) / (largest(amounts) || 1);
        bands.sort((a, b) => steadiness(b) - steadiness(a));
    }
    return [...bands, others].filter(({amounts}) => largest(amounts) > 0);
}

/**
 * @param {Band[]} bands
 * @param {number} site
 * @returns {string} the name of one of the theme's colours
 */
function bandColour(bands, site) {
    const band = bands.find(each => each.site === site);
    return band ? band.colour : 'series-other';
}

/**
 * @param {Index} index
 * @param {number} site
 * @returns {string}
 */
function siteLabel(index, site) {
    return site < 0 ? 'Other sites' : shortName(index.sites[site].name);
}
