// The flame graph: zooming, the details pane, the focus and the search.
'use strict';

const assert = require('node:assert/strict');

const {MadeTrace} = require('../made_trace.js');
const {
    boxAt,
    browser,
    chosenName,
    colourAt,
    column,
    demo,
    focus,
    fragment,
    isInSight,
    it,
    itInBoth,
    open,
    page,
    rowNames,
    save,
    symbols,
    testdata,
    tooltip,
    top,
    total,
    widestStack
} = require('../report.js');

// Takes the number of samples, the process and the stack of each line.
function sampled(...lines) {
    const trace = new MadeTrace();
    for (const [count, pid, names] of lines) {
        const stack = trace.stack(...names.split(' '));
        for (let i = 0; i < count; i++)
            trace.sample(i / 100, pid, pid, stack);
    }
    return [save(trace)];
}

const COPY = 'std::copy(char*)';
const twoApps = () => sampled([40, 1, 'main draw talk ioctl'], [20, 1, `main load ${COPY}`],
                              [10, 1, 'main load talk talk wait'], [25, 2, 'serve think'],
                              [5, 2, 'serve talk ioctl']);

async function search(text) {
    await browser.press('/');
    await browser.press('Backspace', ...text);
    return browser.text('#matched');
}

itInBoth('zooms, and keeps the view in the fragment and the history', async () => {
    await open(demo);
    await browser.hover(await boxAt(0.5, 4));
    assert.match(await tooltip(), /^demo::cache::new_session.*demo\.cc:\d+.*Inlined.*5,120,000 B/);
    await browser.clickAt(await boxAt(0.99, 1));
    await browser.open(page, await fragment());
    await browser.hover(await boxAt(0.5, 3));
    assert.match(await tooltip(), /^search::grow_index.*libsearch\.so/);
    await browser.click('#clear-zoom');
    assert.equal(await browser.text('#clear-zoom'), '');
    await browser.back();
    assert.equal(await browser.text('#clear-zoom'), 'Zoomed');
});

it('drops the tooltip when what is under it moves', async () => {
    await browser.resize(1280, 720);
    await open(demo);
    await browser.click('#bottom-up');
    for (const move of [() => browser.run(() => scrollBy(0, -5)), () => browser.back()]) {
        await browser.hover(await boxAt(0.5, 1));
        assert.notEqual(await tooltip(), '');
        await move();
        await browser.settle();
        assert.equal(await tooltip(), '');
    }
});

itInBoth('turns bottom-up and hides the profiler, with the same total', async () => {
    await open(demo);
    const down = await widestStack(), before = await total();
    assert.match(down.at(-1), /raw_block/);
    await browser.click('#bottom-up');
    assert.deepEqual(await widestStack(), down.reverse());
    await browser.click('#hide-runtime');
    assert.match((await widestStack())[0], /RecordMalloc|AHeapProfile|heapprofd/);
    assert.equal(await total(), before);
});

it('keeps a tapped frame in the details pane, whole, and copies it', async () => {
    const long = `app::Table<${'app::Row<int>, '.repeat(60)}int>::insert(int)`;
    const trace = new MadeTrace();
    trace.dump(1, 7, [[trace.stack('main', long), 5000]]);
    await open([save(trace)]);
    await browser.hover(await boxAt(0.5, 2));
    assert.match(await tooltip(), /… \(click for the rest\)/);
    await browser.resize(400, 800, true);
    await browser.settle();
    await browser.touch(await boxAt(0.5, 2));
    await browser.settle();
    assert.equal(await chosenName(), long);
    assert.ok(await isInSight('#frame-actions') && await isInSight('#frame-facts .amounts'));
    assert.match(await browser.text('#frame-facts'), /libmade\.so.*4\.88 KiB \(5,000 B\).*100%/);
    const copied = async button => {
        await browser.click(`#frame-actions :nth-child(${button})`);
        return browser.run(() => navigator.clipboard.readText());
    };
    assert.equal(await copied(2), long);
    assert.equal(await copied(3), `${long}  /libmade.so\nmain  /libmade.so`);
    await browser.click('#frame-actions :last-child');
    assert.equal(await chosenName(), '');
});

itInBoth('focuses a function, with all its callers above and callees below', async () => {
    await open(twoApps());
    await browser.clickAt(await boxAt(0.1, 5));
    assert.equal(await chosenName(), 'talk');
    await browser.click('#frame-actions :first-child');
    assert.equal(await total(), 55);
    assert.match(await browser.text('#shown'), /55\.0% of all/);
    assert.deepEqual(await widestStack(), ['ioctl']);
    assert.match(await browser.text('#frame-facts'), /Samples45/);
    assert.deepEqual(await widestStack('#callers'), ['draw', 'main', 'tid 1', 'pid 1']);
    await browser.clickAt(await browser.point('#callers canvas', 0.97, 70));
    assert.equal(await chosenName(), 'serve');
    await browser.press('f');
    assert.equal(await total(), 30);
    await browser.click('#clear-focus');
    assert.equal(await total(), 100);
});

it('lists the functions as top does, and focuses one', async () => {
    const perf = [testdata('perf-demo.pftrace'), ...symbols];
    await open(perf, '#functions=true&runtime=true&value=samples');
    const {rows} = top(...perf, '--by', 'function');
    const [own, totals] = [await column(1), await column(3)];
    assert.deepEqual(own.map((amount, i) => [amount, totals[i]]),
                     rows.map(row => [row.samples, row.with_callees]));
    await browser.click('#table-rows tr:nth-child(2) button');
    assert.equal(await total(), totals[1]);
});

itInBoth('counts hidden matches, says so, and leads to them', async () => {
    await open(twoApps());
    assert.equal(await search('STD::copy'), '20.0% · 20');
    assert.match(await browser.text('#hidden-matches'), /^All in hidden runtime frames/);
    assert.deepEqual([await rowNames(), await browser.text('#table-total')], [[], '']);
    await browser.click('#find-functions');
    assert.deepEqual([await rowNames(), await column(1)], [[COPY], [20]]);
    await browser.click('#next-match');
    assert.deepEqual([await chosenName(), await browser.text('#hidden-matches')], [COPY, '']);
});

it('shows what is found while it is typed, and does not fade the focus on it', async () => {
    await browser.resize(400, 600, true);
    await open(twoApps());
    await search('talk');
    assert.ok(await isInSight('#next-match'));
    const opacity = async () => (await colourAt('#flame canvas', 0.3, 21))[3];
    assert.ok(await opacity() < 255);
    await browser.press('Enter');
    await browser.click('#frame-actions :first-child');
    assert.equal(await opacity(), 255);
});

it('searches inside the zoom, counts a stack once, and filters the table', async () => {
    await open(twoApps());
    assert.equal(await search('talk'), '55.0% · 55');
    await browser.clickAt(await boxAt(0.9, 1));
    assert.equal(await browser.text('#matched'), '16.7% of the zoomed frame · 5');
    assert.equal(await search('wait'), 'No match in the zoomed frame');
    assert.deepEqual(await rowNames(), ['wait']);
    await browser.click('#bottom-up');
    await browser.clickAt(await boxAt(0.1, 1));
    assert.equal(await search('serve'), '11.1% of the zoomed frame · 5');
});

it('steps through the matches, and magnifies a sliver far down', async () => {
    const deep = Array.from({length: 70}, (_, i) => `f${i}`).join(' ');
    await open(sampled([3000, 1, 'main idle'], [9, 1, 'main a needle'], [1, 1, `${deep} needle`]));
    await search('needle');
    const step = async key => {
        await browser.press(key);
        return [await browser.text('#match-place'), await browser.text('#frame-facts .fact b')];
    };
    assert.deepEqual(await step('Enter'), ['1 of 2', '9\n0.3%\n9']);
    assert.deepEqual(await step('Enter'), ['2 of 2', '1\n<0.1%\n1']);
    assert.ok(await isInSight('#frame'));
    const scrolled = await browser.run(() => document.getElementById('flame').scrollTop);
    await browser.hover(await browser.point('#flame canvas', 0.9, 73 * 20 + 10 - scrolled));
    assert.match(await tooltip(), /^needle/);
    assert.equal((await step('Shift+Enter'))[0], '1 of 2');
});

it('finds a name as it is drawn', async () => {
    const drawn = [
        ['a::(anonymous namespace)::f(int, b::C<d>) const', 'a::f'],
        ['void art::Invoke<art::Method*>::Run(void*) [clone .llvm.5]', 'art::Invoke::Run'],
        ['a::B<int>::operator()(int)', 'a::B::operator()'],
        ['a::B<int>::operator<<(a::B&)', '↳ a::B::operator<<'],
        ['com.app.Main.<init>', 'Main.<in…'],
    ];
    const trace = new MadeTrace();
    trace.dump(1, 7, drawn.map(([name]) => [trace.stack(name), 100]));
    await open([save(trace)]);
    for (const [name, label] of drawn) {
        await browser.open(page, `#${new URLSearchParams({search: label})}`);
        await browser.click('#next-match');
        assert.deepEqual([await browser.text('#matched'), await chosenName()],
                         ['20.0% · 100 B', name]);
    }
});

it('works from the keyboard', async () => {
    await open(demo);
    const tabTo = async selector => {
        for (let tabs = 0; !await browser.run(it => document.activeElement.matches(it), selector);
             tabs++) {
            assert.ok(tabs < 40, `Tab never reaches ${selector}`);
            await browser.key('Tab');
        }
    };
    await focus('#theme');
    await tabTo('#timeline');
    await tabTo('#flame');
    await browser.press('ArrowDown', 'ArrowRight', 'Enter');
    assert.match(await browser.text('#spoken'), /worker/);
    assert.equal(await browser.text('#clear-zoom'), 'Zoomed');
    await tabTo('th:nth-child(4) button');
    await browser.press('Enter', 'Enter');
    const allocated = await column(3);
    assert.deepEqual(allocated, [...allocated].sort((a, b) => a - b));
});
