// The verdict, the findings, and the table that they lead to.
'use strict';

const assert = require('node:assert/strict');

const {MadeTrace} = require('../made_trace.js');
const {
    assertShows,
    browser,
    colourAt,
    cutTexts,
    demo,
    isInSight,
    it,
    itInBoth,
    open,
    rowNames,
    save,
    testdata,
    top,
    total
} = require('../report.js');

// 150 large sites that churn, and a leak that is smaller than any of them.
function crowded() {
    const trace = new MadeTrace();
    const stacks = Array.from({length: 150}, (_, i) => trace.stack('main', `site${i}`));
    const leak = trace.stack('main', 'drip');
    for (let dump = 1; dump <= 12; dump++) {
        trace.dump(dump, 7, [
            ...stacks.map((stack, i) => [stack, dump * 1e9, dump * 1e9 - 1e7 - i]),
            [leak, dump * 1e5]
        ]);
    }
    return [save(trace)];
}

itInBoth('opens on what was recorded, the leaks and the last dump', async () => {
    await open(demo);
    assert.match(await browser.text('#facts'), /1 process.*11 dumps of 1 heap/);
    assert.match(await browser.text('#warnings'), /unnamed frames in .*; give --symbols/);
    assert.equal(await browser.text('#verdict'), '2 leaks found');
    assert.deepEqual(await browser.texts('#leaks .name'),
                     ['Leakdemo::cache::leak_session_cache(int)', 'Leaksearch::grow_index(int)']);
    await assertShows(top(...demo), 'live_bytes');
    await browser.click('#leaks .card:nth-child(2)');
    assert.equal(await total(), 250000);
    await browser.click('#clear-site');
    await browser.click('#other-counts');
    await browser.click('.card.transient');
    assert.equal(await total(), 16 << 20);
});

it('says when it cannot tell, and what to record', async () => {
    await open([testdata('demo-single.pftrace')]);
    assert.match(await browser.text('#verdict'), /^Cannot tell/);
    assert.match(await browser.text('#doubts'), /continuous_dump_config/);
});

it('does not ask a continuous recording to be continuous, nor clear it', async () => {
    const trace = new MadeTrace(), stack = trace.stack('main');
    for (let dump = 1; dump <= 3; dump++)
        trace.dump(dump, 7, [[stack, dump * 3e8]]);
    await open([save(trace)]);
    assert.match(await browser.text('#verdict'), /^Cannot tell/);
    assert.match(await browser.text('#doubts'), /longer/);
    assert.doesNotMatch(await browser.text('#doubts'), /continuous_dump_config/);
    await open([testdata('buffer-overrun.pftrace')]);
    assert.doesNotMatch(await browser.text('#verdict'), /No leak/);
});

it('shows growth that is spread, under the caller that it shares', async () => {
    const trace = new MadeTrace(), steady = trace.stack('main', 'steady');
    const stacks = Array.from({length: 60}, (_, i) => trace.stack('main', 'handle', `site${i}`));
    for (let dump = 1; dump <= 30; dump++) {
        const grown = stacks.map((stack, i) => [stack, i < 2 * dump ? 1e6 : 0]);
        trace.dump(dump, 7, [[steady, 1e6], ...grown]);
    }
    await open([save(trace)]);
    assert.equal(await browser.text('#leaks .name'), 'LeakSpread under handle');
    await browser.click('#leaks .card');
    assert.deepEqual([await browser.text('#clear-focus'), await total()], ['Focus: handle', 58e6]);
});

it('shows the row and the history of a small finding', async () => {
    await browser.resize(1280, 720);
    await open(crowded());
    await browser.click('#leaks .card');
    assert.equal(await browser.text('tr.chosen .name'), 'drip');
    assert.ok(await isInSight('tr.chosen'));
    assert.ok(await isInSight('#timeline'));
    assert.equal(await browser.text('#peak'), 'Peak: 1.14 MiB');
    const [red, , blue] = await colourAt('#timeline', 0.9, 60);
    assert.ok(blue > red + 100, 'the history fills the plot');
    await browser.resize(400, 800, true);
    assert.deepEqual(await browser.texts('#legend .key'), ['drip']);
});

it('keeps a long table and the keyboard\'s focus when a row is chosen', async () => {
    await open(crowded());
    await browser.click('#more-rows');
    await browser.press('Tab', 'Enter');
    assert.equal((await rowNames()).length, 151);
    assert.equal(await browser.text('tr.chosen :focus .name'), (await rowNames())[101]);
    assert.ok(await isInSight('tr.chosen'));
    await browser.click('#other-counts');
    assert.match(await browser.text('.limit'), /largest 40 of these 150/);
});

it('cuts neither a card nor an ordinary name, wide or narrow', async () => {
    const trace = new MadeTrace('libgame_engine_rendering_core.so');
    const stacks = [1, 2, 3].map(i => trace.stack(`engine::TextureCache${i}::uploadMipmaps(int)`));
    for (const pid of [7, 8]) {
        trace.nameProcess(pid,
                          `com.example.a.game.with.a.long.package.name:renderer_service${pid}`);
        for (let dump = 1; dump <= 12; dump++)
            trace.dump(dump, pid, stacks.map(stack => [stack, dump * 1e6]));
    }
    await open([save(trace)]);
    for (const size of [[1280, 720], [400, 800, true]]) {
        await browser.resize(...size);
        await browser.settle();
        assert.match(await browser.text('.card'), /renderer_service7 · pid 7.*11\.4 MiB live/);
        assert.deepEqual(await cutTexts('.card, .card *, #table-rows span, #legend span, html'),
                         []);
    }
});

it('tells apart sites that differ only in what they pass through, or in their parameters',
   async () => {
       const trace = new MadeTrace(), wide = 'int, '.repeat(15);
       trace.dump(1, 7, [
           [trace.stack('load'), 500],
           [trace.stack('load', ''), 400],
           [trace.stack(`a::f(${wide}char)`), 300],
           [trace.stack(`a::f(${wide}long)`), 200],
       ]);
       await open([save(trace)]);
       assert.equal(new Set(await browser.texts('#legend .key')).size, 4);
       assert.ok((await browser.texts('#legend .key')).includes('load via libmade.so'));
       assert.equal(new Set(await browser.texts('.row-name')).size, 4);
       assert.match(await browser.text('#table-rows tr:nth-child(2) .note'), /via libmade\.so/);
   });
