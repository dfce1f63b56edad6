// The timeline's data: a dataset's largest sites, step by step.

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
        const size = remember(sizes, sites.site[row], () => ({now: 0, peak: 0}));
        size.now = value.isRunning ? size.now + amount : amount;
        size.peak = Math.max(size.peak, size.now);
    });
    sizes.delete(-1);
    const ranked = [...sizes].sort((a, b) => b[1].peak - a[1].peak);
    return ranked.slice(0, PALETTE_SIZE).map(([site]) => site);
}

/**
 * @param {Scene} scene
 * @returns {Band[]} from the bottom up. A chosen site has one, however small it is.
 */
function makeBands(scene) {
    const {detail: {sites}, value, dataset, view} = scene;
    /** @type {(site: number, colour: string) => Band} */
    const makeBand = (site, colour) =>
        ({site, colour, amounts: new Float64Array(dataset.totals.length)});
    const bands = largestSites(scene).map((site, rank) => makeBand(site, `series-${rank}`));
    if (view.site >= 0 && !bands.some(({site}) => site === view.site))
        bands.push(makeBand(view.site, 'accent'));
    const others = makeBand(-1, 'series-other');
    const bandOfRow = sites.site.map(site => bands.find(band => band.site === site) || others);
    eachCell(scene, sites, value,
             (row, step, amount) => bandOfRow[row].amounts[step - 1] += amount);
    if (!hasSlices(dataset)) {
        for (const {amounts} of value.isRunning ? [...bands, others] : []) {
            for (let step = 1; step < amounts.length; step++)
                amounts[step] += amounts[step - 1];
        }
        // With the steadiest at the bottom, a passing peak does not bend the shape of a leak.
        /** @type {(band: Band) => number} */
        const steadiness = ({amounts}) => sum(amounts) / (largest(amounts) || 1);
        bands.sort((a, b) => steadiness(b) - steadiness(a));
    }
    return [...bands, others].filter(({site, amounts}) =>
                                         largest(amounts) > 0 || (site >= 0 && site === view.site));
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
 * @param {Scene} scene
 * @param {Band[]} bands
 * @param {Band} band
 * @returns {HTMLElement[]} its swatch and its name
 */
function makeBandKey(scene, bands, {site, colour}) {
    const caption = siteCaption(scene, site, bands.map(band => band.site));
    return [makeSwatch(colour), make('span', 'name', caption)];
}

/**
 * @param {Scene} scene
 * @param {Band[]} bands
 * @param {Navigate} navigate
 */
function showLegend(scene, bands, navigate) {
    const {view} = scene;
    refill(byId('legend'), bands.map(band => {
        const {site} = band;
        const button = makeButton('key', () => navigate(toggleSite(view, site)),
                                  ...makeBandKey(scene, bands, band));
        button.dataset.key = String(site);
        button.disabled = site < 0;
        button.setAttribute('aria-pressed', String(site >= 0 && site === view.site));
        return button;
    }));
}

/**
 * What has no timeline gets a bar: the only step, or each side of a comparison.
 * @param {Scene} scene
 * @param {Band[]} bands
 */
function showBars({dataset: {sides, totals}, value}, bands) {
    const sums = totals.map((_, step) => sum(bands.map(({amounts}) => amounts[step])));
    refill(byId('bars'), sums.flatMap((total, step) => {
        const bar = make('div', 'bar', ...bands.map(({colour, amounts}) => {
            const share = makeSwatch(colour);
            share.style.flexGrow = String(amounts[step]);
            return share;
        }));
        bar.style.width = `${100 * total / (largest(sums) || 1)}%`;
        const amount = `${['Before', 'After'][step]}: ${formatAmount(value, total)}`;
        const caption =
            make('p', '', make('b', '', amount), ' ', make('span', 'note', sides[step]));
        return sides.length > 0 ? [caption, bar] : [bar];
    }));
}
