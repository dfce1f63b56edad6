/* The state of each packet sequence, and the start and end of its epochs. */
#ifndef IMPORT_PERFETTO_SEQUENCES_H
#define IMPORT_PERFETTO_SEQUENCES_H

#include "import/perfetto/epoch.h"
#include "import/perfetto/perf.h"
#include "import/perfetto/repeats.h"

struct sequence {
    uint32_t key;    /* trusted_packet_sequence_id */
    uint32_t serial; /* unique among all the traces of an archive */
    bool is_valid;   /* cleared, and no packet lost since */
    bool has_unreported_loss;
    uint32_t recording;       /* sequences.recording_count at its latest packet */
    uint32_t damage_at_clear; /* sequences.damage_count when the epoch began */
    struct epoch *epoch;
    struct run run;
    struct sample_stream stream;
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

/* Ends every sequence of the current trace. */
bool sequences_end_trace(struct importer *importer);

bool sequences_end_input(struct importer *importer);

#endif
