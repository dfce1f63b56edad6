#include "report/report.h"

#include <stdio.h>

#include "report/detail.h"
#include "report/document.h"
#include "report/findings.h"
#include "store/statistics.h"

/* The numbers that all sources together should hold. */
enum {
    BUDGET = 2000000
};

struct writing {
    const struct report *report;
    const struct sink *sink;
    struct error *error;
    source_array sources;
    struct names names;
    struct table found_sites;
};

/* The smallest sources go first, and what they leave of their share goes to the larger ones. */
static bool write_details(struct writing *writing)
{
    struct buffer text = {0};
    size_t left = BUDGET;
    bool ok = true;
    for (size_t i = writing->sources.count; ok && i-- > 0;) {
        char id[32];
        (void)snprintf(id, sizeof id, "source-%zu", i);
        size_t share = left / (i + 1), spent = share;
        text.size = 0;
        ok = detail_write(&writing->sources.items[i], &writing->names, &writing->found_sites,
                          &spent, &(struct json){.out = &text}, writing->error) &&
             document_add_data(writing->sink, id, &text, writing->error);
        left -= spent < share ? spent : share;
    }
    buffer_free(&text);
    return ok;
}

static bool describe_trace(const struct writing *writing, struct json *json)
{
    const struct report *report = writing->report;
    const struct trace *trace = report->selection->trace;
    json_text(json, "name", report->title);
    json_text(json, "version", T2P_VERSION);
    json_integer(json, "durationNs",
                 trace_statistic(trace, NO_INDEX, STAT_END_NS) -
                     trace_statistic(trace, NO_INDEX, STAT_START_NS));
    json_begin_array(json, "warnings");
    for (size_t i = 0; warnings_at(report->warnings, i); i++)
        json_text(json, NULL, warnings_at(report->warnings, i));
    json_end_array(json);
    bool ok = true;
    json_begin_array(json, "sources");
    for (size_t i = 0; ok && i < writing->sources.count; i++)
        ok = source_describe(&writing->sources.items[i], json, writing->error);
    json_end_array(json);
    return ok;
}

/* The index comes last, since only then is it known which names are needed. */
static bool write_data(struct writing *writing)
{
    struct buffer text = {0};
    struct json index = {.out = &text};
    json_begin_object(&index, NULL);
    bool ok = describe_trace(writing, &index) &&
              findings_write(&writing->sources, &writing->names, &writing->found_sites, &index,
                             writing->error) &&
              write_details(writing) && names_write(&writing->names, &index);
    if (ok) {
        json_end_object(&index);
        ok = document_add_data(writing->sink, "index", &text, writing->error);
    }
    buffer_free(&text);
    return ok;
}

bool report_write(const struct report *report, const struct sink *sink, struct error *error)
{
    struct writing writing = {.report = report,
                              .sink = sink,
                              .error = error,
                              .found_sites = TABLE_OF_KEYS(struct source_site)};
    bool ok = names_init(&writing.names, report->sites) &&
              sources_list(&writing.sources, report->selection, error) &&
              document_begin(sink, error) && write_data(&writing) && document_end(sink, error);
    names_free(&writing.names);
    free(writing.sources.items);
    table_free(&writing.found_sites);
    return ok;
}
