/* What the reader refuses to go past. trace_to_text-input(7) states each of these. */
#ifndef TRACE_LIMITS_H
#define TRACE_LIMITS_H

enum {
    MAX_PACKET_BYTES = 256 << 20,
    MAX_CONTAINER_DEPTH = 8,
    /* The default of zstd's own command, which `zstd --long` and `--ultra` stay within. */
    MAX_ZSTD_WINDOW_LOG = 27,

    /* All layers together may unpack to the allowance, plus the ratio times the input so far.
     * Traces shrink about tenfold, and one layer of deflate by 1,032 at the very most. */
    UNPACKED_ALLOWANCE_BYTES = 256 << 20,
    MAX_UNPACKED_RATIO = 4096
};

#endif
