// report BEFORE AFTER.
'use strict';

const assert = require('node:assert/strict');

const {MadeTrace} = require('../made_trace.js');
const {browser, colourAt, column, diff, it, itInBoth, open, rowNames, save, total, widestStack} =
    require('../report.js');

// Two builds of one program, with other pids, libraries and names of copies.
function builds() {
    return [
        [
            7, 'libv1.so',
            {'main parse.llvm.1': 9e6, 'main draw': 4e6, 'main old': 1e6, 'main same': 3e6}
        ],
        [
            8, 'libv2.so',
            {'main parse.llvm.2': 2e6, 'main draw': 9e6, 'main fresh': 2e6, 'main same': 3e6}
        ],
    ].map(([pid, library, sizes], side) => {
        const trace = new MadeTrace(library);
        trace.dump(
            1, pid,
            Object.entries(sizes).map(([names, size]) => [trace.stack(...names.split(' ')), size]));
        return save(trace, `${['before', 'after'][side]}.pftrace`);
    });
}

const changes = (table, key) => table.rows.map(row => row[key].change);

itInBoth('compares two traces, with the rows of diff', async () => {
    const traces = builds(), table = diff(...traces);
    await open(traces);
    assert.equal(await browser.text('h1'), 'before.pftrace → after.pftrace');
    assert.equal(await total(), -1e6);
    assert.deepEqual(await column(3), changes(table, 'live_bytes'));
    assert.deepEqual(await rowNames(), table.rows.map(row => row.function));
    assert.deepEqual(await widestStack(), ['main', 'parse']);
    const [shrunk, grown] =
        [await colourAt('#flame canvas', 0.2, 43), await colourAt('#flame canvas', 0.6, 43)];
    assert.ok(shrunk[2] > shrunk[0] + 80 && grown[0] > grown[2] + 80, `${shrunk} and ${grown}`);
    await browser.press('/', ...'draw');
    assert.equal(await browser.text('#matched'), '33.3% of what changed · +4.77 MiB');
    const [red, green, blue] = await colourAt('#flame canvas', 0.6, 43);
    assert.ok(red > green && blue > green, 'a match has the colour of one');
    await browser.press('Escape');
    await browser.click('#side-before');
    assert.deepEqual(await column(1), [9e6, 4e6, 3e6, 1e6]);
    await browser.click('#side-after');
    assert.equal(await total(), 16e6);
});

it('compares shares, and marks what sampling can explain', async () => {
    const files = [
        save('main;a 1000\nmain;b 1000\nmain;c 30\n', 'short.folded'),
        save('main;a 3000\nmain;b 1000\nmain;c 66\n', 'long.folded'), '--normalize'
    ];
    await open(files);
    assert.deepEqual([await total(), await column(3)], [0, changes(diff(...files), 'samples')]);
    const notes = await browser.texts('#table-rows .note');
    assert.deepEqual(notes.map(note => note.includes('noise')), [false, false, true]);
});
