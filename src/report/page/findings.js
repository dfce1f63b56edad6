// What `leaks` finds, as cards with a plot of each site's live bytes.

/** @type {Record<Behavior, {tag: string, measure: (bytes: string) => string}>} */
const BEHAVIORS = {
    leak: {tag: 'Leak', measure: bytes => `+${bytes}/s`},
    suspect: {tag: 'Suspect', measure: bytes => `+${bytes}/s`},
    transient: {tag: 'Transient', measure: bytes => `${bytes} at its peak`},
    oneTime: {tag: 'One-time', measure: bytes => `${bytes} kept`},
    churn: {tag: 'Churn', measure: bytes => `${bytes} allocated`},
};

/**
 * @param {Index} index
 * @param {Navigate} navigate
 */
function showFindings(index, navigate) {
    const heapCount = index.sources.filter(source => source.kind !== 'cpu').length;
    byId('findings').hidden = heapCount === 0;
    byId('verdict').textContent = leakVerdict(index, heapCount);

    /** @type {(parent: HTMLElement, behavior: Behavior) => void} */
    const showCards = (parent, behavior) =>
        showSome(parent, index.findings[behavior].listed, 3,
                 finding => makeFindingCard(index, behavior, finding, navigate));
    showCards(byId('leaks'), 'leak');

    /** @type {Behavior[]} */
    const others = ['suspect', 'transient', 'oneTime', 'churn'];
    const found = others.filter(behavior => index.findings[behavior].count > 0);
    byId('other-findings').hidden = found.length === 0;
    byId('other-counts').textContent = `Other sites: ${
        found
            .map(behavior => `${formatCount(index.findings[behavior].count)} ${
                     BEHAVIORS[behavior].tag.toLowerCase()}`)
            .join(', ')}`;
    refill(byId('other-cards'), found.map(behavior => {
        const cards = make('div', 'cards');
        showCards(cards, behavior);
        return cards;
    }));
}

/**
 * @param {Index} index
 * @param {number} heapCount
 * @returns {string}
 */
function leakVerdict({findings: {leak, suspect}, obstacles}, heapCount) {
    const reasons = [...new Set(obstacles)].join('. Or: ');
    if (obstacles.length === heapCount)
        return `Cannot tell: ${reasons}.`;
    const sentences = [
        leak.count > 0 ? `${counted(leak.count, 'site keeps', 'sites keep')} growing.`
                       : 'None found.',
        leak.count > leak.listed.length && `These are the fastest ${leak.listed.length}.`,
        leak.count === 0 && suspect.count > 0 &&
            `${counted(suspect.count, 'suspect was', 'suspects were')} still growing at the end.`,
        obstacles.length > 0 &&
            `${counted(obstacles.length, 'heap')} could not be judged: ${reasons}.`,
    ];
    return sentences.filter(Boolean).join(' ');
}

/**
 * @param {Index} index
 * @param {Behavior} behavior
 * @param {Finding} finding
 * @param {Navigate} navigate
 * @returns {HTMLElement}
 */
function makeFindingCard(index, behavior, finding, navigate) {
    const site = index.sites[finding.site], source = index.sources[finding.source];
    const amounts = finding.points.map(([, bytes]) => bytes);
    const [peakStep] = finding.points[amounts.lastIndexOf(largest(amounts))];
    const open = () => {
        navigate({
            ...DEFAULT_VIEW,
            source: finding.source,
            site: finding.site,
            dump: behavior === 'transient' ? peakStep + 1 : source.totals.length,
            value: behavior === 'churn' ? 'alloc_space' : '',
        });
        byId('explorer').scrollIntoView();
    };
    const owner =
        index.sources.length > 1 && joinFacts(sourceTitle(source), sourceSubtitle(source));
    const {tag, measure} = BEHAVIORS[behavior];
    const card = makeButton(
        `card ${behavior}`, open,
        make('span', 'name', make('span', 'tag', tag), shortName(site.name)),
        make('span', 'note place', joinFacts(siteSubtitle(site), owner)),
        make('b', '', measure(formatBytes(finding.weight))),
        make('span', 'note',
             `${formatBytes(finding.firstBytes)} → ${formatBytes(finding.lastBytes)} live`),
        makeSparkline(finding.points.map(([step]) => source.timesNs[step]), amounts));
    card.title = `${site.name}\n${joinFacts(siteSubtitle(site), owner)}`;
    return card;
}
