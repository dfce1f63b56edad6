/* A function for each table, but for those of Java heaps. */
#include "database/export.h"

#include "database/export_java.h"
#include "database/running_totals.h"
#include "store/records.h"

static bool write_processes(struct row_writer *writer)
{
    for (uint32_t i = 0; i < writer->trace->processes.count; i++) {
        const struct process *row = &writer->trace->processes.items[i].row;
        if (filtered_rows_keep_process(writer->filtered, i) &&
            !ADD_ROW(writer, id(i), integer(row->pid), integer(row->machine), text(row->name),
                     text(row->package)))
            return false;
    }
    return true;
}

static bool write_threads(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->threads.count; i++) {
        const struct thread *row = &writer->trace->threads.items[i].row;
        if (writer->filtered->keeps_thread[i] &&
            !ADD_ROW(writer, id(i), id(row->process), integer(row->tid), text(row->name)))
            return false;
    }
    return true;
}

static bool write_mappings(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->names.mappings.count; i++) {
        const struct mapping *row = &writer->trace->names.mappings.items[i].row;
        if (writer->filtered->keeps_mapping[i] &&
            !ADD_ROW(writer, id(i), text(row->path), text(row->build_id), address(row->start),
                     address(row->end), address(row->start_offset),
                     integer_if(row->has_exact_offset, (int64_t)row->exact_offset),
                     address(row->load_bias), integer(row->has_file_offsets),
                     integer(row->may_be_local)))
            return false;
    }
    return true;
}

/* The name that a profile shows, without its tag. */
static struct cell shown_name(const struct trace *trace, size_t frame, uint32_t inline_depth)
{
    const struct dictionary *dictionary = &trace->dictionary;
    const struct location *location = &dictionary->locations.items[frame];
    uint32_t function =
        dictionary_lines(dictionary, location)[location->line_count - 1 - inline_depth].function;
    return text(dictionary_text(dictionary, dictionary_function(dictionary, function)->plain_name));
}

static bool write_frames(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->names.frames.count; i++) {
        const struct frame *row = &writer->trace->names.frames.items[i].row;
        if (writer->filtered->keeps_frame[i] &&
            !ADD_ROW(writer, id(i), id(row->mapping), address(row->rel_pc),
                     shown_name(writer->trace, i, 0), text(row->name),
                     text(row->deobfuscated_name)))
            return false;
    }
    return true;
}

static bool write_symbols(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->names.frames.count; i++) {
        const struct named_frame *frame = &writer->trace->names.frames.items[i];
        for (uint32_t depth = 0; writer->filtered->keeps_frame[i] && depth < frame->line_count;
             depth++) {
            const struct source_line *line = &frame->lines[frame->line_count - 1 - depth];
            if (!ADD_ROW(writer, NEXT_ID, id(i), integer(depth),
                         shown_name(writer->trace, i, depth), text(line->function),
                         text(line->file), integer(line->line)))
                return false;
        }
    }
    return true;
}

static bool write_callsites(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->tree.callsites.count; i++) {
        const struct callsite *row = &writer->tree.callsites.items[i];
        if (!ADD_ROW(writer, NEXT_ID, id(row->parent), id(row->frame), integer(row->depth)))
            return false;
    }
    return true;
}

static bool write_heaps(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->heaps.count; i++) {
        const struct heap *row = &writer->trace->heaps.items[i].row;
        const char *kind =
            row->kind == T2P_KIND_HEAP ? DATABASE_KIND_HEAP : DATABASE_KIND_JAVA_HEAP;
        if (writer->filtered->keeps_heap[i] &&
            !ADD_ROW(writer, id(i), id(row->process), text(kind), text(row->name),
                     text(row->file_label), integer(row->has_idle_size)))
            return false;
    }
    return true;
}

static bool write_dumps_of_heap(struct row_writer *writer, const struct trace_heap *heap)
{
    const struct dump *dumps = writer->trace->dumps.items;
    const uint32_t *first_merged = writer->filtered->first_merged;
    uint32_t end = heap->first_dump + heap->dump_count;
    while (end > heap->first_dump && first_merged[end - 1] == NO_INDEX)
        end--;
    bool is_changed = false;
    for (uint32_t i = heap->first_dump; i < end; i++) {
        const struct dump *row = &dumps[i];
        is_changed |= row->changed;
        if (first_merged[i] == NO_INDEX)
            continue;
        bool stands_alone = dumps[first_merged[i]].stands_alone;
        if (!ADD_ROW(writer, id(i), id(row->heap), integer(row->number), id(row->order),
                     integer(row->timestamp_ns), integer(row->packet_time_ns),
                     integer(row->sampling_interval_bytes), integer(is_changed),
                     integer(stands_alone), integer(i + 1 == end), integer(row->allocated_count),
                     integer(row->allocated_bytes), integer(row->live_count),
                     integer(row->live_bytes)))
            return false;
        is_changed = false;
    }
    return true;
}

static bool write_dumps(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->heaps.count; i++) {
        if (!write_dumps_of_heap(writer, &writer->trace->heaps.items[i]))
            return false;
    }
    return true;
}

static bool write_heap_change(void *context, uint32_t dump, const struct sample *row,
                              const struct running_total *total)
{
    struct row_writer *writer = context;
    const int64_t *added = row->values, *totals = total->values;
    return ADD_ROW(writer, NEXT_ID, id(dump), id(writer->tree.leaves.items[row->stack]),
                   integer(added[VALUE_ALLOCATED_COUNT]), integer(added[VALUE_ALLOCATED_BYTES]),
                   integer(added[VALUE_ALLOCATED_COUNT] - added[VALUE_LIVE_COUNT]),
                   integer(added[VALUE_ALLOCATED_BYTES] - added[VALUE_LIVE_BYTES]),
                   integer(added[VALUE_IDLE_BYTES]), id(total->last_dump),
                   integer(totals[VALUE_ALLOCATED_COUNT]), integer(totals[VALUE_ALLOCATED_BYTES]),
                   integer(totals[VALUE_LIVE_COUNT]), integer(totals[VALUE_LIVE_BYTES]));
}

static bool write_heap_changes(struct row_writer *writer)
{
    return running_totals_visit(writer->filtered, write_heap_change, writer, writer->error);
}

static bool write_perf_events(struct row_writer *writer)
{
    bool keeps_perf = filter_kinds(writer->filtered->filter) & T2P_KIND_PERF;
    for (size_t i = 0; keeps_perf && i < writer->trace->perf_events.count; i++) {
        const struct perf_event *row = &writer->trace->perf_events.items[i];
        if (writer->filtered->keeps_event[i] &&
            !ADD_ROW(writer, id(i), text(row->name), text(row->rate), integer(row->is_cpu_time),
                     text(row->unit), address(row->period), integer(row->is_off_cpu),
                     integer(row->weight_is_optional)))
            return false;
    }
    return true;
}

static bool write_perf_sample(void *context, const struct perf_sample *row)
{
    struct row_writer *writer = context;
    return ADD_ROW(writer, NEXT_ID, integer(row->time_ns), id(row->thread),
                   id(writer->tree.leaves.items[row->callstack]), id(row->event),
                   integer_if(row->cpu != NO_INDEX, row->cpu), integer(row->count),
                   integer(row->weight));
}

static bool write_perf_samples(struct row_writer *writer)
{
    return filtered_rows_visit_perf_samples(writer->filtered, write_perf_sample, writer,
                                            writer->error);
}

static bool write_warnings(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->warnings.count; i++) {
        const struct warning *row = &writer->trace->warnings.items[i].row;
        if (filter_keeps_warning(writer->filtered->filter, writer->trace, row) &&
            !ADD_ROW(writer, NEXT_ID, id(row->process), integer(!!(row->kinds & T2P_KIND_HEAP)),
                     integer(!!(row->kinds & T2P_KIND_PERF)),
                     integer(!!(row->kinds & T2P_KIND_JAVA_HEAP)), integer(row->is_damage),
                     text(row->text)))
            return false;
    }
    return true;
}

static bool write_statistics(struct row_writer *writer)
{
    struct scan scan = store_scan(writer->trace->store, STORE_STATISTICS, writer->error);
    bool ok = true;
    for (struct statistic row; ok && scan_next(&scan, &row);) {
        ok = !filtered_rows_keep_process(writer->filtered, row.process) ||
             ADD_ROW(writer, NEXT_ID, id(row.process), text(row.name), integer(row.value));
    }
    return scan_end(&scan) && ok;
}

static bool write_unwinding_times(struct row_writer *writer)
{
    struct scan scan = store_scan(writer->trace->store, STORE_UNWIND_BUCKETS, writer->error);
    bool ok = true;
    for (struct unwind_bucket row; ok && scan_next(&scan, &row);)
        ok = !filtered_rows_keep_process(writer->filtered, row.process) ||
             ADD_ROW(writer, NEXT_ID, id(row.process),
                     integer_if(row.upper_limit_us != INT64_MAX, row.upper_limit_us),
                     integer(row.count));
    return scan_end(&scan) && ok;
}

static bool write_packet_types(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->contents.count; i++) {
        const struct content *row = &writer->trace->contents.items[i];
        if (!ADD_ROW(writer, NEXT_ID, text(row->name), integer(row->packets), integer(row->bytes)))
            return false;
    }
    return true;
}

static bool write_inputs(struct row_writer *writer)
{
    struct scan scan = store_scan(writer->trace->store, STORE_INPUTS, writer->error);
    bool ok = true;
    for (struct input_format row; ok && scan_next(&scan, &row);)
        ok = ADD_ROW(writer, NEXT_ID, text(row.name));
    return scan_end(&scan) && ok;
}

bool database_rows_write(struct database *database, const struct filtered_rows *filtered,
                         uint32_t tables, struct error *error)
{
    static bool (*const write_table[DATABASE_TABLE_COUNT])(struct row_writer *) = {
        [DATABASE_PROCESSES] = write_processes,
        [DATABASE_THREADS] = write_threads,
        [DATABASE_MAPPINGS] = write_mappings,
        [DATABASE_FRAMES] = write_frames,
        [DATABASE_SYMBOLS] = write_symbols,
        [DATABASE_CALLSITES] = write_callsites,
        [DATABASE_HEAPS] = write_heaps,
        [DATABASE_DUMPS] = write_dumps,
        [DATABASE_HEAP_CHANGES] = write_heap_changes,
        [DATABASE_JAVA_CLASSES] = write_java_classes,
        [DATABASE_JAVA_LABELS] = write_java_labels,
        [DATABASE_JAVA_NODES] = write_java_nodes,
        [DATABASE_JAVA_FIELDS] = write_java_fields,
        [DATABASE_JAVA_GRAPHS] = write_java_graphs,
        [DATABASE_JAVA_SUPERCLASSES] = write_java_superclasses,
        [DATABASE_JAVA_OBJECTS] = write_java_objects,
        [DATABASE_JAVA_ROOTS] = write_java_roots,
        [DATABASE_JAVA_REFERENCES] = write_java_references,
        [DATABASE_PERF_EVENTS] = write_perf_events,
        [DATABASE_PERF_SAMPLES] = write_perf_samples,
        [DATABASE_WARNINGS] = write_warnings,
        [DATABASE_STATISTICS] = write_statistics,
        [DATABASE_UNWINDING_TIMES] = write_unwinding_times,
        [DATABASE_PACKET_TYPES] = write_packet_types,
        [DATABASE_INPUTS] = write_inputs,
    };
    struct row_writer writer = {
        .database = database, .filtered = filtered, .trace = filtered->trace, .error = error};
    uint32_t needing_tree =
        1U << DATABASE_CALLSITES | 1U << DATABASE_HEAP_CHANGES | 1U << DATABASE_PERF_SAMPLES;
    bool ok = (tables == ALL_DATABASE_TABLES || check_java_tables(&writer, tables)) &&
              (!(tables & needing_tree) || callsite_tree_build(&writer.tree, filtered, error));
    for (enum database_table table = 0; ok && table < DATABASE_TABLE_COUNT; table++) {
        if (!(tables >> table & 1))
            continue;
        database_begin_table(database, table);
        ok = write_table[table](&writer) && database_end_table(database, error);
    }
    callsite_tree_free(&writer.tree);

    return ok;
}
