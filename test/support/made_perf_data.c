#include "support/made_perf_data.h"

enum {
    ATTR_BYTES = 80,
    HEADER_BYTES = 104
};

struct span made_integers(size_t width, const uint64_t *values, size_t count)
{
    struct buffer bytes = {0};
    for (size_t i = 0; i < count * width; i++)
        buffer_append(&bytes, &(uint8_t){(uint8_t)(values[i / width] >> 8 * (i % width))}, 1);
    struct span kept = FIELDS(buffer_span(&bytes));
    buffer_free(&bytes);
    return kept;
}

struct span made_text(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text) + 1};
}

static struct span attr_of(struct made_event event)
{
    return FIELDS(U32(event.type, ATTR_BYTES),
                  U64(event.config, event.rate, event.sample_fields, event.read_fields, event.flags,
                      0, 0, 0, event.branch_fields));
}

struct span perf_record(uint32_t type, uint16_t misc, struct span body)
{
    return FIELDS(U32(type), U16(misc, RECORD_HEADER_BYTES + body.size), body);
}

struct span perf_attr_record(struct made_event event)
{
    return perf_record(RECORD_ATTR, 0, FIELDS(attr_of(event), U64(event.id)));
}

struct span perf_sample(uint64_t time, uint32_t pid, uint32_t tid, struct span chain)
{
    return perf_record(RECORD_SAMPLE,
                       load_u64(chain.data) == CONTEXT_KERNEL ? MISC_KERNEL : MISC_USER,
                       FIELDS(U64(load_u64(chain.data + 8)), U32(pid, tid),
                              U64(time, 1000, chain.size / 8), chain));
}

struct span perf_change(uint32_t type, uint16_t misc, uint64_t time, uint32_t pid, struct span body)
{
    return perf_record(type, misc, FIELDS(body, U32(pid, pid), U64(time)));
}

struct span perf_mmap(uint64_t time, uint32_t pid, uint64_t start, uint64_t size, uint64_t offset,
                      const char *path)
{
    return perf_change(RECORD_MMAP, pid == UINT32_MAX ? MISC_KERNEL : MISC_USER, time, pid,
                       FIELDS(U32(pid, pid), U64(start, size, offset), made_text(path)));
}

struct span perf_comm(uint64_t time, uint32_t pid, uint32_t tid, const char *name, uint16_t misc)
{
    return perf_change(RECORD_COMM, misc, time, pid, FIELDS(U32(pid, tid), made_text(name)));
}

struct span perf_fork(uint64_t time, uint32_t parent, uint32_t pid, uint32_t tid)
{
    return perf_change(RECORD_FORK, 0, time, parent,
                       FIELDS(U32(pid, parent, tid, parent), U64(time)));
}

struct span perf_pipe(struct made_event event, struct span records)
{
    return FIELDS(span_of_text("PERFILE2"), U64(16), perf_attr_record(event), records);
}

struct span perf_file(const struct made_event *events, size_t event_count, struct span records,
                      const struct made_section *sections)
{
    struct span ids = span_of_text(""), attrs = ids, table = ids, contents = ids;
    for (size_t i = 0; i < event_count; i++) {
        attrs = FIELDS(attrs, attr_of(events[i]), U64(HEADER_BYTES + ids.size, 8));
        ids = FIELDS(ids, U64(events[i].id));
    }
    uint64_t data_at = HEADER_BYTES + ids.size + attrs.size, bits[4] = {0};
    size_t count = 0;
    while (sections[count].feature != 0)
        count++;
    for (size_t i = 0; i < count; i++) {
        bits[sections[i].feature / 64] |= UINT64_C(1) << sections[i].feature % 64;
        table = FIELDS(table, U64(data_at + records.size + 16 * count + contents.size,
                                  sections[i].bytes.size));
        contents = FIELDS(contents, sections[i].bytes);
    }
    return FIELDS(span_of_text("PERFILE2"),
                  U64(HEADER_BYTES, ATTR_BYTES + 16, HEADER_BYTES + ids.size, attrs.size, data_at,
                      records.size, 0, 0, bits[0], bits[1], bits[2], bits[3]),
                  ids, attrs, records, table, contents);
}
