#include "profile/selection.h"

#include <inttypes.h>

#include "profile/explain.h"
#include "profile/filter.h"
#include "profile/kinds.h"
#include "profile/selection_notes.h"

static struct choice choice_of_process(const struct trace *trace, enum t2p_kind kind,
                                       uint32_t process)
{
    const struct process *row = &trace->processes.items[process].row;
    return (struct choice){
        .summary = {.kind = kind, .pid = row->pid, .process = row->name, .heap = "", .event = ""},
        .process = process,
        .heap = NO_INDEX,
        .event = NO_INDEX,
        .rank = (uint64_t)row->pid << 32 | row->machine,
    };
}

static bool choose_dumps(struct selection *selection, uint32_t first, uint32_t last)
{
    const struct trace *trace = selection->trace;
    const struct dump *dumps = trace->dumps.items;
    const struct heap *heap = &trace->heaps.items[dumps[last].heap].row;
    /* A graph with no roots has no reachable object, and a warning that says so. */
    if (heap->kind == T2P_KIND_JAVA_HEAP && first == last && dumps[last].live_count == 0)
        return true;
    struct choice choice = choice_of_process(trace, (enum t2p_kind)heap->kind, heap->process);
    choice.summary.heap = heap->name;
    choice.summary.timestamp_ns = dumps[last].timestamp_ns;
    choice.summary.dump = dumps[last].number;
    choice.heap = dumps[last].heap;
    choice.first_dump = first;
    choice.last_dump = last;
    /* A file takes the place of its first sample in the trace. */
    while (first < last && !dumps[first].changed)
        first++;
    choice.rank = dumps[first].order;
    return array_append(&selection->choices, choice);
}

static bool choose_one_dump(struct selection *selection, const struct trace_heap *heap)
{
    uint32_t number =
        filter_dump_number(&selection->filter, selection->trace, heap, selection->filter.dump);
    uint32_t dump = heap->first_dump + number - 1;
    return number == 0 ||
           !filter_keeps_dump(&selection->filter, selection->trace,
                              &selection->trace->dumps.items[dump]) ||
           choose_dumps(selection, dump, dump);
}

static bool choose_each_time(struct selection *selection, const struct trace_heap *heap,
                             struct warnings *warnings)
{
    const struct dump *dumps = selection->trace->dumps.items;
    const struct filter *filter = &selection->filter;
    index_array unchanged = {0};
    bool ok = true, is_first_kept = true;
    uint32_t end = heap->first_dump + heap->dump_count;
    for (uint32_t first = heap->first_dump, last; ok && first < end; first = last + 1) {
        bool changed = dumps[first].changed || heap->row.kind == T2P_KIND_JAVA_HEAP;
        for (last = first;
             last + 1 < end && dumps[last + 1].timestamp_ns == dumps[first].timestamp_ns;)
            changed |= dumps[++last].changed;
        if (!filter_keeps_dump(filter, selection->trace, &dumps[last]))
            continue;
        /* What --from leaves out has no file that an unchanged dump would repeat. */
        if (filter->timestamp_count > 0 || changed || (is_first_kept && first > heap->first_dump))
            ok = choose_dumps(selection, first, last);
        else
            ok = array_append(&unchanged, dumps[last].number);
        is_first_kept = false;
    }
    ok = ok && selection_note_unchanged(selection->trace, &heap->row, &unchanged, warnings);
    free(unchanged.items);
    return ok;
}

static bool choose_heaps(struct selection *selection, struct warnings *warnings)
{
    const struct trace *trace = selection->trace;
    for (size_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (!heap->has_samples || !filter_keeps_heap(&selection->filter, trace, &heap->row))
            continue;
        if (selection->filter.dump != T2P_DUMP_ALL ? !choose_one_dump(selection, heap)
                                                   : !choose_each_time(selection, heap, warnings))
            return false;
    }
    return true;
}

static bool choose_perf(struct selection *selection)
{
    bool merges = selection->filter.flags & T2P_MERGE;
    for (uint32_t i = 0; i < selection->perf.processes.count; i++) {
        const struct process_tally *tally = &selection->perf.processes.items[i];
        if (merges && i > 0 && tally[-1].event == tally->event) {
            selection->choices.items[selection->choices.count - 1].tally_count++;
            continue;
        }
        struct choice choice = choice_of_process(selection->trace, T2P_KIND_PERF, tally->process);
        if (merges) {
            choice.process = NO_INDEX;
            choice.summary.pid = 0;
            choice.summary.process = "";
        }
        choice.event = tally->event;
        choice.summary.event = selection_event(selection, &choice)->name;
        choice.first_tally = i;
        choice.tally_count = 1;
        if (!array_append(&selection->choices, choice))
            return false;
    }
    return true;
}

static int compare_choices(const void *a, const void *b)
{
    const struct choice *left = a, *right = b;
    if (left->summary.kind != right->summary.kind)
        return COMPARE(left->summary.kind, right->summary.kind);
    if (left->event != right->event)
        return COMPARE(left->event, right->event);
    return left->rank != right->rank ? COMPARE(left->rank, right->rank)
                                     : COMPARE(left->process, right->process);
}

static const char *file_name_of(struct selection *selection, const struct choice *choice,
                                size_t number)
{
    uint32_t pid = choice->summary.pid;
    const char *ending = selection->filter.file_ending;
    struct arena *names = &selection->file_names;
    if (choice->summary.kind == T2P_KIND_HEAP)
        return arena_printf(names, "heap_dump.%zu.%" PRIu32 ".%s.%s", number, pid,
                            selection_heap(selection, choice)->file_label, ending);
    if (choice->summary.kind == T2P_KIND_JAVA_HEAP)
        return arena_printf(names, "java_heap_dump.%zu.%" PRIu32 ".%s", number, pid, ending);
    const struct process_tally *tallies = selection->perf.processes.items;
    char label[MAX_FILE_LABEL_BYTES + 1] = "";
    if (tallies[0].event != tallies[selection->perf.processes.count - 1].event)
        file_label_of(span_of_text(choice->summary.event), label);
    return arena_printf(names, "profile.%zu.pid.%" PRIu32 ".%s%s%s", number, pid, label,
                        label[0] ? "." : "", ending);
}

static bool name_files(struct selection *selection)
{
    array_sort(&selection->choices, compare_choices);
    size_t number = 0;
    for (size_t i = 0; i < selection->choices.count; i++) {
        struct choice *choice = &selection->choices.items[i];
        number = i > 0 && choice[-1].summary.kind == choice->summary.kind ? number + 1 : 1;
        choice->summary.file_name = file_name_of(selection, choice, number);
        if (!choice->summary.file_name)
            return false;
    }
    return true;
}

bool selection_types(const struct selection *selection, const struct choice *choice,
                     struct sample_types *types, struct error *error)
{
    return choice->summary.kind == T2P_KIND_PERF
               ? sample_types_of_event(selection_event(selection, choice), &selection->filter,
                                       types, error)
               : sample_types_of(selection_heap(selection, choice), &selection->filter, types,
                                 error);
}

/* Finds out now, and not halfway through the files, that a profile lacks the wanted value. */
static bool check_values(const struct selection *selection, struct warnings *warnings,
                         struct error *error)
{
    const struct filter *filter = &selection->filter;
    for (size_t i = 0; filter->value && i < selection->choices.count; i++) {
        struct sample_types types;
        if (!selection_types(selection, &selection->choices.items[i], &types, error))
            return false;
        if ((filter->flags & T2P_PER_INTERVAL) &&
            types.items[types.shown].value > VALUE_ALLOCATED_BYTES &&
            !warnings_add(warnings, "folded stacks cannot hold a negative value, so the stacks "
                                    "that shrank in an interval are left out"))
            return false;
    }
    return true;
}

bool selection_build(struct selection *selection, const struct trace *trace,
                     const struct filter *filter, struct warnings *warnings, struct error *error)
{
    selection->trace = trace;
    selection->filter = *filter;
    if (!explain_untimed_input(trace, filter, error) ||
        !focus_build(&selection->focus, trace, filter, error) ||
        !choose_heaps(selection, warnings) ||
        !perf_tally_build(&selection->perf, trace, filter, &selection->focus, error) ||
        !choose_perf(selection))
        return false;
    if (selection->choices.count > 0 && selection->focus.is_focus_unmatched &&
        !filter->keeps_emptied)
        return fail(
            error, T2P_ERROR_NO_PROFILE,
            "--focus '%s' matches no frame; check its spelling, and that the frames have names",
            filter->focus);
    if (selection->choices.count == 0)
        return explain_empty_selection(selection, error);
    return name_files(selection) && check_values(selection, warnings, error) &&
           selection_note_surprises(selection, warnings);
}

void selection_free(struct selection *selection)
{
    free(selection->choices.items);
    focus_free(&selection->focus);
    perf_tally_free(&selection->perf);
    arena_free(&selection->file_names);
    *selection = (struct selection){0};
}
