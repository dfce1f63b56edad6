// One flame graph: scrolling, zooming, the pointer and the keyboard.

const ZOOM_MS = 200;

/** A chosen box that would be narrower than this is magnified. */
const LEAST_CHOSEN_WIDTH = 40;

class Flame {
    /**
     * @param {HTMLElement} scroller
     * @param {Navigate} navigate
     * @param {FlamePainter} painter
     */
    constructor(scroller, navigate, painter) {
        const {tree} = painter;
        this.navigate = navigate;
        this.scroller = scroller;
        this.canvas = /** @type {HTMLCanvasElement} */ (scroller.children[0]);
        this.spacer = /** @type {HTMLElement} */ (scroller.children[1]);
        this.tree = tree;
        this.painter = painter;
        this.zoomed = tree.root;
        /** @type {Box|null} */
        this.chosen = null;
        /** @type {Box|null} */
        this.hovered = null;
        /** @type {Stretch} */
        this.stretch = tree.root;
        this.animation = 0;
        this.isNew = true;

        scroller.addEventListener('scroll', () => {
            this.hovered = null;
            this.paint();
        });
        scroller.addEventListener('keydown', event => this.onKey(event));
        this.canvas.addEventListener('pointerleave', () => this.hover(null, 0, 0));
        this.canvas.addEventListener('pointermove', event => {
            if (event.pointerType !== 'touch')
                this.hover(this.boxAt(event), event.clientX, event.clientY);
        });
        this.canvas.addEventListener('click', event => this.zoomTo(this.boxAt(event)));
        new ResizeObserver(() => this.paint()).observe(scroller);
    }

    /** @returns {boolean} whether it shows the callers of a focus, which grow upwards from it */
    get isAbove() {
        return this.tree.isUp && this.tree.hasFocus;
    }

    /**
     * @param {FlamePainter} painter
     * @param {View} view
     */
    show(painter, view) {
        const {tree} = painter;
        const zoomed = tree.follow(view.zoom), chosen = tree.find(view.chosen);
        const isSameTree = tree === this.tree && !this.isNew;
        const hasMoved = !isSameTree || zoomed !== this.zoomed || chosen !== this.chosen;
        Object.assign(this, {tree, painter, zoomed, chosen, hovered: null, isNew: false});

        const target = this.targetStretch();
        let depth = 0;
        /** @type {(box: Box) => void} */
        const deepen = box => {
            depth = Math.max(depth, box.depth);
        };
        eachVisibleBox(tree, target, this.canvas.clientWidth, Infinity, deepen, deepen);
        this.spacer.style.height = `${(this.isAbove ? depth : depth + 1) * ROW_HEIGHT}px`;
        this.scroller.style.height = this.isAbove ? this.spacer.style.height : '';
        if (hasMoved)
            this.reveal(chosen || zoomed);
        cancelAnimationFrame(this.animation);
        const glides = isSameTree && !matchMedia('(prefers-reduced-motion)').matches;
        this.glide(this.stretch, target, glides && hasMoved ? performance.now() : -Infinity);
    }

    /** @returns {Stretch} the zoomed box, or as little of it as lets the chosen one be read */
    targetStretch() {
        const {zoomed, chosen} = this;
        if (!chosen || chosen.size * this.canvas.clientWidth >= LEAST_CHOSEN_WIDTH * zoomed.size)
            return zoomed;
        const size = Math.min(zoomed.size, 4 * chosen.size);
        const start = Math.max(zoomed.start, chosen.start - (size - chosen.size) / 2);
        return {start: Math.min(start, zoomed.start + zoomed.size - size), size};
    }

    /**
     * @param {Stretch} from
     * @param {Stretch} to
     * @param {number} startedMs
     */
    glide(from, to, startedMs) {
        const left = Math.max(0, 1 - (performance.now() - startedMs) / ZOOM_MS) ** 3;
        this.stretch = {
            start: to.start + (from.start - to.start) * left,
            size: to.size + (from.size - to.size) * left,
        };
        this.paint();
        if (left > 0)
            this.animation = requestAnimationFrame(() => this.glide(from, to, startedMs));
    }

    /**
     * @param {number} depth
     * @returns {number} how far down the scrolled rows it begins
     */
    topOf(depth) {
        return this.isAbove ? this.spacer.offsetHeight - depth * ROW_HEIGHT : depth * ROW_HEIGHT;
    }

    /**
     * @param {number} y on the canvas
     * @returns {number}
     */
    depthAt(y) {
        const rows = Math.floor((y + this.scroller.scrollTop - this.topOf(0)) / ROW_HEIGHT);
        return this.isAbove ? -rows : rows;
    }

    paint() {
        const rootY = this.topOf(0) - this.scroller.scrollTop;
        const rise = this.isAbove ? -ROW_HEIGHT : ROW_HEIGHT;
        this.painter.paint(this.canvas, {
            stretch: this.stretch,
            yOf: depth => rootY + depth * rise,
            lastDepth: this.depthAt(this.isAbove ? 0 : this.canvas.clientHeight),
        },
                           this);
    }

    /**
     * Scrolls to a box, and to the first few rows of its children.
     * @param {Box} box
     */
    reveal({depth}) {
        const {scroller} = this;
        for (const top of [this.topOf(depth + 4), this.topOf(depth)]) {
            const least = top + ROW_HEIGHT - scroller.clientHeight;
            scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, least));
        }
    }

    /**
     * @param {MouseEvent} event
     * @returns {Box|null}
     */
    boxAt({offsetX, offsetY}) {
        const depth = this.depthAt(offsetY);
        const at = this.stretch.start + offsetX / this.canvas.clientWidth * this.stretch.size;
        /** @type {Box|undefined} */
        let box = this.tree.root;
        while (box && box.depth < depth)
            box = this.tree.childrenOf(box).find(child => at < child.start + child.size);
        return box && box.size > 0 ? box : null;
    }

    /**
     * @param {Box|null} box
     * @param {number} x where its tooltip goes
     * @param {number} y
     */
    hover(box, x, y) {
        if (box)
            showTooltip(x, y, makeFrameTooltip(this.tree, box));
        else
            hideTooltip();
        if (box === this.hovered)
            return;
        this.hovered = box;
        this.canvas.style.cursor = box ? 'pointer' : '';
        this.paint();
    }

    /** @param {Box|null} box */
    zoomTo(box) {
        if (!box)
            return;
        const path = this.tree.pathOf(box);
        this.navigate({zoom: box.parent ? path : '', chosen: path});
    }

    /**
     * @param {Box} box
     * @param {string} key
     * @returns {Box|undefined} where the key leads, if it is an arrow
     */
    boxAfterKey(box, key) {
        const isInside = box.parent && box.depth > this.zoomed.depth;
        const siblings = isInside && box.parent ? this.tree.childrenOf(box.parent) : [];
        const child =
            this.tree.childrenOf(box).find(({start, size}) => start + size > this.zoomed.start);
        /** @type {Record<string, Box|null|undefined>} */
        const moves = {
            ArrowUp: this.isAbove ? child : box.parent,
            ArrowDown: this.isAbove ? box.parent : child,
            ArrowLeft: siblings[siblings.indexOf(box) - 1],
            ArrowRight: siblings[siblings.indexOf(box) + 1],
        };
        return key in moves ? moves[key] || box : undefined;
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        const box = this.chosen || this.zoomed, next = this.boxAfterKey(box, event.key);
        if (event.altKey || event.metaKey || event.ctrlKey)
            return;
        if (next)
            this.navigate({chosen: this.tree.pathOf(next)}, 'arrows');
        else if (event.key === 'Enter')
            this.zoomTo(box);
        else if (event.key === 'Backspace')
            this.zoomTo(this.zoomed.parent);
        else if (event.key === 'Escape')
            this.navigate(UNZOOMED);
        else if (event.key === 'f' && box.frame >= 0)
            this.navigate(focusOn(this.tree.scene.index, box.frame));
        else
            return;
        event.preventDefault();
        byId('spoken').textContent = byId('frame-facts').innerText;
    }
}
