#include "trace/clocks.h"

#include "trace.pb.h"

enum {
    MAX_HOPS = 4,
    MAX_SNAPSHOT_CLOCKS = 128, /* there are no more ids than this */
    FIRST_PRIVATE_ID = 64,
    LAST_PRIVATE_ID = 127,
    /* Many clocks that share a neighbour and have no route make the searches quadratic. Once they
     * have taken this many steps in all, each one gives up early. */
    UNHURRIED_SEARCH_STEPS = 1 << 23,
    HURRIED_SEARCH_STEPS = 256,
};

/* One step between two clocks of a group, which are given as its columns. */
struct hop {
    uint32_t group;
    uint32_t from;
    uint32_t to;
};

struct route {
    struct hop hops[MAX_HOPS];
    uint32_t length;
};

struct clock_key {
    uint32_t id;
    struct clock_scope scope;
};

struct clock {
    struct clock_key key;
    uint64_t unit_ns;
    bool is_incremental;
    uint64_t latest_ns;        /* what an incremental reading is added to */
    bool went_backwards;       /* so a reading no longer picks out one snapshot */
    ARRAY(struct hop) columns; /* where it stands in groups; `to` is unused */

    struct route route;     /* to the trace's clock; of length 0 if there is none */
    uint32_t route_changes; /* clocks.changes when the route was looked for */
    uint32_t last_search;
};

struct group {
    struct digest key;
    index_array clocks;
    ARRAY(int64_t) values; /* a row for each snapshot, a column for each clock */
};

struct reading {
    uint32_t id;
    uint32_t clock;
    int64_t ns;
};

void clocks_init(struct clocks *clocks)
{
    *clocks = (struct clocks){
        .clocks = TABLE_OF(struct clock),
        .groups = TABLE_OF(struct group),
        .trace_clock_id = CLOCK_ID_BOOTTIME,
        .changes = 1,
    };
}

static struct clock *clock_at(const struct clocks *clocks, size_t index)
{
    return table_at(&clocks->clocks, index);
}

void clocks_free(struct clocks *clocks)
{
    for (size_t i = 0; i < clocks->clocks.count; i++)
        free(clock_at(clocks, i)->columns.items);
    for (size_t i = 0; i < clocks->groups.count; i++) {
        struct group *group = table_at(&clocks->groups, i);
        free(group->clocks.items);
        free(group->values.items);
    }
    table_free(&clocks->clocks);
    table_free(&clocks->groups);
}

static bool is_private(uint32_t id)
{
    return id >= FIRST_PRIVATE_ID && id <= LAST_PRIVATE_ID;
}

static struct clock *find_clock(struct clocks *clocks, struct clock_scope scope, uint32_t id)
{
    struct clock_key key = {id, {scope.machine, is_private(id) ? scope.sequence : 0}};
    if (clocks->clocks.count > 0 &&
        memcmp(&clock_at(clocks, clocks->last_used)->key, &key, sizeof key) == 0)
        return clock_at(clocks, clocks->last_used);
    bool added;
    struct clock *clock = table_intern(&clocks->clocks, &key, &added);
    if (!clock)
        return NULL;
    if (added)
        clock->unit_ns = 1;
    clocks->last_used = table_index_of(&clocks->clocks, clock);
    return clock;
}

static int compare_readings(const void *a, const void *b)
{
    return COMPARE(((const struct reading *)a)->id, ((const struct reading *)b)->id);
}

static struct group *find_group(struct clocks *clocks, const struct reading *readings, size_t count)
{
    uint32_t members[MAX_SNAPSHOT_CLOCKS];
    for (size_t i = 0; i < count; i++)
        members[i] = readings[i].clock;
    struct digest key = digest_of(members, count * sizeof *members);
    bool added;
    struct group *group = table_intern(&clocks->groups, &key, &added);
    if (!group || !added)
        return group;
    clocks->changes++;
    for (uint32_t i = 0; i < count; i++) {
        struct hop column = {.group = table_index_of(&clocks->groups, group), .from = i};
        if (!array_append(&group->clocks, members[i]) ||
            !array_append(&clock_at(clocks, members[i])->columns, column))
            return NULL;
    }
    return group;
}

/* The trace's own clock falls only where an earlier recording is joined to a later one. Packets
 * are converted as they come, so the group can start again. Dumps are converted at the end, when
 * their clock no longer tells the recordings apart. */
static void note_falls(struct clocks *clocks, struct group *group, const struct reading *readings)
{
    size_t count = group->clocks.count;
    const int64_t *before = &group->values.items[group->values.count - count];
    bool starts_again = false;
    for (size_t i = 0; i < count; i++)
        starts_again |= readings[i].id == clocks->trace_clock_id && readings[i].ns < before[i];
    for (size_t i = 0; i < count; i++) {
        if (readings[i].ns < before[i] &&
            (!starts_again || readings[i].id == CLOCK_ID_MONOTONIC_COARSE)) {
            struct clock *clock = clock_at(clocks, readings[i].clock);
            clocks->changes += !clock->went_backwards;
            clock->went_backwards = true;
        }
    }
    if (starts_again)
        group->values.count = 0;
}

static bool add_row(struct clocks *clocks, struct reading *readings, size_t count)
{
    qsort(readings, count, sizeof *readings, compare_readings);
    struct group *group = find_group(clocks, readings, count);
    if (!group)
        return false;
    if (group->values.count > 0)
        note_falls(clocks, group, readings);
    for (size_t i = 0; i < count; i++) {
        if (!array_append(&group->values, readings[i].ns))
            return false;
    }
    return true;
}

bool clocks_add_snapshot(struct clocks *clocks, struct clock_scope scope, struct span snapshot)
{
    ClockSnapshot header = {0};
    wire_decode(snapshot, ClockSnapshot_fields, &header);
    uint32_t primary = (uint32_t)header.primary_trace_clock;

    struct reading readings[MAX_SNAPSHOT_CLOCKS];
    size_t count = 0;
    struct cursor cursor = cursor_over(snapshot);
    for (struct span bytes;
         count < MAX_SNAPSHOT_CLOCKS && cursor_find(&cursor, ClockSnapshot_clocks_tag, &bytes);) {
        Clock entry = {0};
        if (!wire_decode(bytes, Clock_fields, &entry))
            continue;
        uint32_t id = (uint32_t)entry.clock_id;
        struct clock *clock = find_clock(clocks, scope, id);
        if (!clock)
            return false;
        clock->unit_ns = entry.unit_multiplier_ns ? entry.unit_multiplier_ns : 1;
        clock->is_incremental = entry.is_incremental && is_private(id);
        clock->latest_ns = entry.timestamp * clock->unit_ns;
        readings[count++] = (struct reading){id, clocks->last_used, (int64_t)clock->latest_ns};
        if (id == CLOCK_ID_BOOTTIME && primary == 0)
            primary = id;
    }
    if (primary != 0) {
        clocks->default_id = primary;
        if (!clocks->trace_clock_fixed)
            clocks->trace_clock_id = primary;
    }
    return count < 2 || add_row(clocks, readings, count);
}

/* A clock that the search has reached. */
struct visit {
    uint32_t id;
    uint32_t clock;
    struct route route;
};

typedef ARRAY(struct visit) visit_array;

static int compare_visits(const void *a, const void *b)
{
    const struct visit *left = a, *right = b;
    return left->id != right->id ? COMPARE(left->id, right->id)
                                 : COMPARE(left->clock, right->clock);
}

/* Queues the clocks one hop from `from`, lower ids first. */
static bool visit_neighbours(struct clocks *clocks, struct visit from, uint64_t step_limit,
                             visit_array *queue)
{
    const struct clock *clock = clock_at(clocks, from.clock);
    if (clock->went_backwards || from.route.length == MAX_HOPS)
        return true;
    size_t first = queue->count;
    for (size_t i = 0; i < clock->columns.count && clocks->search_steps < step_limit; i++) {
        struct hop hop = clock->columns.items[i];
        const struct group *group = table_at(&clocks->groups, hop.group);
        clocks->search_steps += group->clocks.count;
        for (hop.to = 0; hop.to < group->clocks.count; hop.to++) {
            struct clock *neighbour = clock_at(clocks, group->clocks.items[hop.to]);
            if (neighbour->last_search == clocks->searches)
                continue;
            neighbour->last_search = clocks->searches;
            struct visit visit = {neighbour->key.id, group->clocks.items[hop.to], from.route};
            visit.route.hops[visit.route.length++] = hop;
            if (!array_append(queue, visit))
                return false;
            if (visit.id == clocks->trace_clock_id)
                return true;
        }
    }
    qsort(queue->items + first, queue->count - first, sizeof *queue->items, compare_visits);
    return true;
}

/* Breadth first, so the route is a shortest one. */
static bool find_route(struct clocks *clocks, uint32_t index)
{
    struct clock *clock = clock_at(clocks, index);
    clock->route = (struct route){0};
    clock->route_changes = clocks->changes;
    clock->last_search = ++clocks->searches;
    uint64_t step_limit = clocks->search_steps + HURRIED_SEARCH_STEPS;
    if (clocks->search_steps < UNHURRIED_SEARCH_STEPS)
        step_limit = UINT64_MAX;
    visit_array queue = {0};
    bool ok = array_append(&queue, (struct visit){.id = clock->key.id, .clock = index});
    for (size_t next = 0; ok && next < queue.count && clock->route.length == 0; next++) {
        ok = visit_neighbours(clocks, queue.items[next], step_limit, &queue);
        if (queue.items[queue.count - 1].id == clocks->trace_clock_id)
            clock->route = queue.items[queue.count - 1].route;
    }
    free(queue.items);
    return ok;
}

/* Shifts by the last snapshot at or before the time, or else by the first. */
static int64_t take_hop(const struct clocks *clocks, struct hop hop, int64_t ns)
{
    const struct group *group = table_at(&clocks->groups, hop.group);
    size_t width = group->clocks.count;
    size_t row = 0;
    for (size_t past = group->values.count / width; past - row > 1;) {
        size_t middle = row + (past - row) / 2;
        if (group->values.items[middle * width + hop.from] <= ns)
            row = middle;
        else
            past = middle;
    }
    const int64_t *values = &group->values.items[row * width];
    return (int64_t)((uint64_t)ns - (uint64_t)values[hop.from] + (uint64_t)values[hop.to]);
}

bool clocks_convert(struct clocks *clocks, struct moment *moment)
{
    if (moment->clock == NO_INDEX)
        return true;
    clocks->trace_clock_fixed = true;
    const struct clock *clock = clock_at(clocks, moment->clock);
    if (clock->key.id != clocks->trace_clock_id) {
        bool cannot_improve = clock->route.length == 1 && !clock->went_backwards;
        if (!cannot_improve && clock->route_changes != clocks->changes &&
            !find_route(clocks, moment->clock))
            return false;
        if (clock->route.length == 0)
            return true;
        for (uint32_t i = 0; i < clock->route.length; i++)
            moment->ns = take_hop(clocks, clock->route.hops[i], moment->ns);
    }
    moment->clock = NO_INDEX;
    return true;
}

bool clocks_read(struct clocks *clocks, struct clock_scope scope, uint32_t clock_id,
                 uint64_t reading, struct moment *moment)
{
    if (clock_id == 0)
        clock_id = clocks->default_id;
    *moment = (struct moment){(int64_t)reading, NO_INDEX};
    if (clock_id == 0)
        return true;
    struct clock *clock = find_clock(clocks, scope, clock_id);
    if (!clock)
        return false;
    uint64_t ns = reading * clock->unit_ns;
    if (clock->is_incremental)
        ns = clock->latest_ns += ns;
    *moment = (struct moment){(int64_t)ns, clocks->last_used};
    return clocks_convert(clocks, moment);
}
