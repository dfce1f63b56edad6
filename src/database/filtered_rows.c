#include "database/filtered_rows.h"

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

static bool keep_stack_of_change(void *filtered, uint32_t dump, const struct heap_change *change)
{
    (void)dump;
    ((struct filtered_rows *)filtered)->keeps_callstack[change->callstack] = true;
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

/* The changes of one dump, with one for each callstack. */
struct merged_changes {
    ARRAY(struct heap_change) changes;
    uint32_t *places; /* by callstack, 1 plus its place among them */
};

static bool merge_change(struct merged_changes *merged, const struct heap_change *change)
{
    uint32_t *place = &merged->places[change->callstack];
    if (*place == 0) {
        *place = (uint32_t)merged->changes.count + 1;
        return array_append(&merged->changes, *change);
    }
    struct heap_change *sum = &merged->changes.items[*place - 1];
    sum->allocated_count += change->allocated_count;
    sum->allocated_bytes += change->allocated_bytes;
    sum->freed_count += change->freed_count;
    sum->freed_bytes += change->freed_bytes;
    sum->idle_bytes += change->idle_bytes;
    return true;
}

static bool merge_dump(const struct filtered_rows *filtered, uint32_t dump,
                       struct merged_changes *merged, struct error *error)
{
    const struct trace *trace = filtered->trace;
    bool ok = true;
    for (uint32_t source = filtered->first_merged[dump]; ok && source <= dump; source++) {
        struct heap_changes changes =
            heap_changes_of(trace->store, &trace->dumps.items[source], error);
        for (struct heap_change change; ok && heap_changes_next(&changes, &change);) {
            if (source != dump)
                change.idle_bytes = 0;
            ok = merge_change(merged, &change);
        }
        ok = heap_changes_end(&changes) && ok;
    }
    return ok;
}

bool filtered_rows_visit_heap_changes(const struct filtered_rows *filtered, heap_change_fn *visit,
                                      void *context, struct error *error)
{
    struct merged_changes merged = {
        .places = allocate_zeroed(filtered->trace->stacks.count, sizeof *merged.places)};
    bool ok = merged.places != NULL;
    for (uint32_t dump = 0; ok && dump < filtered->trace->dumps.count; dump++) {
        if (!filtered_rows_keep_dump(filtered, dump, T2P_KIND_HEAP))
            continue;
        merged.changes.count = 0;
        ok = merge_dump(filtered, dump, &merged, error);
        for (size_t i = 0; ok && i < merged.changes.count; i++) {
            merged.places[merged.changes.items[i].callstack] = 0;
            ok = visit(context, dump, &merged.changes.items[i]);
        }
    }
    free(merged.changes.items);
    free(merged.places);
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
