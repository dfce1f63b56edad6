#include "output/describe.h"
#include "output/leaks.h"
#include "output/root_path.h"
#include "output/sparkline.h"

static const char *const titles[BEHAVIOR_COUNT] = {
    [BEHAVIOR_LEAK] = "Leaks: they keep growing",
    [BEHAVIOR_SUSPECT] = "Suspects: their growth is slight, slowing or too recent to tell",
    [BEHAVIOR_TRANSIENT] = "Transient: they peak, and then free most of it",
    [BEHAVIOR_ONE_TIME] = "One-time: they allocate, and then hold still",
    [BEHAVIOR_CHURN] = "Churning: they allocate and free all the time",
};

/* One heap's part of the page. */
struct section {
    const struct leak_search *search;
    const struct judged_heap *heap;
    struct text_page *page;
    int64_t *live_bytes; /* room for one history */
};

static void write_site_line(const struct section *section, size_t indent, const char *prefix,
                            const struct site_names *names)
{
    struct text_table table = {.indent = indent};
    text_table_add_column(&table, "", ALIGN_LEFT);
    describe_site(section->page, &table, prefix, names);
    text_table_finish(&table, &section->page->out);
}

static void write_stacks(const struct section *section, struct stack_range range)
{
    for (size_t i = range.first; i < range.first + range.count; i++) {
        const struct growing_stack *stack = &section->heap->stacks.items[i];
        text_page_line(section->page, "    %s/s, %s at the end",
                       units_bytes(stack->bytes_per_second).text,
                       units_bytes(stack->last_bytes).text);
        for (size_t at = 0; at < stack->depth; at++) {
            struct site_names names = sites_names(&section->search->sites, stack->frames[at]);
            write_site_line(section, 6, "", &names);
        }
    }
}

static void write_stacks_of(const struct section *section, struct finding_span findings)
{
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].stacks.count == 0)
            continue;
        struct site_names names = sites_names(&section->search->sites, findings.items[i].site);
        text_page_break(section->page);
        write_site_line(section, 2, "Stacks of ", &names);
        write_stacks(section, findings.items[i].stacks);
    }
}

static bool shows_retained(const struct section *section, enum behavior behavior)
{
    return behavior <= BEHAVIOR_SUSPECT && section->heap->java.classes.count > 0;
}

static void add_retained_cells(struct text_table *table, const struct class_growth *class)
{
    if (!class) {
        text_table_add(table, "");
        text_table_add(table, "");
        return;
    }
    text_table_printf(table, "%s → %s", units_count(class->before.instances).text,
                      units_count(class->after.instances).text);
    text_table_add(table, units_bytes(class_sizes_weight(&class->after)).text);
}

static void write_holders(const struct section *section, struct finding_span findings)
{
    struct text_table table = {.indent = 2};
    for (size_t i = 0; i < findings.count; i++) {
        const struct class_growth *class = findings.items[i].java;
        if (class && class->path)
            holder_table_add(section->page, &table,
                             sites_names(&section->search->sites, findings.items[i].site).function,
                             class->path);
    }
    holder_table_finish(section->page, &table);
}

static void add_row(const struct section *section, struct text_table *table,
                    const struct finding *row)
{
    const struct growth *growth = &section->heap->growth;
    growth_expand(growth, growth_series(growth, row->series), section->live_bytes);
    if (shows_retained(section, row->behavior))
        text_table_printf(table, "%s/s", units_bytes(finding_weight(row)).text);
    if (row->behavior <= BEHAVIOR_SUSPECT)
        text_table_printf(table, "%s/s", units_bytes(row->bytes_per_second).text);
    if (row->behavior == BEHAVIOR_SUSPECT)
        text_table_add(table, trend_word(row->pace.trend.kind));
    text_table_add(table, sparkline_of(section->live_bytes, growth->dumps.count).text);
    text_table_add(table, units_bytes(row->first_bytes).text);
    text_table_add(table, units_bytes(row->peak_bytes).text);
    text_table_add(table, units_bytes(row->last_bytes).text);
    if (growth_is_native(growth))
        text_table_add(table, units_bytes(row->allocated_bytes).text);
    if (shows_retained(section, row->behavior))
        add_retained_cells(table, row->java);
    struct site_names names = sites_names(&section->search->sites, row->site);
    describe_site(section->page, table, "", &names);
}

static void write_findings(const struct section *section, enum behavior behavior)
{
    struct finding_span all = findings_of(&section->heap->findings, behavior);
    if (all.count == 0)
        return;
    bool is_native = growth_is_native(&section->heap->growth);
    text_page_break(section->page);
    text_page_line(section->page, "%s", titles[behavior]);
    struct text_table table = {.indent = 2};
    if (shows_retained(section, behavior))
        text_table_add_column(&table, "BLAMED", ALIGN_RIGHT);
    if (behavior <= BEHAVIOR_SUSPECT)
        text_table_add_column(&table, "GROWTH", ALIGN_RIGHT);
    if (behavior == BEHAVIOR_SUSPECT)
        text_table_add_column(&table, "IS", ALIGN_LEFT);
    text_table_add_column(&table, "HISTORY", ALIGN_LEFT);
    text_table_add_column(&table, "FIRST", ALIGN_RIGHT);
    text_table_add_column(&table, "PEAK", ALIGN_RIGHT);
    text_table_add_column(&table, "LAST", ALIGN_RIGHT);
    if (is_native)
        text_table_add_column(&table, "ALLOCATED", ALIGN_RIGHT);
    if (shows_retained(section, behavior)) {
        text_table_add_column(&table, "OBJECTS", ALIGN_RIGHT);
        text_table_add_column(&table, "RETAINED", ALIGN_RIGHT);
    }
    text_table_add_column(&table, is_native ? "SITE" : "CLASS", ALIGN_LEFT);
    struct finding_span shown = {all.items, request_rows(section->search->request, all.count)};
    for (size_t i = 0; i < shown.count; i++)
        add_row(section, &table, &shown.items[i]);
    text_table_finish(&table, &section->page->out);
    if (shown.count < all.count)
        text_page_line(section->page, "  (%s more; --limit 0 shows all)",
                       units_count((int64_t)(all.count - shown.count)).text);
    if (shows_retained(section, behavior))
        text_page_line(section->page, "  BLAMED is what the added objects retain. An array counts "
                                      "for an owner that is new too.");
    write_stacks_of(section, shown);
    write_holders(section, shown);
}

static void write_spread(const struct section *section)
{
    const struct spread *spread = &section->heap->spread;
    const struct growth *growth = &section->heap->growth;
    text_page_break(section->page);
    text_page_line(section->page, "Spread: many %s keep growing together",
                   growth_is_native(growth) ? "sites" : "classes");
    struct text_table table = {.indent = 2};
    text_table_add_column(&table, "GROWTH", ALIGN_RIGHT);
    text_table_add_column(&table, "HISTORY", ALIGN_LEFT);
    text_table_add_column(&table, growth_is_native(growth) ? "SITES" : "CLASSES", ALIGN_RIGHT);
    text_table_add_column(&table, "OF ALL GROWTH", ALIGN_RIGHT);
    text_table_add_column(&table, "SHARED CALLER", ALIGN_LEFT);
    text_table_printf(&table, "%s/s",
                      units_bytes(rate_rounded(spread->pace.trend.bytes_per_second)).text);
    text_table_add(&table, sparkline_of(spread->live_bytes, growth->dumps.count).text);
    text_table_add(&table, units_count((int64_t)spread->site_count).text);
    text_table_printf(&table, "%.0f%%", 100 * spread->share);
    if (spread->caller == NO_INDEX) {
        text_table_add(&table, "(none)");
    } else {
        struct site_names names = sites_names(&section->search->sites, spread->caller);
        describe_site(section->page, &table, "", &names);
    }
    text_table_finish(&table, &section->page->out);
    write_stacks(section, spread->stacks);
}

static void write_heap(const struct section *section)
{
    const struct judged_heap *heap = section->heap;
    const struct growth *growth = &heap->growth;
    struct buffer title = {0};
    describe_heap(&title, growth->trace, growth->heap);
    buffer_printf(&title, ": %zu dumps over %s; live bytes went from %s to %s", growth->dumps.count,
                  units_duration(growth_duration_ns(growth)).text,
                  units_bytes(growth->dumps.items[0].live_bytes).text,
                  units_bytes(growth->dumps.items[growth->dumps.count - 1].live_bytes).text);
    text_page_break(section->page);
    text_page_take_line(section->page, &title);
    if (spread_is_growing(&heap->spread)) {
        write_spread(section);
    } else if (findings_of(&heap->findings, BEHAVIOR_LEAK).count == 0) {
        text_page_break(section->page);
        text_page_line(section->page, "%s",
                       heap->is_in_doubt ? "Cannot tell whether it leaks" : "No leak found");
    }
    for (enum behavior behavior = 0; behavior < BEHAVIOR_COUNT; behavior++)
        write_findings(section, behavior);
}

static void write_conclusion(const struct leak_search *search, struct text_page *page)
{
    static const char *const words[] = {
        [CONCLUSION_NO_LEAK] = "nothing keeps growing",
        [CONCLUSION_CANNOT_TELL] = "cannot tell whether anything keeps growing",
        [CONCLUSION_LEAK] = "memory keeps growing",
    };
    const char *rate = search->request->fail_above.text;
    text_page_break(page);
    text_page_line(page, "Verdict: %s%s%s", words[search->conclusion], rate ? " faster than " : "",
                   rate ? rate : "");
    for (size_t i = 0;
         search->conclusion == CONCLUSION_CANNOT_TELL && warnings_at(&search->doubts, i); i++)
        text_page_line(page, "  %s", warnings_at(&search->doubts, i));
}

void leaks_write_text(const struct leak_search *search, struct text_page *page)
{
    for (size_t i = 0; i < search->heaps.count; i++) {
        const struct judged_heap *heap = &search->heaps.items[i];
        int64_t *live_bytes = allocate_zeroed(heap->growth.dumps.count, sizeof *live_bytes);
        if (live_bytes)
            write_heap(&(struct section){search, heap, page, live_bytes});
        page->out.failed |= !live_bytes;
        free(live_bytes);
    }
    write_conclusion(search, page);
}
