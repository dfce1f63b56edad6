#include "analysis/comparison.h"

#include "analysis/titles.h"

const char *const side_words[SIDE_COUNT] = {"before", "after"};

bool comparison_prepare(struct request *request, struct error *error)
{
    struct filter *filter = &request->filter;
    if (filter->timestamp_count > 0 &&
        (filter->dump != T2P_DUMP_ALL || request->base != T2P_DUMP_ALL))
        return fail(error, T2P_ERROR_USAGE, "--%s and --timestamps do not go together",
                    request->base != T2P_DUMP_ALL ? "base" : "dump");
    if (filter->timestamp_count != 0 && filter->timestamp_count != SIDE_COUNT)
        return fail(
            error, T2P_ERROR_USAGE,
            "diff takes two --timestamps: that of the dump before, and that of the dump after");
    if (!request->before)
        filter_need(filter, T2P_KIND_HEAP | T2P_KIND_JAVA_HEAP,
                    "diff compares perf samples only between two traces; in one trace it needs "
                    "heap or Java dumps");
    else if (request->base != T2P_DUMP_ALL)
        filter_need(filter, T2P_KIND_HEAP | T2P_KIND_JAVA_HEAP,
                    "--base selects heap and Java dumps");
    return true;
}

static struct filter filter_of_side(const struct request *request, enum side side)
{
    struct filter filter = request->filter;
    if (filter.timestamp_count > 0) {
        filter.timestamps_ns += side;
        filter.timestamp_count = 1;
    } else if (side == BEFORE && request->base != T2P_DUMP_ALL) {
        filter.dump = request->base;
    } else if (side == BEFORE && !request->before) {
        filter.dump = T2P_DUMP_FIRST;
    }
    return filter_with_last_dump(filter);
}

/* With two traces, each warning and error says which one it is about. */
static bool select_side(struct compared_side *side, const struct trace *trace, struct filter filter,
                        struct warnings *warnings, struct error *error)
{
    if (!side->name)
        return request_select(&side->selection, trace, &filter, warnings, error);
    struct warnings own = {0};
    struct error cause = {0};
    bool ok = request_select(&side->selection, trace, &filter, &own, &cause) ||
              fail(error, error_settle(&cause), "%s: %s", side->name, cause.message);
    for (size_t i = 0; warnings_at(&own, i); i++)
        ok &= warnings_add(warnings, "%s: %s", side->name, warnings_at(&own, i));
    warnings_free(&own);
    return ok;
}

static bool note_dump(struct comparison *comparison, enum side side, const struct choice *choice)
{
    return array_append(&comparison->leftovers, (struct leftover){side, NULL, *choice});
}

static bool warn_of_heap(struct warnings *warnings, const struct trace *trace, uint32_t heap,
                         const char *reason)
{
    struct buffer name = {0};
    describe_heap(&name, trace, heap);
    bool ok =
        warnings_add(warnings, "%s is left out: %s", buffer_text(&name), reason) && !name.failed;
    buffer_free(&name);
    return ok;
}

/* Within one trace, a heap that lacks one of the dumps would seem to have appeared or vanished. */
static bool keep_heaps_with_both_dumps(struct comparison *comparison, struct warnings *warnings)
{
    const struct trace *trace = comparison->sides[BEFORE].selection.trace;
    uint32_t(*numbers)[SIDE_COUNT] = allocate_zeroed(trace->heaps.count, sizeof *numbers);
    bool ok = numbers != NULL;
    for (enum side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        const struct selection *selection = &comparison->sides[side].selection;
        for (size_t i = 0; i < selection->choices.count; i++)
            numbers[selection->choices.items[i].heap][side] =
                selection->choices.items[i].summary.dump;
    }
    for (enum side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        struct selection *selection = &comparison->sides[side].selection;
        size_t kept = 0;
        for (size_t i = 0; ok && i < selection->choices.count; i++) {
            const struct choice *choice = &selection->choices.items[i];
            uint32_t heap = choice->heap;
            if (numbers[heap][BEFORE] == 0 || numbers[heap][AFTER] == 0)
                ok = warn_of_heap(warnings, trace, heap, "it has only one of the two dumps") &&
                     note_dump(comparison, side, choice);
            else if (numbers[heap][BEFORE] != numbers[heap][AFTER])
                selection->choices.items[kept++] = *choice;
            else if (trace->heaps.items[heap].dump_count > 1)
                ok = warn_of_heap(warnings, trace, heap, "the dump before is also the dump after");
            else /* heapprofd counts from 0, so all that a native heap holds is growth */
                ok = warn_of_heap(warnings, trace, heap, "it has only one dump") &&
                     (side == BEFORE || choice->summary.kind != T2P_KIND_HEAP ||
                      note_dump(comparison, side, choice));
        }
        selection->choices.count = kept;
    }
    free(numbers);
    return ok;
}

static bool leave_out_group(struct comparison *comparison, enum side which,
                            const struct group *group, struct warnings *warnings)
{
    const struct compared_side *side = &comparison->sides[which];
    struct buffer name = {0};
    describe_group(&name, &side->selection, group);
    bool ok = warnings_add(warnings, "%s: left out, since the other trace has nothing like it: %s",
                           side->name, buffer_text(&name)) &&
              !name.failed;
    buffer_free(&name);
    return ok &&
           array_append(&comparison->leftovers, (struct leftover){.side = which, .group = group});
}

/* Android 10 does not record that its one heap is malloc's. */
static void append_identity(struct buffer *out, const struct group *group)
{
    out->size = 0;
    buffer_printf(out, "%d%s", (int)group->kind,
                  strcmp(group->heap, "unknown") == 0 ? "libc.malloc" : group->heap);
    if (group->event)
        buffer_printf(out, "%s\n%s", group->event->name, group->event->unit);
}

static bool is_any_event(const struct perf_event *event)
{
    return event != NULL;
}

static bool is_cpu_event(const struct perf_event *event)
{
    return event && event->is_cpu_time;
}

static bool is_cpu_clock(const struct perf_event *event)
{
    return is_cpu_event(event) && perf_event_is_clock(event);
}

static bool is_off_cpu_event(const struct perf_event *event)
{
    return event && event->is_off_cpu;
}

/* Each tool has its own names for events. Two are paired if each is the only one of its side that
 * `fits`. */
static void pair_only_events(struct comparison *comparison, bool (*fits)(const struct perf_event *))
{
    struct group_pair *found[SIDE_COUNT] = {0};
    size_t count = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        struct group_pair *pair = &comparison->pairs.items[i];
        for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
            if (pair->groups[side] && fits(pair->groups[side]->event)) {
                found[side] = pair;
                count++;
            }
        }
    }
    if (count == SIDE_COUNT && found[BEFORE] && found[AFTER] && !found[BEFORE]->groups[AFTER] &&
        !found[AFTER]->groups[BEFORE]) {
        found[BEFORE]->groups[AFTER] = found[AFTER]->groups[AFTER];
        found[AFTER]->groups[AFTER] = NULL;
    }
}

static bool pair_groups(struct comparison *comparison, struct warnings *warnings)
{
    struct string_pool identities = {0};
    struct buffer identity = {0};
    bool ok = true;
    for (enum side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        const group_array *groups = &comparison->sides[side].groups;
        for (size_t i = 0; ok && i < groups->count; i++) {
            append_identity(&identity, &groups->items[i]);
            uint32_t pair = identity.failed
                                ? NO_INDEX
                                : string_pool_intern(&identities, buffer_span(&identity));
            ok = pair != NO_INDEX && array_extend_to(&comparison->pairs, (size_t)pair + 1);
            if (ok && comparison->pairs.items[pair].groups[side])
                ok = leave_out_group(comparison, side, &groups->items[i], warnings);
            else if (ok)
                comparison->pairs.items[pair].groups[side] = &groups->items[i];
        }
    }
    pair_only_events(comparison, is_cpu_clock);
    pair_only_events(comparison, is_cpu_event);
    pair_only_events(comparison, is_off_cpu_event);
    pair_only_events(comparison, is_any_event);
    size_t kept = 0;
    for (size_t i = 0; ok && i < comparison->pairs.count; i++) {
        struct group_pair pair = comparison->pairs.items[i];
        if (!pair.groups[BEFORE] && !pair.groups[AFTER])
            continue;
        enum side present = pair.groups[BEFORE] ? BEFORE : AFTER;
        if (pair.groups[BEFORE] && pair.groups[AFTER])
            comparison->pairs.items[kept++] = pair;
        else
            ok = leave_out_group(comparison, present, pair.groups[present], warnings);
    }
    comparison->pairs.count = kept;
    string_pool_free(&identities);
    buffer_free(&identity);
    return ok;
}

static bool note_unused_samples(const struct trace *trace, struct filter filter,
                                struct warnings *warnings)
{
    memset(filter.needs, 0, sizeof filter.needs);
    return trace->threads.count == 0 || filter.value || filter_kinds(&filter) != ALL_KINDS ||
           warnings_add(warnings, "the perf samples are left out, since they have no dumps; diff "
                                  "compares those of two traces");
}

bool comparison_make(struct comparison *comparison, const struct trace *trace,
                     const struct request *request, struct warnings *warnings, struct error *error)
{
    bool is_one_trace = !request->before;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        struct compared_side *compared = &comparison->sides[side];
        const struct trace *own = side == BEFORE && request->before ? request->before : trace;
        compared->name = is_one_trace ? NULL : request->trace_names[side];
        /* In one trace, what the earlier dump lacks in names the later one lacks too. */
        struct filter filter = filter_of_side(request, side);
        if (!(is_one_trace && side == BEFORE
                  ? filter_warnings(&filter, own, warnings, error) &&
                        selection_build(&compared->selection, own, &filter, warnings, error)
                  : select_side(compared, own, filter, warnings, error)) ||
            !sites_init(&compared->sites, own, request->skips))
            return false;
    }
    if (is_one_trace && !keep_heaps_with_both_dumps(comparison, warnings))
        return false;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        struct compared_side *compared = &comparison->sides[side];
        if (!groups_find(&compared->groups, &compared->selection, true) ||
            !builder_init(&compared->builder, &compared->selection))
            return false;
    }
    if (!pair_groups(comparison, warnings) ||
        (is_one_trace && !note_unused_samples(trace, request->filter, warnings)))
        return false;
    return comparison->pairs.count > 0 ||
           fail(error, T2P_ERROR_NO_PROFILE, "nothing to compare, as the warnings say; %s",
                is_one_trace ? "choose two dumps with --base and --dump, or name a second trace"
                             : "`trace_to_text info` shows what each trace holds");
}

void comparison_free(struct comparison *comparison)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        groups_free(&comparison->sides[side].groups);
        builder_free(&comparison->sides[side].builder);
        sites_free(&comparison->sides[side].sites);
        selection_free(&comparison->sides[side].selection);
    }
    free(comparison->pairs.items);
    free(comparison->leftovers.items);
}

void comparison_describe_side(struct buffer *out, const struct comparison *comparison,
                              struct group_pair pair, enum side side)
{
    const struct compared_side *compared = &comparison->sides[side];
    buffer_printf(out, "%s: ", side_words[side]);
    if (compared->name)
        buffer_printf(out, "%s, ", compared->name);
    describe_group(out, &compared->selection, pair.groups[side]);
}
