'use strict';

// What the C side writes, and how it is unpacked. All the page's scripts share one scope.

/**
 * @typedef {object} Index
 * @property {string[]} files the name of the one, or of the two that are compared
 * @property {string} version
 * @property {number} durationNs 0 if unknown
 * @property {string[]} warnings
 * @property {Leaks|null} leaks null without a heap to judge
 * @property {Dataset[]} datasets
 * @property {Thread[]} threads
 * @property {Site[]} sites
 * @property {string[]} strings
 * @property {Frames} frames
 */

/**
 * A heap, a process's Java heap, or the samples of one event. Its steps are dumps, slices of time,
 * or the two sides of a comparison.
 * @typedef {object} Dataset
 * @property {'heap'|'java_heap'|'perf'} kind
 * @property {number} pid 0 if it has none, or several
 * @property {string} title
 * @property {string} subtitle
 * @property {number} intervalBytes
 * @property {boolean} holdsPeaks recorded with dump_at_max: a dump is the highest point so far
 * @property {string[]} sides what is compared; empty within one trace
 * @property {Value[]} values
 * @property {number} shown the default among the values
 * @property {number[]} totals by step, of the default value
 * @property {number[]} timesNs by step, never falling; of a slice, its end. Empty without times
 * @property {number[]} dumpNumbers by step
 * @property {number} dumpCount selected or not
 * @property {number} startNs of the first slice. All times count from the start of the trace
 */

/**
 * @typedef {object} Value
 * @property {string} id
 * @property {string} label
 * @property {string} heading of its column
 * @property {'bytes'|'count'|'nanoseconds'} unit
 * @property {boolean} isRunning its cells add to the step before, and do not stand alone
 * @property {number} [scaleBefore] with --normalize, what the side before is multiplied by
 */

/** @typedef {{process: number, pid: number, processLabel: string, label: string}} Thread */

/**
 * @typedef {object} Site
 * @property {string} name
 * @property {string} label the name, shortened
 * @property {string} place its file and line
 * @property {string} library
 * @property {string} via
 * @property {string} appFrame
 * @property {string} note what the page shows under the label
 */

/**
 * Columns, by frame. Text is an index into the strings.
 * @typedef {object} Frames
 * @property {number[]} name
 * @property {number[]} label the name as a table has it
 * @property {number[]} bare the name without its parameters
 * @property {number[]} tail the bare name without its scope or package
 * @property {number[]} library
 * @property {number[]} file
 * @property {number[]} line
 * @property {number[]} flags
 * @property {number[]} func the frame that stands for its function, as `top` counts functions
 */

/**
 * @typedef {object} Leaks
 * @property {'leak'|'none'|'unknown'} verdict
 * @property {string[]} doubts why it could hide a leak, each with what to record next time
 * @property {Record<Behavior, {count: number, listed: Finding[]}>} findings the worst first
 */

/** @typedef {'leak'|'suspect'|'transient'|'oneTime'|'churn'} Behavior */

/**
 * @typedef {object} Finding
 * @property {number} dataset
 * @property {number} site -1 for growth that is spread over many sites
 * @property {number} func the caller that spread growth shares, or -1
 * @property {string} note
 * @property {number} weight bytes, or bytes a second, as suits its behavior
 * @property {number} firstBytes
 * @property {number} lastBytes
 * @property {[number, number][]} points a step from 0, and the live bytes there
 */

/**
 * A dataset's stacks and sites, unpacked when it is first shown.
 * @typedef {object} Detail
 * @property {Tree} tree
 * @property {SparseTable} sites
 * @property {Tree} [dominators] of a Java heap
 * @property {Retention[]} [retention] of a Java heap, by step
 * @property {[number, boolean][]} [diffRows] of a comparison: the sites in the order of `diff`, and
 *     whether sampling alone can explain their change
 */

/**
 * Node 0 is the root, and a parent comes before its children.
 * @typedef {object} Tree
 * @property {number[]} parentGaps by node, how far before it its parent is
 * @property {number[]} frames by node
 * @property {SparseTable} stacks
 * @property {number} foldedBelowPpm 0 if nothing is folded
 */

/**
 * A sparse table of rows by steps. A row's site and thread are -1 if it has none.
 * @typedef {object} SparseTable
 * @property {number[]} node by row
 * @property {number[]} site by row
 * @property {number[]} thread by row
 * @property {number[]} cellCounts by step
 * @property {number[]} rowGaps by cell, from the row of the step's cell before, or from 0
 * @property {number[][]} cells by value, then by cell
 */

/**
 * @typedef {object} Retention
 * @property {[number, number][]} retained a class's site, and the bytes that it retains
 * @property {{site: number, count: number, paths: RootPath[]}[]} classes those that have paths
 */

/**
 * @typedef {object} RootPath
 * @property {number} instances
 * @property {number} retainedBytes
 * @property {string} root
 * @property {string} weakness empty if it is strong
 * @property {number[]} steps strings from the root, each a class and its field
 */

/** As in frames.h. */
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
 * @param {string} id of an element that holds JSON, gzipped and in base64
 * @returns {Promise<unknown>}
 */
async function unpack(id) {
    const text = atob(byId(id).textContent || '');
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++)
        bytes[i] = text.charCodeAt(i);
    const packed = /** @type {ReadableStream<Uint8Array>} */ (new Response(bytes).body);
    return new Response(packed.pipeThrough(new DecompressionStream('gzip'))).json();
}

/** @returns {Promise<Index>} */
async function readIndex() {
    /** @typedef {Omit<Index, 'sites'> & {sites: number[][]}} Packed */
    const packed = /** @type {Packed} */ (await unpack('index'));
    const sites = packed.sites.map(site => {
        const [name, label, place, library, via, appFrame] = site.map(text => packed.strings[text]);
        return {name, label, place, library, via, appFrame, note: ''};
    });
    describeSites(sites);
    // A dataset has only the members that its kind needs.
    const absent = {pid: 0, intervalBytes: 0, holdsPeaks: false, sides: [], timesNs: []};
    return {...packed, sites, datasets: packed.datasets.map(dataset => ({...absent, ...dataset}))};
}
