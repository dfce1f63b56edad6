#include "cli/comparison.h"

#include "cli/describe.h"
#include "cli/input.h"
#include "cli/settings.h"
#include "lib/options.h"
#include "profile/filter.h"
#include "profile/unnamed.h"

/* Gives each side the options that select its dumps. */
static bool split_options(struct answer *answer, const struct t2p_options *given,
                          struct t2p_options options[SIDE_COUNT])
{
    const struct call *call = answer->call;
    struct error *error = &answer->error;
    bool is_one_trace = call->operands.count == 1;
    options[BEFORE] = options[AFTER] = *given;
    if (!call_check_exclusive(call, OPTION(TIMESTAMPS) | OPTION(DUMP), error) ||
        !call_check_exclusive(call, OPTION(TIMESTAMPS) | OPTION(BASE), error) ||
        !settings_read_dump(call, OPTION_BASE, &options[BEFORE].dump, error))
        return false;
    if (given->timestamp_count != 0 && given->timestamp_count != SIDE_COUNT)
        return wrong_call(error,
                          "diff takes two --timestamps: that of the dump before, and that of "
                          "the dump after");
    struct filter filter = options_filter(given);
    bool needs_dumps = is_one_trace || call_has(call, OPTION_BASE);
    uint32_t kinds_with_dumps = filter_kinds(&filter) & ~(uint32_t)T2P_KIND_PERF;
    if (needs_dumps && kinds_with_dumps == 0)
        return wrong_call(error, "perf samples have no dumps: diff compares those of two traces, "
                                 "and without --base");
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        if (needs_dumps)
            options[side].kinds = kinds_with_dumps;
        if (given->timestamp_count > 0) {
            options[side].timestamps_ns += side;
            options[side].timestamp_count = 1;
        }
    }
    if (is_one_trace && given->timestamp_count == 0 && !call_has(call, OPTION_BASE))
        options[BEFORE].dump = T2P_DUMP_FIRST;
    return true;
}

static bool select_side(struct compared_side *side, struct answer *answer,
                        struct t2p_options options)
{
    struct t2p_converter *converter = side->source->converter;
    if (options.dump == T2P_DUMP_ALL && options.timestamp_count == 0)
        options.dump = DUMP_LAST_IF_ANY;
    struct filter filter = options_filter(&options);
    bool ok = selection_build(&side->selection, &converter->trace, &filter, &converter->warnings,
                              &converter->error);
    return answer_adopt(answer, side->source, ok);
}

static bool warn_of_heap(struct answer *answer, const struct trace *trace, uint32_t heap,
                         const char *reason)
{
    struct buffer name = {0};
    describe_heap(&name, trace, heap);
    bool ok = warnings_add(&answer->warnings, "%s is left out: %s", buffer_text(&name), reason) &&
              !name.failed;
    buffer_free(&name);
    return ok;
}

/* Within one trace, a heap that lacks one of the dumps would seem to have appeared or vanished. */
static bool keep_heaps_with_both_dumps(struct comparison *comparison, struct answer *answer)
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
            uint32_t heap = selection->choices.items[i].heap;
            if (numbers[heap][BEFORE] == 0 || numbers[heap][AFTER] == 0)
                ok = warn_of_heap(answer, trace, heap, "it has only one of the two dumps");
            else if (numbers[heap][BEFORE] == numbers[heap][AFTER])
                ok = warn_of_heap(answer, trace, heap,
                                  trace->heaps.items[heap].dump_count == 1
                                      ? "it has only one dump"
                                      : "the dump before is also the dump after");
            else
                selection->choices.items[kept++] = selection->choices.items[i];
        }
        selection->choices.count = kept;
    }
    free(numbers);
    return ok;
}

static bool warn_of_lone_group(struct answer *answer, const struct compared_side *side,
                               const struct group *group)
{
    struct buffer name = {0};
    describe_group(&name, &side->selection, group);
    bool ok = warnings_add(&answer->warnings,
                           "%s: left out, since the other trace has nothing like it: %s",
                           side->source->name, buffer_text(&name)) &&
              !name.failed;
    buffer_free(&name);
    return ok;
}

/* Android 10 does not record that its one heap is malloc's. */
static void append_identity(struct buffer *out, const struct group *group)
{
    out->size = 0;
    buffer_printf(out, "%d%s", (int)group->kind,
                  strcmp(group->heap, "unknown") == 0 ? "libc.malloc" : group->heap);
}

static bool pair_groups(struct comparison *comparison, struct answer *answer)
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
                ok = warn_of_lone_group(answer, &comparison->sides[side], &groups->items[i]);
            else if (ok)
                comparison->pairs.items[pair].groups[side] = &groups->items[i];
        }
    }
    size_t kept = 0;
    for (size_t i = 0; ok && i < comparison->pairs.count; i++) {
        struct group_pair pair = comparison->pairs.items[i];
        enum side present = pair.groups[BEFORE] ? BEFORE : AFTER;
        if (pair.groups[BEFORE] && pair.groups[AFTER])
            comparison->pairs.items[kept++] = pair;
        else
            ok = warn_of_lone_group(answer, &comparison->sides[present], pair.groups[present]);
    }
    comparison->pairs.count = kept;
    string_pool_free(&identities);
    buffer_free(&identity);
    return ok;
}

static bool prepare_side(struct compared_side *side, struct answer *answer, bool warns_of_names)
{
    struct t2p_converter *converter = side->source->converter;
    return groups_find(&side->groups, &side->selection, true) &&
           builder_init(&side->builder, &side->selection) &&
           (!warns_of_names || !options_name_symbol_files(&converter->options) ||
            answer_adopt(
                answer, side->source,
                unnamed_libraries_warn(&side->selection, &converter->warnings, &converter->error)));
}

bool comparison_make(struct comparison *comparison, struct answer *answer,
                     const struct t2p_options *options)
{
    const struct call *call = answer->call;
    struct compared_side *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];
    bool is_one_trace = call->operands.count == 1;
    if (!is_one_trace && is_standard_stream(call_operand(call, 0)) &&
        is_standard_stream(call_operand(call, 1)))
        return wrong_call(&answer->error, "only one of the traces can be standard input");
    struct t2p_options of_side[SIDE_COUNT];
    if (!split_options(answer, options, of_side))
        return false;
    before->source = answer_read(answer, &of_side[BEFORE]);
    after->source =
        is_one_trace || !before->source ? before->source : answer_read(answer, &of_side[AFTER]);
    if (!after->source || !select_side(before, answer, of_side[BEFORE]) ||
        !select_side(after, answer, of_side[AFTER]) ||
        (is_one_trace && !keep_heaps_with_both_dumps(comparison, answer)) ||
        !prepare_side(before, answer, !is_one_trace) || !prepare_side(after, answer, true) ||
        !pair_groups(comparison, answer))
        return false;
    struct filter filter = options_filter(options);
    if (is_one_trace && filter_kinds(&filter) == ALL_KINDS &&
        before->selection.trace->threads.count > 0 &&
        !warnings_add(&answer->warnings, "the perf samples are left out, since they have no dumps; "
                                         "diff compares those of two traces"))
        return false;
    return comparison->pairs.count > 0 ||
           fail(&answer->error, T2P_ERROR_NO_PROFILE, "nothing to compare, as the warnings say; %s",
                is_one_trace ? "choose two dumps with --base and --dump, or name a second trace"
                             : "`" PROGRAM_NAME " info` shows what each trace holds");
}

void comparison_free(struct comparison *comparison)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        groups_free(&comparison->sides[side].groups);
        builder_free(&comparison->sides[side].builder);
        selection_free(&comparison->sides[side].selection);
    }
    free(comparison->pairs.items);
}
