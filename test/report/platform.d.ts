// What browsers have, and Debian's TypeScript does not know yet.
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
    constructor(format: 'gzip');
}
