/* A run is the dumps of a heap that build on each other, and is known by the last of them. One
 * pass over the changes finds how long each holds, and a second adds them up. */
#include "database/running_totals.h"

struct stack_state {
    uint32_t run;    /* plus 1; the rest is about another run unless this is the current one */
    uint32_t change; /* the latest */
    struct running_total total;
};

struct totalling {
    const struct filtered_rows *filtered;
    uint32_t *runs;             /* by dump */
    struct stack_state *stacks; /* by callstack */
    index_array last_dumps;     /* by change */
    size_t visited;
    running_total_fn *visit;
    void *context;
};

static void find_runs(struct totalling *totalling)
{
    const struct dump *dumps = totalling->filtered->trace->dumps.items;
    const uint32_t *first_merged = totalling->filtered->first_merged;
    uint32_t next = NO_INDEX;
    for (uint32_t i = (uint32_t)totalling->filtered->trace->dumps.count; i-- > 0;) {
        if (first_merged[i] == NO_INDEX)
            continue;
        bool goes_on = next != NO_INDEX && dumps[next].heap == dumps[i].heap &&
                       !dumps[first_merged[next]].stands_alone;
        totalling->runs[i] = goes_on ? totalling->runs[next] : i;
        next = i;
    }
}

static bool end_earlier_change(void *context, uint32_t dump, const struct sample *change)
{
    struct totalling *totalling = context;
    struct stack_state *stack = &totalling->stacks[change->stack];
    if (stack->run == totalling->runs[dump] + 1)
        totalling->last_dumps.items[stack->change] = totalling->filtered->first_merged[dump] - 1;
    stack->run = totalling->runs[dump] + 1;
    stack->change = (uint32_t)totalling->last_dumps.count;
    return array_append(&totalling->last_dumps, totalling->runs[dump]);
}

static bool add_up_change(void *context, uint32_t dump, const struct sample *change)
{
    struct totalling *totalling = context;
    struct stack_state *stack = &totalling->stacks[change->stack];
    if (stack->run != totalling->runs[dump] + 1)
        *stack = (struct stack_state){.run = totalling->runs[dump] + 1};
    struct running_total *total = &stack->total;
    total->last_dump = totalling->last_dumps.items[totalling->visited++];
    for (size_t i = 0; i < COUNT_OF(total->values); i++)
        total->values[i] += change->values[i];
    return totalling->visit(totalling->context, dump, change, total);
}

bool running_totals_visit(const struct filtered_rows *filtered, running_total_fn *visit,
                          void *context, struct error *error)
{
    struct totalling totalling = {
        .filtered = filtered,
        .runs = allocate_zeroed(filtered->trace->dumps.count, sizeof *totalling.runs),
        .stacks = allocate_zeroed(filtered->trace->stacks.count, sizeof *totalling.stacks),
        .visit = visit,
        .context = context,
    };
    bool ok = totalling.runs && totalling.stacks;
    if (ok)
        find_runs(&totalling);
    /* The first pass leaves the totals at zero, which is where the second starts. */
    ok = ok && filtered_rows_visit_heap_changes(filtered, end_earlier_change, &totalling, error) &&
         filtered_rows_visit_heap_changes(filtered, add_up_change, &totalling, error);
    free(totalling.runs);
    free(totalling.stacks);
    free(totalling.last_dumps.items);
    return ok;
}
