#include "import/held_samples.h"

#include "base/wire.h"
#include "import/held_release.h"
#include "import/sampling.h"

enum {
    BATCH_SAMPLES = 8192,
    BATCH_FRAMES = 1 << 18,
    LOOKUP_STACKS = 64, /* looked up together, which hides most cache misses */
    PREFETCH_STACKS = 8,
    SAMPLE_NUMBERS = 6
};

void held_samples_init(struct held_samples *held, struct recorder *recorder)
{
    *held = (struct held_samples){.recorder = recorder,
                                  .frames = TABLE_OF_KEYS(struct held_frame),
                                  .stack_digests = TABLE_OF_KEYS(struct digest),
                                  .samples = recorder_scratch(recorder)};
}

static void stack_list_free(struct stack_list *list)
{
    free(list->frames.items);
    free(list->ends.items);
}

void held_samples_free(struct held_samples *held)
{
    background_free(&held->lookup);
    table_free(&held->frames);
    records_free(&held->samples);
    free(held->batch.samples.items);
    stack_list_free(&held->batch.stacks);
    free(held->full_batch.samples.items);
    stack_list_free(&held->full_batch.stacks);
    buffer_free(&held->encoded);
    table_free(&held->stack_digests);
    stack_list_free(&held->stacks);
}

static uint32_t *stack_at(const struct stack_list *list, size_t index, size_t *depth)
{
    size_t start = index > 0 ? list->ends.items[index - 1] : 0;
    *depth = list->ends.items[index] - start;
    return *depth > 0 ? list->frames.items + start : NULL;
}

static bool keep_stack(struct stack_list *list, const uint32_t *frames, size_t depth)
{
    if (!array_reserve(&list->frames, depth))
        return false;
    if (depth > 0)
        memcpy(list->frames.items + list->frames.count, frames, depth * sizeof *frames);
    list->frames.count += depth;
    return array_append(&list->ends, list->frames.count);
}

static bool find_stacks(struct held_samples *held, size_t first, size_t count, uint32_t *ids)
{
    const struct stack_list *stacks = &held->full_batch.stacks;
    struct digest digests[LOOKUP_STACKS];
    size_t depth;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *frames = stack_at(stacks, first + i, &depth);
        digests[i] = digest_of(frames, depth * sizeof *frames);
    }
    bool ok = table_intern_all(&held->stack_digests, digests, count, ids);
    for (size_t i = 0; ok && i < count; i++) {
        const uint32_t *frames = stack_at(stacks, first + i, &depth);
        ok = ids[i] < held->stacks.ends.count || keep_stack(&held->stacks, frames, depth);
    }
    return ok;
}

/* As varints, and with times and weights told from the sample before, samples take a third of the
 * room in the temporary file. */
static void encode_sample(struct buffer *out, const struct held_sample *sample,
                          const struct held_sample *before)
{
    const uint64_t numbers[SAMPLE_NUMBERS] = {(uint64_t)(sample->time_ns ^ before->time_ns),
                                              (uint64_t)(sample->weight ^ before->weight),
                                              sample->stack + 1U,
                                              sample->thread,
                                              sample->event,
                                              sample->cpu + 1U};
    uint8_t *start = buffer_room(out, (size_t)SAMPLE_NUMBERS * WIRE_MAX_VARINT_BYTES), *end = start;
    for (size_t i = 0; start && i < SAMPLE_NUMBERS; i++)
        end = wire_put_varint(end, numbers[i]);
    out->size += (size_t)(end - start);
}

/* `sample` holds the one before. */
static inline bool decode_sample(struct cursor *cursor, struct held_sample *sample)
{
    uint64_t numbers[SAMPLE_NUMBERS];
#pragma GCC unroll 6
    for (size_t i = 0; i < SAMPLE_NUMBERS; i++) {
        if (!cursor_varint(cursor, &numbers[i]))
            return false;
    }
    *sample = (struct held_sample){sample->time_ns ^ (int64_t)numbers[0],
                                   sample->weight ^ (int64_t)numbers[1],
                                   (uint32_t)numbers[2] - 1,
                                   (uint32_t)numbers[3],
                                   (uint32_t)numbers[4],
                                   (uint32_t)numbers[5] - 1};
    return true;
}

static bool look_up_batch(void *context, struct error *error)
{
    (void)error;
    struct held_samples *held = context;
    const struct sample_batch *batch = &held->full_batch;
    uint32_t ids[LOOKUP_STACKS] = {0};
    struct held_sample before = {0};
    for (size_t i = 0; i < batch->samples.count; i++) {
        struct held_sample sample = batch->samples.items[i];
        if (sample.stack != NO_INDEX) {
            size_t left = batch->stacks.ends.count - sample.stack;
            if (sample.stack % LOOKUP_STACKS == 0 &&
                !find_stacks(held, sample.stack, left < LOOKUP_STACKS ? left : LOOKUP_STACKS, ids))
                return false;
            sample.stack = ids[sample.stack % LOOKUP_STACKS];
        }
        encode_sample(&held->encoded, &sample, &before);
        before = sample;
    }
    return !held->encoded.failed;
}

/* Stores the batch that has been looked up, as one chunk, and gives its place to the one that was
 * being filled. */
static bool turn_batches(struct held_samples *held)
{
    struct error *error = held->recorder->error;
    if (!background_wait(&held->lookup, error))
        return false;
    struct sample_batch done = held->full_batch;
    done.samples.count = done.stacks.frames.count = done.stacks.ends.count = 0;
    held->full_batch = held->batch;
    held->batch = done;
    struct span encoded = buffer_span(&held->encoded);
    held->encoded.size = 0;
    return records_append(&held->samples, encoded.data, encoded.size, error) &&
           records_flush(&held->samples, error);
}

static bool add_to_batch(struct held_samples *held, struct held_sample sample)
{
    if (!array_append(&held->batch.samples, sample))
        return false;
    if (held->batch.samples.count < BATCH_SAMPLES && held->batch.stacks.frames.count < BATCH_FRAMES)
        return true;
    if (!turn_batches(held))
        return false;
    background_start(&held->lookup, held->recorder->workers, look_up_batch, held);
    return true;
}

bool held_samples_add(struct held_samples *held, struct held_sample sample, size_t depth)
{
    struct stack_list *stacks = &held->batch.stacks;
    stacks->frames.count += depth;
    sample.stack = (uint32_t)stacks->ends.count;
    return array_append(&stacks->ends, stacks->frames.count) && add_to_batch(held, sample);
}

bool held_samples_switch_in(struct held_samples *held, uint32_t thread, int64_t time_ns)
{
    return add_to_batch(held, (struct held_sample){time_ns, .stack = NO_INDEX, .thread = thread});
}

static bool store_last_batches(struct held_samples *held)
{
    bool ok =
        turn_batches(held) && look_up_batch(held, held->recorder->error) && turn_batches(held);
    background_free(&held->lookup);
    table_free(&held->stack_digests);
    return ok;
}

/* Gives the stacks the recorder's frames, root first. */
static bool record_frames(struct held_samples *held, const struct held_meanings *meanings)
{
    uint32_t *ids = allocate_zeroed(held->frames.count, sizeof *ids);
    bool ok = ids != NULL;
    for (size_t i = 0; ok && i < held->frames.count; i++)
        ok = meanings->frame(meanings->context, table_at(&held->frames, i), &ids[i]);
    for (size_t i = 0; ok && i < held->stacks.ends.count; i++) {
        size_t depth;
        uint32_t *frames = stack_at(&held->stacks, i, &depth);
        for (size_t at = 0; 2 * at < depth; at++) {
            uint32_t leafward = ids[frames[at]];
            frames[at] = ids[frames[depth - 1 - at]];
            frames[depth - 1 - at] = leafward;
        }
    }
    free(ids);
    return ok;
}

static bool record_stacks(struct release *release, struct held_samples *held)
{
    size_t count = held->stacks.ends.count, depth;
    index_array empty = {0};
    bool ok =
        record_frames(held, release->meanings) && array_extend_to(&release->callstacks, count);
    for (size_t i = 0; ok && i < count; i++) {
        const uint32_t *frames;
        if (i + PREFETCH_STACKS < count) {
            frames = stack_at(&held->stacks, i + PREFETCH_STACKS, &depth);
            recorder_expect_callstack(held->recorder, frames, depth);
        }
        uint32_t *id = &release->callstacks.items[i];
        frames = stack_at(&held->stacks, i, &depth);
        ok = frames ? recorder_callstack(held->recorder, frames, depth, id)
                    : sampling_callstack(held->recorder, &empty, id);
    }
    free(empty.items);
    return ok;
}

static bool release_samples(struct release *release, struct held_samples *held)
{
    struct record_reader reader = recorder_read_scratch(held->recorder, &held->samples);
    bool ok = true;
    for (struct chunk chunk; ok && scan_next(&reader.scan, &chunk);) {
        struct cursor cursor = cursor_over(chunk.records);
        for (struct held_sample sample = {0}; ok && decode_sample(&cursor, &sample);)
            ok = release_sample(release, &sample);
    }
    return scan_end(&reader.scan) && ok;
}

bool held_samples_release(struct held_samples *held, const struct held_meanings *meanings)
{
    struct release release = {.recorder = held->recorder, .meanings = meanings};
    bool ok = store_last_batches(held) && record_stacks(&release, held) &&
              release_samples(&release, held);
    free(release.callstacks.items);
    free(release.threads.items);
    free(release.events.items);
    return ok;
}
