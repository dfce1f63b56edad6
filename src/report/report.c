#include "report/report.h"

#include <stdio.h>

#include "base/text.h"
#include "report/dataset_json.h"
#include "report/detail.h"
#include "report/document.h"
#include "report/leak_cards.h"
#include "store/statistics.h"

/* The numbers that all datasets together should hold. */
enum {
    BUDGET = 2000000
};

struct writing {
    const struct report *report;
    struct report_contents *contents;
    struct error *error;
    struct document document;
    struct names names;
    struct leak_cards cards;
};

/* The smallest datasets go first, and what they leave of their share goes to the larger ones. */
static bool write_details(struct writing *writing)
{
    const dataset_array *datasets = &writing->contents->datasets;
    struct buffer text = {0};
    size_t left = BUDGET;
    bool ok = true;
    for (size_t i = datasets->count; ok && i-- > 0;) {
        char id[32];
        (void)snprintf(id, sizeof id, "dataset-%zu", i);
        size_t share = left / (i + 1), spent = share;
        text.size = 0;
        ok = detail_write(&datasets->items[i], &writing->names, &spent,
                          &(struct json){.out = &text}, writing->error) &&
             document_add_data(&writing->document, id, &text, writing->error);
        left -= spent < share ? spent : share;
    }
    buffer_free(&text);
    return ok;
}

/* A comparison's warning starts with its file's path, which a page that is shared must not hold. */
static void write_warning(const struct report *report, const char *warning, struct json *json)
{
    struct buffer text = {0};
    for (enum side side = BEFORE; report->names[BEFORE] && side < SIDE_COUNT; side++) {
        const char *path = report->names[side];
        if (text_starts_with(warning, path) && text_starts_with(warning + strlen(path), ": ")) {
            buffer_append_text(&text, side_words[side]);
            warning += strlen(path);
            break;
        }
    }
    buffer_append_text(&text, warning);
    json_take_text(json, NULL, &text);
}

static void write_overview(const struct report *report, struct json *json)
{
    const struct trace *trace = report->contents->trace;
    json_begin_array(json, "files");
    for (enum side side = report->names[BEFORE] ? BEFORE : AFTER; side < SIDE_COUNT; side++)
        json_text(json, NULL, text_base_name(report->names[side]));
    json_end_array(json);
    json_text(json, "version", T2P_VERSION);
    json_integer(json, "durationNs",
                 change_between(trace_statistic(trace, NO_INDEX, STAT_START_NS),
                                trace_statistic(trace, NO_INDEX, STAT_END_NS)));
    json_begin_array(json, "warnings");
    for (size_t i = 0; warnings_at(report->warnings, i); i++)
        write_warning(report, warnings_at(report->warnings, i), json);
    json_end_array(json);
    json_begin_array(json, "datasets");
    for (size_t i = 0; i < report->contents->datasets.count; i++)
        dataset_write_json(&report->contents->datasets.items[i], json);
    json_end_array(json);
}

/* The index comes last, since only then is it known which names are needed. */
static bool write_index(struct writing *writing)
{
    struct buffer text = {0};
    struct json index = {.out = &text};
    json_begin_object(&index, NULL);
    write_overview(writing->report, &index);
    bool ok = leak_cards_write(&writing->cards, &writing->names, &index) &&
              names_write(&writing->names, &index);
    json_end_object(&index);
    ok = ok && document_add_data(&writing->document, "index", &text, writing->error);
    buffer_free(&text);
    return ok;
}

bool report_write(const struct report *report, const struct sink *sink, struct error *error)
{
    struct writing writing = {.report = report,
                              .contents = report->contents,
                              .error = error,
                              .document = {.sink = sink, .workers = report->workers}};
    bool ok = names_init(&writing.names, report->contents->sites) &&
              leak_cards_choose(&writing.cards, report->contents) &&
              document_begin(&writing.document, error) && write_details(&writing) &&
              write_index(&writing) && document_end(&writing.document, error);
    leak_cards_free(&writing.cards);
    names_free(&writing.names);
    document_free(&writing.document);
    return ok;
}
