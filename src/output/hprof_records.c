#include "output/hprof_records.h"

#include "output/hprof_layout.h"

enum {
    LARGE_RECORD_BYTES = 1 << 20
};

void hprof_records_free(struct hprof_records *records)
{
    buffer_free(&records->body);
    buffer_free(&records->out);
    buffer_free(&records->name);
    string_pool_free(&records->strings);
}

static void append_head(struct buffer *out, enum hprof_tag tag, uint64_t size)
{
    hprof_append(out, tag, 1);
    hprof_append(out, 0, 4);
    hprof_append(out, size, 4);
}

bool hprof_end_record(struct hprof_records *records, enum hprof_tag tag, uint32_t zeros)
{
    struct buffer *out = &records->out;
    append_head(out, tag, records->body.size + zeros);
    buffer_append(out, records->body.data, records->body.size);
    records->body.size = 0;
    bool ok = !records->body.failed && sink_drain_if_full(records->sink, out, records->error);
    for (uint32_t step; ok && zeros > 0; zeros -= step) {
        step = zeros < LARGE_RECORD_BYTES ? zeros : LARGE_RECORD_BYTES;
        uint8_t *room = buffer_room(out, step);
        if (!room)
            return false;
        memset(room, 0, step);
        out->size += step;
        ok = sink_drain_if_full(records->sink, out, records->error);
    }
    return ok;
}

bool hprof_end_large_record(struct hprof_records *records, enum hprof_tag tag)
{
    return records->body.size < LARGE_RECORD_BYTES || hprof_end_record(records, tag, 0);
}

uint32_t hprof_take_name(struct hprof_records *records)
{
    struct buffer *name = &records->name;
    size_t known = string_pool_count(&records->strings);
    struct span text = {(const uint8_t *)buffer_text(name), name->size};
    uint32_t index = name->failed ? NO_INDEX : string_pool_intern(&records->strings, text);
    records->body.failed |= index == NO_INDEX;
    if (index == known) {
        append_head(&records->out, HPROF_STRING, HPROF_ID_BYTES + text.size);
        hprof_append(&records->out, index + 1, HPROF_ID_BYTES);
        buffer_append(&records->out, text.data, text.size);
    }
    name->size = 0;
    return index + 1;
}

static char letter_of_primitive(struct span name)
{
    for (unsigned type = HPROF_BOOLEAN; type < HPROF_VALUE_TYPE_END; type++) {
        if (span_equals(name, span_of_text(hprof_primitive(type).name)))
            return hprof_primitive(type).letter;
    }
    return '\0';
}

uint32_t hprof_class_name(struct hprof_records *records, struct span name)
{
    struct buffer *out = &records->name;
    for (; name.size >= 2 && memcmp(name.data + name.size - 2, "[]", 2) == 0; name.size -= 2)
        buffer_append_text(out, "[");
    bool is_array = out->size > 0;
    if (is_array && letter_of_primitive(name)) {
        buffer_printf(out, "%c", letter_of_primitive(name));
        return hprof_take_name(records);
    }
    buffer_append_text(out, is_array ? "L" : "");
    for (size_t i = 0; i < name.size; i++)
        hprof_append(out, name.data[i] == '.' ? '/' : name.data[i], 1);
    buffer_append_text(out, is_array ? ";" : "");
    return hprof_take_name(records);
}
