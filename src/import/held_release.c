#include "import/held_release.h"

#include "import/sampling.h"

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

bool release_sample(struct release *release, const struct held_sample *held)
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
