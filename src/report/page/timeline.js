// The timeline: choosing a dump, or the stretch between two.

/**
 * @param {Dataset} dataset
 * @returns {boolean}
 */
function hasTimeline({timesNs}) {
    return timesNs.length > 1;
}

class Timeline {
    /**
     * @param {Navigate} navigate
     * @param {Scene} scene
     */
    constructor(navigate, scene) {
        this.navigate = navigate;
        this.canvas = /** @type {HTMLCanvasElement} */ (byId('timeline'));
        this.painter = new TimelinePainter(this.canvas, scene, []);
        /** The choice runs from the anchor to the head, which is the end that moves. */
        this.anchor = 0;
        this.head = 0;
        /** @type {{anchor: number, head: number}|null} the choice before the drag under way */
        this.beforeDrag = null;

        this.canvas.addEventListener('pointerdown', event => this.onPress(event));
        this.canvas.addEventListener('pointermove', event => this.onMove(event));
        this.canvas.addEventListener('pointerup', () => this.onRelease());
        this.canvas.addEventListener('pointercancel', () => this.onCancel());
        this.canvas.addEventListener('keydown', event => this.onKey(event));
        this.canvas.addEventListener('pointerleave', () => {
            hideTooltip();
            this.paint(0);
        });
        byId('peak').addEventListener('click', () => navigate({from: 0, dump: this.painter.peak}));
    }

    /**
     * @param {Scene} scene
     * @param {Band[]} bands a chosen site's is shown alone, on a scale of its own
     */
    show(scene, bands) {
        const {view, dataset, value} = scene;
        const shown = bands.filter(({site}) => view.site < 0 || site === view.site);
        this.painter = new TimelinePainter(this.canvas, scene, shown);
        const first = hasSlices(dataset) ? view.from + 1 : view.from || view.dump;
        const isBackwards = this.head === first && this.anchor === view.dump;
        [this.anchor, this.head] = isBackwards ? [view.dump, first] : [first, view.dump];
        this.paint(0);
        this.canvas.setAttribute('aria-valuemax', String(dataset.totals.length));
        this.canvas.setAttribute('aria-valuenow', String(this.head));
        this.canvas.setAttribute('aria-valuetext', describeSteps(dataset, view.from, view.dump));
        const {totals, peak} = this.painter;
        byId('peak').textContent = `Peak: ${formatAmount(value, totals[peak - 1])}`;
    }

    /** @returns {[number, number]} */
    chosenSteps() {
        return [Math.min(this.anchor, this.head), Math.max(this.anchor, this.head)];
    }

    /** @param {number} hovered */
    paint(hovered) {
        if (!byId('history').hidden)
            this.painter.paint(...this.chosenSteps(), hovered);
    }

    /** @param {string} [gesture] */
    commit(gesture) {
        const [first, dump] = this.chosenSteps();
        const from = hasSlices(this.painter.scene.dataset) ? first - 1 : first < dump ? first : 0;
        this.navigate({dump, from}, gesture);
    }

    /** @param {PointerEvent} event */
    onPress(event) {
        if (event.button !== 0 || !event.isPrimary)
            return;
        this.canvas.setPointerCapture(event.pointerId);
        this.beforeDrag = {anchor: this.anchor, head: this.head};
        this.head = this.painter.stepAt(event.offsetX);
        this.anchor = event.shiftKey ? this.anchor : this.head;
        // A finger may be about to scroll the page.
        if (event.pointerType !== 'touch')
            this.paint(0);
    }

    /** @param {PointerEvent} event */
    onMove(event) {
        const {scene, bands, totals} = this.painter, {dataset, value} = scene;
        const step = this.painter.stepAt(event.offsetX);
        this.head = this.beforeDrag ? step : this.head;
        this.paint(step);
        const rows = bands.filter(band => band.amounts[step - 1] > 0).map(band => {
            const label = make('span', 'note', ...makeBandKey(scene, bands, band));
            return makeFact(label, formatAmount(value, band.amounts[step - 1]));
        });
        const title = describeSteps(dataset, hasSlices(dataset) ? step - 1 : 0, step);
        showTooltip(event.clientX, event.clientY, [
            make('div', 'name sentence', title),
            makeFact(value.label, formatAmount(value, totals[step - 1])),
            ...rows.reverse(),
        ]);
    }

    onRelease() {
        if (this.beforeDrag)
            this.commit();
        this.beforeDrag = null;
    }

    /** The browser has taken the gesture for a scroll or a pinch. */
    onCancel() {
        Object.assign(this, this.beforeDrag);
        this.beforeDrag = null;
        this.paint(0);
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        const count = this.painter.totals.length, page = Math.ceil(count / 10);
        /** @type {Record<string, number>} */
        const moves =
            {ArrowLeft: -1, ArrowRight: 1, PageUp: -page, PageDown: page, Home: -count, End: count};
        if (event.key === 'Escape')
            this.navigate({dump: 0, from: 0});
        if (!moves[event.key] || event.altKey || event.metaKey)
            return;
        event.preventDefault();
        this.head = Math.min(count, Math.max(1, this.head + moves[event.key]));
        this.anchor = event.shiftKey ? this.anchor : this.head;
        this.commit('timeline');
    }
}
