#include "analysis/inventory.h"

static bool load_buckets(struct inventory *inventory)
{
    bool ok = store_load(inventory->trace->store, STORE_UNWIND_BUCKETS, &inventory->buckets);
    for (uint32_t i = 0; ok && i < inventory->buckets.count; i++) {
        struct listed_process *process =
            &inventory->processes.items[inventory->buckets.items[i].process];
        if (process->bucket_count == 0)
            process->first_bucket = i;
        if (process->first_bucket + process->bucket_count == i)
            process->bucket_count++;
    }
    return ok;
}

static bool list_processes(struct inventory *inventory, const struct perf_tally *perf)
{
    const struct trace *trace = inventory->trace;
    if (!array_extend_to(&inventory->processes, trace->processes.count) ||
        !array_extend_to(&inventory->events, trace->perf_events.count))
        return false;
    struct listed_process *processes = inventory->processes.items;
    for (uint32_t i = 0; i < trace->heaps.count; i++) {
        const struct heap *heap = &trace->heaps.items[i].row;
        if (!filter_keeps_heap(inventory->filter, trace, heap))
            continue;
        processes[heap->process].kinds |= heap->kind;
        if (!array_append(&inventory->heaps, i))
            return false;
    }
    for (size_t i = 0; i < perf->processes.count; i++) {
        const struct process_tally *tally = &perf->processes.items[i];
        processes[tally->process].kinds |= T2P_KIND_PERF;
        processes[tally->process].perf_samples += tally->samples;
        inventory->events.items[tally->event].samples += tally->samples;
        inventory->events.items[tally->event].weight += tally->weight;
    }
    /* A process with no profile may have health records that say why. */
    for (size_t i = 0; i < trace->processes.count; i++) {
        processes[i].is_kept =
            processes[i].kinds != 0 ||
            (filter_kinds(inventory->filter) == ALL_KINDS &&
             filter_keeps_process(inventory->filter, &trace->processes.items[i].row));
        inventory->kept_processes += processes[i].is_kept;
    }
    return true;
}

bool inventory_find(struct inventory *inventory, const struct trace *trace,
                    const struct request *request, struct warnings *warnings, struct error *error)
{
    *inventory = (struct inventory){.trace = trace,
                                    .filter = &request->filter,
                                    .warnings = warnings,
                                    .shows_perf = filter_kinds(&request->filter) & T2P_KIND_PERF};
    struct filter filter = filter_with_last_dump(request->filter);
    struct selection selection = {0};
    bool ok = filter_warnings(&filter, trace, warnings, error) &&
              selection_build(&selection, trace, &filter, warnings, error);
    if (ok) {
        ok = unnamed_libraries_find(&selection, &inventory->unnamed, error);
    } else if (error->status == T2P_ERROR_NO_PROFILE) {
        ok = warnings_add(warnings, "%s", error->message);
        *error = (struct error){0};
    }
    ok = ok && list_processes(inventory, &selection.perf) && load_buckets(inventory);
    selection_free(&selection);
    return ok;
}

void inventory_free(struct inventory *inventory)
{
    free(inventory->processes.items);
    free(inventory->events.items);
    free(inventory->heaps.items);
    free(inventory->buckets.items);
    free(inventory->unnamed.items);
}

struct dump_walk inventory_dumps(const struct inventory *inventory, uint32_t heap)
{
    const struct trace_heap *row = &inventory->trace->heaps.items[heap];
    if (row->dump_count == 0)
        return (struct dump_walk){inventory, NULL, NULL};
    const struct dump *dumps = trace_dumps(inventory->trace, row);
    if (inventory->filter->dump == T2P_DUMP_ALL)
        return (struct dump_walk){inventory, dumps, dumps + row->dump_count};
    uint32_t number =
        filter_dump_number(inventory->filter, inventory->trace, row, inventory->filter->dump);
    return (struct dump_walk){inventory, dumps + number - (number > 0), dumps + number};
}

const struct dump *dump_walk_next(struct dump_walk *walk)
{
    while (walk->next != walk->end) {
        const struct dump *dump = walk->next++;
        if (filter_keeps_dump(walk->inventory->filter, walk->inventory->trace, dump))
            return dump;
    }
    return NULL;
}

bool heap_has_live_values(const struct heap *heap)
{
    return strcmp(heap->name, ART_HEAP_NAME) != 0;
}
