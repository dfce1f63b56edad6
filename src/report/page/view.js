// What the reader has chosen to see. It lives in the URL's fragment, so a link shows the same.

/**
 * @typedef {object} View
 * @property {number} dataset
 * @property {number} dump the step shown, from 1; 0 is the default
 * @property {number} from the earlier step that is subtracted; 0 is none
 * @property {string} value
 * @property {number} process
 * @property {number} thread
 * @property {number} site
 * @property {number} focus the function whose callers and callees are shown
 * @property {boolean} up bottom-up
 * @property {boolean} dominators of a Java heap, and not its paths from the roots
 * @property {boolean} runtime show the profiler's and the runtime's frames
 * @property {string} search
 * @property {string} zoom the path of the box that fills the width
 * @property {string} chosen the path of the box in the details pane
 * @property {boolean} functions the table lists them, and not the sites
 * @property {string} sort a column of the table, after "-" to reverse it
 */

/**
 * Changes of one `gesture` in a row, such as the letters of a search, are one step of history.
 * @typedef {(change: Partial<View>, gesture?: string) => void} Navigate
 */

/** @type {Readonly<View>} */
const DEFAULT_VIEW = {
    dataset: 0,
    dump: 0,
    from: 0,
    value: '',
    process: -1,
    thread: -1,
    site: -1,
    focus: -1,
    up: false,
    dominators: false,
    runtime: false,
    search: '',
    zoom: '',
    chosen: '',
    functions: false,
    sort: '',
};

/** Goes with a change after which the boxes are other ones. */
const UNZOOMED = {
    zoom: '',
    chosen: ''
};

/**
 * The parts of a view that choose a dataset's cells, its amounts, and its stacks.
 * @type {(keyof View)[]}
 */
const CELL_INPUTS = ['dataset', 'value', 'process', 'thread'];
/** @type {(keyof View)[]} */
const AMOUNT_INPUTS = [...CELL_INPUTS, 'from', 'dump'];
/** @type {(keyof View)[]} */
const STACK_INPUTS = [...AMOUNT_INPUTS, 'site', 'dominators', 'runtime', 'focus'];

/**
 * @param {string} fragment with its "#"; what it gets wrong keeps its default
 * @returns {View}
 */
function parseView(fragment) {
    const given = new URLSearchParams(fragment.slice(1));
    const entries = Object.entries(DEFAULT_VIEW).map(([key, fallback]) => {
        const text = given.get(key);
        if (text === null)
            return [key, fallback];
        if (typeof fallback === 'number')
            return [key, /^\d{1,9}$/.test(text) ? Number(text) : fallback];
        return [key, typeof fallback === 'boolean' ? text === 'true' : text];
    });
    return Object.fromEntries(entries);
}

/**
 * @param {View} view
 * @returns {string} never a bare "#", which would scroll to the top
 */
function formatView(view) {
    const chosen =
        Object.entries(view).filter(([key, value]) => key === 'dataset' ||
                                        value !== DEFAULT_VIEW[/** @type {keyof View} */ (key)]);
    return `#${new URLSearchParams(chosen.map(([key, value]) => [key, String(value)]))}`;
}
