#include "profile/perf_tally.h"

#include "profile/filter.h"
#include "store/records.h"

enum {
    BATCH_KEYS = 1024
};

struct used_event {
    uint32_t process;
    uint32_t event;
};

struct counting {
    const struct trace *trace;
    const struct focus *focus;
    struct perf_tally *tally;
    struct time_window window;
    struct thread_state {
        uint32_t counted_as; /* a thread, or NO_INDEX if the filters leave it out */
        uint32_t last_event;
    } * threads;
    struct table events;
    struct table counts;
    struct stack_count_key batch[BATCH_KEYS];
    size_t batch_count;
};

static bool plan_threads(struct counting *counting, const struct filter *filter)
{
    const struct trace *trace = counting->trace;
    counting->threads = allocate_zeroed(trace->threads.count, sizeof *counting->threads);
    uint32_t *last_of_process = allocate_zeroed(trace->processes.count, sizeof *last_of_process);
    bool ok = counting->threads && last_of_process;
    for (uint32_t i = 0; ok && i < trace->threads.count; i++)
        last_of_process[trace->threads.items[i].row.process] = i;
    for (uint32_t i = 0; ok && i < trace->threads.count; i++) {
        const struct thread *thread = &trace->threads.items[i].row;
        uint32_t counted_as =
            filter->flags & T2P_THREAD_LABELS ? i : last_of_process[thread->process];
        counting->threads[i] = (struct thread_state){
            filter_keeps_thread(filter, trace, thread) ? counted_as : NO_INDEX, NO_INDEX};
    }
    free(last_of_process);
    return ok;
}

static bool count_batch(struct counting *counting)
{
    uint32_t indexes[BATCH_KEYS];
    if (!table_intern_all(&counting->counts, counting->batch, counting->batch_count, indexes))
        return false;
    for (size_t i = 0; i < counting->batch_count; i++)
        ((struct stack_count *)table_at(&counting->counts, indexes[i]))->samples++;
    counting->batch_count = 0;
    return true;
}

static bool note_event(struct counting *counting, const struct perf_sample *sample)
{
    struct used_event used = {counting->trace->threads.items[sample->thread].row.process,
                              sample->event};
    bool added;
    counting->threads[sample->thread].last_event = sample->event;
    return table_intern(&counting->events, &used, &added) &&
           (!added ||
            array_append(&counting->tally->processes.items[used.process].events, used.event));
}

static bool count_sample(struct counting *counting, const struct perf_sample *sample)
{
    struct perf_tally *tally = counting->tally;
    tally->first_ns = sample->time_ns < tally->first_ns ? sample->time_ns : tally->first_ns;
    tally->last_ns = sample->time_ns > tally->last_ns ? sample->time_ns : tally->last_ns;
    const struct thread_state *thread = &counting->threads[sample->thread];
    if (thread->counted_as == NO_INDEX || !time_window_holds(counting->window, sample->time_ns))
        return true;
    if (sample->time_ns < tally->first_counted_ns)
        tally->first_counted_ns = sample->time_ns;
    if (sample->time_ns > tally->last_counted_ns)
        tally->last_counted_ns = sample->time_ns;
    if (thread->last_event != sample->event && !note_event(counting, sample))
        return false;
    if (!focus_keeps(counting->focus, sample->callstack))
        return true;
    counting->batch[counting->batch_count++] =
        (struct stack_count_key){sample->callstack, thread->counted_as};
    return counting->batch_count < BATCH_KEYS || count_batch(counting);
}

static bool count_samples(struct counting *counting, struct error *error)
{
    struct perf_samples samples = perf_samples_of(counting->trace->store, error);
    bool ok = true;
    for (struct perf_sample sample; ok && perf_samples_next(&samples, &sample);)
        ok = count_sample(counting, &sample);
    return perf_samples_end(&samples) && ok && count_batch(counting);
}

static bool split_by_process(const struct counting *counting)
{
    for (size_t i = 0; i < counting->counts.count; i++) {
        const struct stack_count *count = table_at(&counting->counts, i);
        uint32_t process = counting->trace->threads.items[count->key.thread].row.process;
        if (!array_append(&counting->tally->processes.items[process].counts, *count))
            return false;
    }
    return true;
}

bool perf_tally_build(struct perf_tally *tally, const struct trace *trace,
                      const struct filter *filter, const struct focus *focus, struct error *error)
{
    if (trace->threads.count == 0 || !(filter_kinds(filter) & T2P_KIND_PERF))
        return true;
    tally->first_ns = tally->first_counted_ns = INT64_MAX;
    struct counting counting = {.trace = trace,
                                .focus = focus,
                                .tally = tally,
                                .window = filter_time_window(filter, trace),
                                .events = TABLE_OF_KEYS(struct used_event),
                                .counts = TABLE_OF(struct stack_count)};
    bool ok = array_extend_to(&tally->processes, trace->processes.count) &&
              plan_threads(&counting, filter) && count_samples(&counting, error) &&
              split_by_process(&counting);
    free(counting.threads);
    table_free(&counting.events);
    table_free(&counting.counts);
    return ok;
}

void perf_tally_free(struct perf_tally *tally)
{
    for (size_t i = 0; i < tally->processes.count; i++) {
        free(tally->processes.items[i].counts.items);
        free(tally->processes.items[i].events.items);
    }
    free(tally->processes.items);
}

void perf_event_append(const struct perf_event *event, struct buffer *out)
{
    buffer_append_text(out, event->name[0] ? event->name : "not recorded");
    if (event->rate[0])
        buffer_printf(out, " (%s)", event->rate);
}
