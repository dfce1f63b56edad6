#include "output/describe.h"
#include "output/leaks.h"
#include "output/root_path.h"

static const char *const keys[BEHAVIOR_COUNT] = {
    [BEHAVIOR_LEAK] = "leaks",          [BEHAVIOR_SUSPECT] = "suspects",
    [BEHAVIOR_TRANSIENT] = "transient", [BEHAVIOR_ONE_TIME] = "one_time",
    [BEHAVIOR_CHURN] = "churning",
};

/* One heap's object. */
struct section {
    const struct leak_search *search;
    const struct judged_heap *heap;
    struct json *json;
    int64_t *live_bytes; /* room for one history */
};

static void write_site(const struct section *section, uint32_t site)
{
    struct site_names names = sites_names(&section->search->sites, site);
    describe_site_json(section->json, &names);
}

static void write_history(const struct section *section, const int64_t *live_bytes)
{
    json_begin_array(section->json, "live_bytes");
    for (size_t i = 0; i < section->heap->growth.dumps.count; i++)
        json_integer(section->json, NULL, live_bytes[i]);
    json_end_array(section->json);
}

static void write_stacks(const struct section *section, struct stack_range range)
{
    struct json *json = section->json;
    if (section->search->request->stacks == 0)
        return;
    json_begin_array(json, "stacks");
    for (size_t i = range.first; i < range.first + range.count; i++) {
        const struct growing_stack *stack = &section->heap->stacks.items[i];
        json_begin_object(json, NULL);
        json_integer(json, "bytes_per_second", stack->bytes_per_second);
        json_integer(json, "last_bytes", stack->last_bytes);
        json_begin_array(json, "frames");
        for (size_t at = 0; at < stack->depth; at++) {
            json_begin_object(json, NULL);
            write_site(section, stack->frames[at]);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_java(struct json *json, const struct finding *finding)
{
    json_integer(json, "blamed_bytes_per_second", finding->blamed_per_second);
    json_integer(json, "first_instances", finding->java->before.instances);
    json_integer(json, "last_instances", finding->java->after.instances);
    json_integer(json, "retained_bytes", finding->java->after.retained_bytes);
    json_integer(json, "retained_native_bytes", finding->java->after.retained_native_bytes);
    root_path_write_member(json, "path", finding->java->path);
}

static void write_finding(const struct section *section, const struct finding *finding)
{
    struct json *json = section->json;
    const struct growth *growth = &section->heap->growth;
    json_begin_object(json, NULL);
    write_site(section, finding->site);
    if (finding->behavior <= BEHAVIOR_SUSPECT)
        json_integer(json, "bytes_per_second", finding->bytes_per_second);
    if (finding->behavior == BEHAVIOR_SUSPECT)
        json_text(json, "growth", trend_word(finding->pace.trend.kind));
    json_integer(json, "first_bytes", finding->first_bytes);
    json_integer(json, "peak_bytes", finding->peak_bytes);
    json_integer(json, "last_bytes", finding->last_bytes);
    if (growth_is_native(growth)) {
        json_integer(json, "allocated_bytes", finding->allocated_bytes);
        json_integer(json, "allocated_count", finding->allocated_count);
    }
    if (finding->behavior <= BEHAVIOR_SUSPECT) {
        growth_expand(growth, growth_series(growth, finding->series), section->live_bytes);
        write_history(section, section->live_bytes);
        write_stacks(section, finding->stacks);
    }
    if (finding->java)
        write_java(json, finding);
    json_end_object(json);
}

static void write_spread(const struct section *section)
{
    struct json *json = section->json;
    const struct spread *spread = &section->heap->spread;
    if (!spread_is_growing(spread)) {
        json_null(json, "spread");
        return;
    }
    json_begin_object(json, "spread");
    if (spread->caller == NO_INDEX) {
        json_null(json, "caller");
    } else {
        json_begin_object(json, "caller");
        write_site(section, spread->caller);
        json_end_object(json);
    }
    json_real(json, "share", spread->share);
    json_integer(json, "site_count", (int64_t)spread->site_count);
    json_integer(json, "bytes_per_second", rate_rounded(spread->pace.trend.bytes_per_second));
    write_history(section, spread->live_bytes);
    write_stacks(section, spread->stacks);
    json_end_object(json);
}

static void write_heap(const struct section *section)
{
    struct json *json = section->json;
    const struct growth *growth = &section->heap->growth;
    json_begin_object(json, NULL);
    describe_heap_json(json, growth->trace, growth->heap);
    json_integer(json, "bytes_per_second", rate_rounded(section->heap->bytes_per_second));
    json_begin_array(json, "dumps");
    for (size_t i = 0; i < growth->dumps.count; i++) {
        json_begin_object(json, NULL);
        json_integer(json, "dump", growth_dump(growth, i)->number);
        json_timestamp(json, "taken_ns", growth->dumps.items[i].time_ns);
        json_integer(json, "live_bytes", growth->dumps.items[i].live_bytes);
        json_end_object(json);
    }
    json_end_array(json);
    write_spread(section);
    for (enum behavior behavior = 0; behavior < BEHAVIOR_COUNT; behavior++) {
        struct finding_span found = findings_of(&section->heap->findings, behavior);
        json_begin_array(json, keys[behavior]);
        for (size_t i = 0; i < request_rows(section->search->request, found.count); i++)
            write_finding(section, &found.items[i]);
        json_end_array(json);
    }
    json_end_object(json);
}

void leaks_write_json(const struct leak_search *search, struct json *json)
{
    static const char *const conclusions[] = {
        [CONCLUSION_NO_LEAK] = "no_leak",
        [CONCLUSION_CANNOT_TELL] = "cannot_tell",
        [CONCLUSION_LEAK] = "leak",
    };
    json_begin_array(json, "heaps");
    for (size_t i = 0; i < search->heaps.count; i++) {
        const struct judged_heap *heap = &search->heaps.items[i];
        int64_t *live_bytes = allocate_zeroed(heap->growth.dumps.count, sizeof *live_bytes);
        if (live_bytes)
            write_heap(&(struct section){search, heap, json, live_bytes});
        json->out->failed |= !live_bytes;
        free(live_bytes);
    }
    json_end_array(json);
    json_text(json, "conclusion", conclusions[search->conclusion]);
    json_begin_array(json, "doubts");
    for (size_t i = 0; warnings_at(&search->doubts, i); i++)
        json_text(json, NULL, warnings_at(&search->doubts, i));
    json_end_array(json);
}
