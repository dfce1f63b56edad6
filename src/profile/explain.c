#include "profile/explain.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/filter.h"
#include "profile/listing.h"
#include "store/statistics.h"

/* Each explain_ function returns true if its filter is not the one at fault. They go from the
 * widest filter to the narrowest, and list what passes all the wider ones. */
struct inquiry {
    const struct trace *trace;
    const struct filter *filter;
    struct listing listing;
    struct error *error;
};

#define NOTHING(inquiry, ...) fail((inquiry)->error, T2P_ERROR_NO_PROFILE, __VA_ARGS__)

static uint32_t kinds_held(const struct trace *trace)
{
    uint32_t kinds = trace->threads.count > 0 ? T2P_KIND_PERF : 0;
    for (size_t i = 0; i < trace->heaps.count; i++) {
        if (trace->heaps.items[i].has_samples)
            kinds |= trace->heaps.items[i].row.kind;
    }
    return kinds;
}

static bool has_packets(const struct trace *trace, const char *name)
{
    for (size_t i = 0; i < trace->contents.count; i++) {
        if (strcmp(trace->contents.items[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool explain_contents(struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    if (kinds_held(trace) != 0)
        return true;
    if (trace_other_format(trace))
        return NOTHING(inquiry, "no profile: the input (%s) holds no samples; %s",
                       trace_other_format(trace),
                       trace->warnings.count > 0
                           ? "the warnings may say why"
                           : "check that the program did some work while it was recorded");
    if (has_packets(trace, "streaming_allocation") || has_packets(trace, "streaming_free"))
        return NOTHING(inquiry, "no profile: the trace was recorded with stream_allocations, which "
                                "keeps no callstacks; record again without that setting");
    if (has_packets(trace, "profile_packet") || has_packets(trace, "perf_sample") ||
        has_packets(trace, "heap_graph") ||
        trace_statistic(trace, NO_INDEX, STAT_ORPHANED_PACKETS) > 0)
        return NOTHING(inquiry,
                       "no profile: a profiler ran, but the trace has no usable sample; %s",
                       trace->warnings.count > 0
                           ? "the warnings say why"
                           : "check that the process was running, was profileable and did some "
                             "work during the recording");
    for (size_t i = 0; i < trace->contents.count; i++)
        listing_add(&inquiry->listing, "%" PRId64 " %s", trace->contents.items[i].packets,
                    trace->contents.items[i].name);
    return NOTHING(inquiry,
                   "the trace has no heap, CPU or Java heap profile; its packets are: %s; record "
                   "with the data source android.heapprofd, linux.perf or android.java_hprof",
                   trace->contents.count > 0 ? listing_text(&inquiry->listing) : "none");
}

static bool explain_kinds(struct inquiry *inquiry)
{
    uint32_t held = kinds_held(inquiry->trace);
    if (held & filter_kinds(inquiry->filter))
        return true;
    for (const struct kind_names *kind = kind_table; kind < kind_table + KIND_COUNT; kind++) {
        /* An option is offered only if the others would let it select something. */
        struct filter changed = *inquiry->filter;
        changed.kinds = kind->kind;
        if ((held & kind->kind) && filter_kinds(&changed) != 0)
            listing_add(&inquiry->listing, "%s (%s)", kind->plural, kind->option);
        else if (held & kind->kind)
            listing_add(&inquiry->listing, "%s", kind->plural);
    }
    const char *restriction = filter_restriction(inquiry->filter, held);
    if (restriction)
        return NOTHING(inquiry, "%s, and the trace has none; it has %s", restriction,
                       listing_text(&inquiry->listing));
    return NOTHING(inquiry,
                   "the trace has no profile of the kind that the options select; it has %s",
                   listing_text(&inquiry->listing));
}

static bool offer_process(struct inquiry *inquiry, uint32_t process, struct listing *listing)
{
    const struct process *row = &inquiry->trace->processes.items[process].row;
    if (row->name[0])
        listing_add(listing, "%" PRIu32 " (%s)", row->pid, row->name);
    else
        listing_add(listing, "%" PRIu32, row->pid);
    return filter_keeps_process(inquiry->filter, row);
}

static bool explain_processes(struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    uint32_t kinds = filter_kinds(inquiry->filter);
    struct listing pids = {0};
    bool matches = false;
    for (size_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (heap->has_samples && (heap->row.kind & kinds))
            matches |= offer_process(inquiry, heap->row.process, &pids);
    }
    for (size_t i = 0; (kinds & T2P_KIND_PERF) && i < trace->threads.count; i++)
        matches |= offer_process(inquiry, trace->threads.items[i].row.process, &pids);
    const struct process *first =
        trace->processes.count == 1 ? &trace->processes.items[0].row : NULL;
    const char *format = trace_other_format(trace);
    if (!matches && first && first->pid == UNKNOWN_TASK && !first->name[0])
        error_record(inquiry->error, T2P_ERROR_NO_PROFILE, 0,
                     "no profile matches, since the input names no process; %s",
                     format && strcmp(format, "perf script") == 0
                         ? "choose with --thread, or print pids with `perf script -F +pid`"
                         : "leave out --pid and --process");
    bool ok = matches || NOTHING(inquiry, "no profile matches %s; the trace has the pid%s %s",
                                 !inquiry->filter->process        ? "--pid"
                                 : inquiry->filter->pid_count > 0 ? "--pid and --process"
                                                                  : "--process",
                                 plural(listing_count(&pids)), listing_text(&pids));
    listing_free(&pids);
    return ok;
}

static bool explain_heaps(struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    struct filter any_heap = *inquiry->filter;
    any_heap.heap = NULL;
    any_heap.kinds = T2P_KIND_HEAP;
    struct listing names = {0};
    bool matches = !inquiry->filter->heap;
    for (size_t i = 0; !matches && i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (!heap->has_samples || !filter_keeps_heap(&any_heap, trace, &heap->row))
            continue;
        listing_add(&names, "%s", heap->row.name);
        matches = filter_keeps_heap(inquiry->filter, trace, &heap->row);
    }
    bool ok = matches || NOTHING(inquiry, "no profile matches --heap; the trace has the heap%s %s",
                                 plural(listing_count(&names)), listing_text(&names));
    listing_free(&names);
    return ok;
}

static double seconds_from_start(const struct trace *trace, int64_t time_ns)
{
    return ((double)time_ns - (double)trace_statistic(trace, NO_INDEX, STAT_START_NS)) / 1e9;
}

static bool explain_dumps(struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    uint32_t most = 0;
    int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
    for (size_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (!heap->has_samples || !filter_keeps_heap(inquiry->filter, trace, &heap->row))
            continue;
        most = heap->dump_count > most ? heap->dump_count : most;
        for (uint32_t at = 0; at < heap->dump_count; at++) {
            const struct dump *dump = &trace_dumps(trace, heap)[at];
            listing_add(&inquiry->listing, "%" PRId64, dump->timestamp_ns);
            first_ns = dump->packet_time_ns < first_ns ? dump->packet_time_ns : first_ns;
            last_ns = dump->packet_time_ns > last_ns ? dump->packet_time_ns : last_ns;
        }
    }
    if (most == 0)
        return true;
    if (inquiry->filter->dump > most)
        return NOTHING(inquiry, "there is no dump %" PRId64 "; the last is dump %" PRIu32,
                       inquiry->filter->dump, most);
    if (inquiry->filter->from.is_given || inquiry->filter->to.is_given) {

        return NOTHING(inquiry,
                       "no dump matches --from and --to%s; the dumps were taken from %.3fs to "
                       "%.3fs after the start of the trace",
                       inquiry->filter->dump > 0              ? " and --dump"
                       : inquiry->filter->timestamp_count > 0 ? " and --timestamps"
                                                              : "",
                       seconds_from_start(trace, first_ns), seconds_from_start(trace, last_ns));
    }
    return NOTHING(inquiry, "no dump matches --timestamps%s; the trace has the timestamp%s %s",
                   inquiry->filter->dump != T2P_DUMP_ALL ? " and --dump" : "",
                   plural(listing_count(&inquiry->listing)), listing_text(&inquiry->listing));
}

static bool explain_threads(struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct thread *thread = &trace->threads.items[i].row;
        if (filter_keeps_thread(inquiry->filter, trace, thread))
            return true;
        if (filter_keeps_process(inquiry->filter, &trace->processes.items[thread->process].row))
            listing_add(&inquiry->listing, "%" PRIu32 " (%s)", thread->tid,
                        thread->name[0] ? thread->name : "no name");
    }
    return NOTHING(inquiry, "no sample matches --tid or --thread; the trace has the tid%s %s",
                   plural(listing_count(&inquiry->listing)), listing_text(&inquiry->listing));
}

static bool explain_events(struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    const struct filter *filter = inquiry->filter;
    if (!filter->event)
        return true;
    bool *keeps = filter_events(filter, trace), has_match = false;
    if (!keeps)
        return false;
    for (size_t i = 0; i < trace->perf_events.count; i++) {
        has_match |= keeps[i];
        if (trace->perf_events.items[i].name[0])
            listing_add(&inquiry->listing, "%s", trace->perf_events.items[i].name);
    }
    free(keeps);
    if (has_match)
        return filter->from.is_given || filter->to.is_given || filter->focus || filter->ignore ||
               NOTHING(inquiry, "the event %s has no sample in the selected processes and threads",
                       filter->event);
    if (listing_count(&inquiry->listing) == 0)
        return NOTHING(inquiry,
                       "the input does not name the event of its samples; leave out --event");
    return NOTHING(inquiry, "no sample matches --event; the trace has the event%s %s",
                   plural(listing_count(&inquiry->listing)), listing_text(&inquiry->listing));
}

static bool explain_stacks(struct inquiry *inquiry)
{
    const struct filter *filter = inquiry->filter;
    return (!filter->focus && !filter->ignore) ||
           NOTHING(inquiry, "no sample passes --focus and --ignore%s",
                   filter->from.is_given || filter->to.is_given ? " between --from and --to" : "");
}

bool explain_untimed_input(const struct trace *trace, const struct filter *filter,
                           struct error *error)
{
    return (!filter->from.is_given && !filter->to.is_given) || !trace_other_format(trace) ||
           trace_statistic(trace, NO_INDEX, STAT_END_NS) > 0 ||
           fail(error, T2P_ERROR_NO_PROFILE,
                "--from and --to need times, and the input (%s) has none",
                trace_other_format(trace));
}

bool explain_empty_selection(const struct selection *selection, struct error *error)
{
    struct inquiry inquiry = {
        .trace = selection->trace, .filter = &selection->filter, .error = error};
    const struct perf_tally *perf = &selection->perf;
    if (explain_contents(&inquiry) && explain_kinds(&inquiry) && explain_processes(&inquiry) &&
        explain_heaps(&inquiry) && explain_dumps(&inquiry) && explain_threads(&inquiry) &&
        explain_events(&inquiry) && explain_stacks(&inquiry))
        error_record(
            error, T2P_ERROR_NO_PROFILE, 0,
            "no sample matches --from and --to; the samples were taken from %.3fs to %.3fs after "
            "the start of the trace, which is from %" PRId64 " to %" PRId64 " ns",
            seconds_from_start(selection->trace, perf->first_ns),
            seconds_from_start(selection->trace, perf->last_ns), perf->first_ns, perf->last_ns);
    listing_free(&inquiry.listing);
    return false;
}
