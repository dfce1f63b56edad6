/* A stream of what another stream holds in compressed form. */
#ifndef TRACE_DECODER_H
#define TRACE_DECODER_H

#include "trace/stream.h"

enum codec {
    CODEC_DEFLATE, /* in gzip's or zlib's wrapping */
    CODEC_ZSTD
};

/* Zeroed, it is ready to start. It keeps its memory from one start to the next. */
struct decoder {
    struct stream output;
    struct stream *input;
    struct z_stream_s *zlib;
    struct ZSTD_DCtx_s *zstd;
};

void decoder_free(struct decoder *decoder);

/* Makes `output` give the members or frames that stand next in `input`. Whatever follows the
 * last of them is left unconsumed. False if memory runs out. */
bool decoder_start(struct decoder *decoder, enum codec codec, struct stream *input,
                   struct expansion *expansion);

bool starts_gzip_member(struct span bytes);
bool starts_zstd_frame(struct span bytes);

#endif
