// Why the instances of a chosen Java class are alive: their paths from the roots, as in `why`.

/** @param {Scene} scene */
function showRootPaths({index, dataset, detail: {retention}, view}) {
    const pane = byId('root-paths');
    pane.hidden = !retention || view.site < 0;
    if (!retention || view.site < 0)
        return;
    const {name} = index.sites[view.site];
    const {retained, classes} = retention[view.dump - 1];
    const {count, paths} = classes.find(({site}) => site === view.site) || {count: 0, paths: []};
    const remark = !retained.some(([site]) => site === view.site)
        ? 'It has no instance in this dump.'
        : paths.length === 0 ? 'The report has no path to this class. `why` gives them all.'
                             : count > paths.length &&
            `These are the largest ${paths.length} of ${
                                   formatCount(count)} paths. \`why\` gives all.`;
    refill(pane, [
        make('h3', '',
             `${
                 dataset.sides.length > 0 ? 'The path that gained most'
                                          : 'Paths from the roots'} to ${name}`),
        ...paths.map(path => makeRootPath(index, path)),
        make('p', 'note', remark || ''),
    ]);
}

/**
 * @param {Index} index
 * @param {RootPath} path
 * @returns {HTMLElement}
 */
function makeRootPath({strings}, {instances, retainedBytes, root, weakness, steps}) {
    const size = make('b', '', counted(instances, 'instance retains', 'instances retain'),
                      ` ${formatBytes(retainedBytes)}`);
    return make('div', 'root-path',
                make('p', '', size, ' ', make('span', 'note', joinFacts(root, weakness))),
                make('ol', '', ...steps.map(step => make('li', '', strings[step]))));
}
