#include "analysis/java_growth.h"

void java_growth_free(struct java_growth *growth)
{
    retention_free(&growth->before);
    retention_free(&growth->after);
    string_pool_free(&growth->names);
    free(growth->classes.items);
    root_paths_free(&growth->paths);
    *growth = (struct java_growth){0};
}

static struct class_growth *class_named(const struct java_growth *growth, struct span name)
{
    uint32_t index = string_pool_find(&growth->names, name);
    return index == NO_INDEX ? NULL : &growth->classes.items[index];
}

const struct class_growth *java_growth_of(const struct java_growth *growth, const char *name)
{
    return class_named(growth, span_of_text(name));
}

static bool add_names(struct java_growth *growth, const struct retention *side)
{
    for (uint32_t i = 0; i < side->classes.count; i++) {
        if (string_pool_intern(&growth->names, string_pool_span(&side->names, i)) == NO_INDEX)
            return false;
    }
    return true;
}

static int64_t blame(const struct class_growth *class, bool is_array)
{
    int64_t own = class->after.shallow_bytes - class->before.shallow_bytes;
    int64_t added = class->after.instances - class->before.instances;
    if (is_array || added == 0)
        return own;
    /* The instances that came or went are taken to be like the others of their dump. */
    const struct class_sizes *more = added > 0 ? &class->after : &class->before;
    const struct class_sizes *fewer = added > 0 ? &class->before : &class->after;
    int64_t change = class_sizes_weight(more) - class_sizes_weight(fewer);
    double share = (double)class_sizes_weight(more) / (double)more->instances *
                   (double)(more->instances - fewer->instances);
    int64_t bytes = share < (double)change ? (int64_t)share : change;
    int64_t shallow = more->shallow_bytes - fewer->shallow_bytes;
    bytes = bytes > shallow ? bytes : shallow;
    return added > 0 ? bytes : -bytes;
}

/* `sign` is that of the side in a difference. */
static void excuse_owned_arrays(struct java_growth *growth, const struct retention *side, int sign)
{
    for (size_t i = 0; i < side->owned_arrays.count; i++) {
        const struct owned_arrays *owned = table_at(&side->owned_arrays, i);
        const struct class_growth *owner =
            class_named(growth, string_pool_span(&side->names, owned->key.owner_class));
        struct class_growth *arrays =
            class_named(growth, string_pool_span(&side->names, owned->key.array_class));
        if (owner->after.instances != owner->before.instances)
            arrays->blamed_bytes -= sign * owned->bytes;
    }
}

bool java_growth_finish(struct java_growth *growth)
{
    if (!add_names(growth, &growth->after) || !add_names(growth, &growth->before) ||
        !array_extend_to(&growth->classes, string_pool_count(&growth->names)))
        return false;
    for (uint32_t i = 0; i < growth->classes.count; i++) {
        const char *name = string_pool_text(&growth->names, i);
        struct class_growth *class = &growth->classes.items[i];
        class->before = retention_of_class(&growth->before, name);
        class->after = retention_of_class(&growth->after, name);
        class->blamed_bytes = blame(class, java_is_array(name));
    }
    excuse_owned_arrays(growth, &growth->after, 1);
    excuse_owned_arrays(growth, &growth->before, -1);
    return true;
}

struct earlier_path {
    struct digest key;
    struct class_sizes sizes;
};

static bool paths_in(struct java_dump dump, const struct string_pool *class_names, size_t limit,
                     struct root_paths *paths, struct error *error)
{
    struct java_heap heap;
    bool ok = java_heap_load(&heap, dump.trace, &dump.trace->dumps.items[dump.last], error) &&
              (limit > 0 || java_heap_find_dominators(&heap)) &&
              root_paths_of_classes(paths, &heap, class_names, limit);
    java_heap_free(&heap);
    return ok;
}

static bool index_earlier_paths(struct java_dump before, const struct string_pool *class_names,
                                struct table *earlier, struct error *error)
{
    struct root_paths paths = {0};
    bool ok = paths_in(before, class_names, 1, &paths, error);
    for (size_t i = 0; ok && i < paths.paths.count; i++) {
        struct earlier_path *path = table_intern(earlier, &paths.paths.items[i].signature, NULL);
        ok = path != NULL;
        if (ok)
            path->sizes = paths.paths.items[i].sizes;
    }
    root_paths_free(&paths);
    return ok;
}

/* What its added instances retain, or else how much its instances themselves grew. */
static int64_t gain_of(const struct root_path *path, const struct table *earlier)
{
    const struct earlier_path *before = table_find(earlier, &path->signature);
    struct class_growth growth = {.after = path->sizes};
    if (before)
        growth.before = before->sizes;
    if (growth.after.instances <= growth.before.instances)
        return growth.after.shallow_bytes - growth.before.shallow_bytes;
    int64_t bytes = blame(&growth, false);
    return bytes > 0 ? bytes : 1;
}

bool java_growth_find_paths(struct java_growth *growth, struct java_dump before,
                            struct java_dump after, const struct string_pool *class_names,
                            struct error *error)
{
    if (string_pool_count(class_names) == 0)
        return true;
    struct table earlier = TABLE_OF(struct earlier_path);
    bool ok = index_earlier_paths(before, class_names, &earlier, error) &&
              paths_in(after, class_names, 0, &growth->paths, error);
    for (size_t i = 0; ok && i < growth->paths.paths.count; i++) {
        const struct root_path *path = &growth->paths.paths.items[i];
        struct class_growth *class = class_named(growth, string_pool_span(class_names, path->set));
        int64_t least = class && class->path ? gain_of(class->path, &earlier) : 0;
        if (class && path->strength >= JAVA_HELD_SOFTLY && gain_of(path, &earlier) > least)
            class->path = path;
    }
    table_free(&earlier);
    return ok;
}
