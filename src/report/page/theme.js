// Light and dark. The colours are in the style sheet, and the canvases read them from there.

/** How many --series-N and --frame-N colours there are. */
const PALETTE_SIZE = 7;

/**
 * @param {string} name
 * @returns {string} as #rrggbb
 */
function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {string} from as #rrggbb
 * @param {string} to
 * @param {number} share of `to`
 * @returns {string}
 */
function mixColours(from, to, share) {
    const channels = [1, 3, 5].map(at => {
        const [a, b] = [from, to].map(colour => parseInt(colour.slice(at, at + 2), 16));
        return Math.round(a + (b - a) * share).toString(16).padStart(2, '0');
    });
    return `#${channels.join('')}`;
}

/**
 * @param {string} [choice] "light" or "dark" to keep it, or "" to follow the system again
 * @returns {string} the choice that is kept, for all reports
 */
function keptTheme(choice) {
    const key = 'trace_to_text theme';
    try {
        if (choice !== undefined)
            localStorage.setItem(key, choice);
        return localStorage.getItem(key) || '';
    } catch {
        // A sandboxed frame has no storage.
        return choice || '';
    }
}

/**
 * Follows the system's choice, until the button overrides it.
 * @param {() => void} repaint
 */
function startTheme(repaint) {
    const system = matchMedia('(prefers-color-scheme: dark)');
    const {classList} = document.documentElement;
    /** @type {(choice: string) => boolean} */
    const apply = choice => classList.toggle('dark', choice ? choice === 'dark' : system.matches);
    apply(keptTheme());
    system.addEventListener('change', () => {
        apply(keptTheme());
        repaint();
    });
    byId('theme').addEventListener('click', () => {
        const isDark = !classList.contains('dark');
        apply(keptTheme(isDark === system.matches ? '' : isDark ? 'dark' : 'light'));
        repaint();
    });
}
