// What the page calls a site. Two sites never look the same.

/**
 * Gives each site its note, and undoes the shortening that would make two alike.
 * @param {Site[]} sites
 */
function describeSites(sites) {
    /** @type {(site: Site, ...origin: string[]) => string} */
    const noteOf = ({via, appFrame}, ...origin) =>
        joinFacts(...origin, via && `via ${via}`, appFrame && `from ${appFrame}`);
    for (const site of sites) {
        const {place, library, via, name} = site;
        const saysLibrary = via === library || name.startsWith(`[${library}]`);
        site.note = noteOf(site, place.replace(/^.*\//, '') || (saysLibrary ? '' : library));
    }
    for (const alike of groupBy(sites, site => `${site.label}\n${site.note}`).values()) {
        const differ = /** @param {keyof Site} part */ part =>
            alike.some(site => site[part] !== alike[0][part]);
        for (const site of differ('name') ? alike : [])
            site.label = site.name;
        for (const site of differ('place') || differ('library') ? alike : [])
            site.note = noteOf(site, site.place, site.library);
    }
}

/**
 * @param {Scene} scene
 * @param {number} site
 * @param {number[]} [others] that are shown with it
 * @returns {string} one line, which has the note too if the name alone would mislead
 */
function siteCaption({index: {sites}, dataset}, site, others = []) {
    if (site < 0)
        return dataset.kind === 'java_heap' ? 'Other classes' : 'Other sites';
    const {label, via, note} = sites[site];
    const isAlike = /** @param {number} other */ other =>
        other >= 0 && other !== site && sites[other].label === label && sites[other].via === via;
    if (others.some(isAlike))
        return joinFacts(label, note);
    return via ? `${label} via ${via}` : label;
}

/**
 * @param {View} view
 * @param {number} site
 * @returns {Partial<View>} which shows only that site's stacks, or all again
 */
function toggleSite(view, site) {
    return {...UNZOOMED, focus: -1, site: site === view.site ? -1 : site};
}
