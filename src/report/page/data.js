'use strict';

// What the C side writes, and how it is unpacked. All the page's scripts share one scope.

/**
 * @typedef {object} Index
 * @property {string} name the trace's file name
 * @property {string} version
 * @property {number} durationNs
 * @property {string[]} warnings
 * @property {Record<Behavior, {count: number, listed: Finding[]}>} findings the worst first
 * @property {string[]} obstacles for each heap that cannot be judged for leaks, the reason
 * @property {Source[]} sources
 * @property {Thread[]} threads
 * @property {Site[]} sites
 * @property {string[]} strings
 * @property {Frames} frames
 */

/**
 * A heap, a process's Java heap, or all CPU samples. Its steps are dumps, or slices of time.
 * @typedef {object} Source
 * @property {'heap'|'java'|'cpu'} kind
 * @property {number} pid
 * @property {string} process
 * @property {string} name of the heap, or of the sampled event
 * @property {number} intervalBytes
 * @property {Value[]} values
 * @property {number} shown the default among the values
 * @property {number[]} timesNs by step, from the trace's start, never falling; of a slice, its end
 * @property {number} sliceNs
 * @property {number[]} totals by step, of the default value
 */

/**
 * @typedef {object} Value
 * @property {string} id
 * @property {string} label
 * @property {boolean} isBytes
 * @property {boolean} isRunning its cells add to the step before, and do not stand alone
 */

/**
 * @typedef {{process: number, pid: number, processName: string, tid: number, name: string}} Thread
 */
/**
 * @typedef {{name: string, file: string, line: number, library: string, via: string, java:
 * string}} Site
 */
/** @typedef {'leak'|'suspect'|'transient'|'oneTime'|'churn'} Behavior */

/**
 * @typedef {object} Finding
 * @property {number} source
 * @property {number} site
 * @property {number} weight bytes, or bytes a second, as suits its behavior
 * @property {number} firstBytes
 * @property {number} lastBytes
 * @property {[number, number][]} points a step from 0, and the live bytes there
 */

/**
 * Columns, by frame. Text is an index into the strings.
 * @typedef {{name: number[], file: number[], line: number[], library: number[], flags: number[]}}
 * Frames
 */

/**
 * A source's stacks, unpacked when it is first shown. Node 0 is the root.
 * @typedef {object} Detail
 * @property {number[]} parentGaps by node, how far before it its parent is
 * @property {number[]} frames by node
 * @property {Series} stacks
 * @property {Series} sites
 * @property {number} foldedBelowPpm 0 if nothing is folded
 */

/**
 * A sparse table of rows by steps. A row's site and thread are -1 if it has none.
 * @typedef {object} Series
 * @property {number[]} node by row
 * @property {number[]} site by row
 * @property {number[]} thread by row
 * @property {number[]} cellCounts by step
 * @property {number[]} rowGaps by cell, from the row of the step's cell before, or from 0
 * @property {number[][]} cells by value, then by cell
 */

/** As in names.h. */
const FRAME = {
    inlined: 1,
    hideable: 2,
    folded: 4,
    group: 8,
    unnamed: 16
};

/** The frame that stands for all that was folded away. */
const FOLDED_FRAME = 0;

/**
 * @param {string} id of an element that holds JSON, deflated and in base64
 * @returns {Promise<unknown>}
 */
async function unpack(id) {
    const text = atob(byId(id).textContent || '');
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++)
        bytes[i] = text.charCodeAt(i);
    const packed = /** @type {ReadableStream<Uint8Array>} */ (new Response(bytes).body);
    return new Response(packed.pipeThrough(new DecompressionStream('deflate'))).json();
}

/** @returns {Promise<Index>} */
async function readIndex() {
    /** @typedef {Omit<Index, 'frames'|'sites'> & {frames: number[][], sites: number[][]}} Packed */
    const packed = /** @type {Packed} */ (await unpack('index'));
    const [name, library, file, line, flags] =
        [0, 1, 2, 3, 4].map(column => packed.frames.map(frame => frame[column]));
    const sites = packed.sites.map(site => {
        const texts = site.slice(0, 5).map(text => packed.strings[text]);
        return {
            name: texts[0],
            library: texts[1],
            file: texts[2],
            via: texts[3],
            java: texts[4],
            line: site[5]
        };
    });
    return {...packed, sites, frames: {name, library, file, line, flags}};
}
