// Draws the timeline: areas between dumps, or bars for slices of CPU samples.

const PLOT_MARGIN = {
    left: 68,
    right: 20,
    top: 18,
    bottom: 26
};

/** A click this close to a spike, in pixels, is meant for it. */
const SPIKE_REACH = 5;

/**
 * @param {number} least
 * @param {boolean} isBytes
 * @returns {number} a round distance between an axis's ticks, of `least` or more
 */
function tickDistance(least, isBytes) {
    if (isBytes)
        return 2 ** Math.ceil(Math.log2(Math.max(1, least)));
    const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
    return power * ([1, 2, 5].find(times => times * power >= least) || 10);
}

class TimelinePainter {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Scene} scene
     * @param {Band[]} bands
     */
    constructor(canvas, scene, bands) {
        const {timesNs, startNs} = scene.dataset;
        this.canvas = canvas;
        this.scene = scene;
        this.bands = bands;
        this.hasBars = hasSlices(scene.dataset);
        this.totals = timesNs.map((_, step) => sum(bands.map(band => band.amounts[step])));
        this.peak = peakOf(this.totals);
        this.highest = Math.max(1, largest(this.totals));
        this.firstNs = this.hasBars ? startNs : timesNs[0];
        this.spanNs = timesNs[timesNs.length - 1] - this.firstNs;
        this.width = canvas.clientWidth - PLOT_MARGIN.left - PLOT_MARGIN.right;
        this.bottom = canvas.clientHeight - PLOT_MARGIN.bottom;
        /** Where each step ends. Dumps that share one time are spread out evenly. */
        this.rights = timesNs.map((ns, step) => {
            const share =
                this.spanNs ? (ns - this.firstNs) / this.spanNs : step / (timesNs.length - 1);
            return PLOT_MARGIN.left + share * this.width;
        });
        this.lefts = this.hasBars ? [PLOT_MARGIN.left, ...this.rights.slice(0, -1)] : this.rights;
        this.xs = this.rights.map((right, step) => (this.lefts[step] + right) / 2);
    }

    /**
     * @param {number} amount
     * @returns {number}
     */
    yOf(amount) {
        return this.bottom - amount / this.highest * (this.bottom - PLOT_MARGIN.top);
    }

    /**
     * @param {number} x
     * @returns {number} the nearest step, from 1, or a spike that is too thin to aim at
     */
    stepAt(x) {
        const distances = this.xs.map(at => Math.abs(at - x));
        const nearest = distances.lastIndexOf(distances.reduce((a, b) => Math.min(a, b)));
        const close = [...distances.keys()].filter(step => distances[step] <= SPIKE_REACH);
        const highest = close.reduce((a, b) => this.totals[b] > this.totals[a] ? b : a, nearest);
        const standsOut = this.yOf(this.totals[nearest]) - this.yOf(this.totals[highest]) > 10;
        return (standsOut && !this.hasBars && close.length > 2 ? highest : nearest) + 1;
    }

    /**
     * @param {number} first of the chosen steps
     * @param {number} last
     * @param {number} hovered 0 if none is
     */
    paint(first, last, hovered) {
        const context = clearCanvas(this.canvas);
        this.paintAxes(context);
        this.paintBands(context);
        const left = this.lefts[first - 1], right = this.rights[last - 1];
        if (right > left) {
            context.fillStyle = `${themeColour('panel')}a8`;
            context.fillRect(PLOT_MARGIN.left, 0, left - PLOT_MARGIN.left, this.bottom);
            context.fillRect(right, 0, PLOT_MARGIN.left + this.width - right, this.bottom);
        }
        if (hovered)
            this.paintCursor(context, this.xs[hovered - 1], themeColour('faint'));
        if (!this.hasBars || last - first + 1 < this.xs.length)
            [left, right].forEach(x => this.paintCursor(context, x, themeColour('text')));
        if (!this.hasBars) {
            this.paintDots(context, [first, last]);
            this.paintPeak(context);
        }
    }

    /** @param {CanvasRenderingContext2D} context */
    paintAxes(context) {
        const {value} = this.scene;
        const grid = themeColour('line'), ink = themeColour('faint');
        const rise = tickDistance(this.highest / 5, value.unit === 'bytes');
        context.textAlign = 'right';
        for (let amount = 0; amount <= this.highest; amount += rise) {
            const y = Math.round(this.yOf(amount));
            context.fillStyle = grid;
            context.fillRect(PLOT_MARGIN.left, y, this.width, 1);
            context.fillStyle = ink;
            context.fillText(formatAmount(value, amount).replace(/\.0+ /, ' '),
                             PLOT_MARGIN.left - 10, y);
        }
        const run = tickDistance(Math.max(1e6, this.spanNs * 70 / this.width), false);
        context.textAlign = 'center';
        if (this.spanNs === 0)
            return;
        for (let tick = Math.ceil(this.firstNs / run); tick * run <= this.firstNs + this.spanNs;
             tick++) {
            const x = PLOT_MARGIN.left + (tick * run - this.firstNs) / this.spanNs * this.width;
            context.fillRect(Math.round(x), this.bottom, 1, 4);
            context.fillText(formatTime(tick * run || 0), x, this.bottom + 15);
        }
    }

    /** @param {CanvasRenderingContext2D} context */
    paintBands(context) {
        let floor = this.xs.map(() => 0);
        for (const {colour, amounts} of this.bands) {
            const below = floor.map(amount => this.yOf(amount));
            floor = floor.map((amount, step) => amount + amounts[step]);
            const above = floor.map(amount => this.yOf(amount));
            context.beginPath();
            if (this.hasBars) {
                this.lefts.forEach((x, i) => context.rect(x, above[i],
                                                          Math.max(1, this.rights[i] - x - 1),
                                                          below[i] - above[i]));
            } else {
                this.xs.forEach((x, i) => context.lineTo(x, above[i]));
                for (let i = below.length - 1; i >= 0; i--)
                    context.lineTo(this.xs[i], below[i]);
            }
            context.fillStyle = `${themeColour(colour)}e6`;
            context.fill();
        }
        if (this.hasBars || this.xs.length * 2 < this.width)
            return;
        // Without an outline, a spike that is narrower than a pixel fades away.
        context.beginPath();
        this.xs.forEach((x, i) => context.lineTo(x, this.yOf(this.totals[i])));
        context.lineJoin = 'round';
        context.strokeStyle = themeColour('faint');
        context.stroke();
    }

    /** @param {CanvasRenderingContext2D} context */
    paintPeak(context) {
        const x = this.xs[this.peak - 1], y = this.yOf(this.totals[this.peak - 1]) - 6;
        context.fillStyle = themeColour('text');
        context.beginPath();
        [[0, 0], [-4, -7], [4, -7]].forEach(([dx, dy]) => context.lineTo(x + dx, y + dy));
        context.fill();
        const isOnRight = x > PLOT_MARGIN.left + this.width / 2;
        context.textAlign = isOnRight ? 'right' : 'left';
        context.fillText('peak', x + (isOnRight ? -8 : 8), y - 4);
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {number[]} chosen steps, which get a dot even where there is no room for all
     */
    paintDots(context, chosen) {
        const hasRoom = this.xs.length * 12 < this.width;
        context.strokeStyle = themeColour('text');
        const fills = [themeColour('panel'), themeColour('text')];
        for (const step of hasRoom ? this.xs.map((_, i) => i + 1) : chosen) {
            const isChosen = chosen.includes(step);
            context.beginPath();
            context.arc(this.xs[step - 1], this.yOf(this.totals[step - 1]), isChosen ? 4 : 2.5, 0,
                        2 * Math.PI);
            context.fillStyle = fills[Number(isChosen)];
            context.fill();
            context.stroke();
        }
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {number} x
     * @param {string} colour
     */
    paintCursor(context, x, colour) {
        context.fillStyle = colour;
        context.fillRect(x - 0.75, PLOT_MARGIN.top, 1.5, this.bottom - PLOT_MARGIN.top);
    }
}
