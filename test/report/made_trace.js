// Writes traces for the tests. Fields are numbered as in proto/trace.proto.
'use strict';

function appendVarint(bytes, value) {
    for (; value >= 128; value = Math.floor(value / 128))
        bytes.push(value % 128 + 128);
    bytes.push(value);
}

// Takes field numbers and their values. An array repeats its field.
function message(fields) {
    const bytes = [];
    for (const [number, values] of Object.entries(fields)) {
        for (const value of Array.isArray(values) ? values : [values]) {
            const nested = typeof value === 'string' ? Buffer.from(value) : value;
            const isNumber = typeof value === 'number';
            appendVarint(bytes, number * 8 + (isNumber ? 0 : 2));
            appendVarint(bytes, isNumber ? value : nested.length);
            for (const byte of isNumber ? [] : nested)
                bytes.push(byte);
        }
    }
    return Buffer.from(bytes);
}

class MadeTrace {
    constructor(library = 'libmade.so') {
        this.packets = [];
        this.frames = new Map();
        this.stackCount = 0;
        this.dumpCount = 0;
        this.graphCount = 0;
        this.add(
            0, {13: 1, 12: message({17: message({1: 1, 2: library}), 19: message({1: 1, 7: 1})})});
    }

    add(seconds, fields) {
        this.packets.push(
            message({1: message({8: Math.round((1 + seconds) * 1e9), 10: 2, ...fields})}));
    }

    bytes() {
        return Buffer.concat(this.packets);
    }

    nameProcess(pid, name, threadNames = {}) {
        const threads =
            Object.entries(threadNames).map(([tid,
                                              text]) => message({1: Number(tid), 2: text, 3: pid}));
        this.add(0, {2: message({1: message({1: pid, 3: name}), 2: threads})});
    }

    // Function names, from the root. Returns the stack's id.
    stack(...names) {
        const fresh = [...new Set(names)].filter(name => !this.frames.has(name));
        fresh.forEach(name => this.frames.set(name, this.frames.size + 1));
        const ids = list => list.map(name => this.frames.get(name));
        this.add(0, {
            12: message({
                5: fresh.map(name => message({1: this.frames.get(name), 2: name})),
                6: ids(fresh).map(id => message({1: id, 2: id, 3: 1, 4: id})),
                7: message({1: ++this.stackCount, 2: ids(names)}),
            })
        });
        return this.stackCount;
    }

    // A sample is a stack, and the bytes that it has allocated and freed so far.
    dump(seconds, pid, samples, heap = 'libc.malloc') {
        const entries = samples.map(([stack, allocated, freed = 0]) => message({
                                        1: stack,
                                        2: allocated,
                                        3: freed,
                                        5: Math.ceil(allocated / 64),
                                        6: Math.ceil(freed / 64)
                                    }));
        const dump =
            message({1: pid, 2: entries, 9: Math.round((1 + seconds) * 1e9), 11: heap, 12: 1});
        this.add(seconds, {37: message({5: dump, 7: this.dumpCount++})});
    }

    sample(seconds, pid, tid, stack) {
        this.add(seconds, {66: message({2: pid, 3: tid, 4: stack})});
    }

    // Objects, as a class and a size. The first is a root, and each holds the next.
    javaChain(seconds, pid, objects) {
        const next = i => i + 1 < objects.length ? [i + 2] : [];
        this.javaGraph(seconds, pid, objects.map(([name, size], i) => [name, size, next(i)]));
    }

    // The same, but each lists those that it holds, which count from 1.
    javaGraph(seconds, pid, objects) {
        const classes = [...new Set(objects.map(([name]) => name))];
        this.add(seconds, {
            10: 100 + this.graphCount++,
            56: message({
                1: pid,
                2: objects.map(([name, size, held], i) => message({
                                   1: i + 1,
                                   2: classes.indexOf(name) + 1,
                                   3: size,
                                   4: held.map(() => 1),
                                   5: held,
                               })),
                4: message({1: 1, 2: 'next'}),
                6: 0,
                7: message({1: 1, 2: 1}),
                9: classes.map((name, i) => message({1: i + 1, 3: name})),
            })
        });
    }
}

module.exports = {MadeTrace};
