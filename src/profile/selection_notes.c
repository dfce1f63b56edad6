#include "profile/selection_notes.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/filter.h"
#include "profile/listing.h"
#include "store/statistics.h"

bool selection_note_unchanged(const struct trace *trace, const struct heap *heap,
                              const index_array *numbers, struct warnings *warnings)
{
    if (numbers->count == 0)
        return true;
    struct listing listing = {0};
    for (size_t i = 0; i < numbers->count; i++)
        listing_add(&listing, "%" PRIu32, numbers->items[i]);
    struct buffer process = {0};
    trace_append_process(trace, heap->process, &process);
    bool ok = warnings_add(warnings,
                           "%s: heap %s was unchanged in dump%s %s, so no file is written for "
                           "%s; --dump %" PRIu32 " writes one",
                           buffer_text(&process), heap->name, plural(numbers->count),
                           listing_text(&listing), numbers->count == 1 ? "it" : "them",
                           numbers->items[0]) &&
              !process.failed && !listing.text.failed;
    buffer_free(&process);
    listing_free(&listing);
    return ok;
}

/* A value of --pid, --timestamps or --tid that selected something. */
struct match {
    int64_t option;
    int64_t value;
};

enum {
    MATCHED_PID,
    MATCHED_TIMESTAMP,
    MATCHED_TID,
    MATCHED_SAMPLED_PROCESS, /* by its index */
};

static bool add_match(struct table *matches, int64_t option, int64_t value)
{
    return table_intern(matches, &(struct match){option, value}, NULL);
}

static bool find_matches(const struct selection *selection, struct table *matches)
{
    const struct trace *trace = selection->trace;
    bool ok = true;
    for (size_t i = 0; ok && i < selection->choices.count; i++) {
        const struct t2p_profile *chosen = &selection->choices.items[i].summary;
        ok = add_match(matches, MATCHED_PID, chosen->pid) &&
             add_match(matches, MATCHED_TIMESTAMP, chosen->timestamp_ns);
    }
    for (size_t i = 0; ok && i < selection->perf.processes.count; i++)
        ok =
            add_match(matches, MATCHED_SAMPLED_PROCESS, selection->perf.processes.items[i].process);
    for (size_t i = 0; ok && i < trace->threads.count; i++) {
        const struct thread *thread = &trace->threads.items[i].row;
        if (filter_keeps_thread(&selection->filter, trace, thread) &&
            table_find(matches, &(struct match){MATCHED_SAMPLED_PROCESS, thread->process}))
            ok = add_match(matches, MATCHED_TID, thread->tid) &&
                 add_match(matches, MATCHED_PID, trace->processes.items[thread->process].row.pid);
    }
    return ok;
}

static bool note_if_unmatched(const struct table *matches, struct match match,
                              struct warnings *warnings)
{
    static const char *const names[] = {"--pid", "--timestamps", "--tid"};
    return table_find(matches, &match) ||
           warnings_add(warnings,
                        "%s %" PRId64 " selects nothing; `trace_to_text info` lists "
                        "what the trace holds",
                        names[match.option], match.value);
}

static bool note_unmatched(const struct selection *selection, struct warnings *warnings)
{
    const struct filter *filter = &selection->filter;
    size_t timestamp_count = filter->kinds == T2P_KIND_PERF ? 0 : filter->timestamp_count;
    struct table matches = TABLE_OF_KEYS(struct match);
    bool ok = find_matches(selection, &matches);
    for (size_t i = 0; ok && i < filter->pid_count; i++)
        ok = note_if_unmatched(&matches, (struct match){MATCHED_PID, filter->pids[i]}, warnings);
    for (size_t i = 0; ok && i < timestamp_count; i++)
        ok = note_if_unmatched(
            &matches, (struct match){MATCHED_TIMESTAMP, filter->timestamps_ns[i]}, warnings);
    for (size_t i = 0; ok && i < filter->tid_count; i++)
        ok = note_if_unmatched(&matches, (struct match){MATCHED_TID, filter->tids[i]}, warnings);
    table_free(&matches);
    return ok;
}

/* Whoever has samples of the CPU beside them, or chose the event, knows what they are. */
static bool note_events(const struct selection *selection, struct warnings *warnings)
{
    const struct perf_event *first = NULL;
    bool is_known = selection->filter.event != NULL, ok = true;
    for (size_t i = 0; ok && i < selection->choices.count; i++) {
        const struct perf_event *event = selection_event(selection, &selection->choices.items[i]);
        if (!event)
            continue;
        first = first ? first : event;
        is_known |= event->is_cpu_time || event->is_off_cpu;
        if ((selection->filter.flags & T2P_WEIGHTS) && !event->unit[0])
            ok = warnings_add(
                warnings,
                "--weights has no effect on samples whose input does not say what they weigh");
    }
    /* A pprof profile of goroutines or of locks was never meant to show CPU time. */
    const char *format = trace_other_format(selection->trace);
    is_known |= format && strcmp(format, "pprof") == 0;
    return ok &&
           (!first || is_known ||
            warnings_add(warnings,
                         "the samples count the event %s, not CPU time; to see that, record the "
                         "event cpu-clock or cpu-cycles",
                         first->name));
}

static bool note_idle_options(const struct selection *selection, struct warnings *warnings)
{
    bool has_perf = false;
    for (size_t i = 0; i < selection->choices.count; i++)
        has_perf |= selection->choices.items[i].summary.kind == T2P_KIND_PERF;
    return has_perf || !(selection->filter.flags & T2P_THREAD_LABELS) ||
           warnings_add(warnings, "--thread-labels has no effect: only perf samples have threads");
}

/* Whoever writes --from 2 most likely means seconds. */
static bool note_early_start(const struct selection *selection, struct warnings *warnings)
{
    const struct filter *filter = &selection->filter;
    int64_t start_ns = trace_statistic(selection->trace, NO_INDEX, STAT_START_NS);
    int64_t from_ns = filter->from.is_relative ? 0 : filter->from.ns;
    return from_ns <= 0 || from_ns >= start_ns ||
           warnings_add(warnings,
                        "--from %" PRId64 " leaves nothing out, as the trace starts at %" PRId64
                        " ns; write seconds from the start as 2.5s",
                        from_ns, start_ns);
}

static bool note_idle_patterns(const struct selection *selection, struct warnings *warnings)
{
    return (!selection->focus.is_focus_unmatched ||
            warnings_add(warnings, "--focus '%s' matches no frame, so no stack is left",
                         selection->filter.focus)) &&
           (!selection->focus.is_ignore_unmatched ||
            warnings_add(warnings, "--ignore '%s' matches no frame, so it has no effect",
                         selection->filter.ignore));
}

bool selection_note_surprises(const struct selection *selection, struct warnings *warnings)
{
    return note_unmatched(selection, warnings) && note_events(selection, warnings) &&
           note_idle_options(selection, warnings) && note_early_start(selection, warnings) &&
           note_idle_patterns(selection, warnings);
}
