#include "import/perfetto/epoch.h"

#include "import/perfetto/importer.h"

bool epoch_defer(struct importer *importer, struct epoch *epoch, uint32_t payload_field,
                 struct span payload, struct moment time)
{
    struct deferred_packet row = {epoch->id,     time.ns, time.clock,
                                  payload_field, payload, (int64_t)importer->packet_offset};
    epoch->has_deferred = true;
    epoch->has_untimed |= time.clock != NO_INDEX;
    return recorder_row(importer->recorder, STORE_DEFERRED_PACKETS, &row, NULL);
}

void epoch_destroy(struct epoch *epoch)
{
    if (epoch)
        definitions_clear(&epoch->definitions);
    free(epoch);
}
