/* Finds the packets that an input holds twice, as it does when a trace is joined to itself or to an
 * earlier copy of itself, so that they count once.
 *
 * A run is a sequence's profile packets from a clear, or from the start of a recording. Two runs
 * that begin with the same packet at the same time are copies, of which one may be cut short. */
#ifndef IMPORT_PERFETTO_REPEATS_H
#define IMPORT_PERFETTO_REPEATS_H

#include "base/table.h"
#include "trace/packet.h"

/* Zeroed, it has not begun. */
struct run {
    uint64_t packet_count;
    uint32_t original; /* among the repeats' runs */
};

struct known_run {
    struct digest key;
    uint64_t packet_count; /* of its longest copy */
};

/* `runs` is a table of known_run. `time` is anything that sets the packet's time apart. */
bool repeats_begin_run(struct table *runs, struct run *run, const struct packet *packet,
                       uint64_t time);

/* Counts the next packet of a run that has begun. True if a copy has had it already. */
static inline bool repeats_count_packet(const struct table *runs, struct run *run)
{
    struct known_run *known = table_at(runs, run->original);
    if (++run->packet_count <= known->packet_count)
        return true;
    known->packet_count = run->packet_count;
    return false;
}

#endif
