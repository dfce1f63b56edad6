#include "analysis/gate.h"

#include "analysis/recording_gaps.h"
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

double gate_kept_share(const struct trace *trace)
{
    double kept = (double)trace_statistic(trace, NO_INDEX, STAT_PERF_USED);
    double lost = (double)trace_statistic(trace, NO_INDEX, STAT_PERF_KERNEL_RECORDS_LOST) +
                  (double)trace_statistic(trace, NO_INDEX, STAT_PERF_QUEUE_FULL) +
                  (double)trace_statistic(trace, NO_INDEX, STAT_PERF_UNRESOLVED);
    return lost > 0 ? kept / (kept + lost) : 1;
}

static const char *gap_in_samples(const struct trace *trace, double wanted_share)
{
    if (trace_statistic(trace, NO_INDEX, STAT_PERF_GUARDRAIL_NS) != 0)
        return "traced_perf stopped early, at its guardrail; record with a larger "
               "max_daemon_memory_kb";
    if (trace_statistic(trace, NO_INDEX, STAT_CHUNKS_DISCARDED) != 0)
        return "a trace buffer filled up before the end; record with a larger buffer (size_kb)";
    if (gate_kept_share(trace) < 0.9 * wanted_share)
        return "over a tenth of the samples were lost; sample less often, or record with larger "
               "buffers";
    return NULL;
}

void gate_doubt_gaps(struct gate *gate, const struct selection *selection, uint32_t kinds,
                     double wanted_share, const char *name)
{
    if (kinds == 0)
        return;
    struct filter judged = selection->filter;
    filter_need(&judged, kinds, "");
    struct warnings gaps = {0};
    gate->reason.failed |= !recording_gaps_list(selection->trace, &judged, &gaps);
    const char *gap = warnings_at(&gaps, 0);
    if (!gap && (kinds & T2P_KIND_PERF))
        gap = gap_in_samples(selection->trace, wanted_share);
    if (gap)
        gate_doubt(gate, "%s%s%s", name ? name : "", name ? ": " : "", gap);
    warnings_free(&gaps);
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
