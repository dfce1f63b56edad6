// Java heaps.
'use strict';

const assert = require('node:assert/strict');

const {MadeTrace} = require('../made_trace.js');
const {browser, column, it, itInBoth, open, run, save, stepAt, testdata, top, total, widestStack} =
    require('../report.js');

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
    const name = 'demo.Screen',
          [path] = JSON.parse(run('why', '--json', name, screens)).paths;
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
