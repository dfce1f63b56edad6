#include "analysis/gate.h"

#include "store/statistics.h"

void gate_free(struct gate *gate)
{
    buffer_free(&gate->reason);
}

void gate_pass(struct gate *gate)
{
    if (gate->verdict == T2P_NO_VERDICT)
        gate->verdict = T2P_PASSED;
}

static void PRINTF_LIKE(3, 0)
    decide(struct gate *gate, enum t2p_verdict verdict, const char *format, va_list arguments)
{
    if (gate->verdict >= verdict)
        return;
    gate->verdict = verdict;
    gate->reason.size = 0;
    buffer_vprintf(&gate->reason, format, arguments);
}

void gate_doubt(struct gate *gate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(gate, T2P_UNDECIDED, format, arguments);
    va_end(arguments);
}

void gate_trip(struct gate *gate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(gate, T2P_TRIPPED, format, arguments);
    va_end(arguments);
}

const struct sample_type *gate_value(const struct threshold *threshold,
                                     const struct sample_types *types)
{
    const struct sample_type *ranked = &types->items[types->shown];
    if (threshold->quantity.dimension == DIMENSION_BYTES)
        return sample_type_is_bytes(ranked) ? ranked : NULL;
    if (threshold->quantity.dimension != DIMENSION_NANOSECONDS)
        return ranked;
    for (size_t i = 0; i < types->count; i++) {
        if (sample_type_is_time(&types->items[i]))
            return &types->items[i];
    }
    return NULL;
}

bool gate_is_exceeded(const struct threshold *threshold, int64_t amount, int64_t whole)
{
    if (threshold->quantity.dimension == DIMENSION_SHARE)
        return amount > 0 &&
               (whole <= 0 || (double)amount / (double)whole > threshold->quantity.amount);
    return (double)amount > threshold->quantity.amount;
}

void gate_doubt_cut_profiles(struct gate *gate, const struct trace *trace,
                             const struct group *group)
{
    static const char *const of_heaps[] = {STAT_OVERRAN, STAT_CORRUPTED, STAT_GUARDRAIL,
                                           STAT_CLIENT_ERROR, STAT_UNFINISHED_DUMP};
    for (size_t i = 0; i < group->choices.count; i++) {
        uint32_t process = group->choices.items[i]->process;
        bool is_cut = group->kind == T2P_KIND_PERF
                          ? trace_statistic(trace, NO_INDEX, STAT_PERF_GUARDRAIL_NS) != 0
                          : group->kind == T2P_KIND_JAVA_HEAP &&
                                trace_statistic(trace, process, STAT_INCOMPLETE_GRAPHS) != 0;
        for (size_t at = 0; group->kind == T2P_KIND_HEAP && at < COUNT_OF(of_heaps); at++)
            is_cut |= trace_statistic(trace, process, of_heaps[at]) != 0;
        if (!is_cut)
            continue;
        struct buffer name = {0};
        trace_append_process(trace, process, &name);
        gate_doubt(
            gate,
            "the profile of %s is not whole; the warnings say why, and how to record it again",
            buffer_text(&name));
        gate->reason.failed |= name.failed;
        buffer_free(&name);
    }
}

bool gate_finish(struct gate *gate, const struct threshold *threshold)
{
    if (threshold->text && gate->verdict == T2P_NO_VERDICT)
        gate_doubt(gate,
                   "no table is ranked in the unit of --fail-above %s; choose another value with "
                   "--value, or give a share or a bare number",
                   threshold->text);
    return !gate->reason.failed;
}
