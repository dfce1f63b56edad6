#include "report/dataset_json.h"

#include <ctype.h>
#include <inttypes.h>

#include "analysis/titles.h"
#include "base/text.h"
#include "report/labels.h"
#include "store/statistics.h"

/* "OFF-CPU TIME" becomes "Off-CPU time". */
static void append_heading(struct buffer *out, const char *capitals)
{
    const char *cpu = strstr(capitals, "CPU");
    for (const char *at = capitals; *at; at++) {
        bool stays = at == capitals || (cpu && at >= cpu && at < cpu + strlen("CPU"));
        buffer_printf(out, "%c", stays ? *at : tolower((unsigned char)*at));
    }
}

static void write_values(const struct dataset *dataset, struct json *json)
{
    json_integer(json, "shown", (int64_t)dataset->types.shown);
    json_begin_array(json, "values");
    for (size_t i = 0; i < dataset->types.count; i++) {
        const struct sample_type *type = &dataset->types.items[i];
        struct buffer heading = {0};
        append_heading(&heading, type->heading);
        json_begin_object(json, NULL);
        json_text(json, "id", type->go_name);
        json_text(json, "label", type->label);
        json_take_text(json, "heading", &heading);
        json_text(json, "unit", type->unit);
        if (dataset->compared && dataset->compared->sampling.scales)
            json_real(json, "scaleBefore", dataset->compared->scales[type->value]);
        json_bool(json, "isRunning", dataset_is_running(dataset, type->value));
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "totals");
    for (uint32_t step = 0; step < dataset->step_count; step++)
        json_integer(json, NULL, dataset->totals[step][dataset_shown_value(dataset)]);
    json_end_array(json);
}

static const char *heap_words(enum t2p_kind kind, const char *name)
{
    if (kind == T2P_KIND_JAVA_HEAP)
        return "Java heap";
    return !name[0] || strcmp(name, "unknown") == 0 ? "native heap" : name;
}

static void write_heap_titles(const struct dataset *dataset, struct json *json)
{
    const struct trace *trace = dataset->selection->trace;
    const struct heap *heap = &trace->heaps.items[dataset->heap].row;
    const struct process *process = &trace->processes.items[heap->process].row;
    struct buffer title = {0}, subtitle = {0}, *owner = process->name[0] ? &subtitle : &title;
    buffer_append_text(&title, label_of_process(process->name));
    if (process->pid != 0)
        buffer_printf(owner, "pid %" PRIu32 "%s", process->pid, owner == &title ? "" : " · ");
    buffer_append_text(title.size > 0 ? &subtitle : &title, heap_words(heap->kind, heap->name));
    json_integer(json, "pid", process->pid);
    json_take_text(json, "title", &title);
    json_take_text(json, "subtitle", &subtitle);
}

static void write_dumps(const struct dataset *dataset, struct json *json)
{
    const struct trace *trace = dataset->selection->trace;
    const struct dump *dumps = trace->dumps.items;
    const struct dump *last = &dumps[dataset->dumps.items[dataset->step_count - 1]];
    json_integer(json, "intervalBytes", last->sampling_interval_bytes);
    json_bool(json, "holdsPeaks", trace_dump_is_peak(trace, last));
    json_integer(json, "dumpCount", trace->heaps.items[dataset->heap].dump_count);
    json_begin_array(json, "dumpNumbers");
    for (uint32_t step = 0; step < dataset->step_count; step++)
        json_integer(json, NULL, dumps[dataset->dumps.items[step]].number);
    json_end_array(json);
    json_begin_array(json, "timesNs");
    int64_t start_ns = trace_statistic(trace, NO_INDEX, STAT_START_NS), latest_ns = INT64_MIN;
    bool has_times =
        dataset->step_count > 1 || trace_statistic(trace, NO_INDEX, STAT_END_NS) > start_ns;
    for (uint32_t step = 0; has_times && step < dataset->step_count; step++) {
        /* Dumps are numbered by their own timestamps, which can disagree with their packets'. */
        int64_t time_ns = dumps[dataset->dumps.items[step]].packet_time_ns;
        latest_ns = time_ns > latest_ns ? time_ns : latest_ns;
        json_integer(json, NULL, change_between(start_ns, latest_ns));
    }
    json_end_array(json);
}

static void write_event_titles(const struct perf_event *event, struct json *json)
{
    struct buffer subtitle = {0};
    if (event->name[0])
        perf_event_append(event, &subtitle);
    json_text(json, "title",
              event->is_off_cpu    ? "Time off the CPU"
              : event->is_cpu_time ? "CPU samples"
                                   : "Samples");
    json_take_text(json, "subtitle", &subtitle);
}

static void write_slices(const struct dataset *dataset, struct json *json)
{
    const struct slices *slices = &dataset->slices;
    write_event_titles(dataset_event(dataset), json);
    json_integer(json, "startNs", slices_boundary(slices, dataset->selection, 0));
    json_begin_array(json, "timesNs");
    for (uint32_t slice = 1; slices->has_times && slice <= slices->count; slice++)
        json_integer(json, NULL, slices_boundary(slices, dataset->selection, slice));
    json_end_array(json);
}

static void write_sides(const struct dataset *dataset, struct json *json)
{
    const struct group *const *groups = dataset->compared->pair.groups;
    if (dataset->types.kind == T2P_KIND_PERF) {
        write_event_titles(groups[AFTER]->event, json);
    } else {
        json_text(json, "title", heap_words(dataset->types.kind, groups[AFTER]->heap));
        json_text(json, "subtitle", "");
    }
    json_begin_array(json, "sides");
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct compared_side *compared = &dataset->comparison->sides[side];
        struct buffer text = {0};
        buffer_printf(&text, "%s, ", text_base_name(compared->name));
        describe_group(&text, &compared->selection, groups[side]);
        json_take_text(json, NULL, &text);
    }
    json_end_array(json);
}

void dataset_write_json(const struct dataset *dataset, struct json *json)
{
    json_begin_object(json, NULL);
    json_text(json, "kind", kind_names(dataset->types.kind)->key);
    write_values(dataset, json);
    if (dataset->compared) {
        write_sides(dataset, json);
    } else if (dataset_has_slices(dataset)) {
        write_slices(dataset, json);
    } else {
        write_heap_titles(dataset, json);
        write_dumps(dataset, json);
    }
    json_end_object(json);
}
