// Draws the boxes of a call tree.

const ROW_HEIGHT = 20;

/** @typedef {{start: number, size: number}} Stretch the part of a tree that fills the width */

/**
 * @param {CallTree} tree
 * @param {Stretch} stretch
 * @param {number} width in pixels
 * @param {number} lastDepth
 * @param {(box: Box, left: number, right: number) => void} visit each that is a pixel wide
 * @param {(first: Box, left: number, right: number) => void} visitRest siblings that are not
 */
function eachVisibleBox(tree, stretch, width, lastDepth, visit, visitRest) {
    const scale = width / stretch.size;
    /** @type {(at: number) => number} */
    const xOf = at => Math.min(width, Math.max(0, (at - stretch.start) * scale));
    const waiting = tree.root.size > 0 ? [tree.root] : [];
    for (let box; (box = waiting.pop());) {
        const left = xOf(box.start), right = xOf(box.start + box.size);
        if (right - left < 1)
            continue;
        visit(box, left, right);
        const children = box.depth < lastDepth ? tree.childrenOf(box) : [];
        for (const child of children) {
            if (child.size * scale < 1) {
                const last = children[children.length - 1];
                visitRest(child, xOf(child.start), xOf(last.start + last.size));
                break;
            }
            waiting.push(child);
        }
    }
}

/**
 * Numbers the libraries, or the Java packages, from the commonest, so that those differ in colour.
 * @param {Scene} scene
 * @returns {Map<number, number>} by frame, but for those that stay plain
 */
function chooseHues({index: {frames, strings}, source, detail}) {
    /** @type {Map<string, number[]>} */
    const families = new Map();
    for (const frame of new Set(detail.frames)) {
        const family = source.kind === 'java'
            ? strings[frames.name[frame]].split('.').slice(0, -1).slice(0, 3).join()
            : strings[frames.library[frame]];
        if (!(frames.flags[frame] & (FRAME.hideable | FRAME.folded | FRAME.group)))
            addToGroup(families, family, frame);
    }
    const ranked = [...families.values()].sort((a, b) => b.length - a.length);
    return new Map(ranked.flatMap((members, hue) => members.map(frame => [frame, hue])));
}

class FlamePainter {
    /**
     * @param {CallTree} tree
     * @param {boolean[]|null} matches by frame, during a search
     * @param {Map<number, number>} hues
     */
    constructor(tree, matches, hues) {
        this.tree = tree;
        this.matches = matches;
        this.paper = themeColour('panel');
        this.ink = themeColour('text');
        this.faintInk = themeColour('faint');
        this.plain = themeColour('frame-plain');
        this.grown = themeColour('frame-grown');
        this.shrunk = themeColour('frame-shrunk');
        this.palette = Array.from({length: PALETTE_SIZE}, (_, i) => themeColour(`frame-${i}`));
        this.hues = hues;
        /** @type {Map<Box, string>} */
        this.fills = new Map();
        /** @type {Map<number, string>} */
        this.labels = new Map();
    }

    /**
     * @param {Box} box
     * @returns {string}
     */
    fillOf(box) {
        const {isDifference, index: {frames}} = this.tree.scene;
        if (isDifference) {
            const tint = box.net > 0 ? this.grown : this.shrunk;
            return mixColours(this.plain, tint, Math.abs(box.net) / box.size);
        }
        if (!this.hues.has(box.frame))
            return this.plain;
        const colour = this.palette[(this.hues.get(box.frame) || 0) % PALETTE_SIZE];
        // Neighbours of one hue differ in shade.
        return mixColours(colour, this.paper, frames.name[box.frame] * 0.618 % 1 * 0.35);
    }

    /**
     * @param {Box} box
     * @returns {string}
     */
    labelOf({frame}) {
        const {strings, frames} = this.tree.scene.index;
        if (frame < 0)
            return 'all';
        const name = strings[frames.name[frame]];
        return remember(
            this.labels, frame,
            () => frames.flags[frame] & FRAME.group ? programName(name) : shortName(name));
    }

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Stretch} stretch
     * @param {number} top how far the graph is scrolled
     * @param {Box} zoomed
     * @param {Box|null} marked
     */
    paint(canvas, stretch, top, zoomed, marked) {
        const context = clearCanvas(canvas);
        const lastDepth = (top + canvas.clientHeight) / ROW_HEIGHT;
        const {flags} = this.tree.scene.index.frames;
        const fonts = [context.font, `italic ${context.font}`];
        /** @type {(box: Box, left: number, right: number) => void} */
        const paintBox = (box, left, right) => {
            const y = box.depth * ROW_HEIGHT - top;
            if (y < -ROW_HEIGHT)
                return;
            const x = Math.round(left), width = Math.max(1, Math.round(right) - x - 1);
            const isFaded = this.matches ? !this.matches[box.frame] : box.depth < zoomed.depth;
            const isInlined = (flags[box.frame] & FRAME.inlined) !== 0;
            context.globalAlpha = isFaded ? 0.3 : 1;
            context.fillStyle = remember(this.fills, box, () => this.fillOf(box));
            context.fillRect(x, y, width, ROW_HEIGHT - 1);
            context.globalAlpha = 1;
            if (width > 28) {
                context.font = fonts[Number(isInlined)];
                context.fillStyle = isFaded ? this.faintInk : this.ink;
                this.paintLabel(context, box, isInlined ? '↳ ' : '', x + 5, y, width - 9);
            }
            if (box === marked) {
                context.strokeStyle = this.ink;
                context.lineWidth = 1.5;
                context.strokeRect(x + 0.75, y + 0.75, width - 1.5, ROW_HEIGHT - 2.5);
            }
        };
        eachVisibleBox(this.tree, stretch, canvas.clientWidth, lastDepth, paintBox,
                       (first, left, right) => {
                           context.fillStyle = this.plain;
                           context.fillRect(left, first.depth * ROW_HEIGHT - top, right - left,
                                            ROW_HEIGHT / 4);
                       });
    }

    /**
     * The name, and the amount too if both fit.
     * @param {CanvasRenderingContext2D} context
     * @param {Box} box
     * @param {string} mark
     * @param {number} x
     * @param {number} y
     * @param {number} room
     */
    paintLabel(context, box, mark, x, y, room) {
        const {value, isDifference} = this.tree.scene;
        const middle = y + ROW_HEIGHT / 2;
        let name = this.labelOf(box).slice(0, 400);
        let width = context.measureText(mark + name).width;
        if (room - width > 80) {
            const amount = formatAmount(value, box.net, isDifference);
            context.globalAlpha = 0.75;
            context.fillText(amount, x + room - context.measureText(amount).width, middle);
            context.globalAlpha = 1;
        }
        if (width > room) {
            name = unqualified(name);
            width = context.measureText(mark + name).width;
        }
        for (let kept = name.length; width > room && kept > 0;) {
            kept = Math.floor(kept * room / width);
            name = `${name.slice(0, kept)}…`;
            width = context.measureText(mark + name).width;
        }
        if (name !== '…')
            context.fillText(mark + name, x, middle);
    }
}

/**
 * @template Key
 * @param {Map<Key, string>} known
 * @param {Key} key
 * @param {() => string} compute
 * @returns {string}
 */
function remember(known, key, compute) {
    const text = known.get(key) || compute();
    known.set(key, text);
    return text;
}
