/* An epoch is the stretch of a packet sequence from one clear of its state to the next. A payload
 * may refer to anything that its epoch defines, even later in the file, so one that cannot be
 * handled at once waits in the store until the epoch ends. */
#ifndef IMPORT_PERFETTO_EPOCH_H
#define IMPORT_PERFETTO_EPOCH_H

#include "import/perfetto/definitions.h"
#include "import/perfetto/events.h"
#include "trace/clocks.h"
#include "trace/packet.h"

/* Deferred rows are keyed by epoch. This key is no epoch's; see counter_weights.h. */
#define COUNTER_READINGS_EPOCH NO_INDEX

struct packet_defaults {
    uint32_t clock_id;
    struct sample_defaults samples;
};

struct epoch {
    uint32_t id;
    uint32_t machine;
    uint32_t sequence_serial;
    struct definitions definitions;
    struct packet_defaults defaults;

    bool has_deferred;
    bool has_untimed;        /* a deferred packet needs a clock snapshot that has not come */
    bool awaits_thread;      /* a deferred sample needs a process tree that has not come */
    bool follows_clear;      /* false if the start of the sequence was lost */
    bool may_continue_index; /* an earlier epoch can have used up ProfilePacket's first indexes */
    bool has_new_heap_packets;
    uint64_t repeated_heap_packets; /* so many of its first ones were in the input before */
};

/* Keeps a payload until the epoch ends. */
bool epoch_defer(struct importer *importer, struct epoch *epoch, uint32_t payload_field,
                 struct span payload, struct moment time);

/* The same, for a row that is filled in but for its order. */
bool epoch_store_packet(struct importer *importer, struct deferred_packet *row);

void epoch_destroy(struct epoch *epoch);

#endif
