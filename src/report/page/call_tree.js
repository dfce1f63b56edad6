// The boxes of a flame graph. A box finds its children only when it is wide enough to show them,
// so a view costs what is on the screen, top-down and bottom-up alike.

/**
 * Some stacks at a node. Outside a difference, nothing shrinks.
 * @typedef {{node: number, grown: number, shrunk: number}} Part
 */

/**
 * @typedef {object} Box
 * @property {number} key equal for the frames that one box merges
 * @property {number} frame that of its largest part; -1 for the root
 * @property {Box|null} parent
 * @property {number} depth
 * @property {number} start
 * @property {number} size grown plus shrunk
 * @property {number} net grown less shrunk
 * @property {Part[]} parts
 * @property {Box[]|null} children
 */

class CallTree {
    /** @param {Scene} scene */
    constructor(scene) {
        const {detail} = scene;
        this.scene = scene;
        this.frames = detail.frames.concat(FOLDED_FRAME);
        this.parents = detail.parentGaps.map((gap, node) => node - gap).concat(0);
        this.keptAbove = this.findKeptNodes();
        this.leaves = this.findLeaves();
        this.partsBelow = this.sumUpwards();
        const grown = sum(this.leaves.map(part => part.grown));
        const shrunk = sum(this.leaves.map(part => part.shrunk));
        this.root = this.makeBox(null, 0, [{node: 0, grown, shrunk}]);
    }

    /** @returns {Int32Array} by node, itself or its nearest caller that is not hidden */
    findKeptNodes() {
        const {flags} = this.scene.index.frames;
        const hidden = this.scene.view.runtime ? 0 : FRAME.hideable;
        const kept = new Int32Array(this.frames.length);
        for (let node = 1; node < kept.length; node++)
            kept[node] = flags[this.frames[node]] & hidden ? kept[this.parents[node]] : node;
        return kept;
    }

    /** @returns {Part[]} */
    findLeaves() {
        const {detail: {stacks}, view, value} = this.scene;
        const amounts = amountsBetween(this.scene, stacks, value, view.from, view.dump);
        /** @type {Part[]} */
        const leaves = [];
        /** @type {(node: number, amount: number) => void} */
        const add = (node, amount) => {
            if (amount !== 0)
                leaves.push({node, grown: Math.max(amount, 0), shrunk: Math.max(-amount, 0)});
        };
        amounts.forEach((amount, row) => {
            if (view.site < 0 || stacks.site[row] === view.site)
                add(this.keptAbove[stacks.node[row]], amount);
        });
        if (view.site >= 0) {
            // Folded stacks have lost their site, so a last node makes up the site's total.
            const total = siteAmounts(this.scene, value, view.from, view.dump).get(view.site) || 0;
            add(this.frames.length - 1, total - sum(leaves.map(part => part.grown - part.shrunk)));
        }
        return leaves;
    }

    /** @returns {(node: number) => Part[]} a node's callees, each with all that is below it */
    sumUpwards() {
        const grown = new Float64Array(this.frames.length), shrunk = grown.slice();
        for (const leaf of this.leaves) {
            grown[leaf.node] += leaf.grown;
            shrunk[leaf.node] += leaf.shrunk;
        }
        const firstCallee = new Int32Array(grown.length), nextCallee = firstCallee.slice();
        for (let node = grown.length - 1; node > 0; node--) {
            if (grown[node] + shrunk[node] === 0)
                continue;
            const caller = this.keptAbove[this.parents[node]];
            grown[caller] += grown[node];
            shrunk[caller] += shrunk[node];
            nextCallee[node] = firstCallee[caller];
            firstCallee[caller] = node;
        }
        return caller => {
            const parts = [];
            for (let node = firstCallee[caller]; node > 0; node = nextCallee[node])
                parts.push({node, grown: grown[node], shrunk: shrunk[node]});
            return parts;
        };
    }

    /**
     * @param {Box|null} parent
     * @param {number} key
     * @param {Part[]} parts
     * @returns {Box}
     */
    makeBox(parent, key, parts) {
        let size = 0, net = 0, main = parts[0];
        for (const part of parts) {
            size += part.grown + part.shrunk;
            net += part.grown - part.shrunk;
            if (part.grown + part.shrunk > main.grown + main.shrunk)
                main = part;
        }
        const frame = parent ? this.frames[main.node] : -1, depth = parent ? parent.depth + 1 : 0;
        return {key, frame, parent, depth, start: 0, size, net, parts, children: null};
    }

    /**
     * @param {Box} box
     * @returns {Part[]} its parts, one call further on
     */
    nextParts(box) {
        if (!this.scene.view.up)
            return box.parts.flatMap(part => this.partsBelow(part.node));
        if (!box.parent)
            return this.leaves;
        return box.parts.map(({node, grown, shrunk}) =>
                                 ({node: this.keptAbove[this.parents[node]], grown, shrunk}));
    }

    /**
     * @param {Box} box
     * @returns {Box[]} largest first
     */
    childrenOf(box) {
        if (box.children)
            return box.children;
        const {strings, frames: {name, library}} = this.scene.index;
        /** @type {Map<number, Part[]>} */
        const groups = new Map();
        for (const part of this.nextParts(box)) {
            const frame = this.frames[part.node];
            if (part.node !== 0)
                addToGroup(groups, library[frame] * strings.length + name[frame], part);
        }
        box.children = Array.from(groups, ([key, parts]) => this.makeBox(box, key, parts));
        box.children.sort((a, b) => b.size - a.size || a.key - b.key);
        box.children.reduce((start, child) => (child.start = start) + child.size, box.start);
        return box.children;
    }

    /**
     * @param {Box} box
     * @returns {string}
     */
    pathOf(box) {
        const keys = [];
        for (let at = box; at.parent; at = at.parent)
            keys.push(at.key.toString(36));
        return keys.reverse().join('.');
    }

    /**
     * @param {string} path
     * @returns {Box} the last box on the path that this tree has
     */
    follow(path) {
        let box = this.root;
        for (const key of path.split('.')) {
            const child = this.childrenOf(box).find(next => next.key === parseInt(key, 36));
            if (!child)
                break;
            box = child;
        }
        return box;
    }

    /**
     * @param {boolean[]} matches by frame
     * @returns {{size: number, net: number}} of the stacks that show a match, each counted once
     */
    measureMatches(matches) {
        const isMatched = new Uint8Array(this.frames.length);
        for (let node = 1; node < isMatched.length; node++) {
            const isHit = this.keptAbove[node] === node && matches[this.frames[node]];
            isMatched[node] = isHit ? 1 : isMatched[this.parents[node]];
        }
        const hits = this.leaves.filter(leaf => isMatched[leaf.node]);
        return {
            size: sum(hits.map(part => part.grown + part.shrunk)),
            net: sum(hits.map(part => part.grown - part.shrunk)),
        };
    }
}

/**
 * @template Key, Item
 * @param {Map<Key, Item[]>} groups
 * @param {Key} key
 * @param {Item} item
 */
function addToGroup(groups, key, item) {
    const group = groups.get(key);
    if (group)
        group.push(item);
    else
        groups.set(key, [item]);
}
