// What the cases share: the browser, the program, and ways to read the page.
'use strict';

const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const {tmpdir} = require('node:os');
const {join} = require('node:path');
const test = require('node:test');

const {Chromium} = require('./chromium.js');
const {Firefox} = require('./firefox.js');

const isFirefox = process.env.ENGINE === 'firefox';
const browser = isFirefox ? new Firefox() : new Chromium();

const testdata = name => join(__dirname, '../../testdata', name);
const symbols = ['--symbols', testdata('symbols')];
const demo = [testdata('demo-continuous.pftrace'), ...symbols];
const folder = fs.mkdtempSync(join(tmpdir(), 'report-test-'));
const page = join(folder, 'report.html');

// Firefox runs only the main paths.
const itInBoth = test.it;
const it = isFirefox ? () => {} : test.it;

const run = (...words) =>
    execFileSync(process.env.PROGRAM, words, {encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e8});
const top = (...words) => JSON.parse(run('top', '--json', ...words)).tables[0];
const diff = (...words) => JSON.parse(run('diff', '--json', ...words)).tables[0];

function save(contents, name = 'made.pftrace') {
    const path = join(folder, name);
    fs.writeFileSync(path, contents.bytes ? contents.bytes() : contents);
    return path;
}

async function open(words, fragment) {
    run('report', ...words, '-o', page);
    await browser.open(page, fragment);
}

// Rounded figures have the exact one as their title.
async function exact(selector) {
    const titles = await browser.run(
        selector => [...document.querySelectorAll(selector)].map(cell => cell.title), selector);
    return titles.map(title => Number(title.replace('−', '-').replace(/,/g, '')));
}

const total = async () => (await exact('#total'))[0];
const column = number => exact(`#table-rows td:nth-child(${number + 1})`);
const rowNames = () => browser.texts('#table-rows .name');
const tooltip = () => browser.text('#tooltip');
const chosenName = () => browser.text('#frame-facts .name');
const fragment = () => browser.run(() => location.hash);
const boxAt = (across, depth) => browser.point('#flame canvas', across, depth * 20 + 10);
const focus = selector => browser.run(it => document.querySelector(it).focus(), selector);

// For evenly spaced steps.
async function stepAt(step, count) {
    const left = await browser.point('#timeline', 0), right = await browser.point('#timeline', 1);
    return {x: left.x + 68 + (right.x - left.x - 88) * (step - 1) / (count - 1), y: left.y};
}

// The names along a flame graph's left edge, from its root, as the keyboard finds them.
async function widestStack(flame = '#flame') {
    await focus(flame);
    await browser.press('Escape');
    const names = [];
    for (let last = '';;) {
        await browser.key(flame === '#flame' ? 'ArrowDown' : 'ArrowUp');
        const [path, name] = await browser.run(
            () => [location.hash, document.querySelector('#frame-facts .name').textContent]);
        if (path === last)
            return names;
        names.push(name);
        last = path;
    }
}

const colourAt = (selector, across, down) => browser.run((selector, across, down) => {
    const canvas = document.querySelector(selector);
    const copy = new OffscreenCanvas(1, 1).getContext('2d');
    copy.drawImage(canvas, -Math.floor(canvas.width * across), -down);
    return [...copy.getImageData(0, 0, 1, 1).data];
}, selector, across, down);

// Whether the middle of the element can be seen, with nothing over it.
const isInSight = selector => browser.run(selector => {
    const element = document.querySelector(selector);
    const {left, top, width, height} = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}, selector);

// The matches whose text does not fit.
const cutTexts = selector =>
    browser.run(selector => [...document.querySelectorAll(selector)]
                                .filter(it => it.scrollWidth > it.clientWidth && it.clientWidth > 0)
                                .map(it => it.textContent),
                selector);

async function assertShows(table, key) {
    assert.equal(await total(), table.total[key]);
    const amounts = table.rows.map(row => row[key]).filter(Boolean).slice(0, 100);
    assert.deepEqual((await column(1)).filter(Boolean), amounts);
}

module.exports = {
    assertShows,
    boxAt,
    browser,
    chosenName,
    colourAt,
    column,
    cutTexts,
    demo,
    diff,
    exact,
    focus,
    folder,
    fragment,
    isInSight,
    it,
    itInBoth,
    open,
    page,
    rowNames,
    run,
    save,
    stepAt,
    symbols,
    testdata,
    tooltip,
    top,
    total,
    widestStack,
};
