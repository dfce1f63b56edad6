#include "import/perfetto/importer.h"

bool importer_build_id(struct importer *importer, struct span build_id, uint32_t *id)
{
    /* Chrome records its module ids as text already. */
    enum {
        BREAKPAD_ID_BYTES = 33
    };
    return build_id.size == BREAKPAD_ID_BYTES ? recorder_string(importer->recorder, build_id, id)
                                              : recorder_build_id(importer->recorder, build_id, id);
}

void importer_count_malformed(struct importer *importer)
{
    struct trace_health *health = &importer->health;
    if (health->malformed_messages++ == 0 ||
        importer->packet_offset < health->first_malformed_offset)
        health->first_malformed_offset = importer->packet_offset;
}

bool importer_decode(struct importer *importer, struct span bytes, const pb_msgdesc_t *fields,
                     void *message)
{
    bool whole = wire_decode(bytes, fields, message);
    if (!whole)
        importer_count_malformed(importer);
    return whole;
}
