// The boxes of a flame graph. A box finds its children only when it is wide enough to show them,
// so a view costs what is on the screen, top-down and bottom-up alike.

/**
 * Some stacks at a node.
 * @typedef {object} Part
 * @property {number} node
 * @property {number} grown
 * @property {number} shrunk
 * @property {number} end bottom-up: where its stacks end
 * @property {number} hidden bottom-up: the innermost hidden frame that `node` calls, or `node`
 */

/**
 * @typedef {object} Box
 * @property {number} key equal for the frames that one box merges
 * @property {number} frame that of its largest part; -1 for all stacks
 * @property {Box|null} parent
 * @property {number} depth
 * @property {number} start
 * @property {number} size
 * @property {number} net
 * @property {Part[]} parts
 * @property {Box[]|null} children
 */

class CallTree {
    /**
     * With a function in focus, the root is that function, where a stack first enters it.
     * @param {Stacks} stacks
     * @param {boolean} isUp whether a box's children are its callers
     */
    constructor(stacks, isUp) {
        const {index: {frames: {func}}, view: {focus}} = stacks.scene;
        const entries = stacks.outermost(node => func[stacks.frames[node]] === focus);
        this.stacks = stacks;
        this.scene = stacks.scene;
        this.isUp = isUp;
        this.hasFocus = focus >= 0;
        /** What its paths begin with. */
        this.name = isUp ? 'up' : 'down';
        this.leaves = stacks.leaves.filter(leaf => focus < 0 || entries[leaf.node] > 0);
        this.callees = new Callees(this.leaves, stacks.parents);
        const starts = [...new Set(this.leaves.map(leaf => entries[leaf.node]))];
        const parts = isUp ? this.leaves.map(leaf => this.partAbove(entries[leaf.node], leaf))
                           : starts.map(node => this.partBelow(node));
        this.root = this.makeBox(null, 0, parts);
    }

    /**
     * @param {number} node
     * @returns {Part} all the stacks through it
     */
    partBelow(node) {
        const {grown, shrunk} = this.callees;
        return {node, grown: grown[node], shrunk: shrunk[node], end: node, hidden: node};
    }

    /**
     * @param {number} node which may be hidden
     * @param {Leaf & {end?: number}} stacks
     * @returns {Part}
     */
    partAbove(node, {node: last, grown, shrunk, end = last}) {
        return {node: this.stacks.shownNodes[node], grown, shrunk, end, hidden: node};
    }

    /**
     * @param {Box|null} parent
     * @param {number} key
     * @param {Part[]} parts
     * @returns {Box}
     */
    makeBox(parent, key, parts) {
        const main =
            parts.reduce((a, b) => b.grown + b.shrunk > a.grown + a.shrunk ? b : a, parts[0]);
        const frame = main && main.node > 0 ? this.stacks.frames[main.node] : -1;
        const depth = parent ? parent.depth + 1 : 0;
        return {key, frame, parent, depth, start: 0, ...measure(parts), parts, children: null};
    }

    /**
     * @param {Box} box
     * @returns {Part[]} its parts, one shown call further on
     */
    nextParts(box) {
        const {parents, shownNodes} = this.stacks;
        if (this.isUp) {
            return box.parts
                .map(part => this.partAbove(part.node > 0 ? parents[part.node] : part.end, part))
                .filter(part => part.node > 0);
        }
        const parts = [], callers = box.parts.map(part => part.node);
        for (let caller; (caller = callers.pop()) !== undefined;) {
            for (const node of this.callees.of(caller)) {
                if (shownNodes[node] === node)
                    parts.push(this.partBelow(node));
                else
                    callers.push(node);
            }
        }
        return parts;
    }

    /**
     * @param {Box} box
     * @returns {Box[]} largest first
     */
    childrenOf(box) {
        if (box.children)
            return box.children;
        const {strings, frames: {name, library}} = this.scene.index;
        const groups = groupBy(this.nextParts(box), ({node}) => {
            const frame = this.stacks.frames[node];
            return library[frame] * strings.length + name[frame];
        });
        box.children = Array.from(groups, ([key, parts]) => this.makeBox(box, key, parts));
        box.children.sort((a, b) => b.size - a.size || a.key - b.key);
        box.children.reduce((start, child) => (child.start = start) + child.size, box.start);
        return box.children;
    }

    /**
     * @param {Box} box
     * @returns {Leaf[]} the stacks that it stands for
     */
    leavesOf(box) {
        if (!box.parent)
            return this.leaves;
        if (this.isUp)
            return box.parts.map(({end, grown, shrunk}) => ({node: end, grown, shrunk}));
        const nodes = new Set(box.parts.map(part => part.node));
        const inside = this.stacks.outermost(node => nodes.has(node));
        return this.leaves.filter(leaf => inside[leaf.node] > 0);
    }

    /**
     * @param {Box} box
     * @returns {string}
     */
    pathOf(box) {
        const keys = ancestry(box).slice(0, -1).map(({key}) => key.toString(36));
        return [this.name, ...keys.reverse()].join('.');
    }

    /**
     * @param {string} path
     * @returns {Box} the last box on the path that this tree has
     */
    follow(path) {
        const [name, ...keys] = path.split('.');
        let box = this.root;
        for (const key of name === this.name ? keys : []) {
            const child = this.childrenOf(box).find(next => next.key === parseInt(key, 36));
            if (!child)
                break;
            box = child;
        }
        return box;
    }

    /**
     * @param {string} path
     * @returns {Box|null} the box at its end
     */
    find(path) {
        const box = this.follow(path);
        return box.size > 0 && this.pathOf(box) === path ? box : null;
    }
}

/**
 * @param {Box} box
 * @returns {Box[]} from it to the root
 */
function ancestry(box) {
    const boxes = [box];
    for (let at = box.parent; at; at = at.parent)
        boxes.push(at);
    return boxes;
}
