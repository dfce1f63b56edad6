// The timeline's data: a source's largest sites, step by step.

/** @typedef {{site: number, amounts: Float64Array}} Band site -1 is all the others */

/**
 * @param {Scene} scene
 * @returns {number[]} the sites that are largest at any time, the longest lived first
 */
function largestSites(scene) {
    const {detail: {sites}, value, source} = scene;
    /** @type {Map<number, {now: number, peak: number, area: number}>} */
    const sizes = new Map();
    eachCell(scene, sites, value, (row, step, amount) => {
        const size = sizes.get(sites.site[row]) || {now: 0, peak: 0, area: 0};
        size.now = value.isRunning ? size.now + amount : amount;
        size.peak = Math.max(size.peak, size.now);
        size.area += value.isRunning ? amount * (source.totals.length + 1 - step) : amount;
        sizes.set(sites.site[row], size);
    });
    sizes.delete(-1);
    const chosen = [...sizes]
                       .filter(([, {peak}]) => peak > 0)
                       .sort((a, b) => b[1].peak - a[1].peak)
                       .slice(0, PALETTE_SIZE);
    if (source.kind === 'cpu' || source.totals.length === 1)
        return chosen.map(([site]) => site);
    return chosen.sort((a, b) => b[1].area / b[1].peak - a[1].area / a[1].peak)
        .map(([site]) => site);
}

/**
 * @param {Scene} scene
 * @returns {Band[]} from the bottom up
 */
function makeBands(scene) {
    const {detail: {sites}, value, source} = scene;
    const chosen = [...largestSites(scene), -1];
    const bands = chosen.map(site => ({site, amounts: new Float64Array(source.totals.length)}));
    const bandOfRow =
        sites.site.map(site => bands[chosen.indexOf(site)] || bands[bands.length - 1]);
    eachCell(scene, sites, value,
             (row, step, amount) => bandOfRow[row].amounts[step - 1] += amount);
    for (const {amounts} of value.isRunning && source.kind !== 'cpu' ? bands : []) {
        for (let step = 1; step < amounts.length; step++)
            amounts[step] += amounts[step - 1];
    }
    return bands.filter(({amounts}) => largest(amounts) > 0);
}

/**
 * @param {Band[]} bands
 * @param {number} site
 * @returns {string} the name of one of the theme's colours
 */
function bandColour(bands, site) {
    const place = site < 0 ? -1 : bands.findIndex(band => band.site === site);
    return place < 0 ? 'series-other' : `series-${place}`;
}

/**
 * @param {Index} index
 * @param {number} site
 * @returns {string}
 */
function siteLabel(index, site) {
    return site < 0 ? 'Other sites' : shortName(index.sites[site].name);
}
