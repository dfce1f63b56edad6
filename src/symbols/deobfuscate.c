/* Applies R8 and ProGuard maps to the frames, classes and fields of their packages. Maps are read
 * last first and nothing is renamed twice, so a later map wins and always sees the line numbers
 * that the device recorded. */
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
    struct java_namer namer;
    ARRAY(struct inline_chain) chains; /* of the class at hand */
    struct buffer frame_name;
};

/* Free the renamer even after a failure. */
static bool renamer_init(struct renamer *renamer, struct frame_table *table)
{
    *renamer = (struct renamer){
        .table = table,
        .namer.table = table,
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
    java_namer_free(&renamer->namer);
    free(renamer->chains.items);
    buffer_free(&renamer->frame_name);
}

/* Also notes the outcome, so that a map that renames nothing gets the right warning. */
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

static bool rename_fields(struct renamer *renamer, const struct r8_class *mapped)
{
    const struct name_lists *lists = &renamer->index.fields;
    for (uint32_t i = name_lists_first(lists, mapped->obfuscated); i != NO_INDEX;
         i = lists->next[i]) {
        struct named_field *field = &renamer->table->fields.items[i];
        struct span package = span_of_text(field->process_package);
        if (applies(&renamer->pass, package, package.size == 0) &&
            field->original_owner[0] == '\0' && !java_rename_field(renamer->table, field, mapped))
            return false;
    }
    return true;
}

/* `*is_due` tells whether the map at hand should rename the frame. */
static bool consider_frame(struct renamer *renamer, const struct named_frame *frame, bool *is_due)
{
    uint32_t mapping = frame->row.mapping;
    struct span package =
        package_or_else(renamer->mapping_packages[mapping], frame->process_package);
    *is_due = applies(&renamer->pass, package, is_jitted(renamer, mapping)) &&
              frame->row.deobfuscated_name[0] == '\0';
    return note_package(&renamer->pass, package);
}

static bool rename_frames(struct renamer *renamer, struct overloads *overloads)
{
    struct span owner = overloads->mapped->obfuscated;
    struct span method = overloads->chains[0].methods->obfuscated_name;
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
        bool is_due;
        if (!consider_frame(renamer, frame, &is_due) ||
            (is_due && !java_rename_frame(&renamer->namer, frame, overloads)))
            return false;
    }
    return true;
}

/* Entries with no range, or with no line of their own to call from, are alternatives. */
static bool is_inlined_into(const ObfuscatedMember *callee, const ObfuscatedMember *caller)
{
    return r8_has_range(caller) && r8_has_range(callee) && caller->has_source_line_start &&
           caller->obfuscated_line_start == callee->obfuscated_line_start &&
           caller->obfuscated_line_end == callee->obfuscated_line_end &&
           span_equals(caller->obfuscated_name, callee->obfuscated_name);
}

static int compare_chains(const void *left, const void *right)
{
    const ObfuscatedMember *a = ((const struct inline_chain *)left)->methods;
    const ObfuscatedMember *b = ((const struct inline_chain *)right)->methods;
    int order = compare_names(a->obfuscated_name, b->obfuscated_name);
    return order != 0 ? order : COMPARE(a, b);
}

static bool rename_listed_methods(struct renamer *renamer, const struct r8_class *mapped)
{
    renamer->chains.count = 0;
    for (size_t i = 0; i < mapped->methods.count; i++) {
        const ObfuscatedMember *method = &mapped->methods.items[i];
        if (i > 0 && is_inlined_into(method - 1, method))
            renamer->chains.items[renamer->chains.count - 1].length++;
        else if (!array_append(&renamer->chains, (struct inline_chain){method, 1, 0}))
            return false;
    }
    array_sort(&renamer->chains, compare_chains);

    struct inline_chain *chains = renamer->chains.items;
    for (size_t first = 0, end = 0; first < renamer->chains.count; first = end) {
        while (end < renamer->chains.count && span_equals(chains[end].methods->obfuscated_name,
                                                          chains[first].methods->obfuscated_name))
            end++;
        struct overloads overloads = {mapped, chains + first, end - first, NULL, NULL};
        if (!rename_frames(renamer, &overloads))
            return false;
    }
    return true;
}

/* A C function's "f.cold" is no method of a class f. */
static bool is_native(const struct renamer *renamer, const struct named_frame *frame)
{
    struct span path = span_of_text(renamer->table->mappings.items[frame->row.mapping].row.path);
    return drop_ending(&path, ".so");
}

static bool rename_methods(struct renamer *renamer, const struct r8_class *mapped)
{
    const struct name_lists *lists = &renamer->index.frames_by_owner;
    uint32_t first = name_lists_first(lists, mapped->obfuscated);
    if (first != NO_INDEX && !rename_listed_methods(renamer, mapped))
        return false;
    if (mapped->original.size == 0 || span_equals(mapped->original, mapped->obfuscated))
        return true;
    for (uint32_t i = first; i != NO_INDEX; i = lists->next[i]) {
        struct named_frame *frame = &renamer->table->frames.items[i];
        bool is_due = false;
        if ((!is_native(renamer, frame) && !consider_frame(renamer, frame, &is_due)) ||
            (is_due && !java_rename_class_of_frame(renamer->table, frame, mapped)))
            return false;
    }
    return true;
}

static bool apply_class(void *context, const struct r8_class *mapped)
{
    struct renamer *renamer = context;
    renamer->pass.has_classes = true;
    if (mapped->original.size > 0 &&
        (!rename_classes(renamer, mapped) || !rename_fields(renamer, mapped) ||
         !java_namer_add_source_file(&renamer->namer, mapped)))
        return false;
    return rename_methods(renamer, mapped);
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
    return r8_read_file(map->path, apply_class, renamer, warnings, error) &&
           warn_if_idle(&renamer->pass, map, warnings);
}

static bool apply_packet(struct renamer *renamer, struct span message, struct warnings *warnings)
{
    renamer->pass = (struct map_pass){0};
    struct cursor cursor = cursor_over(message);
    for (struct span name; cursor_find(&cursor, DeobfuscationMapping_package_name_tag, &name);)
        renamer->pass.package = name;
    renamer->pass.for_every_package = renamer->pass.package.size == 0;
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
    ok = ok && java_namer_set_source_files(&renamer.namer);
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
