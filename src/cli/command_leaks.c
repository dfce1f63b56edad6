/* leaks: the sites whose live bytes keep growing, and what the others do instead. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/leaks.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/describe.h"
#include "cli/rate.h"
#include "profile/filter.h"

enum {
    USUAL_ROWS = 10
};

static const struct {
    const char *key;
    const char *title;
} behaviors[BEHAVIOR_COUNT] = {
    [BEHAVIOR_LEAK] = {"leaks", "Leaks: they keep growing"},
    [BEHAVIOR_SUSPECT] = {"suspects",
                          "Suspects: they grow at the end, but not enough or not all along"},
    [BEHAVIOR_TRANSIENT] = {"transient", "Transient: they peak, and then free most of it"},
    [BEHAVIOR_ONE_TIME] = {"one_time", "One-time: they allocate, and then hold still"},
    [BEHAVIOR_CHURN] = {"churning", "Churning: they allocate and free all the time"},
};

struct inquiry {
    struct answer *answer;
    struct source *source;
    size_t heaps_judged;
    int64_t fastest_leak; /* in bytes a second; -1 if there is none */
};

/* The findings of one behavior. */
struct findings {
    const struct finding *items;
    size_t count;
};

static struct findings findings_of(const finding_array *all, enum behavior behavior)
{
    struct findings found = {0};
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].behavior == behavior && found.count++ == 0)
            found.items = &all->items[i];
    }
    return found;
}

static const struct dump *dump_at(const struct growth *growth, size_t index)
{
    return &growth->trace->dumps.items[growth->dumps.items[index].dump];
}

static bool is_native(const struct growth *growth)
{
    return growth->trace->heaps.items[growth->heap].row.kind == T2P_KIND_HEAP;
}

static void print_findings_text(const struct inquiry *inquiry, const struct growth *growth,
                                struct findings findings)
{
    struct answer *answer = inquiry->answer;
    enum behavior behavior = findings.items[0].behavior;
    answer_break(answer);
    answer_line(answer, "%s", behaviors[behavior].title);
    struct text_table table = {.indent = 2};
    if (behavior <= BEHAVIOR_SUSPECT)
        text_table_add_column(&table, "GROWTH", ALIGN_RIGHT);
    text_table_add_column(&table, "FIRST", ALIGN_RIGHT);
    text_table_add_column(&table, "PEAK", ALIGN_RIGHT);
    text_table_add_column(&table, "LAST", ALIGN_RIGHT);
    if (is_native(growth))
        text_table_add_column(&table, "ALLOCATED", ALIGN_RIGHT);
    text_table_add_column(&table, is_native(growth) ? "SITE" : "CLASS", ALIGN_LEFT);
    size_t shown = answer_rows(answer, findings.count);
    for (const struct finding *row = findings.items; row < findings.items + shown; row++) {
        if (behavior <= BEHAVIOR_SUSPECT)
            text_table_printf(&table, "%s/s", units_bytes(row->bytes_per_second).text);
        text_table_add(&table, units_bytes(row->first_bytes).text);
        text_table_add(&table, units_bytes(row->peak_bytes).text);
        text_table_add(&table, units_bytes(row->last_bytes).text);
        if (is_native(growth))
            text_table_add(&table, units_bytes(row->allocated_bytes).text);
        struct site_names names = sites_names(&inquiry->source->sites, row->site);
        describe_site(answer, &table, "", &names);
    }
    text_table_finish(&table, &answer->out);
    if (shown < findings.count)
        answer_line(answer, "  (%s more; --limit 0 shows all)",
                    units_count((int64_t)(findings.count - shown)).text);
}

static void print_text(const struct inquiry *inquiry, const struct growth *growth,
                       const finding_array *findings, const char *heap)
{
    struct answer *answer = inquiry->answer;
    size_t last = growth->dumps.count - 1;
    answer_break(answer);
    answer_line(
        answer, "%s: %zu dumps over %s; live bytes went from %s to %s", heap, last + 1,
        units_duration(growth->dumps.items[last].time_ns - growth->dumps.items[0].time_ns).text,
        units_bytes(dump_at(growth, 0)->live_bytes).text,
        units_bytes(dump_at(growth, last)->live_bytes).text);
    for (enum behavior behavior = 0; behavior < BEHAVIOR_COUNT; behavior++) {
        struct findings found = findings_of(findings, behavior);
        if (found.count > 0)
            print_findings_text(inquiry, growth, found);
        else if (behavior == BEHAVIOR_LEAK)
            buffer_append_text(&answer->out, "\nNo leak found\n");
    }
}

static void print_finding_json(const struct inquiry *inquiry, const struct growth *growth,
                               const struct finding *finding, int64_t *live_bytes)
{
    struct json *json = inquiry->answer->json;
    struct site_names names = sites_names(&inquiry->source->sites, finding->site);
    json_begin_object(json, NULL);
    describe_site_json(json, &names);
    if (finding->behavior <= BEHAVIOR_SUSPECT)
        json_integer(json, "bytes_per_second", finding->bytes_per_second);
    json_integer(json, "first_bytes", finding->first_bytes);
    json_integer(json, "peak_bytes", finding->peak_bytes);
    json_integer(json, "last_bytes", finding->last_bytes);
    if (is_native(growth)) {
        json_integer(json, "allocated_bytes", finding->allocated_bytes);
        json_integer(json, "allocated_count", finding->allocated_count);
    }
    if (finding->behavior == BEHAVIOR_LEAK) {
        growth_expand(growth, growth_series(growth, finding->series), live_bytes);
        json_begin_array(json, "live_bytes");
        for (size_t i = 0; i < growth->dumps.count; i++)
            json_integer(json, NULL, live_bytes[i]);
        json_end_array(json);
    }
    json_end_object(json);
}

static bool print_json(const struct inquiry *inquiry, const struct growth *growth,
                       const finding_array *findings)
{
    struct json *json = inquiry->answer->json;
    int64_t *live_bytes = allocate_zeroed(growth->dumps.count, sizeof *live_bytes);
    if (!live_bytes)
        return false;
    json_begin_object(json, NULL);
    describe_heap_json(json, growth->trace, growth->heap);
    json_begin_array(json, "dumps");
    for (size_t i = 0; i < growth->dumps.count; i++) {
        json_begin_object(json, NULL);
        json_integer(json, "dump", dump_at(growth, i)->number);
        json_timestamp(json, "taken_ns", growth->dumps.items[i].time_ns);
        json_integer(json, "live_bytes", dump_at(growth, i)->live_bytes);
        json_end_object(json);
    }
    json_end_array(json);
    for (enum behavior behavior = 0; behavior < BEHAVIOR_COUNT; behavior++) {
        struct findings found = findings_of(findings, behavior);
        json_begin_array(json, behaviors[behavior].key);
        for (size_t i = 0; i < answer_rows(inquiry->answer, found.count); i++)
            print_finding_json(inquiry, growth, &found.items[i], live_bytes);
        json_end_array(json);
    }
    json_end_object(json);
    free(live_bytes);
    return true;
}

static bool show_growth(struct inquiry *inquiry, const struct growth *growth, const char *heap)
{
    const char *obstacle = leaks_obstacle(growth);
    if (obstacle)
        return warnings_add(&inquiry->answer->warnings, "%s, with %zu dump%s, is not judged: %s",
                            heap, growth->dumps.count, plural(growth->dumps.count), obstacle);
    inquiry->heaps_judged++;
    finding_array findings = {0};
    bool ok = leaks_find(growth, &findings);
    struct findings leaks = findings_of(&findings, BEHAVIOR_LEAK);
    if (leaks.count > 0 && leaks.items[0].bytes_per_second > inquiry->fastest_leak)
        inquiry->fastest_leak = leaks.items[0].bytes_per_second;
    if (ok && inquiry->answer->json)
        ok = print_json(inquiry, growth, &findings);
    else if (ok)
        print_text(inquiry, growth, &findings, heap);
    free(findings.items);
    return ok;
}

static bool show_heap(struct inquiry *inquiry, uint32_t heap)
{
    struct t2p_converter *converter = inquiry->source->converter;
    struct buffer name = {0};
    describe_heap(&name, &converter->trace, heap);
    struct growth growth;
    bool ok = growth_build(&growth, &inquiry->source->sites, heap, &converter->filter,
                           &inquiry->answer->error) &&
              show_growth(inquiry, &growth, buffer_text(&name)) && !name.failed;
    growth_free(&growth);
    buffer_free(&name);
    return ok;
}

static bool show_heaps(struct inquiry *inquiry)
{
    struct answer *answer = inquiry->answer;
    const struct t2p_converter *converter = inquiry->source->converter;
    const struct trace *trace = &converter->trace;
    if (answer->json)
        json_begin_array(answer->json, "heaps");
    for (uint32_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (heap->has_samples && filter_keeps_heap(&converter->filter, trace, &heap->row) &&
            !show_heap(inquiry, i))
            return false;
    }
    if (answer->json)
        json_end_array(answer->json);
    if (inquiry->heaps_judged > 0)
        return true;
    answer->failed_file = inquiry->source->name;
    return fail(&answer->error, T2P_ERROR_NO_PROFILE,
                "no heap can be judged for leaks, as the warnings say; `" PROGRAM_NAME
                " top` shows what one dump holds, and `" PROGRAM_NAME " diff` compares two");
}

static enum exit_status run_leaks(const struct call *call, const struct t2p_options *given)
{
    struct t2p_options options = *given;
    if (options.kinds == 0)
        options.kinds = T2P_KIND_HEAP | T2P_KIND_JAVA_HEAP;
    const char *gate = call_value(call, OPTION_FAIL_ABOVE);
    double most_bytes_per_second = INFINITY;
    struct answer answer;
    struct inquiry inquiry = {.answer = &answer, .fastest_leak = -1};
    bool ok = answer_begin(&answer, call, USUAL_ROWS) &&
              (!gate || rate_parse(gate, &most_bytes_per_second, &answer.error)) &&
              (inquiry.source = answer_read(&answer, &options)) &&
              answer_select(&answer, inquiry.source,
                            options.timestamp_count > 0 ? T2P_DUMP_ALL : T2P_DUMP_LAST) &&
              show_heaps(&inquiry);
    /* A rate is rounded, and no leak is as slow as 0. */
    bool is_tripped = inquiry.fastest_leak >= 0 &&
                      fmax((double)inquiry.fastest_leak, DBL_MIN) > most_bytes_per_second;
    if (answer.json && gate)
        json_bool(answer.json, "failed", is_tripped);
    enum exit_status status = answer_finish(&answer, ok);
    if (status != EXIT_DONE || !is_tripped)
        return status;
    say_note("a leak grows by %" PRId64 " bytes a second, which is over --fail-above %s",
             inquiry.fastest_leak, gate);
    return EXIT_GATE_TRIPPED;
}

const struct command command_leaks = {
    .name = "leaks",
    .operands = "[TRACE]",
    .summary = "find the sites whose memory keeps growing",
    .most_operands = 1,
    .options = OPTION(ALLOC) | OPTION(JAVA_HEAP) | OPTION(PID) | OPTION(PROCESS) | OPTION(HEAP) |
               OPTION(TIMESTAMPS) | OPTION(FROM) | OPTION(TO) | NAMING_OPTIONS | LOADING_OPTIONS |
               OPTION(SKIP) | OPTION(LIMIT) | OPTION(FAIL_ABOVE) | OPTION(JSON),
    .run = run_leaks,
};
