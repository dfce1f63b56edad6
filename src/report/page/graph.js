// The flame graph with what belongs to it: the callers of a focus, the search, the details pane
// and the captions.

class Graph {
    /** @param {Navigate} navigate */
    constructor(navigate) {
        this.navigate = navigate;
        this.searchBar = new SearchBar(navigate);
        /** @type {Map<string, Flame>} by the id of its element */
        this.flames = new Map();
        this.stacksOf = cachedBy(STACK_INPUTS, scene => new Stacks(scene));
        this.treesOf = cachedBy([...STACK_INPUTS, 'up'], scene => {
            const directions = scene.view.focus >= 0 ? [false, true] : [scene.view.up];
            return directions.map(isUp => new CallTree(this.stacksOf(scene), isUp));
        });
        this.huesOf = cachedBy(['dataset', 'dominators'], chooseHues);
        this.matchedFramesOf = cachedBy(['search'], matchFrames);
        this.matchesOf = cachedBy([...STACK_INPUTS, 'up', 'search'], scene => {
            const frames = this.matchedFramesOf(scene);
            return frames ? this.treesOf(scene).map(tree => new Matches(tree, frames)) : [];
        });
        this.showDetails = cachedBy([...STACK_INPUTS, 'up', 'chosen'], scene => {
            showFrameDetails(this.treesOf(scene), scene.view, navigate);
        });
        this.showRootPaths = cachedBy(['dataset', 'dump', 'site'], showRootPaths);
    }

    /** @param {Scene} scene */
    show(scene) {
        const trees = this.treesOf(scene), matches = this.matchesOf(scene);
        this.searchBar.show(scene, matches);
        this.showDetails(scene);
        this.showRootPaths(scene);
        showSummary(scene, trees);
        showKeys(scene, this.huesOf(scene), matches.some(({hiders}) => hiders.size > 0));
        byId('callers').hidden = trees.length < 2;
        byId('flame-empty').hidden = trees[0].root.size > 0;
        byId('flame-empty').textContent =
            scene.isDifference ? 'No stack changed.' : 'Nothing here. Try another time or value.';
        // The callers go first, since the callees get the height that they leave.
        for (let i = trees.length - 1; i >= 0; i--) {
            const id = ['flame', 'callers'][i];
            const painter = new FlamePainter(trees[i], matches[i], this.huesOf(scene).ofFrame);
            remember(this.flames, id, () => new Flame(byId(id), this.navigate, painter))
                .show(painter, scene.view);
        }
    }
}

/**
 * @param {string} id
 * @param {string|false} text without it, the chip is hidden
 */
function showChip(id, text) {
    byId(id).hidden = !text;
    byId(id).replaceChildren(make('span', 'name', text || ''));
}

/**
 * The line above the flame graph.
 * @param {Scene} scene
 * @param {CallTree[]} trees
 */
function showSummary(scene, trees) {
    const {index, dataset, view, value, isDifference} = scene;
    const [{root, stacks: {whole}}] = trees;
    byId('total').textContent = formatAmount(value, root.net, isDifference);
    byId('total').title = formatCount(root.net);
    byId('shown').textContent = joinFacts(
        nounOf(value, root.net),
        view.focus >= 0 && !isDifference && `${formatShare(root.size, whole.size)} of all`,
        describeSteps(dataset, view.from, view.dump));
    const isStretch = hasSlices(dataset) && (view.from > 0 || view.dump < dataset.totals.length);
    showChip('clear-range',
             isStretch ? 'Time range' : isDifference && dataset.sides.length === 0 && 'Difference');
    showChip('clear-site', view.site >= 0 && siteCaption(scene, view.site));
    showChip('clear-focus',
             view.focus >= 0 && `Focus: ${index.strings[index.frames.label[view.focus]]}`);
    showChip('clear-zoom', trees.some(tree => tree.follow(view.zoom).parent) && 'Zoomed');
}

/**
 * The lines below the flame graph.
 * @param {Scene} scene
 * @param {Hues} hues
 * @param {boolean} hidesMatches
 */
function showKeys({index: {frames}, detail, tree, view, isDifference}, hues, hidesMatches) {
    const flags = tree.frames.reduce((all, frame) => all | frames.flags[frame], 0);
    byId('difference-key').hidden = !isDifference;
    byId('inlined-key').hidden = !(flags & FRAME.inlined);
    byId('unnamed-key').hidden = !(flags & FRAME.unnamed);
    byId('hidden-key').hidden = !hidesMatches;
    byId('focus-key').hidden = view.focus < 0;
    byId('dominator-key').hidden = tree !== detail.dominators || view.up || view.site >= 0;
    byId('colour-key').hidden = isDifference;
    byId('colour-key').textContent = `Coloured by ${hues.by}`;
    byId('folded').hidden = tree.foldedBelowPpm === 0;
    byId('folded').textContent = `Frames and sites below ${tree.foldedBelowPpm / 1e4}% are ` +
        'folded together to keep this file small. Totals are exact, but a search, a focus and ' +
        'the list of functions see only the frames that remain.';
}
