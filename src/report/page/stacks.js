// The stacks that a view selects, and which of their frames it hides.

/**
 * The stacks that end at a node. Outside a difference, nothing shrinks.
 * @typedef {{node: number, grown: number, shrunk: number}} Leaf
 */

/**
 * `size` is what grew plus what shrank, and `net` is what grew less what shrank.
 * @typedef {{size: number, net: number}} Measure
 */

/**
 * @param {{grown: number, shrunk: number}[]} parts
 * @returns {Measure}
 */
function measure(parts) {
    let size = 0, net = 0;
    for (const {grown, shrunk} of parts) {
        size += grown + shrunk;
        net += grown - shrunk;
    }
    return {size, net};
}

class Stacks {
    /** @param {Scene} scene */
    constructor(scene) {
        const {tree} = scene;
        this.scene = scene;
        // The last node is ours, for what a chosen site has in folded stacks.
        this.frames = tree.frames.concat(FOLDED_FRAME);
        this.parents = tree.parentGaps.map((gap, node) => node - gap).concat(0);
        /** By node, itself or its nearest caller that is not hidden. */
        this.shownNodes = this.nearest(node => !this.isHidden(this.frames[node]));
        this.leaves = this.findLeaves();
        this.whole = measure(this.leaves);
    }

    /**
     * @param {number} frame
     * @returns {boolean}
     */
    isHidden(frame) {
        const {index: {frames: {flags, func}}, view} = this.scene;
        return !view.runtime && (flags[frame] & FRAME.hideable) !== 0 && func[frame] !== view.focus;
    }

    /**
     * @param {(node: number) => boolean} passes
     * @returns {Int32Array} by node, itself or its nearest caller that passes; 0 if none does
     */
    nearest(passes) {
        const found = new Int32Array(this.frames.length);
        for (let node = 1; node < found.length; node++)
            found[node] = passes(node) ? node : found[this.parents[node]];
        return found;
    }

    /**
     * @param {(node: number) => boolean} passes
     * @returns {Int32Array} the same, but the one nearest the root
     */
    outermost(passes) {
        const found = new Int32Array(this.frames.length);
        for (let node = 1; node < found.length; node++)
            found[node] = found[this.parents[node]] || (passes(node) ? node : 0);
        return found;
    }

    /** @returns {Leaf[]} */
    findLeaves() {
        const {tree: {stacks}, view, value} = this.scene;
        /** @type {Leaf[]} */
        const leaves = [];
        /** @type {(node: number, amount: number) => void} */
        const add = (node, amount) => {
            if (amount !== 0)
                leaves.push({node, grown: Math.max(amount, 0), shrunk: Math.max(-amount, 0)});
        };
        amountsBetween(this.scene, stacks, value, view.from, view.dump).forEach((amount, row) => {
            if (view.site < 0 || stacks.site[row] === view.site)
                add(stacks.node[row], amount);
        });
        if (view.site >= 0) {
            const total = siteAmounts(this.scene, value, view.from, view.dump).get(view.site) || 0;
            add(this.frames.length - 1, Math.round(total - measure(leaves).net));
        }
        return leaves;
    }
}

/** The part of the tree that some leaves use, with each node's callees and all that they hold. */
class Callees {
    /**
     * @param {Leaf[]} leaves
     * @param {number[]} parents by node
     */
    constructor(leaves, parents) {
        this.grown = new Float64Array(parents.length);
        this.shrunk = new Float64Array(parents.length);
        this.first = new Int32Array(parents.length);
        this.next = new Int32Array(parents.length);
        for (const {node, grown, shrunk} of leaves) {
            this.grown[node] += grown;
            this.shrunk[node] += shrunk;
        }
        for (let node = parents.length - 1; node > 0; node--) {
            if (!this.isUsed(node))
                continue;
            const caller = parents[node];
            this.grown[caller] += this.grown[node];
            this.shrunk[caller] += this.shrunk[node];
            this.next[node] = this.first[caller];
            this.first[caller] = node;
        }
    }

    /**
     * @param {number} node
     * @returns {boolean}
     */
    isUsed(node) {
        return this.grown[node] + this.shrunk[node] > 0;
    }

    /**
     * @param {number} caller
     * @returns {number[]}
     */
    of(caller) {
        const nodes = [];
        for (let node = this.first[caller]; node > 0; node = this.next[node])
            nodes.push(node);
        return nodes;
    }
}
