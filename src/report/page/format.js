// Numbers and names, as people read them.

const COUNT_FORMAT = new Intl.NumberFormat('en-US');

/**
 * @param {number} count
 * @returns {string}
 */
function formatCount(count) {
    return COUNT_FORMAT.format(count).replace('-', '−');
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatBytes(bytes) {
    const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
    let size = Math.abs(bytes), unit = 0;
    for (; size >= 1023.5; unit++)
        size /= 1024;
    const decimals = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    return `${bytes < 0 ? '−' : ''}${size.toFixed(decimals)} ${units[unit]}`;
}

/**
 * @param {Value} value
 * @param {number} amount
 * @param {boolean} [isChange]
 * @returns {string}
 */
function formatAmount(value, amount, isChange) {
    return (isChange && amount > 0 ? '+' : '') +
        (value.isBytes ? formatBytes : formatCount)(amount);
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
function formatShare(part, whole) {
    const percent = whole ? 100 * part / whole : 0;
    if (percent > 0 && percent < 0.05)
        return '<0.1%';
    return part < whole && percent >= 99.95 ? '>99.9%' : `${percent.toFixed(1)}%`;
}

/**
 * @param {number} ns
 * @returns {string}
 */
function formatTime(ns) {
    return `${formatCount(Number((ns / 1e9).toFixed(3)))} s`;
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
 * @param {string} path
 * @returns {string}
 */
function baseName(path) {
    return path.slice(path.lastIndexOf('/') + 1);
}

/**
 * @param {string} process
 * @returns {string} without its folder, if it begins with a path
 */
function programName(process) {
    return process.replace(/^\/\S*\//, '');
}

/**
 * @param {string} file
 * @param {number} line
 * @returns {string}
 */
function formatPlace(file, line) {
    return file && line ? `${file}:${line}` : file;
}

/**
 * A C++ name without its parameters and long template arguments. Other names stay whole.
 * @param {string} name
 * @returns {string}
 */
function shortName(name) {
    if (!/::|\)$/.test(name) || name.startsWith('<'))
        return name;
    const plain = name.replace(/\(anonymous namespace\)::| \[clone [^\]]*\]/g, '');
    const tokens = /\boperator(?:\(\)|[-<=>]+)|[<>()]|\w+|[^<>()\w]/g;
    let short = '', bracketed = '', depth = 0;
    for (const token of plain.match(tokens) || []) {
        depth += Number(token === '<' || token === '(');
        if (depth === 0)
            short += token;
        else
            bracketed += token;
        if ((token === '>' || token === ')') && --depth === 0) {
            short += token === ')' ? '' : bracketed.length > 20 ? '<…>' : bracketed;
            bracketed = '';
        }
    }
    return depth === 0 && short ? short.replace(/ const$/, '') : name;
}

/**
 * @param {string} name a short one
 * @returns {string} without its C++ scope or its Java package
 */
function unqualified(name) {
    return name.replace(/(?<!operator<?|\.)<.*?>+(?=::|$| )/g, '')
        .replace(/^.*::(?=.)|^(?:[a-z_]\w*\.)+(?=[A-Z])/, '');
}

/**
 * @param {Source} source
 * @returns {string}
 */
function sourceTitle(source) {
    return source.kind === 'cpu' ? 'CPU samples'
                                 : programName(source.process) || `pid ${source.pid}`;
}

/**
 * @param {Source} source
 * @returns {string}
 */
function sourceSubtitle(source) {
    if (source.kind === 'cpu')
        return source.name;
    return joinFacts(source.process && `pid ${source.pid}`,
                     source.kind === 'java'          ? 'Java heap'
                         : source.name === 'unknown' ? 'native heap'
                                                     : source.name);
}

/**
 * @param {Site} site
 * @returns {string}
 */
function siteSubtitle(site) {
    return joinFacts(formatPlace(baseName(site.file), site.line) || site.library,
                     site.via && site.via !== site.library && `via ${site.via}`,
                     site.java && `from ${site.java}`);
}

/**
 * @param {...(string|false)} facts the empty ones are left out
 * @returns {string}
 */
function joinFacts(...facts) {
    return facts.filter(Boolean).join(' · ');
}
