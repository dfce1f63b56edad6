#include "trace/decoder.h"

#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "trace/limits.h"

enum {
    MAGIC_BYTES = 4,
    GZIP_OR_ZLIB_WINDOW_BITS = MAX_WBITS + 32
};

bool starts_gzip_member(struct span bytes)
{
    return span_starts_with(bytes, "\x1f\x8b\x08");
}

bool starts_zstd_frame(struct span bytes)
{
    /* pzstd begins with a skippable frame, whose first byte is 0x50 to 0x5f. */
    return span_starts_with(bytes, "\x28\xb5\x2f\xfd") ||
           (bytes.size >= MAGIC_BYTES && bytes.data[0] >> 4 == 5 &&
            memcmp(bytes.data + 1, "\x2a\x4d\x18", 3) == 0);
}

void decoder_free(struct decoder *decoder)
{
    if (decoder->zlib)
        inflateEnd(decoder->zlib);
    free(decoder->zlib);
    ZSTD_freeDCtx(decoder->zstd);
    stream_free(&decoder->output);
    *decoder = (struct decoder){0};
}

static void break_output(struct decoder *decoder, const char *fault)
{
    decoder->output.state = STREAM_BROKEN;
    decoder->output.fault = fault;
}

static size_t pull_deflate(struct stream *output, uint8_t *out, size_t size)
{
    struct decoder *decoder = output->source;
    z_stream *zlib = decoder->zlib;
    zlib->next_out = out;
    zlib->avail_out = (uInt)size;
    while (output->state == STREAM_OPEN && zlib->avail_out == size) {
        struct span input = stream_peek(decoder->input, 1);
        zlib->next_in = input.data;
        zlib->avail_in = input.size < UINT_MAX ? (uInt)input.size : UINT_MAX;
        int result = inflate(zlib, Z_NO_FLUSH);
        stream_consume(decoder->input, (size_t)(zlib->next_in - input.data));

        if (result == Z_STREAM_END && starts_gzip_member(stream_peek(decoder->input, MAGIC_BYTES)))
            inflateReset(zlib);
        else if (result == Z_STREAM_END)
            output->state = STREAM_ENDED;
        else if (result == Z_BUF_ERROR)
            stream_starve(output, decoder->input);
        else if (result == Z_MEM_ERROR)
            output->state = STREAM_FAILED;
        else if (result == Z_DATA_ERROR && zlib->msg && strstr(zlib->msg, " check"))
            break_output(decoder, "its checksum is wrong");
        else if (result != Z_OK)
            break_output(decoder, zlib->msg ? zlib->msg : zError(result));
    }
    return size - zlib->avail_out;
}

/* Perfetto writes no such frame, so in a compressed packet it is only damage. */
static void refuse_window(struct decoder *decoder)
{
    break_output(decoder, "a zstd window over 128 MiB");
    if (decoder->input->source) {
        error_record(decoder->output.expansion->error, T2P_ERROR_LIMIT, 0,
                     "the zstd data needs a window over the limit of %d MiB; unpack it first with "
                     "`zstd -d --long=31`",
                     1 << (MAX_ZSTD_WINDOW_LOG - 20));
        decoder->output.state = STREAM_FAILED;
    }
}

static size_t pull_zstd(struct stream *output, uint8_t *out, size_t size)
{
    struct decoder *decoder = output->source;
    ZSTD_outBuffer to = {.dst = out, .size = size};
    while (output->state == STREAM_OPEN && to.pos == 0) {
        struct span input = stream_peek(decoder->input, 1);
        ZSTD_inBuffer from = {.src = input.data, .size = input.size};
        size_t result = ZSTD_decompressStream(decoder->zstd, &to, &from);
        stream_consume(decoder->input, from.pos);

        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            output->state = STREAM_FAILED;
        else if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
            refuse_window(decoder);
        else if (ZSTD_isError(result))
            break_output(decoder, ZSTD_getErrorName(result));
        else if (result == 0 && !starts_zstd_frame(stream_peek(decoder->input, MAGIC_BYTES)))
            output->state = STREAM_ENDED;
        else if (input.size == 0 && to.pos == 0)
            stream_starve(output, decoder->input);
    }
    return to.pos;
}

static bool start_zlib(struct decoder *decoder)
{
    if (decoder->zlib)
        return inflateReset(decoder->zlib) == Z_OK;
    decoder->zlib = calloc(1, sizeof *decoder->zlib);
    return decoder->zlib && inflateInit2(decoder->zlib, GZIP_OR_ZLIB_WINDOW_BITS) == Z_OK;
}

static bool start_zstd(struct decoder *decoder)
{
    if (!decoder->zstd)
        decoder->zstd = ZSTD_createDCtx();
    return decoder->zstd &&
           !ZSTD_isError(ZSTD_DCtx_reset(decoder->zstd, ZSTD_reset_session_only)) &&
           !ZSTD_isError(
               ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG));
}

bool decoder_start(struct decoder *decoder, enum codec codec, struct stream *input,
                   struct expansion *expansion)
{
    stream_restart(&decoder->output);
    decoder->output.expansion = expansion;
    decoder->output.source = decoder;
    decoder->output.pull = codec == CODEC_ZSTD ? pull_zstd : pull_deflate;
    decoder->input = input;
    return codec == CODEC_ZSTD ? start_zstd(decoder) : start_zlib(decoder);
}
