/* Applies R8 and ProGuard maps to the frames and classes of their packages. Maps are read last
 * first and nothing is renamed twice, so a later map wins and always sees the line numbers that the
 * device recorded. */
#include "base/text.h"
#include "symbols/java_index.h"
#include "symbols/java_names.h"
#include "symbols/naming.h"
#include "symbols/package.h"

/* What one map is for, and what it met. */
struct map_pass {
    struct span package;
    bool for_every_package;
    bool has_classes;
    bool has_matched;                 /* it knows a frame or a class of its package */
    struct span other_package;        /* of one that it knows in another; `data` is NULL if none */
    struct string_pool *packages_met; /* NULL unless they are wanted */
};

struct renamer {
    struct frame_table *table;
    struct java_index index;
    struct span *mapping_packages;
    struct map_pass pass;
    ARRAY(const ObfuscatedMember *) methods; /* of the class at hand */
    struct buffer frame_name;
};

/* Free the renamer even after a failure. */
static bool renamer_init(struct renamer *renamer, struct frame_table *table)
{
    *renamer = (struct renamer){
        .table = table,
        .mapping_packages = allocate_zeroed(table->mappings.count, sizeof(struct span)),
    };
    if (!java_index_init(&renamer->index, table) || !renamer->mapping_packages)
        return false;
    for (size_t i = 0; i < table->mappings.count; i++)
        renamer->mapping_packages[i] = package_of_path(table->mappings.items[i].row.path);
    return true;
}

static void renamer_free(struct renamer *renamer)
{
    java_index_free(&renamer->index);
    free(renamer->mapping_packages);
    free(renamer->methods.items);
    buffer_free(&renamer->frame_name);
}

/* Keeps what tells a map for the wrong package from one for another build. */
static bool applies(struct map_pass *pass, struct span package, bool matches_any)
{
    if (matches_any || pass->for_every_package ||
        (package.size > 0 && span_equals(package, pass->package))) {
        pass->has_matched = true;
        return true;
    }
    pass->other_package = package;
    return false;
}

static bool note_package(struct map_pass *pass, struct span package)
{
    return !pass->packages_met || string_pool_copy(pass->packages_met, package);
}

static struct span package_or_else(struct span of_path, const char *of_process)
{
    return of_path.size > 0 ? of_path : span_of_text(of_process);
}

/* The JIT's cache holds code of any package. */
static bool is_jitted(const struct renamer *renamer, uint32_t mapping)
{
    return renamer->mapping_packages[mapping].size == 0 &&
           text_starts_with(renamer->table->mappings.items[mapping].row.path, "/memfd:");
}

static bool rename_classes(struct renamer *renamer, const struct r8_class *mapped)
{
    if (mapped->original.size == 0)
        return true;
    const struct name_lists *lists = &renamer->index.classes;
    for (uint32_t i = name_lists_first(lists, mapped->obfuscated); i != NO_INDEX;
         i = lists->next[i]) {
        struct named_class *named = &renamer->table->classes.items[i];
        struct span package =
            package_or_else(package_of_path(named->row.location), named->process_package);
        if (package.size > 0 && !note_package(&renamer->pass, package))
            return false;
        if (applies(&renamer->pass, package, package.size == 0) &&
            named->row.deobfuscated_name[0] == '\0' &&
            !java_rename_class(renamer->table, named, mapped))
            return false;
    }
    return true;
}

static bool rename_frames(struct renamer *renamer, struct overloads *overloads)
{
    struct span owner = overloads->mapped->obfuscated;
    struct span method = overloads->methods[0]->obfuscated_name;
    struct buffer *name = &renamer->frame_name;
    name->size = 0;
    buffer_append(name, owner.data, owner.size);
    buffer_append_text(name, ".");
    buffer_append(name, method.data, method.size);
    if (name->failed)
        return false;
    const struct name_lists *lists = &renamer->index.frames;
    for (uint32_t i = name_lists_first(lists, buffer_span(name)); i != NO_INDEX;
         i = lists->next[i]) {
        struct named_frame *frame = &renamer->table->frames.items[i];
        uint32_t mapping = frame->row.mapping;
        struct span package =
            package_or_else(renamer->mapping_packages[mapping], frame->process_package);
        if (!note_package(&renamer->pass, package))
            return false;
        bool matches_any = renamer->pass.package.size > 0 && is_jitted(renamer, mapping);
        if (applies(&renamer->pass, package, matches_any) &&
            frame->row.deobfuscated_name[0] == '\0' &&
            !java_rename_frame(renamer->table, frame, overloads))
            return false;
    }
    return true;
}

static int compare_methods(const void *left, const void *right)
{
    const ObfuscatedMember *a = *(const ObfuscatedMember *const *)left;
    const ObfuscatedMember *b = *(const ObfuscatedMember *const *)right;
    int order = compare_names(a->obfuscated_name, b->obfuscated_name);
    return order != 0 ? order : COMPARE(a, b);
}

static bool rename_methods(struct renamer *renamer, const struct r8_class *mapped)
{
    if (!java_index_has_frames_of(&renamer->index, mapped->obfuscated))
        return true;
    renamer->methods.count = 0;
    for (size_t i = 0; i < mapped->methods.count; i++)
        if (!array_append(&renamer->methods, &mapped->methods.items[i]))
            return false;
    array_sort(&renamer->methods, compare_methods);

    const ObfuscatedMember **methods = renamer->methods.items;
    for (size_t first = 0, end = 0; first < renamer->methods.count; first = end) {
        while (end < renamer->methods.count &&
               span_equals(methods[end]->obfuscated_name, methods[first]->obfuscated_name))
            end++;
        struct overloads overloads = {mapped, methods + first, end - first, NULL};
        if (!rename_frames(renamer, &overloads))
            return false;
    }
    return true;
}

static bool apply_class(void *context, const struct r8_class *mapped)
{
    struct renamer *renamer = context;
    renamer->pass.has_classes = true;
    return rename_classes(renamer, mapped) && rename_methods(renamer, mapped);
}

static bool warn_if_idle(const struct map_pass *pass, const struct t2p_proguard_map *map,
                         struct warnings *warnings)
{
    if (pass->has_matched)
        return true;
    if (!pass->has_classes)
        return warnings_add(warnings, R8_EMPTY_MAP_WARNING, map->path);
    if (!pass->other_package.data)
        return warnings_add(warnings, R8_FOREIGN_MAP_WARNING, map->path);
    struct span other =
        pass->other_package.size > 0 ? pass->other_package : span_of_text("no known package");
    return warnings_add(warnings,
                        "the map %s renamed nothing: it is given for %s, but the names that it "
                        "knows are in %.*s; give it without a package to apply it to everything",
                        map->path, map->package, (int)other.size, (const char *)other.data);
}

static bool apply_file(struct renamer *renamer, const struct t2p_proguard_map *map,
                       struct warnings *warnings, struct error *error)
{
    renamer->pass = (struct map_pass){.package = span_of_text(map->package ? map->package : ""),
                                      .for_every_package = !map->package};
    return r8_read_file(map->path, apply_class, renamer, error) &&
           warn_if_idle(&renamer->pass, map, warnings);
}

static bool apply_packet(struct renamer *renamer, struct span message, struct warnings *warnings)
{
    renamer->pass = (struct map_pass){0};
    struct cursor cursor = cursor_over(message);
    for (struct span name; cursor_find(&cursor, DeobfuscationMapping_package_name_tag, &name);)
        renamer->pass.package = name;
    bool damaged = false;
    return r8_read_packet(message, apply_class, renamer, &damaged) &&
           (!damaged || warnings_add(warnings, "a deobfuscation packet is damaged, so some Java "
                                               "names may stay obfuscated; give the map again"));
}

bool deobfuscate_frames(struct frame_table *table, const struct deobfuscation_packet *packets,
                        size_t packet_count, const struct t2p_options *options,
                        struct warnings *warnings, struct error *error)
{
    if (packet_count == 0 && options->proguard_map_count == 0)
        return true;
    struct renamer renamer;
    bool ok = renamer_init(&renamer, table);
    for (size_t i = options->proguard_map_count; ok && i-- > 0;)
        ok = apply_file(&renamer, &options->proguard_maps[i], warnings, error);
    for (size_t i = packet_count; ok && i-- > 0;)
        ok = apply_packet(&renamer, packets[i].message, warnings);
    renamer_free(&renamer);
    return ok;
}

bool deobfuscate_for_packages(struct frame_table *table, struct span message,
                              struct string_pool *packages, bool *has_matched)
{
    struct renamer renamer;
    bool ok = renamer_init(&renamer, table);
    renamer.pass = (struct map_pass){.for_every_package = true, .packages_met = packages};
    ok = ok && r8_read_packet(message, apply_class, &renamer, &(bool){false});
    *has_matched = renamer.pass.has_matched;
    renamer_free(&renamer);
    return ok;
}
