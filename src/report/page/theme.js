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
 * Follows the system's choice, until the button overrides it.
 * @param {() => void} repaint
 */
function startTheme(repaint) {
    const system = matchMedia('(prefers-color-scheme: dark)');
    const {classList} = document.documentElement;
    classList.toggle('dark', system.matches);
    system.addEventListener('change', () => {
        classList.toggle('dark', system.matches);
        repaint();
    });
    byId('theme').addEventListener('click', () => {
        classList.toggle('dark');
        repaint();
    });
}
