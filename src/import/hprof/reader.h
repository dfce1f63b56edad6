/* What the files of this folder share. */
#ifndef IMPORT_HPROF_READER_H
#define IMPORT_HPROF_READER_H

#include "java/builder.h"
#include "java/hprof_format.h"
#include "store/recorder.h"
#include "trace/reader.h"

/* trace_to_text-java(7) states these. */
enum {
    HPROF_MAX_RECORD_BYTES = 16 << 20, /* of a string, a class or an instance */
    HPROF_MAX_CLASS_DEPTH = 1024,
};

struct hprof_string {
    uint64_t key;
    struct span text;
};

struct hprof_class_name {
    uint64_t key; /* the class's id */
    uint64_t string;
};

struct hprof_class {
    uint64_t key;
    uint32_t type;
    bool is_dumped; /* its record has come, and has given the next members */
    uint32_t superclass;
    uint32_t static_bytes;
    uint32_t field_bytes;
    uint32_t first_offset; /* where its own reference fields lie among its field_bytes */
    uint32_t registry_size_offset;
    /* The same for all its fields, once an instance has needed them. */
    bool has_layout;
    uint32_t layout_bytes;
    uint32_t first_layout_offset;
    uint32_t reference_count;
    bool has_noted_kind;
};

/* One heap dump. A file can hold several. */
struct hprof_heap {
    struct java_builder builder;
    struct table classes;
    index_array offsets;
    uint32_t array_types[HPROF_VALUE_TYPE_END]; /* of primitive arrays; 0 until one is needed */
    uint32_t array_header_bytes[HPROF_VALUE_TYPE_END];
    struct buffer early_instances; /* records that came before their classes, as on Android */
    uint64_t first_made_up_id;     /* 0 unless the file has notes */
    uint64_t unreadable_instances;
    int64_t time_ns;
    bool has_lost_records;
    bool is_noted_incomplete;
};

struct hprof_reader {
    const struct input_file *file;
    struct recorder *recorder;
    unsigned id_size;
    int64_t start_ns;
    int64_t last_dump_ns;
    struct table strings;
    struct arena text;
    struct table class_names;
    struct buffer name;      /* under construction */
    struct hprof_heap *heap; /* NULL between dumps */
    bool is_cut;
};

static inline uint32_t hprof_u2(const uint8_t *at)
{
    return (uint32_t)at[0] << 8 | at[1];
}

static inline uint32_t hprof_u4(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline uint64_t hprof_u8(const uint8_t *at)
{
    return (uint64_t)hprof_u4(at) << 32 | hprof_u4(at + 4);
}

static inline uint64_t hprof_id(const struct hprof_reader *reader, const uint8_t *at)
{
    return reader->id_size == 4 ? hprof_u4(at) : hprof_u8(at);
}

/* 0 if there is no such type. */
static inline unsigned hprof_value_size(const struct hprof_reader *reader, unsigned type)
{
    return type == HPROF_OBJECT ? reader->id_size : hprof_primitive(type).size;
}

/* Whether an object belongs in the graph. */
static inline bool hprof_is_real(const struct hprof_heap *heap, uint64_t id)
{
    return id != 0 && (heap->first_made_up_id == 0 || id < heap->first_made_up_id);
}

/* The next bytes, unconsumed. NULL, with is_cut set, if the file ends first. */
static inline const uint8_t *hprof_peek(struct hprof_reader *reader, size_t size)
{
    struct span bytes = stream_peek(reader->file->stream, size);
    reader->is_cut |= bytes.size < size;
    return bytes.size < size ? NULL : bytes.data;
}

/* False, with is_cut set, if the file ends first. */
static inline bool hprof_skip(struct hprof_reader *reader, uint64_t size)
{
    struct stream *stream = reader->file->stream;
    while (size > 0 && hprof_peek(reader, 1)) {
        size_t held = stream->end - stream->start, step = size < held ? (size_t)size : held;
        stream_consume(stream, step);
        size -= step;
    }
    return size == 0;
}

static inline bool hprof_check_size(struct hprof_reader *reader, const char *what, uint64_t size)
{
    return size <= HPROF_MAX_RECORD_BYTES ||
           fail(reader->recorder->error, T2P_ERROR_LIMIT,
                "the HPROF file has %s at byte %llu that is larger than the limit of %d MiB", what,
                (unsigned long long)reader->file->stream->offset, HPROF_MAX_RECORD_BYTES >> 20);
}

#endif
