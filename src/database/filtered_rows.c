#include "database/filtered_rows.h"

#include "profile/heap_replay.h"
#include "profile/selection_notes.h"
#include "profile/unnamed.h"
#include "store/records.h"
#include "symbols/java_stacks.h"

static bool has_filters(const struct filter *filter)
{
    return filter_kinds(filter) != ALL_KINDS || filter->pid_count > 0 || filter->process ||
           filter->from.is_given || filter->to.is_given;
}

static bool judge_selection(const struct filtered_rows *filtered, bool warns_of_unnamed,
                            struct warnings *warnings, struct error *error)
{
    bool is_filtered = has_filters(filtered->filter);
    if (!is_filtered && !warns_of_unnamed)
        return true;
    struct selection selection = {0};
    struct warnings about_files = {0};
    bool ok = selection_build(&selection, filtered->trace, filtered->filter, &about_files, error) &&
              (!is_filtered || selection_note_surprises(&selection, warnings)) &&
              (!warns_of_unnamed || unnamed_libraries_warn(&selection, warnings, error));
    if (!is_filtered && error->status == T2P_ERROR_NO_PROFILE) {
        *error = (struct error){0};
        ok = true;
    }
    selection_free(&selection);
    warnings_free(&about_files);
    return ok;
}

static void choose_dumps(struct filtered_rows *filtered, size_t index)
{
    const struct trace *trace = filtered->trace;
    const struct filter *filter = filtered->filter;
    const struct trace_heap *heap = &trace->heaps.items[index];
    bool passes = filter_keeps_heap(filter, trace, &heap->row);
    uint32_t wanted = filter_dump_number(filter, trace, heap, filter->dump);
    uint32_t first = heap->first_dump;
    for (uint32_t i = heap->first_dump; i < heap->first_dump + heap->dump_count; i++) {
        const struct dump *dump = &trace->dumps.items[i];
        bool is_kept = passes && (filter->dump == T2P_DUMP_ALL || dump->number == wanted) &&
                       filter_keeps_dump(filter, trace, dump);
        if (dump->stands_alone)
            first = i;
        filtered->first_merged[i] = is_kept ? first : NO_INDEX;
        filtered->keeps_heap[index] |= is_kept;
        if (is_kept)
            first = i + 1;
    }
}

static bool keep_stack_of_change(void *filtered, uint32_t dump, const struct sample *change)
{
    (void)dump;
    ((struct filtered_rows *)filtered)->keeps_callstack[change->stack] = true;
    return true;
}

static bool keep_stack_of_sample(void *filtered, const struct perf_sample *sample)
{
    ((struct filtered_rows *)filtered)->keeps_callstack[sample->callstack] = true;
    return true;
}

static bool keep_used_stacks(struct filtered_rows *filtered, struct error *error)
{
    const struct trace *trace = filtered->trace;
    if (!filtered_rows_visit_heap_changes(filtered, keep_stack_of_change, filtered, error) ||
        !filtered_rows_visit_perf_samples(filtered, keep_stack_of_sample, filtered, error))
        return false;
    struct scan scan = store_scan(trace->store, STORE_CALLSTACKS, error);
    const bool *is_kept = filtered->keeps_callstack;
    index_array restored = {0};
    bool ok = true;
    for (struct callstack row; ok && scan_next(&scan, &row); is_kept++) {
        ok = java_stack_restore(&trace->names, &row, &restored);
        for (size_t at = 0; *is_kept && at < callstack_depth(&row); at++)
            filtered->keeps_frame[callstack_frame(&row, at)] = true;
    }
    for (size_t i = 0; i < trace->names.frames.count; i++)
        filtered->keeps_mapping[trace->names.frames.items[i].row.mapping] |=
            filtered->keeps_frame[i];
    free(restored.items);
    return scan_end(&scan) && ok;
}

static bool make_flags(bool **flags, size_t count, bool value)
{
    *flags = allocate_zeroed(count, sizeof **flags);
    for (size_t i = 0; *flags && i < count; i++)
        (*flags)[i] = value;
    return *flags != NULL;
}

bool filtered_rows_build(struct filtered_rows *filtered, const struct trace *trace,
                         const struct filter *filter, bool warns_of_unnamed,
                         struct warnings *warnings, struct error *error)
{
    *filtered = (struct filtered_rows){
        .trace = trace,
        .filter = filter,
        .first_merged = allocate_zeroed(trace->dumps.count, sizeof(uint32_t)),
        .keeps_event = filter_events(filter, trace),
        .window = filter_time_window(filter, trace),
    };
    bool keeps_all = !has_filters(filter);
    if (!filtered->first_merged || !filtered->keeps_event ||
        !judge_selection(filtered, warns_of_unnamed, warnings, error) ||
        !make_flags(&filtered->keeps_heap, trace->heaps.count, false) ||
        !make_flags(&filtered->keeps_thread, trace->threads.count, false) ||
        !make_flags(&filtered->keeps_callstack, trace->stacks.count, keeps_all) ||
        !make_flags(&filtered->keeps_frame, trace->names.frames.count, keeps_all) ||
        !make_flags(&filtered->keeps_mapping, trace->names.mappings.count, keeps_all))
        return false;
    for (size_t i = 0; i < trace->heaps.count; i++)
        choose_dumps(filtered, i);
    for (size_t i = 0; i < trace->threads.count; i++)
        filtered->keeps_thread[i] =
            filter_keeps_thread(filter, trace, &trace->threads.items[i].row);
    return keeps_all || keep_used_stacks(filtered, error);
}

void filtered_rows_free(struct filtered_rows *filtered)
{
    free(filtered->keeps_heap);
    free(filtered->keeps_thread);
    free(filtered->keeps_event);
    free(filtered->keeps_callstack);
    free(filtered->keeps_frame);
    free(filtered->keeps_mapping);
    free(filtered->first_merged);
}

bool filtered_rows_keep_process(const struct filtered_rows *filtered, uint32_t process)
{
    return process == NO_INDEX ||
           filter_keeps_process(filtered->filter, &filtered->trace->processes.items[process].row);
}

bool filtered_rows_visit_heap_changes(const struct filtered_rows *filtered, heap_change_fn *visit,
                                      void *context, struct error *error)
{
    struct heap_replay replay = {.trace = filtered->trace};
    sample_array changes = {0};
    bool ok = true;
    for (uint32_t dump = 0; ok && dump < filtered->trace->dumps.count; dump++) {
        if (!filtered_rows_keep_dump(filtered, dump, T2P_KIND_HEAP))
            continue;
        changes.count = 0;
        ok = heap_replay_add(&replay, filtered->first_merged[dump], dump, &changes, error);
        for (size_t i = 0; ok && i < changes.count; i++)
            ok = visit(context, dump, &changes.items[i]);
    }
    free(changes.items);
    heap_replay_free(&replay);
    return ok;
}

bool filtered_rows_visit_perf_samples(const struct filtered_rows *filtered, perf_sample_fn *visit,
                                      void *context, struct error *error)
{
    struct perf_samples samples = perf_samples_of(filtered->trace->store, error);
    bool ok = true;
    for (struct perf_sample sample; ok && perf_samples_next(&samples, &sample);) {
        if (filtered->keeps_thread[sample.thread] && filtered->keeps_event[sample.event] &&
            time_window_holds(filtered->window, sample.time_ns))
            ok = visit(context, &sample);
    }
    return perf_samples_end(&samples) && ok;
}
