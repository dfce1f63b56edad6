// The page as a whole: links, the theme, many datasets, and files that are large, odd or cut.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');

const {MadeTrace} = require('../made_trace.js');
const {
    assertShows,
    browser,
    colourAt,
    column,
    demo,
    exact,
    isInSight,
    it,
    itInBoth,
    open,
    page,
    save,
    symbols,
    testdata,
    top,
    total,
    widestStack
} = require('../report.js');

itInBoth('keeps the theme that its button chose', async () => {
    const isDark = async () => (await colourAt('#flame canvas', 0.5, 1))[0] < 100;
    await open(demo);
    for (const wanted of [true, false]) {
        await browser.click('#theme');
        assert.equal(await isDark(), wanted);
        await browser.open(page);
        assert.equal(await isDark(), wanted);
    }
});

it('follows the system into the dark', async () => {
    await open(demo);
    await browser.preferScheme('dark');
    await browser.run(async () => {
        while (getComputedStyle(document.body).colorScheme !== 'dark')
            await new Promise(requestAnimationFrame);
    });
    assert.ok((await colourAt('#flame canvas', 0.5, 1))[0] < 100);
    await browser.preferScheme('light');
});

itInBoth('opens a link on its view, and a bare file at the top', async () => {
    await browser.resize(1280, 720);
    await open(demo, '#dump=5&up=true');
    assert.ok(await isInSight('#flame') && await isInSight('#total'));
    await browser.open(page);
    assert.ok(await isInSight('#verdict'));
});

it('falls back on the default for a fragment that makes no sense', async () => {
    await open(
        demo,
        '#dataset=9&dump=99&from=-1&value=x&site=77&thread=3&zoom=%.zz&sort=up&focus=999&chosen=down.q');
    await assertShows(top(...demo), 'live_bytes');
});

it('agrees with top on other recordings', async () => {
    for (const name of ['dump-at-max', 'demo-single', 'demo-stripped', 'buffer-overrun']) {
        await open([testdata(`${name}.pftrace`)]);
        await assertShows(top(testdata(`${name}.pftrace`)), 'live_bytes');
    }
    assert.match(await browser.text('#warnings'), /overr/);
    const mixed = [testdata('mixed-heap-perf.pftrace'), ...symbols];
    await open(mixed, '#value=samples');
    await browser.click('.dataset:nth-child(2)');
    await assertShows(top(...mixed, '--perf'), 'samples');
});

it('shows an input that has no time, process or thread', async () => {
    await open([save('main;parse 30\nmain;draw 1\n', 'stacks.folded')]);
    assert.deepEqual([await total(), await browser.text('#shown')], [31, 'samples']);
    assert.deepEqual(await browser.texts('#history, #process, #thread, #findings'), []);
    assert.deepEqual(await widestStack(), ['main', 'parse']);
});

it('keeps the search and the value from one heap to the next', async () => {
    await open([testdata('two-processes.pftrace')], '#value=alloc_objects&search=main');
    await browser.click('.dataset:nth-child(2)');
    assert.match(await browser.text('#shown'), /^allocated objects/);
    assert.match(await browser.text('#matched'), /%/);
});

it('shows markup in names as text', async () => {
    const evil = `</script><img id=evil src=x onerror="alert('&amp;')"><!-- \${1} \\ \u2028`;
    const trace = new MadeTrace(`library${evil}`);
    trace.nameProcess(7, `process${evil}`, {7: `thread${evil}`});
    const stack = trace.stack('function<img id=evil src=x>');
    for (let dump = 1; dump <= 12; dump++)
        trace.dump(dump, 7, [[stack, dump * 1e6]], `heap${evil}`);
    trace.sample(1, 7, 7, trace.stack(`function${evil}`));
    await open([save(trace, '<b id=evil>".pftrace')]);
    assert.equal(await browser.text('h1'), '<b id=evil>".pftrace');
    assert.equal(await browser.text('#leaks .name'), 'Leakfunction<img id=evil src=x>');
    assert.equal(await browser.text('#table-rows .name'), 'function<img id=evil src=x>');
    assert.equal(await browser.text('#dataset-title'), `process${evil}`);
    assert.equal(await browser.text('#dataset-subtitle'), `pid 7 · heap${evil}`);
    await browser.click('.dataset:nth-child(2)');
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
    assert.deepEqual(await exact('#table-total td[title]'),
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
    await browser.click('#dataset-filter');
    await browser.press(...'app12x', 'Tab', 'Enter');
    assert.equal(await total(), 12);
});

itInBoth('says so wherever its file is cut short', async () => {
    await open(demo);
    const whole = fs.readFileSync(page);
    const after = text => whole.indexOf(text) + text.length + 20;
    for (const size of [after('Buttons'), after('class Page'), after('<main'),
                        after('id="dataset-0">'), -100]) {
        fs.writeFileSync(page, whole.subarray(0, size));
        await browser.open(page);
        const words = await browser.run(() => document.body.innerText +
                                            getComputedStyle(document.body, '::before').content);
        assert.match(words, /cut short/);
    }
});
