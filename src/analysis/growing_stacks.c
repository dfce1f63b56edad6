#include "analysis/growing_stacks.h"

#include <math.h>

/* A caller is shared if this much of the spread growth comes through it. */
static const double SHARED = 2.0 / 3;

struct caller {
    uint32_t key;        /* a site that holds only a function */
    uint32_t last_stack; /* plus 1, so that recursion counts once */
    double gain;
    double rises, depth_times_rises;
};

struct callers {
    struct table table;
    uint32_t *of_location; /* 1 plus a caller, or 0 until it is met */
};

/* NULL if memory runs out. */
static struct caller *caller_at(struct callers *callers, struct sites *sites, uint32_t location)
{
    if (callers->of_location[location] == 0) {
        uint32_t site, index;
        if (!sites_of_function(sites, location, roles_naming_line(&sites->roles, location),
                               &site) ||
            !table_intern_index(&callers->table, &site, &index, NULL))
            return NULL;
        callers->of_location[location] = index + 1;
    }
    return table_at(&callers->table, callers->of_location[location] - 1);
}

static bool add_callers(struct callers *callers, struct sites *sites,
                        const struct growing_stack *growing)
{
    struct stack stack = roles_trim(&sites->roles, sites->trace->stacks.items[growing->callstack]);
    double rise = fmax(0, (double)growing->gain);
    for (size_t at = 0; at < stack.depth; at++) {
        uint32_t location = stack.locations[at];
        if (roles_of_location(&sites->roles, location) != ROLE_PROGRAM)
            continue;
        struct caller *caller = caller_at(callers, sites, location);
        if (!caller)
            return false;
        if (caller->last_stack == growing->callstack + 1)
            continue;
        caller->last_stack = growing->callstack + 1;
        caller->gain += (double)growing->gain;
        caller->rises += rise;
        caller->depth_times_rises += (double)at * rise;
    }
    return true;
}

/* Stacks that shrank count too, so that those that only fluctuate cancel out. */
static bool find_caller(struct spread *spread, const struct growing_stacks *stacks,
                        struct sites *sites)
{
    struct callers callers = {
        TABLE_OF(struct caller),
        allocate_zeroed(sites->trace->dictionary.locations.count, sizeof(uint32_t))};
    double gain = 0, deepest = -1, spread_share = spread->share;
    bool ok = callers.of_location != NULL;
    for (size_t i = 0; ok && i < stacks->count; i++) {
        if (stacks->items[i].finding == NO_INDEX) {
            gain += (double)stacks->items[i].gain;
            ok = add_callers(&callers, sites, &stacks->items[i]);
        }
    }
    for (size_t i = 0; gain > 0 && i < callers.table.count; i++) {
        const struct caller *caller = table_at(&callers.table, i);
        if (caller->gain >= SHARED * gain && caller->depth_times_rises / caller->rises > deepest) {
            deepest = caller->depth_times_rises / caller->rises;
            spread->caller = caller->key;
            spread->share = spread_share * fmin(1, caller->gain / gain);
        }
    }
    table_free(&callers.table);
    free(callers.of_location);
    return ok;
}

static bool add_stack(struct growing_stacks *stacks, const struct growth *growth,
                      const struct series *series, uint32_t finding, struct pace pace)
{
    int64_t gain = growth_gain(growth, series, pace.trend.first, pace.trend.last);
    return gain == 0 ||
           array_append(
               stacks,
               (struct growing_stack){
                   .callstack = series->key,
                   .finding = finding,
                   .gain = gain,
                   .bytes_per_second = rate_rounded((double)gain / fmax(pace.seconds, 1e-9)),
                   .last_bytes = growth->points.items[series->last_point].live_bytes,
               });
}

static bool add_stacks(struct growing_stacks *stacks, const finding_array *findings,
                       const struct spread *spread, const struct growth *growth,
                       struct sites *sites)
{
    /* Each holds 1 plus a finding, or 0. */
    size_t site_count = sites->table.count;
    uint32_t *of_site = allocate_zeroed(site_count, sizeof *of_site);
    bool ok = of_site != NULL;
    for (uint32_t i = 0; ok && i < findings->count; i++)
        of_site[findings->items[i].site] = i + 1;
    for (size_t i = 0; ok && i < growth->series.count; i++) {
        const struct series *series = growth_series(growth, i);
        uint32_t site;
        ok = sites_of_callstack(sites, series->key, &site);
        if (!ok || site >= site_count || of_site[site] == 0)
            continue;
        uint32_t finding = of_site[site] - 1;
        if (findings->items[finding].behavior <= BEHAVIOR_SUSPECT)
            ok = add_stack(stacks, growth, series, finding, findings->items[finding].pace);
        if (ok && spread_is_growing(spread) && spread->has_finding[finding])
            ok = add_stack(stacks, growth, series, NO_INDEX, spread->pace);
    }
    free(of_site);
    return ok;
}

static int compare_stacks(const void *a, const void *b)
{
    const struct growing_stack *left = a, *right = b;
    if (left->finding != right->finding)
        return COMPARE(left->finding, right->finding);
    return left->gain != right->gain ? COMPARE(right->gain, left->gain)
                                     : COMPARE(left->callstack, right->callstack);
}

static bool name_frames(struct growing_stack *growing, struct arena *arena, struct sites *sites)
{
    const struct dictionary *dictionary = &sites->trace->dictionary;
    struct stack stack = roles_trim(&sites->roles, sites->trace->stacks.items[growing->callstack]);
    size_t depth = 0;
    for (size_t at = 0; at < stack.depth; at++)
        depth += dictionary->locations.items[stack.locations[at]].line_count;
    uint32_t *frames = arena_allocate(arena, depth * sizeof *frames);
    if (!frames)
        return false;
    growing->frames = frames;
    for (size_t at = stack.depth; at-- > 0;) {
        const struct location *location = &dictionary->locations.items[stack.locations[at]];
        for (size_t i = 0; i < location->line_count; i++) {
            if (!sites_of_line(sites, stack.locations[at],
                               &dictionary_lines(dictionary, location)[i],
                               &frames[growing->depth++]))
                return false;
        }
    }
    return true;
}

void growing_stacks_free(struct growing_stacks *stacks)
{
    free(stacks->items);
    arena_free(&stacks->frames);
    *stacks = (struct growing_stacks){0};
}

bool growing_stacks_build(struct growing_stacks *stacks, finding_array *findings,
                          struct spread *spread, const struct growth *by_callstack,
                          struct sites *sites, size_t most)
{
    if (!add_stacks(stacks, findings, spread, by_callstack, sites) ||
        !find_caller(spread, stacks, sites))
        return false;
    array_sort(stacks, compare_stacks);
    uint32_t kept = 0;
    for (size_t i = 0; i < stacks->count; i++) {
        struct growing_stack stack = stacks->items[i];
        struct stack_range *range =
            stack.finding == NO_INDEX ? &spread->stacks : &findings->items[stack.finding].stacks;
        if (stack.gain < 0 || range->count == most)
            continue;
        if (!name_frames(&stack, &stacks->frames, sites))
            return false;
        if (range->count++ == 0)
            range->first = kept;
        stacks->items[kept++] = stack;
    }
    stacks->count = kept;
    return true;
}
