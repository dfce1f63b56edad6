#include "ingest/state.h"

#include "base/text.h"

const char *ingest_text(struct ingest *ingest, uint32_t string)
{
    struct span bytes = string_pool_span(&ingest->strings, string);
    return text_is_sound(bytes) ? (const char *)bytes.data : text_copy(&ingest->strings, bytes);
}

bool ingest_decode(struct ingest *ingest, struct span bytes, const pb_msgdesc_t *fields,
                   void *message)
{
    bool whole = wire_decode(bytes, fields, message);
    ingest->health.malformed_messages += !whole;
    return whole;
}
