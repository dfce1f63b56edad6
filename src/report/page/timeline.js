// The timeline: choosing a dump, or the stretch between two, and the legend.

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
        this.isDragging = false;

        this.canvas.addEventListener('pointerdown', event => this.onPress(event));
        this.canvas.addEventListener('pointermove', event => this.onMove(event));
        this.canvas.addEventListener('pointerup', () => this.onRelease());
        this.canvas.addEventListener('pointercancel', () => this.onRelease());
        this.canvas.addEventListener('keydown', event => this.onKey(event));
        this.canvas.addEventListener('pointerleave', () => {
            hideTooltip();
            this.paint(0);
        });
    }

    /**
     * @param {Scene} scene
     * @param {Band[]} bands
     */
    show(scene, bands) {
        const {view, source, index} = scene;
        byId('history').hidden = source.totals.length < 2;
        byId('shares').hidden = source.totals.length > 1;
        refill(byId('shares'), bands.map(({site, amounts}) => {
            const share = makeSwatch(bandColour(bands, site));
            share.style.flexGrow = String(amounts[0]);
            return share;
        }));
        this.painter = new TimelinePainter(this.canvas, scene, bands);
        const first = source.kind === 'cpu' ? view.from + 1 : view.from || view.dump;
        const isBackwards = this.head === first && this.anchor === view.dump;
        [this.anchor, this.head] = isBackwards ? [view.dump, first] : [first, view.dump];
        this.paint(0);
        this.canvas.setAttribute('aria-valuemax', String(source.totals.length));
        this.canvas.setAttribute('aria-valuenow', String(this.head));
        this.canvas.setAttribute('aria-valuetext', describeSteps(scene, view.from, view.dump));

        refill(byId('legend'), bands.map(({site}) => {
            const choose = () => this.navigate({site: site === view.site ? -1 : site, zoom: ''});
            const button = makeButton('key', choose, makeSwatch(bandColour(bands, site)),
                                      make('span', 'name', siteLabel(index, site)));
            button.dataset.key = String(site);
            button.disabled = site < 0;
            button.setAttribute('aria-pressed', String(site >= 0 && site === view.site));
            return button;
        }));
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

    commit() {
        const [first, dump] = this.chosenSteps();
        const isCpu = this.painter.scene.source.kind === 'cpu';
        this.navigate({dump, from: isCpu ? first - 1 : first < dump ? first : 0});
    }

    /** @param {PointerEvent} event */
    onPress(event) {
        if (event.button !== 0)
            return;
        this.canvas.setPointerCapture(event.pointerId);
        this.isDragging = true;
        this.head = this.painter.stepAt(event.offsetX);
        this.anchor = event.shiftKey ? this.anchor : this.head;
        this.paint(0);
    }

    /** @param {PointerEvent} event */
    onMove(event) {
        const {scene, bands, totals} = this.painter;
        const step = this.painter.stepAt(event.offsetX);
        this.head = this.isDragging ? step : this.head;
        this.paint(step);
        const rows = bands.filter(band => band.amounts[step - 1] > 0).map(({site, amounts}) => {
            const label = make('span', 'note', makeSwatch(bandColour(bands, site)),
                               siteLabel(scene.index, site));
            return tooltipRow(label, formatAmount(scene.value, amounts[step - 1]));
        });
        const title = describeSteps(scene, scene.source.kind === 'cpu' ? step - 1 : 0, step);
        showTooltip(event.clientX, event.clientY, [
            make('div', 'name sentence', title),
            tooltipRow(scene.value.label, formatAmount(scene.value, totals[step - 1])),
            ...rows.reverse(),
        ]);
    }

    onRelease() {
        if (this.isDragging)
            this.commit();
        this.isDragging = false;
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
        this.commit();
    }
}

/**
 * @param {Scene} scene
 * @param {number} from
 * @param {number} to
 * @returns {string}
 */
function describeSteps({source: {kind, timesNs, sliceNs}}, from, to) {
    const end = formatTime(timesNs[to - 1]);
    if (kind === 'cpu')
        return `from ${formatTime(timesNs[from] - sliceNs)} to ${end}`;
    if (from > 0)
        return `from dump ${from} at ${formatTime(timesNs[from - 1])} to dump ${to} at ${end}`;
    return `dump ${to} of ${timesNs.length}, at ${end}`;
}
