#include "output/describe.h"

#include <ctype.h>

#include "analysis/short_names.h"
#include "base/text.h"
#include "profile/unnamed.h"

const char *describe_kind(uint32_t kind)
{
    return kind_names(kind)->key;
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

void describe_heap_json(struct json *json, const struct trace *trace, uint32_t heap)
{
    const struct heap *row = &trace->heaps.items[heap].row;
    json_text(json, "kind", describe_kind(row->kind));
    describe_known_json(json, "heap", row->name);
    describe_process_json(json, trace, row->process);
}

void describe_subject_json(struct json *json, const struct group *group,
                           const struct sample_types *types)
{
    json_text(json, "kind", describe_kind(group->kind));
    describe_known_json(json, "heap", group->heap);
    if (!group->event)
        return;
    const struct sample_type *weight = sample_types_find(types, VALUE_WEIGHT);
    describe_known_json(json, "event", group->event->name);
    json_text(json, "weight_unit", weight ? weight->unit : NULL);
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

/* A site is "via" the kernel whether or not the kernel's frames have names. */
static bool is_kernel(const char *library)
{
    return strcmp(library, "kernel") == 0 || text_starts_with(library, "[kernel.");
}

void describe_site(struct text_page *page, struct text_table *table, const char *prefix,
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
    page->out.failed |= function.failed || app_frame.failed || cell.failed;
    page->shows_unnamed_frames |= (!site->function[0] && !mapping_is_anonymous(site->library)) ||
                                  (!mapping_is_anonymous(site->via) && !is_kernel(site->via));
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

void describe_tree_row(struct text_page *page, struct text_table *table, const struct tree_row *row,
                       index_array *indents)
{
    if (!array_extend_to(indents, (size_t)row->depth + 1)) {
        page->out.failed = true;
        text_table_add(table, "");
        return;
    }
    /* Only a branch is indented, so that a long chain of calls stays on the screen. */
    uint32_t indent = row->depth == 0 ? 0 : indents->items[row->depth - 1] + !row->continues_parent;
    indents->items[row->depth] = indent;
    struct buffer prefix = {0};
    buffer_printf(&prefix, "%*s%s", (int)(2 * indent), "", row->continues_parent ? "  " : "- ");
    if (row->frames_left_out > 0)
        buffer_printf(&prefix, "(%s more) ", units_count(row->frames_left_out).text);
    describe_site(page, table, buffer_text(&prefix), &row->names);
    page->out.failed |= prefix.failed;
    buffer_free(&prefix);
}

void describe_tree_row_json(struct json *json, const struct tree_row *row)
{
    json_integer(json, "depth", row->depth);
    json_integer(json, "frames_left_out", row->frames_left_out);
    describe_site_json(json, &row->names);
}

struct figure describe_heading(const char *word)
{
    struct figure heading = {{0}};
    for (size_t i = 0; word[i] && i + 1 < sizeof heading.text; i++)
        heading.text[i] = (char)toupper((unsigned char)word[i]);
    return heading;
}
