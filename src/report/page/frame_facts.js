// What the page says of one box of the flame graph: in its tooltip, and in the details pane.

const LONGEST_IN_TOOLTIP = 300;

/**
 * @param {Index} index
 * @param {number} frame
 * @returns {Partial<View>} which shows its function between all its callers and callees
 */
function focusOn({frames: {func, flags}}, frame) {
    // Most of what the runtime calls is the runtime too.
    const runtime = flags[frame] & FRAME.hideable ? {runtime: true} : {};
    return {...UNZOOMED, ...runtime, focus: func[frame]};
}

/**
 * @param {Index} index
 * @param {number} frame
 * @returns {string}
 */
function placeOf({strings, frames: {file, line}}, frame) {
    const path = strings[file[frame]];
    return path && line[frame] ? `${path}:${line[frame]}` : path;
}

/**
 * @param {CallTree} tree
 * @param {Box} box
 * @returns {string[]} its whole name, and then notes
 */
function describeFrame({scene: {index}, stacks}, {frame, parts}) {
    const {strings, frames} = index;
    if (frame < 0)
        return ['All stacks'];
    const others = new Set(parts.map(part => frames.line[stacks.frames[part.node]])).size - 1;
    const place = placeOf(index, frame), flags = frames.flags[frame];
    return [
        strings[frames.name[frame]],
        place && others > 0 ? `${place} and ${counted(others, 'other line')}` : place,
        strings[frames.library[frame]],
        flags & FRAME.inlined ? 'Inlined into its caller' : '',
        flags & FRAME.unnamed ? 'No name: give --symbols the library’s debug file' : '',
        flags & FRAME.folded ? 'Frames too small to keep in the report. They still count.' : '',
    ].filter((text, i) => text || i === 0);
}

/**
 * @param {CallTree} tree
 * @param {Box} box
 * @returns {HTMLElement[]}
 */
function describeAmounts(tree, box) {
    const {value, isDifference, detail} = tree.scene;
    const isRounded = value.unit === 'bytes' && Math.abs(box.net) >= 1024;
    const total = formatAmount(value, box.net, isDifference) +
        (isRounded ? ` (${formatCount(box.net)} B)` : '');
    if (isDifference) {
        return [
            makeFact('Change', total),
            makeFact('Stacks that grew', formatAmount(value, (box.size + box.net) / 2, true)),
            makeFact('Stacks that shrank', formatAmount(value, (box.net - box.size) / 2)),
        ];
    }
    const retains = tree.scene.tree === detail.dominators && !tree.isUp && tree.scene.view.site < 0;
    const facts = [
        makeFact(retains ? 'Retained' : value.label, total),
        makeFact('Share', formatShare(box.size, tree.stacks.whole.size)),
    ];
    const own = box.size - sum(tree.childrenOf(box).map(child => child.size));
    return tree.isUp || own === 0 ? facts : [...facts, makeFact('Self', formatAmount(value, own))];
}

/**
 * @param {CallTree} tree
 * @param {Box} box
 * @returns {HTMLElement[]}
 */
function makeFrameTooltip(tree, box) {
    const lines = describeFrame(tree, box).map((text, i) => {
        const isCut = text.length > LONGEST_IN_TOOLTIP;
        return make('div', i === 0 ? 'name' : 'note', text.slice(0, LONGEST_IN_TOOLTIP),
                    isCut ? '… (click for the rest)' : '');
    });
    return [...lines, ...describeAmounts(tree, box)];
}

/**
 * @param {CallTree} tree
 * @param {Box} box
 * @returns {string} the frames between it and the root, a line each, the innermost first
 */
function formatStack({scene: {index}, isUp}, box) {
    const lines = ancestry(box).filter(({frame}) => frame >= 0).map(({frame}) => {
        const place = placeOf(index, frame) || index.strings[index.frames.library[frame]];
        return index.strings[index.frames.name[frame]] + (place && `  ${place}`);
    });
    return (isUp ? lines.reverse() : lines).join('\n');
}

/**
 * @param {string} label
 * @param {string} text
 * @returns {HTMLElement}
 */
function makeCopyButton(label, text) {
    const copy = async () => navigator.clipboard.writeText(text);
    const button = makeButton('action', () => {
        copy().then(() => button.replaceChildren('Copied'),
                    () => button.replaceChildren('The browser refuses: select the text'));
    }, label);
    return button;
}

/**
 * Fills the details pane, or hides it.
 * @param {CallTree[]} trees
 * @param {View} view
 * @param {Navigate} navigate
 */
function showFrameDetails(trees, view, navigate) {
    const tree = trees.find(each => each.find(view.chosen)), box = tree && tree.find(view.chosen);
    byId('frame').hidden = !box;
    if (!tree || !box) {
        refill(byId('frame-facts'), []);
        return;
    }
    const {index} = tree.scene;
    const [name, ...notes] = describeFrame(tree, box), stack = formatStack(tree, box);
    refill(byId('frame-facts'), [
        make('div', 'name', name),
        make('div', 'note', joinFacts(...notes)),
        make('div', 'amounts', ...describeAmounts(tree, box)),
    ]);
    byId('frame-stack').textContent = stack;
    const focus = makeButton('action', () => {
        navigate(focusOn(index, box.frame));
        byId('flame').focus({preventScroll: true});
    }, 'Focus');
    focus.title = 'Show all its callers and callees (F)';
    focus.hidden = index.frames.func[box.frame] === view.focus;
    const ofFrame = [focus, makeCopyButton('Copy name', name), makeCopyButton('Copy stack', stack)];
    refill(byId('frame-actions'), [
        ...box.frame < 0 ? [] : ofFrame,
        makeButton('action', () => navigate({chosen: ''}), 'Close'),
    ]);
}
