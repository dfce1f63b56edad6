#include "report/findings.h"

enum {
    MOST_LISTED = 40, /* of each behavior */
    MOST_POINTS = 50,
};

struct plotted_finding {
    struct finding finding;
    uint32_t source;
    struct source_site site;
    size_t point_count;
    struct {
        uint32_t step;
        int64_t live_bytes;
    } points[MOST_POINTS];
};

struct shortlist {
    ARRAY(struct plotted_finding) listed;
    int64_t count; /* listed or not */
};

/* Each point is the highest of its run of dumps, so that no peak is lost. */
static bool plot(struct plotted_finding *plotted, const struct growth *growth)
{
    size_t count = growth->dumps.count;
    int64_t *live_bytes = allocate_zeroed(count, sizeof *live_bytes);
    if (!live_bytes)
        return false;
    growth_expand(growth, growth_series(growth, plotted->finding.series), live_bytes);
    plotted->point_count = count < MOST_POINTS ? count : MOST_POINTS;
    for (uint32_t step = 0; step < count; step++) {
        size_t point = (size_t)((uint64_t)step * plotted->point_count / count);
        if (live_bytes[step] >= plotted->points[point].live_bytes) {
            plotted->points[point].step = step;
            plotted->points[point].live_bytes = live_bytes[step];
        }
    }
    free(live_bytes);
    return true;
}

/* Keeps the group's worst findings, in order. */
static bool consider(struct shortlist *group, const struct finding *finding, uint32_t source,
                     const struct growth *growth)
{
    group->count++;
    size_t place = group->listed.count;
    while (place > 0 &&
           finding_weight(&group->listed.items[place - 1].finding) < finding_weight(finding))
        place--;
    if (place == MOST_LISTED)
        return true;
    if (group->listed.count < MOST_LISTED &&
        !array_extend_to(&group->listed, group->listed.count + 1))
        return false;
    struct plotted_finding *at = &group->listed.items[place];
    memmove(at + 1, at, (group->listed.count - 1 - place) * sizeof *at);
    *at = (struct plotted_finding){
        .finding = *finding, .source = source, .site = {growth->heap, finding->site}};
    return plot(at, growth);
}

/* Writes why the heap cannot be judged, if it cannot. */
static bool judge(const struct source *source, uint32_t number, struct sites *sites,
                  struct shortlist *groups, struct json *json, struct error *error)
{
    struct growth growth;
    finding_array findings = {0};
    struct work work;
    bool ok = growth_build(&growth, source->selection, sites, source->heap, error);
    if (ok && leak_search_obstacle(&growth))
        json_text(json, NULL, leak_search_obstacle(&growth));
    else
        ok = ok && work_measure(&work, &growth) && findings_build(&findings, &growth, &work);
    for (size_t i = 0; ok && i < findings.count; i++)
        ok = consider(&groups[findings.items[i].behavior], &findings.items[i], number, &growth);
    free(findings.items);
    growth_free(&growth);
    return ok;
}

static bool write_finding(const struct plotted_finding *plotted, struct names *names,
                          struct json *json)
{
    const struct finding *finding = &plotted->finding;
    json_begin_object(json, NULL);
    json_integer(json, "source", plotted->source);
    bool ok = names_mention(&names->shown_sites, finding->site, json, "site");
    json_integer(json, "weight", finding_weight(finding));
    json_integer(json, "firstBytes", finding->first_bytes);
    json_integer(json, "lastBytes", finding->last_bytes);
    json_begin_array(json, "points");
    for (size_t i = 0; i < plotted->point_count; i++) {
        json_begin_array(json, NULL);
        json_integer(json, NULL, plotted->points[i].step);
        json_integer(json, NULL, plotted->points[i].live_bytes);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
    return ok;
}

static bool write_group(const struct shortlist *group, const char *key, struct names *names,
                        struct table *sites, struct json *json)
{
    bool ok = true;
    json_begin_object(json, key);
    json_integer(json, "count", group->count);
    json_begin_array(json, "listed");
    for (size_t i = 0; ok && i < group->listed.count; i++)
        ok = write_finding(&group->listed.items[i], names, json) &&
             table_intern(sites, &group->listed.items[i].site, NULL);
    json_end_array(json);
    json_end_object(json);
    return ok;
}

bool findings_write(const source_array *sources, struct names *names, struct table *sites,
                    struct json *json, struct error *error)
{
    static const char *const keys[BEHAVIOR_COUNT] = {
        [BEHAVIOR_LEAK] = "leak",           [BEHAVIOR_SUSPECT] = "suspect",
        [BEHAVIOR_TRANSIENT] = "transient", [BEHAVIOR_ONE_TIME] = "oneTime",
        [BEHAVIOR_CHURN] = "churn",
    };
    struct shortlist groups[BEHAVIOR_COUNT] = {0};
    bool ok = true;
    json_begin_array(json, "obstacles");
    for (uint32_t i = 0; ok && i < sources->count; i++) {
        if (sources->items[i].kind != T2P_KIND_PERF)
            ok = judge(&sources->items[i], i, names->sites, groups, json, error);
    }
    json_end_array(json);
    json_begin_object(json, "findings");
    for (enum behavior behavior = 0; behavior < BEHAVIOR_COUNT; behavior++) {
        ok = ok && write_group(&groups[behavior], keys[behavior], names, sites, json);
        free(groups[behavior].listed.items);
    }
    json_end_object(json);
    return ok;
}
