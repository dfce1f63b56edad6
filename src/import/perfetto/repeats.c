#include "import/perfetto/repeats.h"

bool repeats_begin_run(struct table *runs, struct run *run, const struct packet *packet,
                       uint64_t time)
{
    struct digest key = digest_of(packet->bytes.data, packet->bytes.size);
    /* With no time, equal packets can be different samples, so the run is like no other. */
    key.low += time != 0 ? time : ~(uint64_t)runs->count;
    return table_intern_index(runs, &key, &run->original, NULL);
}
