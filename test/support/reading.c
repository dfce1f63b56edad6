#include "support/reading.h"

#include <errno.h>

#include "base/wire.h"
#include "trace.pb.h"
#include "trace/reader.h"

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed >> 24) % bound;
}

ptrdiff_t byte_source_read(void *source, void *buffer, size_t size)
{
    struct byte_source *from = source;
    if (from->left.size == 0) {
        errno = from->errno_at_end;
        return from->errno_at_end ? -1 : 0;
    }
    size_t count = from->largest_read ? 1 + random_below(&from->seed, from->largest_read) : size;
    count = count < size ? count : size;
    count = count < from->left.size ? count : from->left.size;
    memcpy(buffer, from->left.data, count);
    from->left = (struct span){from->left.data + count, from->left.size - count};
    return (ptrdiff_t)count;
}

static bool begin_trace(void *context)
{
    struct reading *reading = context;
    reading->trace_count++;
    return true;
}

static bool keep_packet(void *context, const struct packet *packet)
{
    struct reading *reading = context;
    wire_append_bytes(&reading->packets, Trace_packet_tag, packet->bytes);
    return !reading->packets.failed;
}

static bool keep_warning(void *context, const char *warning)
{
    struct reading *reading = context;
    reading->damage_count++;
    if (warning)
        buffer_printf(&reading->warnings, "%s\n", warning);
    return !reading->warnings.failed;
}

void reading_run(struct reading *reading, struct byte_source source)
{
    reading_free(reading);
    struct packet_sink sink = {.begin_trace = begin_trace,
                               .packet = keep_packet,
                               .damage = keep_warning,
                               .context = reading};
    reading->ok =
        trace_read((struct byte_input){byte_source_read, &source}, &sink, &reading->error);
}

void reading_of(struct reading *reading, struct span bytes)
{
    reading_run(reading, (struct byte_source){.left = bytes});
}

bool readings_agree(const struct reading *a, const struct reading *b)
{
    if (!a->ok || !b->ok)
        return a->ok == b->ok;
    return span_equals(buffer_span(&a->packets), buffer_span(&b->packets)) &&
           span_equals(buffer_span(&a->warnings), buffer_span(&b->warnings)) &&
           a->trace_count == b->trace_count && a->damage_count == b->damage_count;
}

void reading_free(struct reading *reading)
{
    buffer_free(&reading->packets);
    buffer_free(&reading->warnings);
    *reading = (struct reading){0};
}
