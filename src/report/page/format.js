// Numbers as people read them. The tests compare these with the command's tables.

const COUNT_FORMAT = new Intl.NumberFormat('en-US');

/**
 * @param {number} count
 * @returns {string}
 */
function formatCount(count) {
    return COUNT_FORMAT.format(Math.round(count) || 0).replace('-', '−');
}

/**
 * @param {number} number
 * @param {number} decimals
 * @returns {string} as printf rounds it: an exact half goes to the even digit, and not up
 */
function formatFixed(number, decimals) {
    const isHalf = number * 2 ** (decimals + 1) % 2 === 1, scale = 10 ** decimals;
    return (isHalf ? 2 * Math.round(number * scale / 2) / scale : number).toFixed(decimals);
}

/**
 * @param {number} amount
 * @param {[string, number][]} units from the smallest, each with how many make the next
 * @returns {string} with three digits
 */
function formatScaled(amount, units) {
    let size = Math.abs(amount), unit = 0;
    for (; size >= units[unit][1] * (1 - 0.5 / 1024); unit++)
        size /= units[unit][1];
    const decimals = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    return `${amount < 0 ? '−' : ''}${formatFixed(size, decimals)} ${units[unit][0]}`;
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatBytes(bytes) {
    return formatScaled(bytes,
                        ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'].map(unit => [unit, 1024]));
}

/**
 * @param {number} ns
 * @returns {string}
 */
function formatDuration(ns) {
    return formatScaled(
        ns, [['ns', 1000], ['us', 1000], ['ms', 1000], ['s', 60], ['min', 60], ['h', Infinity]]);
}

/**
 * @param {Value} value
 * @param {number} amount
 * @param {boolean} [isChange]
 * @returns {string}
 */
function formatAmount({unit}, amount, isChange) {
    const format = {bytes: formatBytes, count: formatCount, nanoseconds: formatDuration}[unit];
    return (isChange && amount >= 0.5 ? '+' : '') + format(Math.round(amount));
}

/**
 * @param {Value} value
 * @param {number} amount
 * @returns {string} what follows the amount, as in "1 sample" or "2 live objects"
 */
function nounOf({label, unit}, amount) {
    const noun = label.replace(/^[A-Z](?=[a-z])/, first => first.toLowerCase());
    return unit === 'count' && Math.abs(amount) === 1 ? noun.replace(/s$/, '') : noun;
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
function formatShare(part, whole) {
    if (part === 0 || part === whole)
        return part === 0 ? '0%' : '100%';
    const percent = 100 * part / whole;
    return percent < 0.05 ? '<0.1%' : percent >= 99.95 ? '>99.9%' : `${formatFixed(percent, 1)}%`;
}

/**
 * @param {number} ns
 * @param {number} [decimals] at most
 * @returns {string} in a form that --from and --to take
 */
function formatTime(ns, decimals = 3) {
    return `${(ns / 1e9).toFixed(decimals).replace(/\.?0+$/, '')} s`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 * @returns {string}
 */
function counted(count, one, many = `${one}s`) {
    return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/**
 * @param {...(string|false)} facts the empty ones are left out
 * @returns {string}
 */
function joinFacts(...facts) {
    return facts.filter(Boolean).join(' · ');
}
