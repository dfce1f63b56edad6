// Java heaps.
'use strict';

const assert = require('node:assert/strict');

const {MadeTrace} = require('../made_trace.js');
const {
    browser,
    column,
    diff,
    isInSight,
    it,
    itInBoth,
    open,
    rowNames,
    run,
    save,
    stepAt,
    testdata,
    top,
    total,
    widestStack
} = require('../report.js');

it('shows Java heap graphs and their difference', async () => {
    const trace = new MadeTrace();
    trace.javaChain(0, 5, [['app.Main', 16], ['app.Old', 300]]);
    trace.javaChain(1, 5, [['app.Main', 16], ['app.Cache', 24], ['byte[]', 1000]]);
    await open([save(trace)]);
    assert.deepEqual(await column(1), [1000, 24, 16]);
    assert.deepEqual(await widestStack(), ['app.Main [ROOT_JNI_GLOBAL]', 'app.Cache', 'byte[]']);
    await browser.drag(await stepAt(1, 2), await stepAt(2, 2));
    assert.deepEqual(await column(3), [1000, -300, 24]);
});

const screens = testdata('java/screens-after.hprof.zst');

itInBoth('shows what classes retain, and why one is alive, as top and why do', async () => {
    await open([screens], '#sort=retained');
    const retained = top(screens, '--value', 'retained').rows.map(row => row.retained_bytes);
    assert.deepEqual((await column(4)).slice(0, 30), retained.slice(0, 30));
    assert.equal(await browser.text('.key:disabled'), 'Other classes');
    const name = 'demo.Screen', [path] = JSON.parse(run('why', '--json', name, screens)).paths;
    await browser.press('/', ...name);
    await browser.click(`.row-name[title="${name}"]`);
    assert.match(await browser.text('.root-path b'), new RegExp(`^${path.instances} instances`));
    const steps = await browser.texts('.root-path:first-of-type li');
    assert.deepEqual(
        steps.map(step => step.replace(/^static /, '')),
        path.steps.map(step => step.field ? `${step.class}.${step.field}` : step.class));
});

it('shows the dominator tree, where what two objects share belongs to neither', async () => {
    const trace = new MadeTrace();
    trace.javaGraph(
        0, 5,
        [['app.Main', 16, [2, 3]], ['app.A', 24, [4]], ['app.B', 32, [4]], ['byte[]', 1000, []]]);
    await open([save(trace)]);
    assert.equal((await widestStack()).length, 3);
    await browser.click('#by-dominators');
    assert.equal(await total(), 1072);
    assert.deepEqual(await widestStack(), ['app.Main [ROOT_JNI_GLOBAL]', 'byte[]']);
    assert.match(await browser.text('#frame-facts'), /Retained1000 B/);
    assert.deepEqual(await column(4), [1000, 32, 24, 1072]);
});

it('names the holder of what a comparison or a finding shows', async () => {
    const files =
        [testdata('java/screens-before.pftrace.zst'), testdata('java/screens-after.pftrace.zst')];
    const rows = diff(...files).rows.filter(row => row.live_bytes.change !== 0);
    await browser.resize(1280, 720);
    await open(files);
    assert.deepEqual(await rowNames(), rows.map(row => row.function));
    assert.deepEqual(await column(4), rows.map(row => row.retained_bytes.change));
    await browser.click('.row-name');
    assert.match(await browser.text('.root-path'), /static demo\.EventBus\.listeners/);
    assert.ok(await isInSight('.root-path'));

    const trace = new MadeTrace();
    for (const count of [1, 3, 5]) {
        const screens = Array.from({length: count}, () => ['app.Screen', 1000, []]);
        trace.javaGraph(count, 5, [['app.Bus', 16, screens.map((_, i) => i + 2)], ...screens]);
    }
    await open([save(trace)]);
    assert.match(await browser.text('#leaks .card'),
                 /app\.Screen1 → 5 instances.*Bus\.next → Screen/);
});
