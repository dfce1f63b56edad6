// A small plot of amounts over time. It is SVG, so that it follows the theme by itself.

/**
 * @param {number[]} timesNs
 * @param {number[]} amounts
 * @returns {Node}
 */
function makeSparkline(timesNs, amounts) {
    const template = /** @type {HTMLTemplateElement} */ (byId('sparkline'));
    const plot = /** @type {DocumentFragment} */ (template.content.cloneNode(true));
    const spanNs = timesNs[timesNs.length - 1] - timesNs[0], highest = largest(amounts) || 1;
    const points = amounts.map((amount, i) => {
        const x = spanNs > 0 ? (timesNs[i] - timesNs[0]) / spanNs : i / (amounts.length - 1);
        return `${(100 * x).toFixed(1)},${(100 - 100 * amount / highest).toFixed(1)}`;
    });
    const line = amounts.length > 1 ? points.join(' ') : '';
    const [area, edge] = plot.querySelectorAll('polyline');
    area.setAttribute('points', line && `0,100 ${line} 100,100`);
    edge.setAttribute('points', line);
    return plot;
}
