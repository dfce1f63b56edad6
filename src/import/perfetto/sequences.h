/* The state of each packet sequence. An epoch is the stretch from one clear of that state to the
 * next. A payload may refer to anything that its epoch defines, even later in the file, so one
 * that cannot be handled at once waits in the store until the epoch ends. */
#ifndef IMPORT_PERFETTO_SEQUENCES_H
#define IMPORT_PERFETTO_SEQUENCES_H

#include "import/perfetto/clocks.h"
#include "import/perfetto/definitions.h"
#include "trace/packet.h"

struct packet_defaults {
    uint32_t clock_id;
    uint32_t perf_event; /* NO_INDEX if it names none */
    bool stack_samples_are_perf;
};

struct epoch {
    uint32_t id;
    uint32_t machine;
    struct definitions definitions;
    struct packet_defaults defaults;

    bool has_deferred;
    bool has_untimed;        /* a deferred packet needs a clock snapshot that has not come */
    bool awaits_thread;      /* a deferred sample needs a process tree that has not come */
    bool follows_clear;      /* false if the start of the sequence was lost */
    bool may_continue_index; /* an earlier epoch can have used up ProfilePacket's first indexes */
};

struct sequence {
    uint32_t key;    /* trusted_packet_sequence_id */
    uint32_t serial; /* unique among all the traces of an archive */
    bool is_valid;   /* cleared, and no packet lost since */
    bool has_unreported_loss;
    uint32_t recording;       /* sequences.recording_count at its latest packet */
    uint32_t damage_at_clear; /* sequences.damage_count when the epoch began */
    struct epoch *epoch;
    struct heap_graph *heap_graph; /* the one being read */
};

struct sequences {
    struct table table;
    uint32_t last_used;
    uint32_t next_serial;
    uint32_t next_epoch_id;
    uint32_t damage_count;
    uint32_t recording_count;      /* each of several joined recordings starts with its config */
    ARRAY(struct epoch *) waiting; /* ended, but in need of something from later in the file */
};

void sequences_init(struct sequences *sequences);
void sequences_free(struct sequences *sequences);

/* Applies a packet's flags, defaults and interned data. NULL on failure. */
struct sequence *sequences_update(struct importer *importer, const struct packet *packet);

/* Keeps the packet's payload until its epoch ends. */
bool sequences_defer(struct importer *importer, struct epoch *epoch, const struct packet *packet,
                     struct moment time);

/* Ends every sequence of the current trace. */
bool sequences_end_trace(struct importer *importer);

bool sequences_end_input(struct importer *importer);

#endif
