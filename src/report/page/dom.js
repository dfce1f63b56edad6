// Elements, canvases and the tooltip. Text enters the page only as text nodes, never as markup.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} id
 * @returns {HTMLInputElement} or a select, which has what we use of one
 */
function control(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node|string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className)
        element.className = className;
    element.append(...children);
    return element;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {...(Node|string)} children
 * @returns {HTMLButtonElement}
 */
function makeButton(className, onClick, ...children) {
    const button = make('button', className, ...children);
    button.addEventListener('click', onClick);
    return button;
}

/**
 * @param {string} colour its name in the theme
 * @returns {HTMLElement}
 */
function makeSwatch(colour) {
    const swatch = make('i', 'swatch');
    swatch.style.background = `var(--${colour})`;
    return swatch;
}

/**
 * Replaces the children. If one had the keyboard's focus, the one with its data-key gets it.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
function refill(parent, children) {
    const active = document.activeElement;
    const key = active instanceof HTMLElement && parent.contains(active) && active.dataset.key;
    const fragment = document.createDocumentFragment();
    children.forEach(child => fragment.append(child));
    parent.replaceChildren(fragment);
    const heir = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (heir instanceof HTMLElement)
        heir.focus({preventScroll: true});
}

/**
 * Scrolls an element to the top of its scroller, unless it can be seen. The page stays where it is.
 * @param {HTMLElement} scroller
 * @param {Element|null} element
 */
function scrollWithin(scroller, element) {
    if (!element)
        return;
    const outer = scroller.getBoundingClientRect(), inner = element.getBoundingClientRect();
    const padding = parseFloat(getComputedStyle(scroller).scrollPaddingTop) || 0;
    const bottom = Math.min(outer.bottom - padding, innerHeight);
    if (inner.top < outer.top + padding - 1 || inner.bottom > bottom + 1)
        scroller.scrollTop += inner.top - outer.top - padding;
}

/**
 * Clears the canvas, and scales it so that it is drawn in CSS pixels and still sharp.
 * @param {HTMLCanvasElement} canvas
 * @returns {CanvasRenderingContext2D}
 */
function clearCanvas(canvas) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = 'middle';
    return context;
}

/**
 * @param {Node|string} label
 * @param {string} value
 * @returns {HTMLElement}
 */
function makeFact(label, value) {
    return make('div', 'fact', make('span', '', label), make('b', '', value));
}

/**
 * @param {number} x in the window
 * @param {number} y
 * @param {Node[]} children
 */
function showTooltip(x, y, children) {
    const tooltip = byId('tooltip');
    const gap = 14;
    tooltip.replaceChildren(...children);
    tooltip.hidden = false;
    const {offsetWidth: width, offsetHeight: height} = tooltip;
    const left = x + width + 2 * gap < innerWidth ? x + gap : x - gap - width;
    const top = y + height + 2 * gap < innerHeight ? y + gap : y - gap - height;
    tooltip.style.transform = `translate(${Math.max(0, left)}px, ${Math.max(0, top)}px)`;
}

function hideTooltip() {
    byId('tooltip').hidden = true;
}

/**
 * Shows the first items, and a button for more.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {number} count
 * @param {(item: Item) => HTMLElement} makeItem
 */
function showSome(parent, items, count, makeItem) {
    const showMore = () => {
        showSome(parent, items, count * 5, makeItem);
        /** @type {HTMLElement} */ (parent.children[count]).focus();
    };
    const more = makeButton('more', showMore, `${formatCount(items.length - count)} more`);
    more.hidden = items.length <= count;
    refill(parent, [...items.slice(0, count).map(makeItem), more]);
}
