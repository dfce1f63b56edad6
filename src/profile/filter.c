#include "profile/filter.h"

#include <fnmatch.h>

#include "base/text.h"
#include "store/statistics.h"

static bool picks_dumps(const struct filter *filter)
{
    return (filter->dump != T2P_DUMP_ALL && filter->dump != DUMP_LAST_IF_ANY) ||
           filter->timestamp_count > 0;
}

struct filter filter_with_last_dump(struct filter filter)
{
    if (filter.dump == T2P_DUMP_ALL && filter.timestamp_count == 0)
        filter.dump = DUMP_LAST_IF_ANY;
    return filter;
}

void filter_need(struct filter *filter, uint32_t kinds, const char *text)
{
    size_t at = 0;
    while (at + 1 < MOST_NEEDS && filter->needs[at].kinds != 0)
        at++;
    uint32_t before = filter->needs[at].kinds ? filter->needs[at].kinds : ALL_KINDS;
    filter->needs[at] = (struct restriction){kinds & before, text};
}

/* Returns what is left of `kinds`. If none is, `last` is the restriction that ruled them out. */
static uint32_t restrict_kinds(const struct filter *filter, uint32_t kinds,
                               struct restriction *last)
{
    const struct {
        bool is_given;
        struct restriction restriction;
    } options[] = {
        /* traceconv ignores --timestamps beside --perf, so its callers may pass both. */
        {picks_dumps(filter) && filter->kinds != T2P_KIND_PERF,
         {T2P_KIND_HEAP | T2P_KIND_JAVA_HEAP,
          "--dump and --timestamps select heap and Java dumps"}},
        {filter->heap != NULL, {T2P_KIND_HEAP, "--heap selects heapprofd's heaps"}},
        {filter->flags & T2P_PER_INTERVAL,
         {T2P_KIND_HEAP, "--per-interval is for heapprofd's heaps"}},
        {filter->tid_count > 0 || filter->thread,
         {T2P_KIND_PERF, "--tid and --thread select perf samples"}},
        {(filter->from.is_given || filter->to.is_given) && !(filter->flags & T2P_TIMED_DUMPS),
         {T2P_KIND_PERF, "without T2P_TIMED_DUMPS, from_ns and to_ns select perf samples"}},
        {filter->flags & T2P_DOMINATORS, {T2P_KIND_JAVA_HEAP, "--dominators is for Java heaps"}},
        {filter->event != NULL, {T2P_KIND_PERF, "--event selects perf samples"}},
        {filter->flags & T2P_MERGE, {T2P_KIND_PERF, "--merge is for perf samples"}},
    };
    kinds &= filter->kinds ? filter->kinds : ALL_KINDS;
    for (size_t i = 0; kinds != 0 && i < MOST_NEEDS && filter->needs[i].kinds != 0; i++) {
        *last = filter->needs[i];
        kinds &= last->kinds;
    }
    for (size_t i = 0; kinds != 0 && i < COUNT_OF(options); i++) {
        if (options[i].is_given) {
            *last = options[i].restriction;
            kinds &= last->kinds;
        }
    }
    return kinds;
}

uint32_t filter_kinds(const struct filter *filter)
{
    struct restriction unused;
    return restrict_kinds(filter, ALL_KINDS, &unused);
}

const char *filter_restriction(const struct filter *filter, uint32_t kinds)
{
    struct restriction last = {0};
    return restrict_kinds(filter, kinds, &last) == 0 ? last.text : NULL;
}

bool filter_check(const struct filter *filter, struct warnings *warnings, struct error *error)
{
    struct restriction last = {.text = ""};
    if (restrict_kinds(filter, ALL_KINDS, &last) == 0)
        return fail(error, T2P_ERROR_USAGE, "%s, which the other options leave out", last.text);
    if (filter->from.is_given && filter->to.is_given &&
        filter->from.is_relative == filter->to.is_relative && filter->from.ns >= filter->to.ns)
        return fail(error, T2P_ERROR_USAGE, "--from must be earlier than --to");
    if (picks_dumps(filter) && filter->kinds == T2P_KIND_PERF)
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

/* A name such as "[kworker/0:1]" would not match itself as a pattern. */
static bool is_match(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 ||
           (strpbrk(pattern, "*?[") && fnmatch(pattern, name, 0) == 0);
}

bool filter_keeps_process(const struct filter *filter, const struct process *process)
{
    return is_listed(process->pid, filter->pids, filter->pid_count) &&
           (!filter->process || is_match(filter->process, process->name) ||
            is_match(filter->process, text_base_name(process->name)));
}

bool filter_keeps_heap(const struct filter *filter, const struct trace *trace,
                       const struct heap *heap)
{
    return (heap->kind & filter_kinds(filter)) &&
           (!filter->heap || strcmp(filter->heap, heap->name) == 0) &&
           filter_keeps_process(filter, &trace->processes.items[heap->process].row);
}

bool filter_keeps_thread(const struct filter *filter, const struct trace *trace,
                         const struct thread *thread)
{
    return (filter_kinds(filter) & T2P_KIND_PERF) &&
           is_listed(thread->tid, filter->tids, filter->tid_count) &&
           (!filter->thread || is_match(filter->thread, thread->name)) &&
           filter_keeps_process(filter, &trace->processes.items[thread->process].row);
}

static bool has_base_name(const char *name, const char *base)
{
    if (!text_starts_with(name, base))
        return false;
    char next = name[strlen(base)];
    return next == ':' || next == '/' || next == ',';
}

/* perf keeps an event's settings and its PMU in the name, as in "cycles:ppp", "cpu-clock/freq=99/"
 * and "cpu_core/cycles/". */
static bool is_variant_of(const char *name, const char *base)
{
    const char *slash = strchr(name, '/');
    return has_base_name(name, base) || (slash && has_base_name(slash + 1, base));
}

bool *filter_events(const struct filter *filter, const struct trace *trace)
{
    const struct perf_event *events = trace->perf_events.items;
    bool *keeps = allocate_zeroed(trace->perf_events.count, sizeof *keeps), has_match = false;
    for (size_t i = 0; keeps && i < trace->perf_events.count; i++) {
        keeps[i] = !filter->event || is_match(filter->event, events[i].name);
        has_match |= keeps[i];
    }
    for (size_t i = 0; keeps && !has_match && i < trace->perf_events.count; i++)
        keeps[i] = is_variant_of(events[i].name, filter->event);
    return keeps;
}

static int64_t absolute_time(const struct trace *trace, struct time_bound bound)
{
    int64_t start_ns = bound.is_relative ? trace_statistic(trace, NO_INDEX, STAT_START_NS) : 0;
    int64_t time_ns;
    return __builtin_add_overflow(start_ns, bound.ns, &time_ns) ? INT64_MAX : time_ns;
}

struct time_window filter_time_window(const struct filter *filter, const struct trace *trace)
{
    struct time_window window = {INT64_MIN, INT64_MAX};
    if (filter->from.is_given)
        window.first_ns = absolute_time(trace, filter->from);
    if (filter->to.is_given) {
        int64_t to_ns = absolute_time(trace, filter->to);
        window.last_ns = to_ns > 0 ? to_ns - 1 : -1;
    }
    return window;
}

bool filter_keeps_dump(const struct filter *filter, const struct trace *trace,
                       const struct dump *dump)
{
    bool is_listed = filter->timestamp_count == 0;
    for (size_t i = 0; !is_listed && i < filter->timestamp_count; i++)
        is_listed = filter->timestamps_ns[i] == dump->timestamp_ns;
    return is_listed && time_window_holds(filter_time_window(filter, trace), dump->packet_time_ns);
}

uint32_t filter_dump_number(const struct filter *filter, const struct trace *trace,
                            const struct trace_heap *heap, int64_t dump)
{
    if (dump > 0)
        return dump <= heap->dump_count ? (uint32_t)dump : 0;
    struct time_window window = filter_time_window(filter, trace);
    const struct dump *found = NULL;
    for (uint32_t i = 0; i < heap->dump_count; i++) {
        const struct dump *next = &trace_dumps(trace, heap)[i];
        if (!time_window_holds(window, next->packet_time_ns))
            continue;
        if (!found ||
            (dump == T2P_DUMP_PEAK ? next->live_bytes > found->live_bytes : dump != T2P_DUMP_FIRST))
            found = next;
    }
    return found ? found->number : 0;
}

bool filter_keeps_warning(const struct filter *filter, const struct trace *trace,
                          const struct warning *warning)
{
    return (warning->kinds & filter_kinds(filter)) &&
           (warning->process == NO_INDEX ||
            filter_keeps_process(filter, &trace->processes.items[warning->process].row));
}

bool filter_warnings(const struct filter *filter, const struct trace *trace,
                     struct warnings *warnings, struct error *error)
{
    bool is_strict = filter->flags & T2P_STRICT, is_refused = false;
    for (size_t i = 0; i < trace->warnings.count; i++) {
        const struct warning *row = &trace->warnings.items[i].row;
        bool refuses = is_strict && row->is_damage;
        bool applies = filter_keeps_warning(filter, trace, row);
        if ((refuses || applies) && !warnings_add(warnings, "%s", row->text))
            return false;
        is_refused |= refuses;
    }
    /* They come after the trace's own, which matter more. */
    for (size_t i = 0; warnings_at(&trace->naming_warnings, i); i++) {
        if (!warnings_add(warnings, "%s", warnings_at(&trace->naming_warnings, i)))
            return false;
    }
    return !is_refused || fail(error, T2P_ERROR_BAD_INPUT,
                               "the trace is damaged, which --strict does not accept; without "
                               "--strict, all that is whole is used");
}
