#include "analysis/growth.h"

#include "analysis/trend.h"
#include "profile/builder.h"
#include "profile/filter.h"
#include "store/records.h"

/* Beside each series, what is known of it since the last dump that was kept. */
struct running_total {
    int64_t live_bytes;
    int64_t allocated_bytes;
    int64_t allocated_count;
    bool is_touched;
    bool is_in_use;
};

struct tracker {
    struct growth *growth;
    struct sites *sites;
    const struct focus *focus;
    bool keeps_series;
    int64_t live_bytes;                 /* of all the series */
    ARRAY(struct running_total) totals; /* by series */
    index_array touched;                /* the series that changed since the last kept dump */
    index_array in_use;                 /* those that changed since a dump last stood alone */
};

static bool touch(struct tracker *tracker, uint32_t series)
{
    bool was_touched = tracker->totals.items[series].is_touched;
    tracker->totals.items[series].is_touched = true;
    return was_touched || array_append(&tracker->touched, series);
}

/* NULL if memory runs out. */
static struct running_total *total_of(struct tracker *tracker, uint32_t key)
{
    bool is_new;
    struct series *series = table_intern(&tracker->growth->series, &key, &is_new);
    if (!series)
        return NULL;
    if (is_new)
        series->first_point = series->last_point = NO_INDEX;
    uint32_t index = table_index_of(&tracker->growth->series, series);
    if ((index >= tracker->totals.count &&
         !array_append(&tracker->totals, (struct running_total){0})) ||
        !touch(tracker, index))
        return NULL;
    struct running_total *total = &tracker->totals.items[index];
    if (!total->is_in_use && !array_append(&tracker->in_use, index))
        return NULL;
    total->is_in_use = true;
    return total;
}

static bool start_from_zero(struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->in_use.count; i++) {
        uint32_t series = tracker->in_use.items[i];
        if (!touch(tracker, series))
            return false;
        tracker->totals.items[series] = (struct running_total){.is_touched = true};
    }
    tracker->in_use.count = 0;
    tracker->live_bytes = 0;
    return true;
}

static bool add_change(struct tracker *tracker, const struct heap_change *change)
{
    uint32_t key = (uint32_t)change->callstack;
    if (!focus_keeps(tracker->focus, key))
        return true;
    tracker->live_bytes += change->allocated_bytes - change->freed_bytes;
    if (!tracker->keeps_series)
        return true;
    if (tracker->sites && !sites_of_callstack(tracker->sites, key, &key))
        return false;
    struct running_total *total = total_of(tracker, key);
    if (!total)
        return false;
    total->live_bytes += change->allocated_bytes - change->freed_bytes;
    total->allocated_bytes += change->allocated_bytes;
    total->allocated_count += change->allocated_count;
    return true;
}

static bool add_native_dump(struct tracker *tracker, const struct dump *dump, struct error *error)
{
    struct heap_changes changes = heap_changes_of(tracker->growth->trace->store, dump, error);
    bool ok = true;
    for (struct heap_change change; ok && heap_changes_next(&changes, &change);)
        ok = add_change(tracker, &change);
    return heap_changes_end(&changes) && ok;
}

static bool add_java_dump(struct tracker *tracker, const struct dump *dump, struct error *error)
{
    struct profile profile = {.trace = tracker->growth->trace};
    index_array sites = {0};
    bool ok = builder_add_java_tree(dump, &profile, error) &&
              focus_apply(tracker->focus, &profile) &&
              sites_of_samples(tracker->sites, &profile, &sites);
    for (size_t i = 0; ok && i < sites.count; i++) {
        struct running_total *total = total_of(tracker, sites.items[i]);
        ok = total != NULL;
        if (!ok)
            break;
        total->live_bytes += profile.samples.items[i].values[VALUE_LIVE_BYTES];
        tracker->live_bytes += profile.samples.items[i].values[VALUE_LIVE_BYTES];
    }
    free(sites.items);
    profile_free(&profile);
    return ok;
}

static bool add_point(struct growth *growth, struct series *series, int64_t live_bytes)
{
    bool is_first = series->last_point == NO_INDEX;
    if (live_bytes == (is_first ? 0 : growth->points.items[series->last_point].live_bytes))
        return true;
    uint32_t point = (uint32_t)growth->points.count;
    if (!array_append(&growth->points,
                      (struct growth_point){(uint32_t)growth->dumps.count, NO_INDEX, live_bytes}))
        return false;
    *(is_first ? &series->first_point : &growth->points.items[series->last_point].next) = point;
    series->last_point = point;
    return true;
}

static bool keep_dump(struct tracker *tracker, uint32_t dump)
{
    struct growth *growth = tracker->growth;
    for (size_t i = 0; i < tracker->touched.count; i++) {
        struct running_total *total = &tracker->totals.items[tracker->touched.items[i]];
        struct series *series = table_at(&growth->series, tracker->touched.items[i]);
        total->is_touched = false;
        series->allocated_bytes = total->allocated_bytes;
        series->allocated_count = total->allocated_count;
        if (!add_point(growth, series, total->live_bytes))
            return false;
    }
    tracker->touched.count = 0;
    int64_t time_ns = growth->trace->dumps.items[dump].packet_time_ns;
    int64_t earliest_ns =
        growth->dumps.count > 0 ? growth->dumps.items[growth->dumps.count - 1].time_ns : 0;
    return array_append(&growth->dumps,
                        (struct growth_dump){dump, time_ns > earliest_ns ? time_ns : earliest_ns,
                                             tracker->live_bytes});
}

bool growth_build(struct growth *growth, const struct selection *selection, struct sites *sites,
                  uint32_t heap, struct error *error)
{
    const struct trace *trace = selection->trace;
    const struct trace_heap *row = &trace->heaps.items[heap];
    *growth = (struct growth){.trace = trace, .heap = heap, .series = TABLE_OF(struct series)};
    struct tracker tracker = {.growth = growth,
                              .sites = sites,
                              .focus = &selection->focus,
                              .keeps_series = row->dump_count >= TREND_LEAST_DUMPS};
    bool ok = true;
    for (uint32_t i = 0; ok && i < row->dump_count; i++) {
        const struct dump *dump = &trace_dumps(trace, row)[i];
        ok = (!dump->stands_alone || start_from_zero(&tracker)) &&
             (row->row.kind == T2P_KIND_HEAP ? add_native_dump(&tracker, dump, error)
                                             : add_java_dump(&tracker, dump, error)) &&
             (!filter_keeps_dump(&selection->filter, trace, dump) ||
              keep_dump(&tracker, row->first_dump + i));
    }
    free(tracker.totals.items);
    free(tracker.touched.items);
    free(tracker.in_use.items);
    return ok;
}

void growth_free(struct growth *growth)
{
    free(growth->dumps.items);
    table_free(&growth->series);
    free(growth->points.items);
    *growth = (struct growth){0};
}

int64_t growth_gain(const struct growth *growth, const struct series *series, size_t first,
                    size_t last)
{
    struct series_cursor cursor = {.next = series->first_point};
    int64_t before = growth_advance(growth, &cursor, first);
    return growth_advance(growth, &cursor, last) - before;
}

void growth_expand(const struct growth *growth, const struct series *series, int64_t *live_bytes)
{
    struct series_cursor cursor = {.next = series->first_point};
    for (size_t dump = 0; dump < growth->dumps.count; dump++)
        live_bytes[dump] = growth_advance(growth, &cursor, dump);
}
