#include "profile/perf_tally.h"

#include "profile/filter.h"
#include "store/records.h"

enum {
    BATCH_SAMPLES = 1024
};

/* The samples of one event in one thread. Numbering these keeps the hot table's key short. */
struct series {
    struct series_key {
        uint32_t thread;
        uint32_t event;
    } key;
    uint32_t tally;
};

struct amount {
    int64_t samples;
    int64_t weight;
};

struct stack_sum {
    struct stack_sum_key {
        uint32_t callstack;
        uint32_t series;
    } key;
    struct amount amount;
};

struct counting {
    const struct trace *trace;
    const struct focus *focus;
    struct perf_tally *tally;
    struct time_window window;
    bool *keeps_event;
    bool keeps_emptied;
    struct thread_state {
        uint32_t counted_as; /* a thread, or NO_INDEX if the filters leave it out */
        uint32_t last_event;
        uint32_t last_series;
    } * threads;
    struct table series;
    struct table tallies; /* their processes and events */
    struct table sums;
    struct stack_sum_key keys[BATCH_SAMPLES];
    struct amount amounts[BATCH_SAMPLES];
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
            filter_keeps_thread(filter, trace, thread) ? counted_as : NO_INDEX, NO_INDEX, NO_INDEX};
    }
    free(last_of_process);
    return ok;
}

static bool count_batch(struct counting *counting)
{
    uint32_t indexes[BATCH_SAMPLES];
    if (!table_intern_all(&counting->sums, counting->keys, counting->batch_count, indexes))
        return false;
    for (size_t i = 0; i < counting->batch_count; i++) {
        struct stack_sum *sum = table_at(&counting->sums, indexes[i]);
        sum->amount.samples += counting->amounts[i].samples;
        sum->amount.weight += counting->amounts[i].weight;
    }
    counting->batch_count = 0;
    return true;
}

static bool find_series(struct counting *counting, struct thread_state *thread, uint32_t event)
{
    bool added;
    thread->last_event = event;
    if (!table_intern_index(&counting->series, &(struct series_key){thread->counted_as, event},
                            &thread->last_series, &added))
        return false;
    if (!added)
        return true;
    struct series *series = table_at(&counting->series, thread->last_series);
    uint32_t process = counting->trace->threads.items[thread->counted_as].row.process;
    return table_intern_index(&counting->tallies, &(uint64_t){(uint64_t)event << 32 | process},
                              &series->tally, &added) &&
           (!added || array_append(&counting->tally->processes,
                                   (struct process_tally){.event = event, .process = process}));
}

static bool count_sample(struct counting *counting, const struct perf_sample *sample)
{
    struct perf_tally *tally = counting->tally;
    tally->first_ns = sample->time_ns < tally->first_ns ? sample->time_ns : tally->first_ns;
    tally->last_ns = sample->time_ns > tally->last_ns ? sample->time_ns : tally->last_ns;
    struct thread_state *thread = &counting->threads[sample->thread];
    if (thread->counted_as == NO_INDEX || !counting->keeps_event[sample->event] ||
        !time_window_holds(counting->window, sample->time_ns))
        return true;
    bool is_in_focus = focus_keeps(counting->focus, sample->callstack);
    if (!is_in_focus && !counting->keeps_emptied)
        return true;
    if (thread->last_event != sample->event && !find_series(counting, thread, sample->event))
        return false;
    if (!is_in_focus)
        return true;
    counting->keys[counting->batch_count] =
        (struct stack_sum_key){sample->callstack, thread->last_series};
    counting->amounts[counting->batch_count++] = (struct amount){sample->count, sample->weight};
    return counting->batch_count < BATCH_SAMPLES || count_batch(counting);
}

static bool count_samples(struct counting *counting, struct error *error)
{
    struct perf_samples samples = perf_samples_of(counting->trace->store, error);
    bool ok = true;
    for (struct perf_sample sample; ok && perf_samples_next(&samples, &sample);)
        ok = count_sample(counting, &sample);
    return perf_samples_end(&samples) && ok && count_batch(counting);
}

static int compare_tallies(const void *a, const void *b)
{
    const struct process_tally *left = a, *right = b;
    return left->event != right->event ? COMPARE(left->event, right->event)
                                       : COMPARE(left->process, right->process);
}

static bool split_by_process(const struct counting *counting)
{
    for (size_t i = 0; i < counting->sums.count; i++) {
        const struct stack_sum *sum = table_at(&counting->sums, i);
        const struct series *series = table_at(&counting->series, sum->key.series);
        struct process_tally *tally = &counting->tally->processes.items[series->tally];
        tally->samples += sum->amount.samples;
        tally->weight += sum->amount.weight;
        if (!array_append(&tally->counts,
                          (struct stack_count){sum->key.callstack, series->key.thread,
                                               sum->amount.samples, sum->amount.weight}))
            return false;
    }
    array_sort(&counting->tally->processes, compare_tallies);
    return true;
}

bool perf_tally_build(struct perf_tally *tally, const struct trace *trace,
                      const struct filter *filter, const struct focus *focus, struct error *error)
{
    if (trace->threads.count == 0 || !(filter_kinds(filter) & T2P_KIND_PERF))
        return true;
    tally->first_ns = INT64_MAX;
    struct counting counting = {.trace = trace,
                                .focus = focus,
                                .tally = tally,
                                .window = filter_time_window(filter, trace),
                                .keeps_event = filter_events(filter, trace),
                                .keeps_emptied = filter->keeps_emptied,
                                .series = TABLE_OF(struct series),
                                .tallies = TABLE_OF_KEYS(uint64_t),
                                .sums = TABLE_OF(struct stack_sum)};
    bool ok = counting.keeps_event && plan_threads(&counting, filter) &&
              count_samples(&counting, error) && split_by_process(&counting);
    free(counting.keeps_event);
    free(counting.threads);
    table_free(&counting.series);
    table_free(&counting.tallies);
    table_free(&counting.sums);
    return ok;
}

void perf_tally_free(struct perf_tally *tally)
{
    for (size_t i = 0; i < tally->processes.count; i++)
        free(tally->processes.items[i].counts.items);
    free(tally->processes.items);
}

void perf_event_append(const struct perf_event *event, struct buffer *out)
{
    buffer_append_text(out, event->name[0] ? event->name : "not recorded");
    if (event->rate[0])
        buffer_printf(out, " (%s)", event->rate);
}
