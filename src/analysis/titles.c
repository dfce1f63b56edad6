#include "analysis/titles.h"

#include <inttypes.h>

static void append_heap_name(struct buffer *out, uint32_t kind, const char *name)
{
    if (kind == T2P_KIND_HEAP)
        buffer_printf(out, ", heap %s", name);
    else
        buffer_append_text(out, ", Java heap");
}

void describe_heap(struct buffer *out, const struct trace *trace, uint32_t heap)
{
    const struct heap *row = &trace->heaps.items[heap].row;
    trace_append_process(trace, row->process, out);
    append_heap_name(out, row->kind, row->name);
}

void describe_group(struct buffer *out, const struct selection *selection,
                    const struct group *group)
{
    const struct choice *first = group->choices.items[0];
    if (group->choices.count == 1)
        trace_append_process(selection->trace, first->process, out);
    else
        buffer_printf(out, "%zu processes", group->choices.count);
    if (group->event) {
        if (group->event->name[0]) {
            buffer_append_text(out, ", perf event ");
            perf_event_append(group->event, out);
        }
        return;
    }
    append_heap_name(out, group->kind, group->heap);
    int64_t dump = selection->filter.dump;
    if (group->choices.count == 1)
        buffer_printf(out, ", dump %" PRIu32 " of %" PRIu32, first->summary.dump,
                      selection->trace->heaps.items[first->heap].dump_count);
    else if (dump > 0)
        buffer_printf(out, ", dump %" PRId64 " of each", dump);
    else if (dump != T2P_DUMP_ALL)
        buffer_printf(out, ", the %s dump of each",
                      dump == T2P_DUMP_FIRST  ? "first"
                      : dump == T2P_DUMP_PEAK ? "peak"
                                              : "last");
    if (trace_dump_is_peak(selection->trace, &selection->trace->dumps.items[first->last_dump]))
        buffer_append_text(out, ", recorded at its peak (dump_at_max)");
}

void describe_choice(struct buffer *out, const struct selection *selection,
                     const struct choice *choice)
{
    struct group group = {.kind = (enum t2p_kind)choice->summary.kind,
                          .heap = choice->summary.heap,
                          .choices = {&choice, 1, 1}};
    describe_group(out, selection, &group);
}
