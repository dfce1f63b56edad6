#include "cli/describe.h"

#include <ctype.h>
#include <inttypes.h>

#include "profile/filter.h"
#include "profile/listing.h"

enum {
    LONGEST_WHOLE_NAME = 64
};

static const char *const grouping_words[] = {
    [BY_SITE] = "site",     [BY_FUNCTION] = "function", [BY_LIBRARY] = "library",
    [BY_THREAD] = "thread", [BY_PROCESS] = "process",   NULL};

const char *describe_kind(uint32_t kind)
{
    return kind == T2P_KIND_HEAP ? "heap" : kind == T2P_KIND_PERF ? "perf" : "java_heap";
}

void describe_known_json(struct json *json, const char *key, const char *text)
{
    json_text(json, key, text[0] ? text : NULL);
}

void describe_process_json(struct json *json, const struct catalog *catalog, uint32_t process)
{
    json_integer(json, "pid", catalog->processes.items[process].row.pid);
    describe_known_json(json, "process", catalog->processes.items[process].row.name);
}

static void append_heap_name(struct buffer *out, uint32_t kind, const char *name)
{
    if (kind == T2P_KIND_HEAP)
        buffer_printf(out, ", heap %s", name);
    else
        buffer_append_text(out, ", Java heap");
}

void describe_heap(struct buffer *out, const struct catalog *catalog, uint32_t heap)
{
    const struct heap *row = &catalog->heaps.items[heap].row;
    catalog_append_process(catalog, row->process, out);
    append_heap_name(out, row->kind, row->name);
}

void describe_heap_json(struct json *json, const struct catalog *catalog, uint32_t heap)
{
    const struct heap *row = &catalog->heaps.items[heap].row;
    json_text(json, "kind", describe_kind(row->kind));
    describe_known_json(json, "heap", row->name);
    describe_process_json(json, catalog, row->process);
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
            perf_event_append(&selection->catalog->perf_events.items[used->items[at]], &event);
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
        catalog_append_process(selection->catalog, first->process, out);
    else
        buffer_printf(out, "%zu processes", group->choices.count);
    if (group->kind == T2P_KIND_PERF) {
        buffer_append_text(out, ", perf event ");
        describe_events(out, selection, group);
        return;
    }
    append_heap_name(out, group->kind, group->heap);
    int64_t dump = selection->options.dump;
    if (group->choices.count == 1)
        buffer_printf(out, ", dump %" PRIu32 " of %" PRIu32, first->summary.dump,
                      selection->catalog->heaps.items[first->heap].dump_count);
    else if (dump > 0)
        buffer_printf(out, ", dump %" PRId64 " of each", dump);
    else if (dump != T2P_DUMP_ALL)
        buffer_printf(out, ", the %s dump of each", dump == T2P_DUMP_PEAK ? "peak" : "last");
}

void describe_group_json(struct json *json, const char *key, const struct selection *selection,
                         const struct group *group)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < group->choices.count; i++) {
        const struct choice *choice = group->choices.items[i];
        json_begin_object(json, NULL);
        describe_process_json(json, selection->catalog, choice->process);
        if (group->kind != T2P_KIND_PERF) {
            json_integer(json, "dump", choice->summary.dump);
            json_timestamp(json, "timestamp_ns", choice->summary.timestamp_ns);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

/* Puts "..." for what stands in brackets, unless that is short. */
static void append_shortened(struct buffer *out, const char *name)
{
    size_t depth = 0, opened_at = 0;
    for (const char *at = name; *at; at++) {
        bool is_operator = at - name >= 8 && strncmp(at - 8, "operator", 8) == 0;
        size_t symbols = is_operator ? strspn(at, "<>=-") : 0;
        if (symbols > 0) {
            buffer_append(out, at, symbols);
            at += symbols - 1;
            continue;
        }
        if ((*at == '>' || *at == ')') && depth > 0 && --depth == 0 && out->size - opened_at > 12) {
            out->size = opened_at;
            buffer_append_text(out, "...");
        }
        buffer_append(out, at, 1);
        if ((*at == '<' || *at == '(') && depth++ == 0)
            opened_at = out->size;
    }
}

void describe_site(struct answer *answer, struct text_table *table, const char *prefix,
                   const struct site_names *site)
{
    struct site_names shown = *site;
    struct buffer function = {0}, cell = {0};
    if (strlen(site->function) > LONGEST_WHOLE_NAME) {
        append_shortened(&function, site->function);
        shown.function = buffer_text(&function);
    }
    buffer_append_text(&cell, prefix);
    site_append(&cell, &shown);
    text_table_add(table, buffer_text(&cell));
    answer->out.failed |= function.failed || cell.failed;
    answer->shows_unnamed_frames |=
        !site->function[0] || (site->via[0] && strcmp(site->via, "kernel") != 0);
    buffer_free(&function);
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

bool describe_read_grouping(struct answer *answer, struct t2p_options *options,
                            enum grouping *grouping)
{
    size_t choice;
    if (!call_choice(answer->call, OPTION_BY, grouping_words, &choice, &answer->error))
        return false;
    *grouping = (enum grouping)choice;
    if (*grouping != BY_SITE && call_has(answer->call, OPTION_SKIP))
        return wrong_call(&answer->error, "--skip moves sites, so it does not go with --by %s",
                          grouping_words[choice]);
    if (*grouping != BY_THREAD)
        return true;
    if (!(filter_kinds(options) & T2P_KIND_PERF))
        return wrong_call(&answer->error, "--by thread needs perf samples, which the other options "
                                          "leave out; heaps do not record threads");
    options->kinds = T2P_KIND_PERF;
    options->flags |= T2P_THREAD_LABELS;
    return true;
}

bool describe_rows(struct answer *answer, enum grouping grouping, uint32_t kind, const char **word)
{
    bool is_by_class = kind == T2P_KIND_JAVA_HEAP && grouping != BY_PROCESS;
    *word = is_by_class ? "class" : grouping_words[grouping];
    return !is_by_class || grouping == BY_SITE ||
           warnings_add(&answer->warnings,
                        "--by %s does not apply to a Java heap, which is shown by class",
                        grouping_words[grouping]);
}

const struct measure *describe_measure(const struct sample_types *types, enum value value)
{
    static const struct measure samples = {VALUE_SAMPLES, "SAMPLES", "samples", units_count};
    static const struct measure of_heaps[VALUE_COUNT] = {
        {VALUE_ALLOCATED_COUNT, "ALLOCATIONS", "allocated_count", units_count},
        {VALUE_ALLOCATED_BYTES, "ALLOCATED", "allocated_bytes", units_bytes},
        {VALUE_LIVE_COUNT, "OBJECTS", "live_count", units_count},
        {VALUE_LIVE_BYTES, "LIVE", "live_bytes", units_bytes},
        {VALUE_IDLE_BYTES, "IDLE", "idle_bytes", units_bytes},
    };
    return types->count == 1 ? &samples : &of_heaps[value];
}

struct measures describe_measures(const struct sample_types *types, bool is_all)
{
    const struct sample_type *ranked = &types->items[types->shown];
    struct measures measures = {{describe_measure(types, ranked->value)}, 1};
    bool has_frees = types->count > 3;
    for (size_t i = 0; i < types->count; i++) {
        if (i != types->shown &&
            (is_all || !has_frees || strcmp(types->items[i].unit, ranked->unit) == 0))
            measures.items[measures.count++] = describe_measure(types, types->items[i].value);
    }
    return measures;
}

void describe_values_json(struct json *json, const struct sample_types *types,
                          const int64_t *values)
{
    struct measures measures = describe_measures(types, true);
    for (size_t i = 0; i < measures.count; i++)
        json_integer(json, measures.items[i]->key, values[measures.items[i]->value]);
}

struct figure describe_heading(const char *word)
{
    struct figure heading = {{0}};
    for (size_t i = 0; word[i] && i + 1 < sizeof heading.text; i++)
        heading.text[i] = (char)toupper((unsigned char)word[i]);
    return heading;
}
