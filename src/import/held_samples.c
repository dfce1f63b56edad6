#include "import/held_samples.h"

#include "import/sampling.h"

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
                                  .samples = recorder_scratch(recorder)};
}

void held_samples_free(struct held_samples *held)
{
    table_free(&held->frames);
    string_pool_free(&held->stacks);
    records_free(&held->samples);
}

bool held_samples_stack(struct held_samples *held, const index_array *frames, uint32_t *id)
{
    struct span bytes = {(const uint8_t *)frames->items, frames->count * sizeof *frames->items};
    *id = string_pool_intern(&held->stacks, bytes);
    return *id != NO_INDEX;
}

static bool record_stacks(struct release *release, const struct held_samples *held)
{
    index_array frames = {0}, stack = {0};
    bool ok = array_extend_to(&frames, held->frames.count) &&
              array_extend_to(&release->callstacks, string_pool_count(&held->stacks));
    for (size_t i = 0; ok && i < frames.count; i++)
        ok = release->meanings->frame(release->meanings->context, table_at(&held->frames, i),
                                      &frames.items[i]);
    for (uint32_t i = 0; ok && i < release->callstacks.count; i++) {
        struct span bytes = string_pool_span(&held->stacks, i);
        stack.count = 0;
        ok = array_extend_to(&stack, bytes.size / sizeof *stack.items);
        for (size_t at = 0; ok && at < stack.count; at++) {
            uint32_t frame;
            memcpy(&frame, bytes.data + at * sizeof frame, sizeof frame);
            stack.items[at] = frames.items[frame];
        }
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
    bool ok = record_stacks(&release, held) && release_samples(&release, held);
    free(release.callstacks.items);
    free(release.threads.items);
    free(release.events.items);
    return ok;
}
