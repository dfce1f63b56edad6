/* Frames what is written as HPROF records, and keeps the file's table of strings. */
#ifndef OUTPUT_HPROF_RECORDS_H
#define OUTPUT_HPROF_RECORDS_H

#include "base/string_pool.h"
#include "java/hprof_format.h"
#include "output/sink.h"

enum {
    HPROF_EMPTY_TRACE = 1 /* the serial number of the file's only stack trace */
};

/* Set the first two members and zero the rest. */
struct hprof_records {
    const struct sink *sink;
    struct error *error;
    struct buffer body; /* of the record under construction */
    struct buffer out;
    struct buffer name;
    struct string_pool strings;
};

void hprof_records_free(struct hprof_records *records);

static inline void hprof_put_u4(uint8_t *at, uint32_t value)
{
    for (unsigned i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

/* Appends the lowest `size` bytes of the value. */
static inline void hprof_append(struct buffer *out, uint64_t value, unsigned size)
{
    uint8_t *room = buffer_room(out, size);
    for (unsigned i = 0; room && i < size; i++)
        room[i] = (uint8_t)(value >> 8 * (size - 1 - i));
    out->size += room ? size : 0;
}

/* Writes the body as a record, which goes on with this many zeros, and starts a new one. */
bool hprof_end_record(struct hprof_records *records, enum hprof_tag tag, uint32_t zeros);

/* The same with no zeros, but only once the body is large. */
bool hprof_end_large_record(struct hprof_records *records, enum hprof_tag tag);

/* The id of the name under construction, which is then started anew. A new string's record goes
 * before the one under construction. On failure, the body has failed. */
uint32_t hprof_take_name(struct hprof_records *records);

/* The same for the name of a class, which is written as the JVM would: "[Ljava/lang/Object;". */
uint32_t hprof_class_name(struct hprof_records *records, struct span name);

#endif
