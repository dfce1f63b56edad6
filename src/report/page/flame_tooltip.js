// What the page says of one box of the flame graph.

/**
 * @param {CallTree} tree
 * @param {Box} box
 * @returns {HTMLElement[]}
 */
function describeBox(tree, box) {
    return [...describeFrame(tree, box), ...describeAmounts(tree, box)];
}

/**
 * @param {CallTree} tree
 * @param {Box} box
 * @returns {HTMLElement[]}
 */
function describeFrame(tree, {frame, parts}) {
    const {strings, frames} = tree.scene.index;
    if (frame < 0)
        return [make('div', 'name', 'All stacks')];
    const lines = new Set(parts.map(part => frames.line[tree.frames[part.node]]));
    const place = formatPlace(strings[frames.file[frame]], frames.line[frame]);
    const flags = frames.flags[frame];
    const notes = [
        place && lines.size > 1 ? `${place} and ${counted(lines.size - 1, 'other line')}` : place,
        strings[frames.library[frame]],
        flags & FRAME.inlined ? 'Inlined into its caller' : '',
        flags & FRAME.unnamed ? 'No name: give --symbols the library’s debug file' : '',
        flags & FRAME.folded ? 'Frames too small to keep in the report. They still count.' : '',
    ];
    return [
        make('div', 'name', strings[frames.name[frame]]),
        ...notes.filter(Boolean).map(note => make('div', 'note', note)),
    ];
}

/**
 * @param {CallTree} tree
 * @param {Box} box
 * @returns {HTMLElement[]}
 */
function describeAmounts(tree, box) {
    const {value, isDifference, view} = tree.scene;
    const exact = value.isBytes && Math.abs(box.net) >= 1024 ? ` (${formatCount(box.net)} B)` : '';
    const total = formatAmount(value, box.net, isDifference) + exact;
    if (isDifference) {
        return [
            tooltipRow('Change', total),
            tooltipRow('Stacks that grew', formatAmount(value, (box.size + box.net) / 2, true)),
            tooltipRow('Stacks that shrank', formatAmount(value, (box.net - box.size) / 2 || 0)),
        ];
    }
    const rows = [
        tooltipRow(value.label, total),
        tooltipRow('Share', formatShare(box.size, tree.root.size)),
    ];
    const own = box.size - sum(tree.childrenOf(box).map(child => child.size));
    return view.up || own === 0 ? rows : [...rows, tooltipRow('Self', formatAmount(value, own))];
}
