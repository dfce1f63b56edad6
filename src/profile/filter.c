#include "profile/filter.h"

#include "base/text.h"
#include "store/statistics.h"

static bool picks_dumps(const struct t2p_options *options)
{
    return (options->dump != T2P_DUMP_ALL && options->dump != DUMP_LAST_IF_ANY) ||
           options->timestamp_count > 0;
}

/* Options that make sense for some kinds only. */
struct restriction {
    bool is_given;
    uint32_t kinds;
    const char *text;
};

/* Returns what is left of `kinds`. If none is, `last` is the restriction that ruled them out. */
static uint32_t restrict_kinds(const struct t2p_options *options, uint32_t kinds,
                               struct restriction *last)
{
    const struct restriction restrictions[] = {
        /* traceconv ignores --timestamps beside --perf, so its callers may pass both. */
        {picks_dumps(options) && options->kinds != T2P_KIND_PERF,
         T2P_KIND_HEAP | T2P_KIND_JAVA_HEAP, "--dump and --timestamps select heap and Java dumps"},
        {options->heap != NULL, T2P_KIND_HEAP, "--heap selects heapprofd's heaps"},
        {options->flags & T2P_PER_INTERVAL, T2P_KIND_HEAP,
         "--per-interval is for heapprofd's heaps"},
        {options->tid_count > 0 || options->thread, T2P_KIND_PERF,
         "--tid and --thread select perf samples"},
        {options->from_ns || options->to_ns, T2P_KIND_PERF, "--from and --to select perf samples"},
        {options->flags & T2P_MERGE, T2P_KIND_PERF, "--merge is for perf samples"},
    };
    kinds &= options->kinds ? options->kinds : ALL_KINDS;
    for (size_t i = 0; kinds != 0 && i < COUNT_OF(restrictions); i++) {
        *last = restrictions[i];
        if (last->is_given)
            kinds &= last->kinds;
    }
    return kinds;
}

uint32_t filter_kinds(const struct t2p_options *options)
{
    struct restriction unused;
    return restrict_kinds(options, ALL_KINDS, &unused);
}

const char *filter_restriction(const struct t2p_options *options, uint32_t kinds)
{
    struct restriction last = {0};
    return restrict_kinds(options, kinds, &last) == 0 ? last.text : NULL;
}

bool filter_check(const struct t2p_options *options, struct warnings *warnings, struct error *error)
{
    struct restriction last = {.text = ""};
    if (restrict_kinds(options, ALL_KINDS, &last) == 0)
        return fail(error, T2P_ERROR_USAGE, "%s, which the other options leave out", last.text);
    if (options->value && !(options->flags & T2P_FOLDED))
        return fail(error, T2P_ERROR_USAGE,
                    "--value needs --format folded; a pprof file holds every value");
    bool same_origin = !(options->flags & T2P_FROM_RELATIVE) == !(options->flags & T2P_TO_RELATIVE);
    if (options->from_ns && options->to_ns && same_origin && *options->from_ns >= *options->to_ns)
        return fail(error, T2P_ERROR_USAGE, "--from must be earlier than --to");
    if (picks_dumps(options) && options->kinds == T2P_KIND_PERF)
        return warnings_add(warnings, "--dump and --timestamps are ignored beside --perf; use "
                                      "--from and --to for a part of the samples");
    return true;
}

static bool is_listed(uint32_t id, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == id)
            return true;
    }
    return count == 0;
}

bool filter_keeps_process(const struct t2p_options *options, const struct process *process)
{
    return is_listed(process->pid, options->pids, options->pid_count) &&
           (!options->process || strcmp(options->process, process->name) == 0 ||
            strcmp(options->process, text_base_name(process->name)) == 0);
}

bool filter_keeps_heap(const struct t2p_options *options, const struct trace *trace,
                       const struct heap *heap)
{
    return (heap->kind & filter_kinds(options)) &&
           (!options->heap || strcmp(options->heap, heap->name) == 0) &&
           filter_keeps_process(options, &trace->processes.items[heap->process].row);
}

bool filter_keeps_thread(const struct t2p_options *options, const struct trace *trace,
                         const struct thread *thread)
{
    return (filter_kinds(options) & T2P_KIND_PERF) &&
           is_listed(thread->tid, options->tids, options->tid_count) &&
           (!options->thread || strcmp(options->thread, thread->name) == 0) &&
           filter_keeps_process(options, &trace->processes.items[thread->process].row);
}

bool filter_keeps_timestamp(const struct t2p_options *options, int64_t timestamp_ns)
{
    for (size_t i = 0; i < options->timestamp_count; i++) {
        if (options->timestamps_ns[i] == timestamp_ns)
            return true;
    }
    return options->timestamp_count == 0;
}

static int64_t absolute_time(const struct trace *trace, int64_t time_ns, bool is_relative)
{
    int64_t start_ns = is_relative ? trace_statistic(trace, NO_INDEX, STAT_START_NS) : 0;
    return __builtin_add_overflow(start_ns, time_ns, &time_ns) ? INT64_MAX : time_ns;
}

struct time_window filter_time_window(const struct t2p_options *options, const struct trace *trace)
{
    struct time_window window = {INT64_MIN, INT64_MAX};
    if (options->from_ns)
        window.first_ns =
            absolute_time(trace, *options->from_ns, options->flags & T2P_FROM_RELATIVE);
    if (options->to_ns) {
        int64_t to_ns = absolute_time(trace, *options->to_ns, options->flags & T2P_TO_RELATIVE);
        window.last_ns = to_ns > 0 ? to_ns - 1 : -1;
    }
    return window;
}

uint32_t filter_dump_number(const struct trace *trace, const struct trace_heap *heap, int64_t dump)
{
    if (dump == T2P_DUMP_LAST || dump == DUMP_LAST_IF_ANY || heap->dump_count == 0)
        return heap->dump_count;
    if (dump != T2P_DUMP_PEAK)
        return dump <= heap->dump_count ? (uint32_t)dump : 0;
    const struct dump *dumps = trace_dumps(trace, heap), *peak = dumps;
    for (uint32_t i = 1; i < heap->dump_count; i++) {
        if (dumps[i].live_bytes > peak->live_bytes)
            peak = &dumps[i];
    }
    return peak->number;
}

bool filter_keeps_warning(const struct t2p_options *options, const struct trace *trace,
                          const struct warning *warning)
{
    return (warning->kinds & filter_kinds(options)) &&
           (warning->process == NO_INDEX ||
            filter_keeps_process(options, &trace->processes.items[warning->process].row));
}

bool filter_warnings(const struct t2p_options *options, const struct trace *trace,
                     struct warnings *warnings, struct error *error)
{
    bool is_strict = options->flags & T2P_STRICT, is_refused = false;
    for (size_t i = 0; i < trace->warnings.count; i++) {
        const struct warning *row = &trace->warnings.items[i].row;
        bool refuses = is_strict && row->is_damage;
        bool applies = filter_keeps_warning(options, trace, row);
        if ((refuses || applies) && !warnings_add(warnings, "%s", row->text))
            return false;
        is_refused |= refuses;
    }
    return !is_refused || fail(error, T2P_ERROR_BAD_INPUT,
                               "the trace is damaged, which --strict does not accept; without "
                               "--strict, all that is whole is used");
}
