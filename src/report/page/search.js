// The search: which frames hold the text, how much their stacks weigh, and where they are.

/**
 * @param {string} search
 * @returns {((text: string) => boolean)|null} null if nothing is searched for
 */
function makeMatcher(search) {
    // A label may be typed as it is drawn, with its marks.
    const wanted = search.replace(/^\s*↳|…\s*$/g, '').trim().toLowerCase();
    return wanted ? text => text.toLowerCase().includes(wanted) : null;
}

/**
 * @param {Scene} scene
 * @returns {boolean[]|null} by frame, whether a form of its name, or its library's, holds the text
 */
function matchFrames({index: {strings, frames}, view}) {
    const matches = makeMatcher(view.search);
    if (!matches)
        return null;
    const holds = strings.map(matches), {name, label, bare, library} = frames;
    return frames.func.map((func, frame) => holds[name[frame]] || holds[label[frame]] ||
                               holds[bare[frame]] || holds[library[func]]);
}

/** The matches in one call tree. */
class Matches {
    /**
     * @param {CallTree} tree
     * @param {boolean[]} frames by frame, whether it matches
     */
    constructor(tree, frames) {
        const {stacks} = tree;
        const isMatch = /** @param {number} node */ node => frames[stacks.frames[node]];
        this.tree = tree;
        this.frames = frames;
        this.nearest = stacks.nearest(isMatch);
        this.nearestShown =
            stacks.nearest(node => stacks.shownNodes[node] === node && isMatch(node));
        /** The shown nodes that stand in for a hidden match. */
        this.hiders = new Set(stacks.shownNodes.filter(
            (shown, node) => shown !== node && tree.callees.isUsed(node) && isMatch(node)));
        /** @type {Map<Box, Box[]>} */
        this.lists = new Map();
    }

    /**
     * @param {Box} box
     * @returns {boolean} whether it stands in for a hidden frame that matches
     */
    isHiddenIn({parts}) {
        if (!this.tree.isUp)
            return parts.some(({node}) => this.hiders.has(node));
        // A callee has a higher number than its callers.
        return parts.some(({node, hidden}) => this.nearest[hidden] > node);
    }

    /**
     * @param {Box} box
     * @returns {{all: Measure, hidden: Measure}} its stacks that hold a match, each counted once,
     *     and those of them that show none
     */
    measureIn(box) {
        const hits = this.tree.leavesOf(box).filter(({node}) => this.nearest[node] > 0);
        const hidden = hits.filter(({node}) => this.nearestShown[node] === 0);
        return {all: measure(hits), hidden: measure(hidden)};
    }

    /**
     * @param {Box} zoomed
     * @returns {Box[]} the first matching box of each of its stacks, the largest first
     */
    listIn(zoomed) {
        return remember(this.lists, zoomed, () => {
            const {tree} = this;
            const above = ancestry(zoomed).reverse().find(box => this.frames[box.frame]);
            if (above)
                return [above];
            const hits = tree.leaves.filter(({node}) => this.nearestShown[node] > 0);
            const ofHits = new Callees(hits, tree.stacks.parents);
            const leadsOn = /** @param {Part} part */ ({node}) =>
                tree.isUp ? node === 0 || this.nearestShown[node] > 0 : ofHits.isUsed(node);
            const found = [], waiting = [zoomed];
            for (let box; (box = waiting.pop());) {
                if (this.frames[box.frame])
                    found.push(box);
                else if (box.parts.some(leadsOn))
                    tree.childrenOf(box).forEach(child => waiting.push(child));
            }
            return found.sort((a, b) => b.size - a.size || a.start - b.start);
        });
    }
}

/** The search field, what it found, and the buttons that lead to it. */
class SearchBar {
    /** @param {Navigate} navigate */
    constructor(navigate) {
        const field = control('search');
        this.navigate = navigate;
        /** @type {Matches[]} one for each flame graph */
        this.matches = [];
        this.view = DEFAULT_VIEW;
        field.addEventListener('input', () => {
            navigate({search: field.value}, 'search');
            byId('search-results').scrollIntoView({block: 'nearest'});
        });
        field.addEventListener('keydown', event => {
            if (event.key === 'Enter')
                this.step(event.shiftKey ? -1 : 1);
        });
        byId('next-match').addEventListener('click', () => this.step(1));
        byId('previous-match').addEventListener('click', () => this.step(-1));
        byId('hidden-matches').addEventListener('click', () => navigate({runtime: true}));
        addEventListener('keydown', event => {
            const {target} = event;
            const isTyping = target instanceof HTMLInputElement && target.type === 'search';
            if (event.key === '/' && !isTyping) {
                event.preventDefault();
                field.select();
            }
        });
    }

    /**
     * @param {Scene} scene
     * @param {Matches[]} matches
     */
    show({view, value, isDifference}, matches) {
        this.view = view;
        this.matches = matches;
        if (control('search').value !== view.search)
            control('search').value = view.search;
        byId('search-results').hidden = matches.length === 0;
        if (matches.length === 0)
            return;
        const inZoomed = matches.find(({tree}) => tree.follow(view.zoom).parent) || matches[0];
        const zoomed = inZoomed.tree.follow(view.zoom);
        const {all, hidden} = inZoomed.measureIn(zoomed);
        const scope = zoomed.parent ? 'the zoomed frame' : view.focus >= 0 ? 'the focus' : '';
        const whole = isDifference ? `what changed${scope && ` in ${scope}`}` : scope;
        const share = formatShare(all.size, zoomed.size) + (whole && ` of ${whole}`);
        byId('matched').textContent = all.size === 0
            ? `No match${scope && ` in ${scope}`}`
            : joinFacts(share, formatAmount(value, all.net, isDifference));
        byId('hidden-matches').hidden = hidden.size === 0;
        byId('hidden-matches').textContent = `${
            hidden.size === all.size
                ? 'All'
                : formatShare(hidden.size, zoomed.size)} in hidden runtime frames: show them`;
        byId('match-steps').hidden = all.size === 0;
        const paths = matches.some(each => each.lists.size > 0) ? this.listPaths() : [];
        const place = paths.indexOf(view.chosen) + 1;
        byId('match-place').textContent =
            place > 0 ? `${formatCount(place)} of ${formatCount(paths.length)}` : '';
    }

    /** @returns {string[]} */
    listPaths() {
        const zoomed = this.matches.filter(({tree}) => tree.follow(this.view.zoom).parent);
        const paths = (zoomed.length > 0 ? zoomed : this.matches).flatMap(matches => {
            const {tree} = matches;
            const boxes = matches.listIn(tree.follow(this.view.zoom));
            // The two graphs of a focus share their root.
            return boxes.filter(box => box.parent || !tree.isUp).map(box => tree.pathOf(box));
        });
        return paths;
    }

    /** @param {number} direction */
    step(direction) {
        byId('stacks').scrollIntoView({block: 'nearest'});
        if (this.listPaths().length === 0 && byId('hidden-matches').offsetParent)
            this.navigate({runtime: true}, 'match');
        const paths = this.listPaths();
        const place = paths.indexOf(this.view.chosen);
        const next = place < 0 ? Math.min(0, direction) : place + direction;
        if (paths.length > 0)
            this.navigate({chosen: paths[(next + paths.length) % paths.length]}, 'match');
    }
}
