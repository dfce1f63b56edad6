#include "support/input_fixture.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/wire.h"
#include "trace.pb.h"

int inputs_set_up(void **state)
{
    struct inputs *inputs = *state = calloc(1, sizeof *inputs);
    if (!inputs)
        return -1;
    inputs->trace = input_testdata(inputs, "demo-single.pftrace");
    return 0;
}

int inputs_tear_down(void **state)
{
    struct inputs *inputs = *state;
    arena_free(&inputs->bytes);
    reading_free(&inputs->reading);
    free(inputs);
    return 0;
}

static struct span keep(struct inputs *inputs, struct buffer *buffer)
{
    const char *bytes = buffer_text(buffer);
    assert_false(buffer->failed);
    uint8_t *copy = arena_allocate(&inputs->bytes, buffer->size + 1);
    assert_non_null(copy);
    struct span kept = {memcpy(copy, bytes, buffer->size), buffer->size};
    buffer_free(buffer);
    return kept;
}

struct span input_testdata(struct inputs *inputs, const char *name)
{
    struct buffer out = {0};
    buffer_printf(&out, "testdata/%s", name);
    FILE *file = fopen(buffer_text(&out), "rb");
    assert_non_null(file);
    out.size = 0;
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        buffer_append(&out, block, size);
    fclose(file);
    return keep(inputs, &out);
}

struct span input_joined(struct inputs *inputs, const struct span *parts)
{
    struct buffer out = {0};
    for (; parts->data; parts++)
        buffer_append(&out, parts->data, parts->size);
    return keep(inputs, &out);
}

struct span input_repeated(struct inputs *inputs, struct span part, size_t count)
{
    struct buffer out = {0};
    while (count-- > 0)
        buffer_append(&out, part.data, part.size);
    return keep(inputs, &out);
}

struct span input_with_byte(struct inputs *inputs, struct span bytes, size_t offset, uint8_t byte)
{
    return JOINED(inputs, bytes_before(bytes, offset), {&byte, 1}, span_after(bytes, offset + 1));
}

struct span input_with_crlf(struct inputs *inputs, struct span bytes)
{
    struct buffer out = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] == '\n')
            buffer_append_text(&out, "\r");
        buffer_append(&out, &bytes.data[i], 1);
    }
    return keep(inputs, &out);
}

struct span input_zstd(struct inputs *inputs, struct span bytes)
{
    struct buffer out = {0};
    size_t bound = ZSTD_compressBound(bytes.size);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    out.size = ZSTD_compress2(context, buffer_room(&out, bound), bound, bytes.data, bytes.size);
    assert_false(ZSTD_isError(out.size));
    ZSTD_freeCCtx(context);
    return keep(inputs, &out);
}

struct span input_packet(struct inputs *inputs, uint32_t field_number, struct span payload)
{
    struct buffer out = {0};
    size_t start = wire_begin(&out, Trace_packet_tag);
    wire_append_bytes(&out, field_number, payload);
    wire_end(&out, start);
    return keep(inputs, &out);
}

static la_ssize_t append_block(struct archive *archive, void *out, const void *data, size_t size)
{
    (void)archive;
    buffer_append(out, data, size);
    return (la_ssize_t)size;
}

static struct span write_archive(struct inputs *inputs, struct archive *archive, const char *format,
                                 const struct member *members)
{
    struct buffer out = {0};
    assert_int_equal(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open(archive, &out, NULL, append_block, NULL), ARCHIVE_OK);
    for (; members->name; members++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members->name);
        archive_entry_set_filetype(entry, members->bytes.data ? AE_IFREG : AE_IFDIR);
        archive_entry_set_size(entry, (la_int64_t)members->bytes.size);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        if (members->bytes.size > 0)
            archive_write_data(archive, members->bytes.data, members->bytes.size);
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return keep(inputs, &out);
}

struct span input_archive(struct inputs *inputs, const char *format, const struct member *members)
{
    return write_archive(inputs, archive_write_new(), format, members);
}

struct span input_gzip(struct inputs *inputs, struct span bytes)
{
    struct archive *archive = archive_write_new();
    archive_write_add_filter_gzip(archive);
    archive_write_set_filter_option(archive, "gzip", "timestamp", NULL);
    return write_archive(inputs, archive, "raw",
                         (struct member[]){{"data", bytes}, {.name = NULL}});
}

size_t packet_boundary(struct span trace, size_t offset)
{
    struct cursor cursor = cursor_over(bytes_before(trace, offset));
    for (struct wire_field field; cursor_field(&cursor, &field);)
        continue;
    return offset - cursor_left(&cursor);
}

void assert_reads_as(struct inputs *inputs, struct span input, struct span packets,
                     const char *warning)
{
    struct reading *reading = &inputs->reading;
    reading_of(reading, input);
    assert_string_equal(reading->error.message, "");
    assert_true(reading->ok);
    if (warning)
        assert_mentions(buffer_text(&reading->warnings), warning);
    else
        assert_string_equal(buffer_text(&reading->warnings), "");
    assert_int_equal(reading->packets.size, packets.size);
    assert_true(span_equals(buffer_span(&reading->packets), packets));
}

void assert_refused(struct inputs *inputs, struct span input, enum t2p_status status,
                    const char *message)
{
    reading_of(&inputs->reading, input);
    assert_false(inputs->reading.ok);
    assert_mentions(inputs->reading.error.message, message);
    assert_int_equal(inputs->reading.error.status, status);
}
