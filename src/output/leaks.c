#include "output/leaks.h"

#include "output/describe.h"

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

static void print_findings_text(const struct leak_search *leaks, struct text_page *page,
                                const struct growth *growth, struct findings findings)
{
    enum behavior behavior = findings.items[0].behavior;
    text_page_break(page);
    text_page_line(page, "%s", behaviors[behavior].title);
    struct text_table table = {.indent = 2};
    if (behavior <= BEHAVIOR_SUSPECT)
        text_table_add_column(&table, "GROWTH", ALIGN_RIGHT);
    text_table_add_column(&table, "FIRST", ALIGN_RIGHT);
    text_table_add_column(&table, "PEAK", ALIGN_RIGHT);
    text_table_add_column(&table, "LAST", ALIGN_RIGHT);
    if (is_native(growth))
        text_table_add_column(&table, "ALLOCATED", ALIGN_RIGHT);
    text_table_add_column(&table, is_native(growth) ? "SITE" : "CLASS", ALIGN_LEFT);
    size_t shown = request_rows(leaks->request, findings.count);
    for (const struct finding *row = findings.items; row < findings.items + shown; row++) {
        if (behavior <= BEHAVIOR_SUSPECT)
            text_table_printf(&table, "%s/s", units_bytes(row->bytes_per_second).text);
        text_table_add(&table, units_bytes(row->first_bytes).text);
        text_table_add(&table, units_bytes(row->peak_bytes).text);
        text_table_add(&table, units_bytes(row->last_bytes).text);
        if (is_native(growth))
            text_table_add(&table, units_bytes(row->allocated_bytes).text);
        struct site_names names = sites_names(&leaks->sites, row->site);
        describe_site(page, &table, "", &names);
    }
    text_table_finish(&table, &page->out);
    if (shown < findings.count)
        text_page_line(page, "  (%s more; --limit 0 shows all)",
                       units_count((int64_t)(findings.count - shown)).text);
}

static void print_text(const struct leak_search *leaks, struct text_page *page,
                       const struct growth *growth, const finding_array *findings, const char *heap)
{
    size_t last = growth->dumps.count - 1;
    text_page_break(page);
    text_page_line(
        page, "%s: %zu dumps over %s; live bytes went from %s to %s", heap, last + 1,
        units_duration(growth->dumps.items[last].time_ns - growth->dumps.items[0].time_ns).text,
        units_bytes(dump_at(growth, 0)->live_bytes).text,
        units_bytes(dump_at(growth, last)->live_bytes).text);
    for (enum behavior behavior = 0; behavior < BEHAVIOR_COUNT; behavior++) {
        struct findings found = findings_of(findings, behavior);
        if (found.count > 0)
            print_findings_text(leaks, page, growth, found);
        else if (behavior == BEHAVIOR_LEAK)
            buffer_append_text(&page->out, "\nNo leak found\n");
    }
}

static void print_finding_json(const struct leak_search *leaks, struct json *json,
                               const struct growth *growth, const struct finding *finding,
                               int64_t *live_bytes)
{
    struct site_names names = sites_names(&leaks->sites, finding->site);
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

static bool print_json(const struct leak_search *leaks, struct json *json,
                       const struct growth *growth, const finding_array *findings)
{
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
        for (size_t i = 0; i < request_rows(leaks->request, found.count); i++)
            print_finding_json(leaks, json, growth, &found.items[i], live_bytes);
        json_end_array(json);
    }
    json_end_object(json);
    free(live_bytes);
    return true;
}

void leaks_write_text(const struct leak_search *leaks, struct text_page *page)
{
    for (size_t i = 0; i < leaks->heaps.count; i++) {
        const struct judged_heap *heap = &leaks->heaps.items[i];
        struct buffer name = {0};
        describe_heap(&name, heap->growth.trace, heap->growth.heap);
        print_text(leaks, page, &heap->growth, &heap->findings, buffer_text(&name));
        page->out.failed |= name.failed;
        buffer_free(&name);
    }
}

void leaks_write_json(const struct leak_search *leaks, struct json *json)
{
    json_begin_array(json, "heaps");
    for (size_t i = 0; i < leaks->heaps.count; i++)
        json->out->failed |= !print_json(leaks, json, &leaks->heaps.items[i].growth,
                                         &leaks->heaps.items[i].findings);
    json_end_array(json);
}
