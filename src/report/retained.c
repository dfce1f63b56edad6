#include "report/retained.h"

#include "output/root_path.h"

enum {
    MOST_PATHS = 5, /* of one class */
    /* How many classes get paths: over all dumps, but in each at least. */
    MOST_TRACED = 6000,
    LEAST_TRACED = 100,
    /* In one dump. Each instance can have a path of its own, and those are costly. */
    MOST_INSTANCES = 250000,
};

struct retaining_class {
    struct shown_class shown;
    int64_t bytes;
    int64_t instances;
};

typedef ARRAY(struct retaining_class) retaining_array;

static int compare_classes(const void *a, const void *b)
{
    const struct retaining_class *left = a, *right = b;
    if (left->shown.needs_paths != right->shown.needs_paths)
        return COMPARE(right->shown.needs_paths, left->shown.needs_paths);
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->shown.number, right->shown.number);
}

/* Lists the classes that have instances, in the order in which they deserve paths. */
static bool write_sizes(const struct retention *retention, const shown_classes *classes,
                        retaining_array *present, struct json *json)
{
    bool ok = true;
    json_begin_array(json, "retained");
    for (size_t i = 0; ok && i < classes->count; i++) {
        struct class_sizes sizes = retention_of_class(retention, classes->items[i].name);
        if (sizes.instances == 0)
            continue;
        ok = array_append(present, (struct retaining_class){classes->items[i], sizes.retained_bytes,
                                                            sizes.instances});
        json_begin_array(json, NULL);
        json_integer(json, NULL, classes->items[i].number);
        json_integer(json, NULL, sizes.retained_bytes);
        json_end_array(json);
    }
    json_end_array(json);
    array_sort(present, compare_classes);
    return ok;
}

static bool write_step(const struct path_step *step, struct names *names, struct json *json)
{
    struct buffer *text = &names->scratch;
    path_step_append(text, step);
    if (step->steps_left_out > 0)
        buffer_printf(text, " → (%s more)", units_count(step->steps_left_out).text);
    uint32_t string;
    bool ok = names_add_scratch(names, &string);
    json_integer(json, NULL, string);
    return ok;
}

static bool write_path(const struct root_path *path, struct names *names, struct json *json)
{
    static const char *const strengths[] = {[JAVA_UNREACHABLE] = "unreachable",
                                            [JAVA_HELD_WEAKLY] = "held only weakly",
                                            [JAVA_HELD_SOFTLY] = "held only softly",
                                            [JAVA_HELD_STRONGLY] = ""};
    json_begin_object(json, NULL);
    json_integer(json, "instances", path->sizes.instances);
    json_integer(json, "retainedBytes", path->sizes.retained_bytes);
    json_text(json, "root", path->root_type == JAVA_NO_ROOT ? "" : java_root_name(path->root_type));
    json_text(json, "weakness", strengths[path->strength]);
    json_begin_array(json, "steps");
    bool ok = true;
    for (size_t i = 0; ok && i < path->step_count; i++)
        ok = write_step(&path->steps[i], names, json);
    json_end_array(json);
    json_end_object(json);
    return ok;
}

static bool write_class(uint32_t site, const struct root_path *paths, size_t count,
                        struct names *names, struct json *json)
{
    json_begin_object(json, NULL);
    json_integer(json, "site", site);
    json_integer(json, "count", (int64_t)count);
    json_begin_array(json, "paths");
    bool ok = true;
    for (size_t i = 0; ok && i < count && i < MOST_PATHS; i++)
        ok = write_path(&paths[i], names, json);
    json_end_array(json);
    json_end_object(json);
    return ok;
}

/* Leaves the classes that get paths. */
static void choose_traced(retaining_array *classes, size_t most)
{
    size_t count = 0;
    int64_t instances = 0;
    for (size_t i = 0; i < classes->count; i++) {
        struct retaining_class next = classes->items[i];
        if (next.shown.needs_paths ||
            (count < most && next.instances <= MOST_INSTANCES - instances)) {
            classes->items[count++] = next;
            instances += next.instances;
        }
    }
    classes->count = count;
}

static bool write_paths(struct java_heap *heap, retaining_array *present, size_t most,
                        struct names *names, struct json *json)
{
    choose_traced(present, most);
    /* The classes' names differ, so a set's number is its place in `present`. */
    struct string_pool traced = {0};
    struct root_paths found = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < present->count; i++)
        ok = string_pool_intern(&traced, span_of_text(present->items[i].shown.name)) != NO_INDEX;
    ok = ok && root_paths_of_classes(&found, heap, &traced, MOST_PATHS);
    const struct root_path *paths = found.paths.items;
    json_begin_array(json, "classes");
    for (size_t first = 0, end = 0; ok && first < found.paths.count; first = end) {
        while (end < found.paths.count && paths[end].set == paths[first].set)
            end++;
        ok = write_class(present->items[paths[first].set].shown.number, &paths[first], end - first,
                         names, json);
    }
    json_end_array(json);
    root_paths_free(&found);
    string_pool_free(&traced);
    return ok;
}

bool retained_write(const struct dataset *dataset, const shown_classes *classes,
                    struct profile *dominators, struct names *names, struct json *json,
                    struct error *error)
{
    const struct trace *trace = dataset->selection->trace;
    size_t most_traced = LEAST_TRACED + MOST_TRACED / dataset->step_count;
    bool ok = true;
    json_begin_array(json, "retention");
    for (uint32_t step = 0; ok && step < dataset->step_count; step++) {
        struct java_heap heap = {0};
        struct retention retention = {0};
        retaining_array present = {0};
        dominators[step] = dataset_empty_profile(dataset);
        json_begin_object(json, NULL);
        ok = java_heap_load(&heap, trace, &trace->dumps.items[dataset->dumps.items[step]], error) &&
             java_heap_add_dominator_tree(&heap, &dominators[step], error) &&
             focus_apply(&dataset->selection->focus, &dominators[step]) &&
             retention_add(&retention, &heap, false) &&
             write_sizes(&retention, classes, &present, json) &&
             write_paths(&heap, &present, most_traced, names, json);
        json_end_object(json);
        free(present.items);
        retention_free(&retention);
        java_heap_free(&heap);
    }
    json_end_array(json);
    return ok;
}

static bool write_holders(const struct java_growth *growth, const retaining_array *present,
                          struct names *names, struct json *json)
{
    bool ok = true;
    for (size_t i = 0; ok && i < present->count; i++) {
        const struct shown_class *shown = &present->items[i].shown;
        const struct class_growth *grown = java_growth_of(growth, shown->name);
        if (grown && grown->path)
            ok = write_class(shown->number, grown->path, 1, names, json);
    }
    return ok;
}

bool retained_write_compared(const struct java_growth *growth, const shown_classes *classes,
                             struct names *names, struct json *json)
{
    bool ok = true;
    json_begin_array(json, "retention");
    for (enum side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        retaining_array present = {0};
        json_begin_object(json, NULL);
        ok =
            write_sizes(side == BEFORE ? &growth->before : &growth->after, classes, &present, json);
        json_begin_array(json, "classes");
        ok = ok && (side == BEFORE || write_holders(growth, &present, names, json));
        json_end_array(json);
        json_end_object(json);
        free(present.items);
    }
    json_end_array(json);
    return ok;
}
