#include "import/perfetto/state.h"

#include "base/text.h"

const char *ingest_text(struct ingest *ingest, uint32_t string)
{
    struct span bytes = string_pool_span(&ingest->strings, string);
    return text_is_sound(bytes) ? (const char *)bytes.data : text_copy(&ingest->strings, bytes);
}

void ingest_count_malformed(struct ingest *ingest)
{
    struct trace_health *health = &ingest->health;
    if (health->malformed_messages++ == 0 || ingest->packet_offset < health->first_malformed_offset)
        health->first_malformed_offset = ingest->packet_offset;
}

bool ingest_decode(struct ingest *ingest, struct span bytes, const pb_msgdesc_t *fields,
                   void *message)
{
    bool whole = wire_decode(bytes, fields, message);
    if (!whole)
        ingest_count_malformed(ingest);
    return whole;
}
