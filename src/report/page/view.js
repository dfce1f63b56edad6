// What the reader has chosen to see. It lives in the URL's fragment, so a link shows the same.

/**
 * @typedef {object} View
 * @property {number} source
 * @property {number} dump the step shown, from 1; 0 is the default
 * @property {number} from the earlier step that is subtracted; 0 is none
 * @property {string} value
 * @property {number} process
 * @property {number} thread
 * @property {number} site
 * @property {boolean} up bottom-up
 * @property {boolean} runtime show the profiler's and the runtime's frames
 * @property {string} search
 * @property {string} zoom the keys of the boxes down to the zoomed one
 * @property {string} sort a column of the table, after "-" to reverse it
 */

/** @typedef {(change: Partial<View>) => void} Navigate */

/** @type {Readonly<View>} */
const DEFAULT_VIEW = {
    source: 0,
    dump: 0,
    from: 0,
    value: '',
    process: -1,
    thread: -1,
    site: -1,
    up: false,
    runtime: false,
    search: '',
    zoom: '',
    sort: '',
};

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
        Object.entries(view).filter(([key, value]) => key === 'source' ||
                                        value !== DEFAULT_VIEW[/** @type {keyof View} */ (key)]);
    return `#${new URLSearchParams(chosen.map(([key, value]) => [key, String(value)]))}`;
}
