#include "cli/describe.h"

#include <inttypes.h>

#include "analysis/short_names.h"
#include "profile/filter.h"
#include "profile/listing.h"

const char *describe_kind(uint32_t kind)
{
    return kind == T2P_KIND_HEAP ? "heap" : kind == T2P_KIND_PERF ? "perf" : "java_heap";
}

void describe_known_json(struct json *json, const char *key, const char *text)
{
    json_text(json, key, text[0] ? text : NULL);
}

void describe_process_json(struct json *json, const struct trace *trace, uint32_t process)
{
    json_integer(json, "pid", trace->processes.items[process].row.pid);
    describe_known_json(json, "process", trace->processes.items[process].row.name);
}

static void append_heap_name(struct buffer *out, uint32_t kind, const char *name)
{
    if (kind == T2P_KIND_HEAP)
        buffer_printf(out, ", heap %s", name);
    else
        buffer_append_text(out, ", Java heap");
}

void describe_heap(struct buffer *out, const struct trace *trace, uint32_t heap)
{
    const struct heap *row = &trace->heaps.items[heap].row;
    trace_append_process(trace, row->process, out);
    append_heap_name(out, row->kind, row->name);
}

void describe_heap_json(struct json *json, const struct trace *trace, uint32_t heap)
{
    const struct heap *row = &trace->heaps.items[heap].row;
    json_text(json, "kind", describe_kind(row->kind));
    describe_known_json(json, "heap", row->name);
    describe_process_json(json, trace, row->process);
}

void describe_events(struct buffer *out, const struct selection *selection,
                     const struct group *group)
{
    struct listing events = {0};
    struct buffer event = {0};
    for (size_t i = 0; i < group->choices.count; i++) {
        const index_array *used =
            &selection->perf.processes.items[group->choices.items[i]->process].events;
        for (size_t at = 0; at < used->count; at++) {
            event.size = 0;
            perf_event_append(&selection->trace->perf_events.items[used->items[at]], &event);
            listing_add(&events, "%s", buffer_text(&event));
        }
    }
    buffer_append_text(out, listing_text(&events));
    out->failed |= event.failed || events.text.failed;
    buffer_free(&event);
    listing_free(&events);
}

void describe_group(struct buffer *out, const struct selection *selection,
                    const struct group *group)
{
    const struct choice *first = group->choices.items[0];
    if (group->choices.count == 1)
        trace_append_process(selection->trace, first->process, out);
    else
        buffer_printf(out, "%zu processes", group->choices.count);
    if (group->kind == T2P_KIND_PERF) {
        buffer_append_text(out, ", perf event ");
        describe_events(out, selection, group);
        return;
    }
    append_heap_name(out, group->kind, group->heap);
    int64_t dump = selection->filter.dump;
    if (group->choices.count == 1)
        buffer_printf(out, ", dump %" PRIu32 " of %" PRIu32, first->summary.dump,
                      selection->trace->heaps.items[first->heap].dump_count);
    else if (dump > 0)
        buffer_printf(out, ", dump %" PRId64 " of each", dump);
    else if (dump != T2P_DUMP_ALL)
        buffer_printf(out, ", the %s dump of each",
                      dump == T2P_DUMP_FIRST  ? "first"
                      : dump == T2P_DUMP_PEAK ? "peak"
                                              : "last");
}

void describe_group_json(struct json *json, const char *key, const struct selection *selection,
                         const struct group *group)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < group->choices.count; i++) {
        const struct choice *choice = group->choices.items[i];
        json_begin_object(json, NULL);
        describe_process_json(json, selection->trace, choice->process);
        if (group->kind != T2P_KIND_PERF) {
            json_integer(json, "dump", choice->summary.dump);
            json_timestamp(json, "timestamp_ns", choice->summary.timestamp_ns);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

void describe_site(struct answer *answer, struct text_table *table, const char *prefix,
                   const struct site_names *site)
{
    struct site_names shown = *site;
    struct buffer function = {0}, app_frame = {0}, cell = {0};
    short_function_append(&function, site->function);
    short_function_append(&app_frame, site->app_frame);
    shown.function = buffer_text(&function);
    shown.app_frame = buffer_text(&app_frame);
    buffer_append_text(&cell, prefix);
    site_append(&cell, &shown);
    text_table_add(table, buffer_text(&cell));
    answer->out.failed |= function.failed || app_frame.failed || cell.failed;
    answer->shows_unnamed_frames |=
        !site->function[0] || (site->via[0] && strcmp(site->via, "kernel") != 0);
    buffer_free(&function);
    buffer_free(&app_frame);
    buffer_free(&cell);
}

static void number_json(struct json *json, const char *key, int64_t number)
{
    if (number > 0)
        json_integer(json, key, number);
    else
        json_null(json, key);
}

void describe_site_json(struct json *json, const struct site_names *site)
{
    describe_known_json(json, "function", site->function);
    describe_known_json(json, "library", site->library);
    number_json(json, "offset", (int64_t)site->offset);
    describe_known_json(json, "file", site->file);
    number_json(json, "line", site->line);
    describe_known_json(json, "via", site->via);
    describe_known_json(json, "app_frame", site->app_frame);
}
