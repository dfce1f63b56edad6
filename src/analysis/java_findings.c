#include "analysis/java_findings.h"

static void judge_class(struct finding *finding, const struct growth *growth)
{
    const struct series *series = growth_series(growth, finding->series);
    size_t last = growth->dumps.count - 1;
    int64_t gain = finding->last_bytes - finding->first_bytes;
    if (finding->behavior <= BEHAVIOR_SUSPECT || gain <= 0)
        return;
    double seconds = (double)growth_duration_ns(growth) / 1e9, rate = (double)gain / seconds;
    if (growth->dumps.count >= TREND_LEAST_DUMPS) {
        /* One late step may be a lazy load, so it gets no pace that a gate would weigh. */
        if (finding->deepest_fall > 0 || growth_gain(growth, series, last / 2, last) == 0)
            return;
        finding->pace = (struct pace){{TREND_RECENT, .last = last}, seconds};
    } else {
        bool is_steady =
            finding->deepest_fall == 0 && growth_gain(growth, series, last - 1, last) > 0;
        finding->pace =
            (struct pace){{is_steady ? TREND_GROWING : TREND_SLOWING, rate, .last = last}, seconds};
    }
    finding->behavior =
        finding->pace.trend.kind == TREND_GROWING ? BEHAVIOR_LEAK : BEHAVIOR_SUSPECT;
    finding->bytes_per_second = rate_rounded(rate);
}

void java_findings_judge(finding_array *findings, const struct growth *growth)
{
    for (size_t i = 0; i < findings->count; i++)
        judge_class(&findings->items[i], growth);
    findings_sort(findings);
}

static struct java_dump graph_of(const struct growth *growth, size_t index)
{
    uint32_t dump = growth->dumps.items[index].dump;
    return (struct java_dump){growth->trace, dump, dump};
}

static bool compare_graphs(struct java_growth *compared, struct java_dump first,
                           struct java_dump last, struct error *error)
{
    return retention_add_dumps(&compared->before, first.trace, first.first, first.last, true,
                               error) &&
           retention_add_dumps(&compared->after, last.trace, last.first, last.last, true, error) &&
           java_growth_finish(compared);
}

static void blame(struct finding *finding, const struct class_growth *class,
                  const struct growth *growth)
{
    double gain = (double)finding->last_bytes - (double)finding->first_bytes;
    double rate = finding->pace.trend.bytes_per_second > 0
                      ? finding->pace.trend.bytes_per_second
                      : gain * 1e9 / (double)growth_duration_ns(growth);
    finding->java = class;
    finding->blamed_bytes = class->blamed_bytes;
    finding->blamed_per_second =
        rate_rounded(gain > 0 ? rate * (double)class->blamed_bytes / gain : rate);
}

bool java_findings_explain(finding_array *findings, struct java_growth *compared,
                           const struct growth *growth, const struct sites *sites, size_t limit,
                           struct error *error)
{
    struct java_dump first = graph_of(growth, 0), last = graph_of(growth, growth->dumps.count - 1);
    if (findings->count == 0 || findings->items[0].behavior > BEHAVIOR_SUSPECT)
        return true;
    if (!compare_graphs(compared, first, last, error))
        return false;
    for (size_t i = 0; i < findings->count && findings->items[i].behavior <= BEHAVIOR_SUSPECT;
         i++) {
        const char *name = sites_names(sites, findings->items[i].site).function;
        if (java_growth_of(compared, name))
            blame(&findings->items[i], java_growth_of(compared, name), growth);
    }
    findings_sort(findings);

    struct string_pool shown = {0};
    bool ok = true;
    for (enum behavior behavior = BEHAVIOR_LEAK; behavior <= BEHAVIOR_SUSPECT; behavior++) {
        struct finding_span found = findings_of(findings, behavior);
        for (size_t i = 0; ok && i < found.count && i < limit && i < MOST_EXPLAINED_CLASSES; i++) {
            const char *name = sites_names(sites, found.items[i].site).function;
            ok = string_pool_intern(&shown, span_of_text(name)) != NO_INDEX;
        }
    }
    ok = ok && java_growth_find_paths(compared, first, last, &shown, error);
    string_pool_free(&shown);
    return ok;
}
