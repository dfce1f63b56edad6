#include "import/perfetto/epoch.h"

#include "import/perfetto/importer.h"

/* Dumps must be read in order of time. Samples need no order, and sorting them would take memory
 * for each. */
bool epoch_store_packet(struct importer *importer, struct deferred_packet *row)
{
    row->order = row->payload_field == TracePacket_profile_packet_tag ? row->time_ns : 0;
    return recorder_row(importer->recorder, STORE_DEFERRED_PACKETS, row, NULL);
}

bool epoch_defer(struct importer *importer, struct epoch *epoch, uint32_t payload_field,
                 struct span payload, struct moment time)
{
    struct deferred_packet row = {.epoch = epoch->id,
                                  .time_ns = time.ns,
                                  .clock = time.clock,
                                  .payload_field = payload_field,
                                  .payload = payload,
                                  .offset = (int64_t)importer->packet_offset};
    epoch->has_deferred = true;
    epoch->has_untimed |= time.clock != NO_INDEX;
    return epoch_store_packet(importer, &row);
}

void epoch_destroy(struct epoch *epoch)
{
    if (epoch)
        definitions_clear(&epoch->definitions);
    free(epoch);
}
