/* Samples of a file that says what they mean only after them: perf.data and simpleperf's report
 * end with their names, build ids and pids. Frames and stacks are kept once each, under ids of
 * their own, and the samples wait in the store. */
#ifndef IMPORT_HELD_SAMPLES_H
#define IMPORT_HELD_SAMPLES_H

#include "store/recorder.h"

/* The importer gives `file` and `symbol` their meaning. */
struct held_frame {
    uint64_t address;
    uint32_t file;
    uint32_t symbol;
};

/* `thread` and `event` are the importer's own indexes, counted from 0. */
struct held_sample {
    int64_t time_ns;
    int64_t weight;
    uint32_t stack; /* held_samples_add sets it */
    uint32_t thread;
    uint32_t event;
    uint32_t cpu;
};

/* The frames of several stacks, one after the other. */
struct stack_list {
    index_array frames;
    ARRAY(size_t) ends;
};

/* A sample's `stack` is its place among these stacks until they have been looked up. */
struct sample_batch {
    ARRAY(struct held_sample) samples;
    struct stack_list stacks;
};

/* It must not move. */
struct held_samples {
    struct recorder *recorder;
    struct table frames;
    struct record_writer samples;
    struct sample_batch batch;

    /* Another thread looks up the stacks of the batch before, and has all this while it does. */
    struct background_thread lookup;
    struct sample_batch full_batch;
    struct buffer encoded; /* its samples */
    struct table stack_digests;
    struct stack_list stacks;
};

/* Each function records one of the importer's things, and is called once for each that is used. */
struct held_meanings {
    bool (*frame)(void *context, const struct held_frame *frame, uint32_t *id);
    bool (*thread)(void *context, uint32_t thread, uint32_t *id);
    bool (*event)(void *context, uint32_t event, uint32_t *id);
    void *context;
    /* The event whose samples are taken as a thread leaves its CPU, or NO_INDEX. Each of them also
     * gives an "off-cpu" sample, whose weight is the time until the thread is next seen. */
    uint32_t switch_event;
};

void held_samples_init(struct held_samples *held, struct recorder *recorder);
void held_samples_free(struct held_samples *held);

static inline bool held_samples_frame(struct held_samples *held, struct held_frame frame,
                                      uint32_t *id)
{
    return table_intern_index(&held->frames, &frame, id, NULL);
}

/* Where to write the frames of the next sample, from the leaf. NULL if memory runs out. */
static inline uint32_t *held_samples_stack_room(struct held_samples *held, size_t most_frames)
{
    index_array *frames = &held->batch.stacks.frames;
    return array_reserve(frames, most_frames + 1) ? frames->items + frames->count : NULL;
}

/* The samples of one thread come in order of time, as do the moments when it gets a CPU again. */
bool held_samples_add(struct held_samples *held, struct held_sample sample, size_t depth);
bool held_samples_switch_in(struct held_samples *held, uint32_t thread, int64_t time_ns);

/* Gives all the samples to the recorder. */
bool held_samples_release(struct held_samples *held, const struct held_meanings *meanings);

#endif
