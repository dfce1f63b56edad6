/* What the recorder's files share. Private to store/. */
#ifndef STORE_RECORDER_PARTS_H
#define STORE_RECORDER_PARTS_H

#include "store/recorder.h"

struct recorded_process {
    struct process_key key;
    uint32_t name;
    uint32_t package;
};

struct recorded_thread {
    struct thread_key key;
    uint32_t process;
    uint32_t name;
};

struct recorded_event {
    struct event_identity {
        uint32_t name;
        uint32_t unit;
        uint32_t flags;
    } key;
    uint32_t rates[4]; /* the first few, as strings */
    uint64_t period;
    bool needs_weight;
    bool has_samples;
    bool has_uneven_weights;
    uint64_t first_weight; /* of one sample */
};

struct recorded_heap {
    struct heap_key key;
    uint32_t process;
    uint32_t name;
    uint32_t file_label; /* the string that it is made from */
    bool has_idle_size;
};

/* A class's name and location, or a field's owner and name. */
struct java_name_key {
    uint32_t process;
    uint32_t names[2];
};

struct java_label_row_key {
    uint32_t java_class;
    uint32_t root_type;
    uint32_t is_native;
};

static inline bool recorder_insert(struct recorder *recorder, enum store_table table,
                                   const void *row)
{
    return store_insert(recorder->store, table, row, recorder->error);
}

bool recorder_write_tasks(struct recorder *recorder);
bool recorder_write_samples(struct recorder *recorder);
bool recorder_write_heaps(struct recorder *recorder);

#endif
