// The flame graph: scrolling, zooming, the mouse and the keyboard.

const ZOOM_MS = 200;

class Flame {
    /**
     * @param {Navigate} navigate
     * @param {FlamePainter} painter
     */
    constructor(navigate, painter) {
        const {tree} = painter;
        this.navigate = navigate;
        this.scroller = byId('flame');
        this.canvas = /** @type {HTMLCanvasElement} */ (byId('flame-canvas'));
        this.tree = tree;
        this.painter = painter;
        this.zoomed = tree.root;
        /** @type {Stretch} */
        this.stretch = tree.root;
        /** @type {Box|null} */
        this.marked = null;
        this.animation = 0;

        this.scroller.addEventListener('scroll', () => this.paint());
        this.scroller.addEventListener('keydown', event => this.onKey(event));
        this.scroller.addEventListener('blur', () => this.mark(null, 0, 0));
        this.canvas.addEventListener('pointerleave', () => this.mark(null, 0, 0));
        this.canvas.addEventListener(
            'pointermove', event => this.mark(this.boxAt(event), event.clientX, event.clientY));
        this.canvas.addEventListener('click', event => this.zoomTo(this.boxAt(event)));
    }

    /**
     * @param {FlamePainter} painter
     * @param {string} zoom
     */
    show(painter, zoom) {
        const {tree} = painter;
        const zoomed = tree.follow(zoom);
        const isSameTree = tree === this.tree, hasMoved = zoomed !== this.zoomed;
        const glides = isSameTree && hasMoved && !matchMedia('(prefers-reduced-motion)').matches;
        this.tree = tree;
        this.painter = painter;
        this.zoomed = zoomed;
        this.marked = isSameTree ? this.marked : null;

        let depth = 0;
        /** @type {(box: Box) => void} */
        const deepen = box => {
            depth = Math.max(depth, box.depth);
        };
        eachVisibleBox(tree, zoomed, this.canvas.clientWidth, Infinity, deepen, deepen);
        byId('flame-rows').style.height = `${(depth + 1) * ROW_HEIGHT}px`;
        byId('flame-empty').hidden = tree.root.size > 0;
        if (hasMoved)
            this.reveal(zoomed, 6);
        cancelAnimationFrame(this.animation);
        this.glide(this.stretch, glides ? performance.now() : -Infinity);
    }

    /**
     * @param {Stretch} from
     * @param {number} startedMs
     */
    glide(from, startedMs) {
        const left = Math.max(0, 1 - (performance.now() - startedMs) / ZOOM_MS) ** 3;
        const {start, size} = this.zoomed;
        this.stretch = {
            start: start + (from.start - start) * left,
            size: size + (from.size - size) * left,
        };
        this.paint();
        if (left > 0)
            this.animation = requestAnimationFrame(() => this.glide(from, startedMs));
    }

    paint() {
        this.painter.paint(this.canvas, this.stretch, this.scroller.scrollTop, this.zoomed,
                           this.marked);
    }

    /**
     * @param {Box} box
     * @param {number} rowsBelow how many to bring into sight with it
     */
    reveal(box, rowsBelow) {
        const top = box.depth * ROW_HEIGHT;
        const least = top + (1 + rowsBelow) * ROW_HEIGHT - this.scroller.clientHeight;
        this.scroller.scrollTop = Math.min(top, Math.max(this.scroller.scrollTop, least));
    }

    /**
     * @param {MouseEvent} event
     * @returns {Box|null}
     */
    boxAt({offsetX, offsetY}) {
        const depth = Math.floor((offsetY + this.scroller.scrollTop) / ROW_HEIGHT);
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
    mark(box, x, y) {
        if (box)
            showTooltip(x, y, describeBox(this.tree, box));
        else
            hideTooltip();
        if (box === this.marked)
            return;
        this.marked = box;
        this.canvas.style.cursor = box ? 'pointer' : '';
        this.paint();
    }

    /** @param {Box|null} box */
    zoomTo(box) {
        if (box)
            this.navigate({zoom: this.tree.pathOf(box)});
    }

    /**
     * @param {Box} box
     * @param {string} key
     * @returns {Box|undefined} where the key leads, if it is one of ours
     */
    boxAfterKey(box, key) {
        const isInside = box.parent && box.depth > this.zoomed.depth;
        const siblings = isInside && box.parent ? this.tree.childrenOf(box.parent) : [];
        const holdsZoomed = /** @param {Box} child */ child =>
            child.start + child.size > this.zoomed.start;
        switch (key) {
            case 'ArrowUp':
                return box.parent || box;
            case 'ArrowDown':
                return this.tree.childrenOf(box).find(holdsZoomed) || box;
            case 'ArrowLeft':
                return siblings[siblings.indexOf(box) - 1] || box;
            case 'ArrowRight':
                return siblings[siblings.indexOf(box) + 1] || box;
            case 'Enter':
                return box;
            case 'Backspace':
                return this.zoomed.parent || this.zoomed;
            case 'Escape':
                return this.tree.root;
            default:
                return undefined;
        }
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        const box = this.boxAfterKey(this.marked || this.zoomed, event.key);
        if (!box || event.altKey || event.metaKey)
            return;
        event.preventDefault();
        if (!event.key.startsWith('Arrow'))
            this.zoomTo(box);
        this.reveal(box, 0);
        const {left, top, width} = this.canvas.getBoundingClientRect();
        const x = left + Math.max(0, box.start - this.zoomed.start) / this.zoomed.size * width;
        this.mark(box, x, top + (box.depth + 0.5) * ROW_HEIGHT - this.scroller.scrollTop);
        byId('spoken').textContent = byId('tooltip').innerText;
    }
}
