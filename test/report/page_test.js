// Uses reports as a reader would, in a real browser. PROGRAM names the trace_to_text to test.
'use strict';

const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const {tmpdir} = require('node:os');
const {join} = require('node:path');
const {after, afterEach, before, describe, it} = require('node:test');

const {Browser} = require('./browser.js');
const {MadeTrace} = require('./made_trace.js');

const testdata = join(__dirname, '../../testdata');
const symbols = ['--symbols', join(testdata, 'symbols')];
const demo = [join(testdata, 'demo-continuous.pftrace'), ...symbols];
const folder = fs.mkdtempSync(join(tmpdir(), 'report-test-'));
const page = join(folder, 'report.html');
let browser;

const run = (...words) =>
    execFileSync(process.env.PROGRAM, words, {encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e8});
const top = (...words) => JSON.parse(run('top', '--json', ...words)).tables[0];

function save(trace) {
    const path = join(folder, 'made.pftrace');
    fs.writeFileSync(path, trace.bytes());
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
const column = number => exact(`#site-rows td:nth-child(${number + 1})`);
const tooltip = () => browser.run(() => document.getElementById('tooltip').innerText);
const fragment = () => browser.run(() => location.hash);
const boxAt = (across, depth) => browser.point('#flame-canvas', across, depth * 20 + 10);

// For evenly spaced steps.
async function stepAt(step, count) {
    const left = await browser.point('#timeline', 0), right = await browser.point('#timeline', 1);
    return {x: left.x + 68 + (right.x - left.x - 89) * (step - 1) / (count - 1), y: left.y};
}

// The names down the flame graph's left edge, as the keyboard finds them.
async function widestStack() {
    await browser.run(() => document.getElementById('flame').focus());
    const names = [];
    for (let last = await browser.press('Escape').then(tooltip);;) {
        await browser.press('ArrowDown');
        const text = await tooltip();
        if (text === last)
            return names;
        names.push(await browser.text('#tooltip .name'));
        last = text;
    }
}

const colourAt = (across, depth) => browser.run((across, depth) => {
    const canvas = document.getElementById('flame-canvas');
    const copy = new OffscreenCanvas(1, 1).getContext('2d');
    copy.drawImage(canvas, -Math.floor(canvas.width * across), -depth * 20 - 1);
    return [...copy.getImageData(0, 0, 1, 1).data];
}, across, depth);

async function assertShows(table, key) {
    assert.equal(await total(), table.total[key]);
    const amounts = table.rows.map(row => row[key]).filter(Boolean).slice(0, 100);
    assert.deepEqual((await column(1)).filter(Boolean), amounts);
}

describe('the report', {timeout: 300000}, () => {
    before(async () => {
        browser = await Browser.start(join(folder, 'browser'));
        await browser.prefer({'reduced-motion': 'reduce', 'color-scheme': 'light'});
    });

    after(async () => {
        await browser.close();
        fs.rmSync(folder, {recursive: true, maxRetries: 5});
    });

    afterEach(() => {
        assert.deepEqual(browser.problems.splice(0), []);
        assert.deepEqual(
            browser.requests.splice(0).filter(url => !/^data:|^file:.*report\.html$/.test(url)),
            []);
    });

    it('opens on what was recorded, the leaks and the last dump', async () => {
        await open(demo);
        assert.match(await browser.text('#facts'), /1 process.*11 dumps of 1 heap/);
        assert.deepEqual(await browser.texts('#leaks .name'),
                         ['Leakdemo::cache::leak_session_cache', 'Leaksearch::grow_index']);
        await assertShows(top(...demo), 'live_bytes');
        await browser.click('#leaks .card:nth-child(2)');
        assert.equal(await total(), 250000);
        await browser.click('#clear-site');
        await browser.click('summary');
        await browser.click('.card.transient');
        assert.equal(await total(), 16 << 20);
    });

    it('shows the dump that is clicked, in each value, as top does', async () => {
        await open(demo);
        await browser.drag(await stepAt(5, 11), await stepAt(5, 11));
        assert.match(await browser.text('#shown'), /dump 5 of 11/);
        await assertShows(top(...demo, '--dump', '5'), 'live_bytes');
        for (const [label, value, key] of [['Allocated bytes', 'alloc_space', 'allocated_bytes'],
                                           ['Live objects', 'inuse_objects', 'live_count']]) {
            await browser.choose('#value', label);
            await assertShows(top(...demo, '--dump', '5', '--value', value), key);
        }
    });

    it('shows a dragged difference, with growth in orange and shrinkage in blue', async () => {
        await open(demo);
        await browser.drag(await stepAt(9, 11), await stepAt(5, 11));
        const [earlier, later] =
            ['5', '9'].map(dump => top(...demo, '--dump', dump).total.live_bytes);
        assert.equal(await total(), later - earlier);
        assert.deepEqual((await exact('#site-total td')).slice(1),
                         [earlier, later, later - earlier]);
        assert.equal((await column(3)).pop(), -(16 << 20));
        const [shrunk, grown] = [await colourAt(0.5, 4), await colourAt(0.93, 4)];
        assert.ok(shrunk[2] > shrunk[0] + 80 && grown[0] > grown[2] + 80, `${shrunk} and ${grown}`);
    });

    it('searches, and counts a recursive stack once', async () => {
        await open(demo);
        await browser.press('/', ...'BUILD_tree');
        assert.equal(await browser.text('#matched'), '4.6% · 256 KiB');
        await browser.press('x');
        assert.equal(await browser.text('#matched'), 'No match');
    });

    it('zooms, and keeps the view in the fragment and the history', async () => {
        await open(demo);
        await browser.hover(await boxAt(0.5, 5));
        assert.match(await tooltip(),
                     /^demo::cache::new_session.*demo\.cc:\d+.*demo\n.*Inlined.*5,120,000 B/s);
        const point = await boxAt(0.99, 2);
        await browser.drag(point, point);
        await browser.open(page, await fragment());
        await browser.hover(await boxAt(0.5, 4));
        assert.match(await tooltip(), /^search::grow_index.*libsearch\.so/s);
        await browser.click('#clear-zoom');
        assert.equal(await browser.text('#clear-zoom'), '');
        await browser.run(() => new Promise(resolve => {
                              addEventListener('hashchange', resolve);
                              history.back();
                          }));
        assert.equal(await browser.text('#clear-zoom'), 'Zoomed');
    });

    it('turns bottom-up and hides the profiler, with the same total', async () => {
        await open(demo);
        const down = await widestStack(), before = await total();
        assert.match(down.at(-1), /raw_block/);
        await browser.click('#bottom-up');
        assert.deepEqual(await widestStack(), down.reverse());
        await browser.click('#hide-runtime');
        assert.match((await widestStack())[0], /RecordMalloc|AHeapProfile|heapprofd/);
        assert.equal(await total(), before);
    });

    it('shortens names without losing what they mean', async () => {
        const names = [
            ['a::(anonymous namespace)::f(int, b::C<d>) const', 'a::f', 'f'],
            [
                'art::Invoke<art::Method*>(void*) [clone .llvm.5]', 'art::Invoke<art::Method*>',
                'Invoke'
            ],
            ['std::vector<int, std::allocator<int> >::at(long)', 'std::vector<…>::at', 'at'],
            ['a::B::operator()(int)', 'a::B::operator()', 'operator()'],
            ['a::operator<<(a::B&)', 'a::operator<<', 'operator<<'],
            ['com.app.Main.<init>', 'com.app.Main.<init>', 'Main.<init>'],
            ['a::broken<(', 'a::broken<(', 'broken<('],
        ];
        await open(demo);
        /* global shortName, unqualified */
        assert.deepEqual(await browser.run(
                             names => names.map(
                                 ([name]) => [name, shortName(name), unqualified(shortName(name))]),
                             names),
                         names);
    });

    it('works from the keyboard', async () => {
        await open(demo);
        const tabTo = async selector => {
            for (let tabs = 0;
                 !await browser.run(it => document.activeElement.matches(it), selector); tabs++) {
                assert.ok(tabs < 40, `Tab never reaches ${selector}`);
                await browser.press('Tab');
            }
        };
        await tabTo('#timeline');
        await browser.press('ArrowLeft', 'Shift+ArrowLeft', 'Shift+ArrowLeft');
        assert.match(await browser.text('#shown'), /from dump 8 .* to dump 10/);
        await browser.press('Escape');
        await tabTo('#flame');
        await browser.press('ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
        assert.match(await browser.text('#spoken'), /worker/);
        assert.equal(await browser.text('#clear-zoom'), 'Zoomed');
        await tabTo('th:nth-child(4) button');
        await browser.press('Enter', 'Enter');
        const allocated = await column(3);
        assert.deepEqual(allocated, [...allocated].sort((a, b) => a - b));
    });

    it('follows the system into the dark, and the button out of it', async () => {
        await open(demo);
        const light = await colourAt(0.5, 0);
        await browser.prefer({'reduced-motion': 'reduce', 'color-scheme': 'dark'});
        await browser.run(async () => {
            while (getComputedStyle(document.body).colorScheme !== 'dark')
                await new Promise(requestAnimationFrame);
        });
        const dark = await colourAt(0.5, 0);
        assert.ok(dark[0] < 100 && light[0] > 200, `${dark} and ${light}`);
        await browser.click('#theme');
        assert.deepEqual(await colourAt(0.5, 0), light);
        await browser.prefer({'reduced-motion': 'reduce', 'color-scheme': 'light'});
    });

    it('falls back on the default for a fragment that makes no sense', async () => {
        await open(demo, '#source=9&dump=99&from=-1&value=x&site=77&thread=3&zoom=%.zz&sort=up');
        await assertShows(top(...demo), 'live_bytes');
    });

    it('agrees with top on other recordings', async () => {
        for (const name of ['dump-at-max', 'demo-single', 'demo-stripped', 'buffer-overrun']) {
            const trace = join(testdata, `${name}.pftrace`);
            await open([trace]);
            await assertShows(top(trace), 'live_bytes');
        }
        assert.match(await browser.text('#warnings'), /overr/);
        const mixed = [join(testdata, 'mixed-heap-perf.pftrace'), ...symbols];
        await open(mixed);
        await browser.click('.source:nth-child(2)');
        await assertShows(top(...mixed, '--perf'), 'samples');
    });

    it('shows CPU samples by process, thread and time', async () => {
        const trace = new MadeTrace();
        trace.nameProcess(10, 'game', {10: 'main', 11: 'render'});
        const [think, draw] = [trace.stack('run', 'think'), trace.stack('run', 'draw')];
        for (let tick = 0; tick < 100; tick++) {
            trace.sample(tick / 10, 10, tick < 30 ? 10 : 11, tick < 30 ? think : draw);
            if (tick % 2)
                trace.sample(tick / 10, 20, 20, think);
        }
        await open([save(trace)]);
        assert.equal(await total(), 150);
        assert.deepEqual(await widestStack(), ['game (pid 10)', 'render (tid 11)', 'run', 'draw']);
        await browser.choose('#process', 'game');
        assert.deepEqual(await column(1), [70, 30]);
        await browser.drag(await browser.point('#timeline', 0.01),
                           await browser.point('#timeline', 0.52));
        assert.match(await browser.text('#shown'), /from 0 s to 5\.2 s/);
        assert.deepEqual(await column(1), [30, 22]);
        await browser.choose('#thread', 'render');
        assert.equal(await total(), 22);
        await open([save(trace), '--pid', '10', '--from', '+2s', '--to', '+4s']);
        assert.deepEqual(await column(1), [10, 10]);
    });

    it('shows Java heap graphs and their difference', async () => {
        const trace = new MadeTrace();
        trace.javaChain(0, 5, [['app.Main', 16], ['app.Old', 300]]);
        trace.javaChain(1, 5, [['app.Main', 16], ['app.Cache', 24], ['byte[]', 1000]]);
        await open([save(trace)]);
        await assertShows(top(save(trace)), 'live_bytes');
        assert.deepEqual(await widestStack(),
                         ['app.Main [ROOT_JNI_GLOBAL]', 'app.Cache', 'byte[]']);
        await browser.drag(await stepAt(1, 2), await stepAt(2, 2));
        assert.deepEqual(await column(3), [1000, 24, 0, -300]);
    });

    it('shows markup in names as text', async () => {
        const evil = `</script><img id=evil src=x onerror="alert('&amp;')"><!-- \${1} \\ \u2028`;
        const trace = new MadeTrace(`library${evil}`);
        trace.nameProcess(7, `process${evil}`, {7: `thread${evil}`});
        const stack = trace.stack(`function${evil}`);
        for (let dump = 1; dump <= 6; dump++)
            trace.dump(dump, 7, [[stack, dump * 1e6]], `heap${evil}`);
        trace.sample(1, 7, 7, stack);
        const path = join(folder, '<b id=evil>".pftrace');
        fs.renameSync(save(trace), path);
        await open([path]);
        assert.equal(await browser.text('h1'), '<b id=evil>".pftrace');
        assert.equal(await browser.text('#leaks .name'), `Leakfunction${evil}`);
        assert.equal(await browser.text('#site-rows .name'), `function${evil}`);
        assert.equal(await browser.text('#source-title'), `process${evil}`);
        assert.equal(await browser.text('#source-subtitle'), `pid 7 · heap${evil}`);
        await browser.click('.source:nth-child(2)');
        await browser.choose('#process', 'pid 7');
        assert.deepEqual(await widestStack(),
                         [`process${evil} (pid 7)`, `thread${evil} (tid 7)`, `function${evil}`]);
        assert.deepEqual(await browser.texts('#evil, img'), []);
    });

    it('folds a thousand busy dumps, says so, and keeps totals and leaks exact', async () => {
        const trace = new MadeTrace();
        const stacks =
            Array.from({length: 250}, (_, i) => trace.stack('main', `part${i % 9}`, `site${i}`));
        const leak = trace.stack('main', 'quiet', 'drip');
        for (let dump = 1; dump <= 1000; dump++) {
            const busy = stacks.map((stack, i) => [stack, dump * Math.ceil(1e7 / (i + 1) ** 2),
                                                   (dump - 1) * Math.ceil(1e7 / (i + 1) ** 2)]);
            trace.dump(dump, 7, [...busy, [leak, Math.ceil(dump / 10)]]);
        }
        const path = save(trace), table = top(path, '--dump', '617');
        await open([path], '#dump=617');
        assert.match(await browser.text('#folded'), /folded.*exact/);
        assert.equal(await total(), table.total.live_bytes);
        assert.deepEqual(await exact('#site-total td[title]'),
                         [table.total.live_bytes, table.total.allocated_bytes]);
        assert.deepEqual((await column(1)).slice(0, 20),
                         table.rows.slice(0, 20).map(row => row.live_bytes));
        await browser.click('#leaks .card');
        assert.equal(await total(), 100);
        assert.deepEqual(await widestStack(), ['main', 'quiet', 'drip']);
    });

    it('finds one of a thousand processes', async () => {
        const trace = new MadeTrace(), stack = trace.stack('main');
        for (let pid = 1; pid <= 1000; pid++) {
            trace.nameProcess(pid, `app${pid}x`);
            trace.dump(1, pid, [[stack, pid]]);
        }
        await open([save(trace)]);
        assert.equal(await total(), 1000);
        await browser.click('#source-filter');
        await browser.press(...'app12x', 'Tab', 'Enter');
        assert.equal(await total(), 12);
    });

    it('says so when its file is cut short', async () => {
        await open(demo);
        fs.truncateSync(page, fs.statSync(page).size - 100);
        await browser.open(page);
        assert.match(await browser.text('#status'), /damaged or cut short/);
    });
});
