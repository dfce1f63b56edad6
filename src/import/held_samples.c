#include "import/held_samples.h"

#include "import/sampling.h"

enum {
    BATCH_SAMPLES = 256
};

struct thread_state {
    bool is_recorded;
    bool is_off_cpu;
    uint32_t id;
    struct perf_sample switch_out;
};

struct event_state {
    bool is_recorded;
    uint32_t id;
};

struct release {
    struct recorder *recorder;
    const struct held_meanings *meanings;
    index_array callstacks; /* by held stack */
    ARRAY(struct thread_state) threads;
    ARRAY(struct event_state) events;
    struct event_state off_cpu;
};

void held_samples_init(struct held_samples *held, struct recorder *recorder)
{
    *held = (struct held_samples){.recorder = recorder,
                                  .frames = TABLE_OF_KEYS(struct held_frame),
                                  .stack_digests = TABLE_OF_KEYS(struct digest),
                                  .samples = recorder_scratch(recorder)};
}

void held_samples_free(struct held_samples *held)
{
    table_free(&held->frames);
    table_free(&held->stack_digests);
    free(held->stacks.frames.items);
    free(held->stacks.ends.items);
    free(held->batch.items);
    free(held->batch_stacks.frames.items);
    free(held->batch_stacks.ends.items);
    records_free(&held->samples);
}

static const uint32_t *stack_at(const struct stack_list *list, size_t index, size_t *depth)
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

static bool store_batch(struct held_samples *held)
{
    struct stack_list *stacks = &held->batch_stacks;
    struct digest digests[BATCH_SAMPLES];
    uint32_t ids[BATCH_SAMPLES];
    size_t depth, count = stacks->ends.count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *frames = stack_at(stacks, i, &depth);
        digests[i] = digest_of(frames, depth * sizeof *frames);
    }
    bool ok = count == 0 || table_intern_all(&held->stack_digests, digests, count, ids);
    for (size_t i = 0; ok && i < count; i++) {
        const uint32_t *frames = stack_at(stacks, i, &depth);
        ok = ids[i] < held->stacks.ends.count || keep_stack(&held->stacks, frames, depth);
    }
    for (size_t i = 0; ok && i < held->batch.count; i++) {
        struct held_sample *sample = &held->batch.items[i];
        sample->stack = sample->stack < count ? ids[sample->stack] : NO_INDEX;
    }
    ok = ok && records_append(&held->samples, held->batch.items,
                              held->batch.count * sizeof *held->batch.items, held->recorder->error);
    held->batch.count = stacks->frames.count = stacks->ends.count = 0;
    return ok;
}

static bool add_to_batch(struct held_samples *held, struct held_sample sample)
{
    return array_append(&held->batch, sample) &&
           (held->batch.count < BATCH_SAMPLES || store_batch(held));
}

bool held_samples_add(struct held_samples *held, struct held_sample sample)
{
    struct stack_list *stacks = &held->batch_stacks;
    sample.stack = (uint32_t)stacks->ends.count;
    return array_append(&stacks->ends, stacks->frames.count) && add_to_batch(held, sample);
}

bool held_samples_switch_in(struct held_samples *held, uint32_t thread, int64_t time_ns)
{
    return add_to_batch(held, (struct held_sample){time_ns, .stack = NO_INDEX, .thread = thread});
}

static bool record_stacks(struct release *release, struct held_samples *held)
{
    index_array frames = {0}, stack = {0};
    table_free(&held->stack_digests);
    bool ok = array_extend_to(&frames, held->frames.count) &&
              array_extend_to(&release->callstacks, held->stacks.ends.count);
    for (size_t i = 0; ok && i < frames.count; i++)
        ok = release->meanings->frame(release->meanings->context, table_at(&held->frames, i),
                                      &frames.items[i]);
    for (size_t i = 0; ok && i < release->callstacks.count; i++) {
        size_t depth;
        const uint32_t *held_frames = stack_at(&held->stacks, i, &depth);
        stack.count = 0;
        ok = array_reserve(&stack, depth);
        for (; ok && stack.count < depth; stack.count++)
            stack.items[stack.count] = frames.items[held_frames[stack.count]];
        ok = ok && sampling_callstack(release->recorder, &stack, &release->callstacks.items[i]);
    }
    free(frames.items);
    free(stack.items);
    return ok;
}

static bool end_wait(struct release *release, struct thread_state *thread, int64_t time_ns)
{
    thread->is_off_cpu = false;
    if (!release->off_cpu.is_recorded &&
        !sampling_event(release->recorder,
                        &(struct sampled_event){span_of_text(OFF_CPU_EVENT), .has_weights = true},
                        &release->off_cpu.id))
        return false;
    release->off_cpu.is_recorded = true;
    struct perf_sample wait = thread->switch_out;
    wait.event = release->off_cpu.id;
    wait.weight = time_ns > wait.time_ns ? time_ns - wait.time_ns : 0;
    return recorder_sample(release->recorder, &wait);
}

static bool release_sample(struct release *release, const struct held_sample *held)
{
    const struct held_meanings *meanings = release->meanings;
    if (!array_extend_to(&release->threads, (size_t)held->thread + 1))
        return false;
    struct thread_state *thread = &release->threads.items[held->thread];
    if (thread->is_off_cpu && !end_wait(release, thread, held->time_ns))
        return false;
    if (held->stack == NO_INDEX)
        return true;

    if (!array_extend_to(&release->events, (size_t)held->event + 1))
        return false;
    struct event_state *event = &release->events.items[held->event];
    if ((!thread->is_recorded && !meanings->thread(meanings->context, held->thread, &thread->id)) ||
        (!event->is_recorded && !meanings->event(meanings->context, held->event, &event->id)))
        return false;
    thread->is_recorded = event->is_recorded = true;

    struct perf_sample sample = {.time_ns = held->time_ns,
                                 .callstack = release->callstacks.items[held->stack],
                                 .thread = thread->id,
                                 .event = event->id,
                                 .cpu = held->cpu,
                                 .count = 1,
                                 .weight = held->weight};
    if (held->event == meanings->switch_event) {
        thread->is_off_cpu = true;
        thread->switch_out = sample;
    }
    return recorder_sample(release->recorder, &sample);
}

static bool release_samples(struct release *release, struct held_samples *held)
{
    struct record_reader reader = recorder_read_scratch(held->recorder, &held->samples);
    bool ok = true;
    for (struct held_sample sample; ok && records_next(&reader, &sample, sizeof sample);)
        ok = release_sample(release, &sample);
    return scan_end(&reader.scan) && ok;
}

bool held_samples_release(struct held_samples *held, const struct held_meanings *meanings)
{
    struct release release = {.recorder = held->recorder, .meanings = meanings};
    bool ok = store_batch(held) && record_stacks(&release, held) && release_samples(&release, held);
    free(release.callstacks.items);
    free(release.threads.items);
    free(release.events.items);
    return ok;
}
