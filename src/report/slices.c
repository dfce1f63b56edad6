#include "report/slices.h"

#include "analysis/difference.h"
#include "store/records.h"
#include "store/statistics.h"

enum {
    MOST_SLICES = 80,
    SHORTEST_SLICE_NS = 10000000,
    BATCH_SAMPLES = 512,
};

/* Reads the samples that a selection keeps. */
struct selected_samples {
    const struct selection *selection;
    struct time_window window;
    bool *keeps_thread;
    bool *keeps_event;
    struct perf_samples all;
};

/* End them even after a failure. */
static bool selected_begin(struct selected_samples *samples, const struct selection *selection,
                           struct error *error)
{
    const struct trace *trace = selection->trace;
    *samples = (struct selected_samples){selection, filter_time_window(&selection->filter, trace),
                                         allocate_zeroed(trace->threads.count, sizeof(bool)),
                                         filter_events(&selection->filter, trace),
                                         perf_samples_of(trace->store, error)};
    for (size_t i = 0; samples->keeps_thread && i < trace->threads.count; i++)
        samples->keeps_thread[i] =
            filter_keeps_thread(&selection->filter, trace, &trace->threads.items[i].row);
    return samples->keeps_thread && samples->keeps_event;
}

static inline bool selected_next(struct selected_samples *samples, struct perf_sample *sample)
{
    while (perf_samples_next(&samples->all, sample)) {
        if (samples->keeps_thread[sample->thread] && samples->keeps_event[sample->event] &&
            time_window_holds(samples->window, sample->time_ns) &&
            focus_keeps(&samples->selection->focus, sample->callstack))
            return true;
    }
    return false;
}

static bool selected_end(struct selected_samples *samples)
{
    free(samples->keeps_thread);
    free(samples->keeps_event);
    return perf_samples_end(&samples->all);
}

static int64_t start_of(const struct selection *selection)
{
    return trace_statistic(selection->trace, NO_INDEX, STAT_START_NS);
}

/* It stops at 73 years, so that sums of such times cannot overflow. */
static int64_t time_since(int64_t start_ns, int64_t time_ns)
{
    const int64_t most = INT64_MAX / 4;
    int64_t since_ns = change_between(start_ns, time_ns);
    return since_ns > most ? most : since_ns < -most ? -most : since_ns;
}

static int64_t round_down(int64_t time_ns, int64_t length_ns)
{
    return time_ns - (time_ns % length_ns + length_ns) % length_ns;
}

/* A slice is 1, 2 or 5 times a power of ten, so that a steady sampling rate gives steady bars. */
static struct slices cut(uint32_t event, struct time_window sampled, int64_t start_ns)
{
    int64_t first_ns = time_since(start_ns, sampled.first_ns);
    int64_t last_ns = time_since(start_ns, sampled.last_ns), length_ns = SHORTEST_SLICE_NS;
    for (unsigned i = 0; (last_ns - round_down(first_ns, length_ns)) / length_ns >= MOST_SLICES;
         i++)
        length_ns = i % 3 == 1 ? length_ns / 2 * 5 : length_ns * 2;
    first_ns = round_down(first_ns, length_ns);
    return (struct slices){.event = event,
                           .count = (uint32_t)((last_ns - first_ns) / length_ns) + 1,
                           .has_times = sampled.last_ns != NO_TIME,
                           .first_ns = first_ns,
                           .length_ns = length_ns};
}

bool slices_plan(slices_array *plans, const struct selection *selection, struct error *error)
{
    size_t event_count = selection->trace->perf_events.count;
    struct time_window *sampled = allocate_zeroed(event_count, sizeof *sampled);
    for (size_t i = 0; sampled && i < event_count; i++)
        sampled[i] = (struct time_window){INT64_MAX, INT64_MIN};
    struct selected_samples samples;
    bool ok = selected_begin(&samples, selection, error) && sampled;
    for (struct perf_sample sample; ok && selected_next(&samples, &sample);) {
        struct time_window *window = &sampled[sample.event];
        window->first_ns = sample.time_ns < window->first_ns ? sample.time_ns : window->first_ns;
        window->last_ns = sample.time_ns > window->last_ns ? sample.time_ns : window->last_ns;
    }
    ok = selected_end(&samples) && ok;
    for (uint32_t i = 0; ok && i < event_count; i++) {
        if (sampled[i].first_ns <= sampled[i].last_ns)
            ok = array_append(plans, cut(i, sampled[i], start_of(selection)));
    }
    free(sampled);
    return ok;
}

int64_t slices_boundary(const struct slices *slices, const struct selection *selection,
                        uint32_t slice)
{
    struct time_window window = filter_time_window(&selection->filter, selection->trace);
    int64_t from_ns = time_since(start_of(selection), window.first_ns);
    int64_t to_ns = time_since(start_of(selection), window.last_ns) + 1;
    int64_t time_ns = slices->first_ns + slice * slices->length_ns;
    return time_ns < from_ns ? from_ns : time_ns > to_ns ? to_ns : time_ns;
}

bool slices_replay(const struct slices *slices, const struct selection *selection,
                   struct profile profile, step_visitor *visit, void *context, struct error *error)
{
    struct sample batch[BATCH_SAMPLES];
    sample_array *waiting = &profile.samples;
    *waiting = (sample_array){batch, 0, BATCH_SAMPLES};
    int64_t start_ns = start_of(selection), slice_ns = 0;
    uint32_t slice = 0;
    struct selected_samples samples;
    bool ok = selected_begin(&samples, selection, error);
    for (struct perf_sample sample; ok && selected_next(&samples, &sample);) {
        if (sample.event != slices->event)
            continue;
        int64_t time_ns = time_since(start_ns, sample.time_ns) - slices->first_ns;
        if (waiting->count == BATCH_SAMPLES || time_ns < slice_ns ||
            time_ns - slice_ns >= slices->length_ns) {
            ok = visit(context, slice, &profile);
            waiting->count = 0;
            slice = (uint32_t)(time_ns / slices->length_ns);
            slice_ns = slice * slices->length_ns;
        }
        batch[waiting->count++] =
            (struct sample){sample.callstack,
                            sample.thread,
                            {[VALUE_SAMPLES] = sample.count, [VALUE_WEIGHT] = sample.weight}};
    }
    return selected_end(&samples) && ok && visit(context, slice, &profile);
}
