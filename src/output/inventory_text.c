#include <inttypes.h>
#include <math.h>

#include "analysis/difference.h"
#include "base/text.h"
#include "output/describe.h"
#include "output/inventory.h"
#include "profile/filter.h"

#include "store/statistics.h"

enum {
    INDENT = 2,
    LONGEST_BAR = 40
};

static void begin_section(struct text_page *page, const char *title)
{
    text_page_break(page);
    text_page_line(page, "%s", title);
}

/* `headings` end with NULL. A table has words in its last column or columns, and figures before. */
static struct text_table table_of(size_t figure_columns, const char *const *headings)
{
    struct text_table table = {.indent = INDENT};
    for (size_t i = 0; headings[i]; i++)
        text_table_add_column(&table, headings[i], i < figure_columns ? ALIGN_RIGHT : ALIGN_LEFT);
    return table;
}

#define TABLE(figure_columns, ...) \
    table_of(figure_columns, (const char *const[]){__VA_ARGS__, NULL})

static void print_contents(const struct trace *trace, struct text_page *page)
{
    int64_t start_ns = trace_statistic(trace, NO_INDEX, STAT_START_NS);
    int64_t end_ns = trace_statistic(trace, NO_INDEX, STAT_END_NS);
    const char *format = trace_other_format(trace);
    const char *title = format ? "Format: " : "Packets", *name = format ? format : "";
    if (end_ns > start_ns)
        text_page_line(page, "%s%s%s over %s, from %" PRId64 " to %" PRId64 " ns", title, name,
                       format ? "," : "", units_duration(change_between(start_ns, end_ns)).text,
                       start_ns, end_ns);
    else
        text_page_line(page, "%s%s", title, name);
    if (format)
        return;
    int64_t bytes = 0;
    for (size_t i = 0; i < trace->contents.count; i++)
        bytes += trace->contents.items[i].bytes;
    struct text_table table = TABLE(3, "PACKETS", "SIZE", "SHARE", "TYPE");
    for (size_t i = 0; i < trace->contents.count; i++) {
        const struct content *content = &trace->contents.items[i];
        text_table_add(&table, units_count(content->packets).text);
        text_table_add(&table, units_bytes(content->bytes).text);
        text_table_add(&table, units_share(content->bytes, bytes).text);
        text_table_add(&table, content->name);
    }
    text_table_finish(&table, &page->out);
}

static void add_holdings(struct text_table *table, const struct listed_process *process)
{
    struct buffer text = {0};
    if (process->kinds & T2P_KIND_HEAP)
        buffer_append_text(&text, ", heap dumps");
    if (process->kinds & T2P_KIND_JAVA_HEAP)
        buffer_append_text(&text, ", Java heap graphs");
    if (process->kinds & T2P_KIND_PERF)
        buffer_printf(&text, ", %s perf sample%s", units_count(process->perf_samples).text,
                      plural((uint64_t)process->perf_samples));
    text_table_add(table, text.size > 0 && !text.failed ? buffer_text(&text) + 2 : "nothing");
    table->text.failed |= text.failed;
    buffer_free(&text);
}

static void print_processes(const struct inventory *inventory, struct text_page *page)
{
    if (inventory->kept_processes == 0)
        return;
    begin_section(page, "Processes");
    struct text_table table = TABLE(1, "PID", "HOLDS", "NAME");
    for (size_t i = 0; i < inventory->processes.count; i++) {
        const struct process *row = &inventory->trace->processes.items[i].row;
        if (!inventory->processes.items[i].is_kept)
            continue;
        if (row->pid == UNKNOWN_TASK && !row->name[0])
            text_table_add(&table, "-");
        else
            text_table_printf(&table, "%" PRIu32, row->pid);
        add_holdings(&table, &inventory->processes.items[i]);
        if (row->package[0] && strcmp(row->package, row->name) != 0)
            text_table_printf(&table, "%s%s(package %s)", row->name, row->name[0] ? " " : "",
                              row->package);
        else
            text_table_add(&table, row->name[0] ? row->name : "(not recorded)");
    }
    text_table_finish(&table, &page->out);
}

static void print_heap(const struct inventory *inventory, uint32_t index, struct text_page *page)
{
    const struct trace *trace = inventory->trace;
    const struct trace_heap *heap = &trace->heaps.items[index];
    bool is_native = heap->row.kind == T2P_KIND_HEAP, has_live = heap_has_live_values(&heap->row);
    struct buffer title = {0};
    buffer_append_text(&title, "Dumps of ");
    describe_heap(&title, trace, index);
    int64_t interval = heap->dump_count > 0
                           ? trace_dumps(trace, heap)[heap->dump_count - 1].sampling_interval_bytes
                           : 0;
    if (interval > 0)
        buffer_printf(&title, ", sampled every %s", units_bytes(interval).text);
    begin_section(page, buffer_text(&title));
    page->out.failed |= title.failed;
    buffer_free(&title);

    struct text_table table =
        TABLE(5, "DUMP", "TIMESTAMP", "TAKEN AT", "LIVE", is_native ? "ALLOCATED" : "OBJECTS", "");
    int64_t start_ns = trace_statistic(trace, NO_INDEX, STAT_START_NS);
    uint32_t peak = has_live && heap->dump_count > 1
                        ? filter_dump_number(inventory->filter, trace, heap, T2P_DUMP_PEAK)
                        : 0;
    struct dump_walk walk = inventory_dumps(inventory, index);
    for (const struct dump *dump; (dump = dump_walk_next(&walk));) {
        text_table_printf(&table, "%" PRIu32, dump->number);
        text_table_printf(&table, "%" PRId64, dump->timestamp_ns);
        text_table_printf(&table, "%.3f s",
                          (double)change_between(start_ns, dump->packet_time_ns) / 1e9);
        text_table_add(&table, has_live ? units_bytes(dump->live_bytes).text : "-");
        text_table_add(&table, is_native ? units_bytes(dump->allocated_bytes).text
                                         : units_count(dump->live_count).text);
        text_table_add(&table, !dump->changed         ? (dump->number == 1 ? "empty" : "unchanged")
                               : dump->number == peak ? "peak"
                                                      : "");
    }
    text_table_finish(&table, &page->out);
}

static void print_events(const struct inventory *inventory, struct text_page *page)
{
    const struct trace *trace = inventory->trace;
    if (!inventory->shows_perf || trace->perf_events.count == 0)
        return;
    begin_section(page, trace->perf_events.count > 1 ? "Sampled events" : "Sampled event");
    struct text_table table = TABLE(2, "SAMPLES", "WEIGHT", "EVENT");
    struct buffer text = {0};
    for (size_t i = 0; i < trace->perf_events.count; i++) {
        const struct perf_event *event = &trace->perf_events.items[i];
        const struct listed_event *listed = &inventory->events.items[i];
        struct sample_type weight = {.unit = event->unit};
        text.size = 0;
        perf_event_append(event, &text);
        text_table_add(&table, units_count(listed->samples).text);
        text_table_add(&table,
                       event->unit[0] ? sample_type_figure(&weight, listed->weight).text : "-");
        text_table_add(&table, buffer_text(&text));
    }
    text_table_finish(&table, &page->out);
    page->out.failed |= text.failed;
    buffer_free(&text);
}

static void print_unnamed(const struct inventory *inventory, bool is_anonymous,
                          struct text_page *page)
{
    size_t count = 0;
    for (size_t i = 0; i < inventory->unnamed.count; i++)
        count += inventory->unnamed.items[i].is_anonymous == is_anonymous;
    if (count == 0)
        return;
    begin_section(
        page, is_anonymous
                  ? "Frames in memory that no file holds: code made at run time, or stacks that "
                    "were unwound wrongly"
                  : "Libraries without names; give --symbols a folder with their unstripped files");
    struct text_table table =
        is_anonymous ? TABLE(1, "SHARE", "MAPPING") : TABLE(1, "SHARE", "BUILD ID", "PATH");
    for (size_t i = 0; i < inventory->unnamed.count; i++) {
        const struct unnamed_library *library = &inventory->unnamed.items[i];
        if (library->is_anonymous != is_anonymous)
            continue;
        text_table_add(&table, units_share((int64_t)ceil(library->share * 1e9), 1000000000).text);
        if (!is_anonymous)
            text_table_add(&table, library->build_id[0] ? library->build_id : "none");
        text_table_printf(&table, "%s%s%s", library->path[0] ? library->path : "anonymous memory",
                          library->problem[0] ? ": " : "", library->problem);
    }
    text_table_finish(&table, &page->out);
}

static void add_share(struct text_table *table, int64_t part, int64_t whole, const char *what)
{
    text_table_add(table, units_count(part).text);
    text_table_add(table, whole > 0 ? units_share(part, whole).text : "");
    text_table_add(table, what);
}

static void print_perf_statistics(const struct inventory *inventory, struct text_page *page)
{
    static const struct {
        const char *name, *what;
    } shares[] = {
        {STAT_PERF_SAMPLES, "samples"},
        {STAT_PERF_USED, "are in the profiles"},
        {STAT_PERF_UNWIND_ERRORS, "failed to unwind"},
        {STAT_PERF_SKIPPED, "were skipped"},
        {STAT_PERF_QUEUE_FULL, "were lost in the unwinder's queue"},
        {STAT_PERF_UNRESOLVED, "lack their callstack or thread"},
    };
    const struct trace *trace = inventory->trace;
    int64_t samples = trace_statistic(trace, NO_INDEX, STAT_PERF_SAMPLES);
    if (!inventory->shows_perf || samples == 0)
        return;
    begin_section(page, trace_other_format(trace) ? "The whole recording"
                                                  : "Samples, for the whole trace");
    struct text_table table = TABLE(2, "", "", "");
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        int64_t count = trace_statistic(trace, NO_INDEX, shares[i].name);
        if (count > 0)
            add_share(&table, count, samples, shares[i].what);
    }
    int64_t lost = trace_statistic(trace, NO_INDEX, STAT_PERF_KERNEL_RECORDS_LOST);
    if (lost > 0)
        add_share(&table, lost, 0, "more were lost in the kernel");
    text_table_finish(&table, &page->out);
}

static struct figure microseconds(int64_t us)
{
    return units_duration(us > INT64_MAX / 1000 ? INT64_MAX : us < 0 ? 0 : us * 1000);
}

/* Empty bars at either end are left out. */
static void print_histogram(const struct unwind_bucket *buckets, size_t end, struct text_page *page)
{
    size_t first = 0;
    while (end > 0 && buckets[end - 1].count <= 0)
        end--;
    while (first < end && buckets[first].count <= 0)
        first++;
    if (first == end)
        return;
    double tallest = 0;
    for (size_t i = first; i < end; i++)
        tallest = fmax(tallest, (double)buckets[i].count);
    struct text_table table = TABLE(2, "UNWINDING TIME", "SAMPLES", "");
    for (size_t i = first; i < end; i++) {
        char bar[LONGEST_BAR + 1] = {0};
        memset(bar, '#', (size_t)ceil(fmax(0, (double)buckets[i].count) / tallest * LONGEST_BAR));
        if (buckets[i].upper_limit_us == INT64_MAX)
            text_table_printf(&table, ">= %s",
                              microseconds(i > 0 ? buckets[i - 1].upper_limit_us : 0).text);
        else
            text_table_printf(&table, "< %s", microseconds(buckets[i].upper_limit_us).text);
        text_table_add(&table, units_count(buckets[i].count).text);
        text_table_add(&table, bar);
    }
    text_page_break(page);
    text_table_finish(&table, &page->out);
}

static void add_time(struct text_table *table, int64_t us, const char *what)
{
    text_table_add(table, microseconds(us).text);
    text_table_add(table, "");
    text_table_add(table, what);
}

static void print_heapprofd_statistics(const struct inventory *inventory, uint32_t process,
                                       struct text_page *page)
{
    const struct trace *trace = inventory->trace;
    const struct listed_process *listed = &inventory->processes.items[process];
    int64_t samples = trace_statistic(trace, process, STAT_HEAP_SAMPLES);
    int64_t entries = trace_statistic(trace, process, STAT_DUMP_ENTRIES);
    if (!listed->is_kept || !(filter_kinds(inventory->filter) & T2P_KIND_HEAP) ||
        (samples == 0 && entries == 0))
        return;
    struct buffer title = {0};
    buffer_append_text(&title, "heapprofd, for ");
    trace_append_process(trace, process, &title);
    if (trace_statistic(trace, process, STAT_FROM_STARTUP))
        buffer_append_text(&title, " from its start");
    begin_section(page, buffer_text(&title));
    page->out.failed |= title.failed;
    buffer_free(&title);

    struct text_table table = TABLE(2, "", "", "");
    add_share(&table, entries, 0, "entries in the dumps");
    add_share(&table, trace_statistic(trace, process, STAT_UNRESOLVED_ENTRIES), entries,
              "of them lack their callstack");
    if (samples > 0) {
        add_share(&table, samples, 0, "sampled allocations");
        add_share(&table, trace_statistic(trace, process, STAT_UNWINDING_ERRORS), samples,
                  "of them failed to unwind");
        add_share(&table, trace_statistic(trace, process, STAT_MAP_REPARSES), 0,
                  "times the memory map was read again");
        add_time(&table, trace_statistic(trace, process, STAT_UNWINDING_TIME_US),
                 "spent unwinding");
        add_time(&table, trace_statistic(trace, process, STAT_SPINLOCK_BLOCKED_US),
                 "spent by the process waiting for heapprofd's lock");
    }
    text_table_finish(&table, &page->out);
    if (listed->bucket_count > 0)
        print_histogram(&inventory->buckets.items[listed->first_bucket], listed->bucket_count,
                        page);
}

static void print_health(const struct warnings *warnings, struct text_page *page)
{
    begin_section(page, "Health");
    if (!warnings_at(warnings, 0))
        text_page_line(page, "%*sno warnings", INDENT, "");
    for (size_t i = 0; warnings_at(warnings, i); i++)
        text_page_line(page, "%*swarning: %s", INDENT, "", warnings_at(warnings, i));
}

void inventory_write_text(const struct inventory *inventory, struct text_page *page)
{
    print_contents(inventory->trace, page);
    print_processes(inventory, page);
    for (size_t i = 0; i < inventory->heaps.count; i++)
        print_heap(inventory, inventory->heaps.items[i], page);
    print_events(inventory, page);
    print_unnamed(inventory, false, page);
    print_unnamed(inventory, true, page);
    print_perf_statistics(inventory, page);
    for (uint32_t i = 0; i < inventory->processes.count; i++)
        print_heapprofd_statistics(inventory, i, page);
    print_health(inventory->warnings, page);
}
