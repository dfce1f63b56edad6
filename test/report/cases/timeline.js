// Dumps, differences and stretches of time.
'use strict';

const assert = require('node:assert/strict');

const {MadeTrace} = require('../made_trace.js');
const {
    assertShows,
    browser,
    colourAt,
    column,
    demo,
    diff,
    exact,
    focus,
    fragment,
    it,
    itInBoth,
    open,
    rowNames,
    run,
    save,
    stepAt,
    symbols,
    testdata,
    top,
    total
} = require('../report.js');

itInBoth('shows the dump that is clicked, in each value, as top does', async () => {
    await open(demo);
    await browser.clickAt(await stepAt(5, 11));
    assert.match(await browser.text('#shown'), /dump 5 of 11/);
    await assertShows(top(...demo, '--dump', '5'), 'live_bytes');
    for (const [label, value, key] of [['Allocated bytes', 'alloc_space', 'allocated_bytes'],
                                       ['Live objects', 'inuse_objects', 'live_count']]) {
        await browser.choose('#value', label);
        await assertShows(top(...demo, '--dump', '5', '--value', value), key);
    }
});

itInBoth('shows a dragged difference in the order of diff, orange and blue', async () => {
    await open(demo);
    await browser.drag(await stepAt(9, 11), await stepAt(5, 11));
    const table = diff(...demo, '--base', '5', '--dump', '9');
    const {before, after, change} = table.total.live_bytes;
    assert.equal(await total(), change);
    assert.deepEqual((await exact('#table-total td')).slice(1), [before, after, change]);
    assert.deepEqual(await column(3), table.rows.map(row => row.live_bytes.change).filter(Boolean));
    assert.equal((await column(3))[0], -(16 << 20));
    const [shrunk, grown] =
        [await colourAt('#flame canvas', 0.5, 61), await colourAt('#flame canvas', 0.93, 61)];
    assert.ok(shrunk[2] > shrunk[0] + 80 && grown[0] > grown[2] + 80, `${shrunk} and ${grown}`);
});

it('orders equal changes as diff does', async () => {
    const trace = new MadeTrace();
    const [shrinks, grows, churns] = ['shrinks', 'grows', 'churns'].map(name => trace.stack(name));
    trace.dump(1, 7, [[shrinks, 900], [grows, 200], [churns, 100]]);
    trace.dump(2, 7, [[shrinks, 900, 100], [grows, 300], [churns, 900, 700]]);
    await open([save(trace)], '#from=1');
    assert.deepEqual(await rowNames(), diff(save(trace)).rows.map(row => row.function));
});

it('keeps the numbers of the dumps that --from and --to leave', async () => {
    await open([...demo, '--from', '+1.8s', '--to', '+3.2s']);
    const table = top(...demo, '--to', '+3.2s');
    assert.match(await browser.text('#shown'), new RegExp(`dump ${table.profiles[0].dump} of 11`));
    await assertShows(table, 'live_bytes');
});

it('makes one step of history of a run of keys', async () => {
    await open(demo);
    await browser.click('#bottom-up');
    const before = await fragment();
    await focus('#timeline');
    await browser.press('ArrowLeft', 'ArrowLeft', 'Shift+ArrowLeft', 'Shift+ArrowLeft');
    assert.match(await browser.text('#shown'), /from dump 7 .* to dump 9/);
    await browser.back();
    assert.equal(await fragment(), before);
});

it('scrolls under a finger without choosing, and chooses by a tap or a swipe', async () => {
    await browser.resize(400, 800, true);
    await open(demo, '#dump=9');
    const start = await stepAt(3, 11), scrolled = () => browser.run(() => scrollY);
    const before = await scrolled();
    await browser.touch(start, {x: start.x + 4, y: start.y + 150});
    assert.notEqual(await scrolled(), before);
    assert.match(await browser.text('#shown'), /dump 9 of 11/);
    await open(demo);
    await browser.touch(await stepAt(4, 11));
    assert.match(await browser.text('#shown'), /dump 4 of 11/);
    await browser.touch(await stepAt(2, 11), await stepAt(8, 11));
    assert.match(await browser.text('#shown'), /from dump 2 .* to dump 8/);
});

it('marks the peak, and lets a spike among 3,000 dumps be clicked', async () => {
    const trace = new MadeTrace(), stack = trace.stack('main');
    for (let dump = 1, allocated = 0; dump <= 3000; dump++) {
        const live = {1234: 9e6, 2345: 5e6}[dump] || 1e6;
        allocated += 1e7;
        trace.dump(dump, 7, [[stack, allocated, allocated - live]]);
    }
    await open([save(trace)]);
    const [{x: left}, {x: right}] =
        [await browser.point('#timeline', 0), await browser.point('#timeline', 1)];
    const across = ((await stepAt(1234, 3000)).x - left) / (right - left);
    assert.equal((await colourAt('#timeline', across, 7))[3], 255);
    await browser.clickAt(await stepAt(2352, 3000));
    assert.match(await browser.text('#shown'), /dump 2345 of/);
    assert.equal(await browser.text('#peak'), 'Peak: 8.58 MiB');
    await browser.click('#peak');
    assert.equal(await total(), 9e6);
});

it('says which amounts are peaks', async () => {
    await open([testdata('dump-at-max.pftrace')]);
    assert.match(await browser.text('#shown'), /the peak up to dump/);
    for (const text of [await browser.text('#dataset-subtitle'),
                        run('top', testdata('dump-at-max.pftrace'))])
        assert.match(text, /at its peak \(dump_at_max\)/);
    const trace = new MadeTrace(), stack = trace.stack('main');
    for (const [seconds, freed] of [[1, 0], [2, 9000]]) {
        trace.dump(seconds, 7, [[stack, 9000, freed]]);
        trace.dump(seconds, 8, [[stack, 100 * seconds]]);
    }
    await open([save(trace)]);
    assert.deepEqual(await browser.texts('.dataset b'), ['peak 8.79 KiB', 'last 200 B']);
});

it('gives a stretch of CPU samples a caption that top takes', async () => {
    const mixed = [testdata('mixed-heap-perf.pftrace'), ...symbols, '--perf'];
    for (const window of [[], ['--from', '+1.234567s', '--to', '+2.765432s']]) {
        await open([...mixed, ...window], '#value=samples');
        for (const [left, right] of [[0.3, 0.55], [0.01, 0.4], [0.7, 0.999]]) {
            await browser.drag(await browser.point('#timeline', left),
                               await browser.point('#timeline', right));
            const [, from, to] = /from (.*) to (.*)/.exec(await browser.text('#shown'));
            await assertShows(top(...mixed, '--from', from, '--to', to), 'samples');
        }
    }
});

itInBoth('shows CPU samples by process, thread and time', async () => {
    const trace = new MadeTrace();
    trace.nameProcess(10, '/opt/game', {10: 'main', 11: 'render'});
    const [think, draw] = [trace.stack('run', 'think'), trace.stack('run', 'draw')];
    for (let tick = 0; tick < 100; tick++) {
        trace.sample(tick / 10, 10, tick < 30 ? 10 : 11, tick < 30 ? think : draw);
        if (tick % 2)
            trace.sample(tick / 10, 20, 20, think);
    }
    const options = selector => browser.run(
        selector => [...document.querySelector(selector).options].map(({text}) => text), selector);
    await open([save(trace)]);
    assert.equal(await total(), 150);
    await browser.choose('#process', 'game');
    assert.deepEqual(await column(1), [70, 30]);
    await browser.drag(await browser.point('#timeline', 0.01), await stepAt(52, 101));
    assert.match(await browser.text('#shown'), /from 0 s to 5\.2 s/);
    assert.deepEqual(await column(1), [30, 22]);
    assert.deepEqual(await options('#process'),
                     ['All processes', 'game (pid 10) · 52', 'pid 20 · 26']);
    assert.deepEqual(await options('#thread'),
                     ['All threads', 'main (tid 10) · 30', 'render (tid 11) · 22']);
    await browser.choose('#thread', 'render');
    assert.deepEqual([await total(), await rowNames()], [22, ['draw']]);
    await open([save(trace), '--pid', '10', '--from', '+2s', '--to', '+2.1s']);
    assert.equal(await browser.text('#shown'), 'sample · from 2 s to 2.01 s');
});

it('shows CPU time beside the count, as top does', async () => {
    const perf = [testdata('perf-demo.pftrace'), ...symbols], table = top(...perf);
    await open(perf);
    assert.match(await browser.text('#shown'), /^CPU time/);
    assert.equal(await browser.text('th[aria-sort]'), 'CPU time');
    await assertShows(table, 'weight');
    assert.deepEqual(await column(3), table.rows.map(row => row.samples));
    assert.ok(run('top', ...perf).includes(await browser.text('#total')));
});

it('rounds amounts and shares as top does', async () => {
    const sizes = [1, 999, 1023, 1024, 10234, 10235, 102348, 102349, 1048063, 1048064, 5e6, 1e7];
    for (const amounts of [sizes, [7], [3e12, 1], [1152, 1408, 15872]]) {
        const trace = new MadeTrace();
        trace.dump(1, 7, amounts.map(size => [trace.stack(`f${size}`), size]));
        await open([save(trace)]);
        const lines = run('top', save(trace)).split('\n');
        const shown = await browser.run(
            () => [...document.querySelectorAll('#table-rows tr')].map(
                row => [...row.cells].map(cell => cell.innerText.split('\n')[0])));
        assert.equal(shown.length, amounts.length);
        for (const [name, size, share] of shown) {
            const line =
                lines.find(line => line.endsWith(` ${name}`) || line.includes(` ${name} `));
            assert.ok(line.replace(/ +/g, ' ').includes(`${size} ${share} `),
                      `${size} ${share} in ${line}`);
        }
    }
});
