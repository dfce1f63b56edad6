// The verdict of `leaks`, and its findings as cards with a plot of their live bytes.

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
    const {leaks} = index;
    byId('findings').hidden = !leaks;
    if (!leaks)
        return;
    showVerdict(leaks);

    /** @type {(behavior: Behavior) => HTMLElement[]} */
    const makeCards = behavior => {
        const {count, listed} = leaks.findings[behavior], cards = make('div', 'cards');
        showSome(cards, listed, 3, finding => makeFindingCard(index, behavior, finding, navigate));
        const limit = `The report has the largest ${listed.length} of these ${
            formatCount(count)}. \`leaks --limit 0\` lists all.`;
        return count > listed.length ? [cards, make('p', 'note limit', limit)] : [cards];
    };
    refill(byId('leaks'), makeCards('leak'));

    /** @type {Behavior[]} */
    const others = ['suspect', 'transient', 'oneTime', 'churn'];
    const found = others.filter(behavior => leaks.findings[behavior].count > 0);
    const counts = found.map(behavior => `${formatCount(leaks.findings[behavior].count)} ${
                                 BEHAVIORS[behavior].tag.toLowerCase()}`);
    byId('other-findings').hidden = found.length === 0;
    byId('other-counts').textContent = `Other sites: ${counts.join(', ')}`;
    refill(byId('other-cards'), found.flatMap(makeCards));
}

/** @param {Leaks} leaks */
function showVerdict({verdict, doubts, findings: {leak}}) {
    byId('verdict').className = verdict;
    byId('verdict').textContent = {
        leak: `${counted(leak.count, 'leak')} found`,
        none: 'No leak found',
        unknown: 'Cannot tell whether anything leaks',
    }[verdict];
    showSome(byId('doubts'), doubts, 2, doubt => make('p', '', doubt));
}

/**
 * @param {Dataset} dataset
 * @param {Behavior} behavior
 * @param {Finding} finding
 * @returns {View} a moment and a value in which the finding has something to show
 */
function viewOfFinding({totals}, behavior, {dataset, site, func, points, lastBytes}) {
    const [peakStep] = points[peakOf(points.map(([, bytes]) => bytes)) - 1];
    const view = {...DEFAULT_VIEW, dataset, site, dump: totals.length};
    if (behavior === 'churn')
        return {...view, value: 'alloc_space'};
    const dump = behavior === 'transient' || lastBytes < points[0][1] || lastBytes === 0
        ? peakStep + 1
        : totals.length;
    return site < 0 ? {...view, dump, from: 1, focus: func} : {...view, dump};
}

/**
 * @param {Index} index
 * @param {Behavior} behavior
 * @param {Finding} finding
 * @param {Navigate} navigate
 * @returns {HTMLElement}
 */
function makeFindingCard({datasets, sites, strings, frames}, behavior, finding, navigate) {
    const dataset = datasets[finding.dataset], {points, func} = finding;
    const spread =
        func < 0 ? 'Spread over the heap' : `Spread under ${strings[frames.label[func]]}`;
    const site = sites[finding.site] || {name: spread, label: spread, note: ''};
    const open = () => {
        byId('explorer').scrollIntoView();
        navigate(viewOfFinding(dataset, behavior, finding));
    };
    const {tag, measure} = BEHAVIORS[behavior];
    const owner = datasets.length > 1 && joinFacts(dataset.title, dataset.subtitle);
    const live = `${formatBytes(finding.firstBytes)} → ${formatBytes(finding.lastBytes)} live`;
    const card = makeButton(
        `card ${behavior}`, open, make('span', 'name', make('span', 'tag', tag), site.label),
        ...[site.note, finding.note, owner].flatMap(note => note ? make('span', 'note', note) : []),
        make('span', 'amounts', make('b', '', measure(formatBytes(finding.weight))),
             make('span', 'note', live)),
        makeSparkline(points.map(([step]) => dataset.timesNs[step]),
                      points.map(([, bytes]) => bytes)));
    card.title = site.name;
    return card;
}
