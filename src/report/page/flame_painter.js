// Draws the boxes of a call tree.

const ROW_HEIGHT = 20;

/** @typedef {{start: number, size: number}} Stretch the part of a tree that fills the width */

/**
 * @typedef {object} Viewport
 * @property {Stretch} stretch
 * @property {(depth: number) => number} yOf the top of a row, on the canvas
 * @property {number} lastDepth that can be seen
 */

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
 * @typedef {object} Hues
 * @property {string} by what frames of one hue share
 * @property {Map<number, number>} ofFrame but for those that stay plain
 */

/**
 * Numbers the libraries from the commonest, so that those differ in colour. Where frames have no
 * libraries to tell them apart, their packages or classes do.
 * @param {Scene} scene
 * @returns {Hues}
 */
function chooseHues({index: {frames: {flags, library, bare, tail}, strings}, tree}) {
    const plain = FRAME.hideable | FRAME.folded | FRAME.group;
    const coloured = [...new Set(tree.frames)].filter(frame => !(flags[frame] & plain));
    const libraries = groupBy(coloured, frame => strings[library[frame]]);
    const scopeOf = /** @param {number} frame */ frame =>
        strings[bare[frame]].slice(0, -strings[tail[frame]].length).split('.').slice(0, 3).join();
    const families = libraries.size > 1 ? libraries : groupBy(coloured, scopeOf);
    const ranked = [...families.values()].sort((a, b) => b.length - a.length);
    return {
        by: families === libraries ? 'library' : 'package or class',
        ofFrame: new Map(ranked.flatMap((members, hue) => members.map(frame => [frame, hue]))),
    };
}

class FlamePainter {
    /**
     * @param {CallTree} tree
     * @param {Matches|undefined} matches during a search
     * @param {Map<number, number>} hues
     */
    constructor(tree, matches, hues) {
        this.tree = tree;
        this.matches = matches;
        this.paper = themeColour('panel');
        this.ink = themeColour('text');
        this.faintInk = themeColour('faint');
        this.accent = themeColour('accent');
        this.plain = themeColour('frame-plain');
        this.grown = themeColour('frame-grown');
        this.shrunk = themeColour('frame-shrunk');
        this.found = themeColour('frame-found');
        this.palette = Array.from({length: PALETTE_SIZE}, (_, i) => themeColour(`frame-${i}`));
        this.hues = hues;
        /** @type {Map<Box, string>} */
        this.fills = new Map();
    }

    /**
     * @param {Box} box
     * @returns {string}
     */
    fillOf(box) {
        const {isDifference, index: {frames}} = this.tree.scene;
        if ((this.tree.hasFocus && !box.parent) || (this.matches && this.matches.frames[box.frame]))
            return this.found;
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
     * @param {HTMLCanvasElement} canvas
     * @param {Viewport} viewport
     * @param {Record<'zoomed'|'chosen'|'hovered', Box|null>} boxes that stand out
     */
    paint(canvas, {stretch, yOf, lastDepth}, {zoomed, chosen, hovered}) {
        const context = clearCanvas(canvas), {matches} = this;
        const {flags} = this.tree.scene.index.frames;
        const fonts = [context.font, `italic ${context.font}`];
        // A search that led to the focus has done its job, and would fade all that is left to read.
        const isSearching = matches && !matches.frames[this.tree.root.frame];
        const canvasHeight = canvas.clientHeight;
        /** @type {(box: Box, left: number, right: number) => void} */
        const paintBox = (box, left, right) => {
            const y = yOf(box.depth);
            if (y < -ROW_HEIGHT || y > canvasHeight)
                return;
            const x = Math.round(left), width = Math.max(1, Math.round(right) - x - 1);
            const isFaded =
                isSearching ? !matches.frames[box.frame] : zoomed && box.depth < zoomed.depth;
            const isInlined = (flags[box.frame] & FRAME.inlined) !== 0;
            context.globalAlpha = isFaded ? 0.3 : 1;
            context.fillStyle = remember(this.fills, box, () => this.fillOf(box));
            context.fillRect(x, y, width, ROW_HEIGHT - 1);
            context.globalAlpha = 1;
            if (matches && matches.isHiddenIn(box)) {
                context.fillStyle = this.found;
                context.fillRect(x, y + ROW_HEIGHT - 5, width, 4);
            }
            if (width > 28) {
                context.font = fonts[Number(isInlined)];
                context.fillStyle = isFaded ? this.faintInk : this.ink;
                this.paintLabel(context, box, isInlined ? '↳ ' : '', x + 5, y, width - 9);
            }
            if (box === hovered || box === chosen) {
                context.strokeStyle = box === chosen ? this.accent : this.ink;
                context.lineWidth = box === chosen ? 2 : 1;
                context.strokeRect(x + 1, y + 1, width - 2, ROW_HEIGHT - 3);
            }
        };
        eachVisibleBox(this.tree, stretch, canvas.clientWidth, lastDepth, paintBox,
                       (first, left, right) => {
                           context.fillStyle = this.plain;
                           context.fillRect(left, yOf(first.depth), right - left, ROW_HEIGHT / 4);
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
    paintLabel(context, {frame, net}, mark, x, y, room) {
        const {value, isDifference, index: {strings, frames}} = this.tree.scene;
        const middle = y + ROW_HEIGHT / 2;
        let name = frame < 0 ? 'all' : strings[frames.bare[frame]].slice(0, 400);
        let width = context.measureText(mark + name).width;
        if (room - width > 80) {
            const amount = formatAmount(value, net, isDifference);
            context.globalAlpha = 0.75;
            context.fillText(amount, x + room - context.measureText(amount).width, middle);
            context.globalAlpha = 1;
        }
        if (width > room && frame >= 0) {
            name = strings[frames.tail[frame]].slice(0, 400);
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
