/* Applies R8 and ProGuard maps. The frames and classes are indexed by name, and each map streams
 * past the index. Maps are read last first and nothing is renamed twice, so a later map wins and
 * always sees the line numbers that the device recorded. */
#include "base/text.h"
#include "symbols/naming.h"
#include "symbols/package.h"
#include "symbols/r8_map.h"

#define CLASS_OBJECT_PREFIX "java.lang.Class<"

/* Lists of the frames or classes that share a name. */
struct name_index {
    struct table heads;
    uint32_t *next;
};

struct name_head {
    struct digest key;
    uint32_t first;
};

/* The methods of one class that share an obfuscated name, in the map's order. */
struct overloads {
    const struct r8_class *mapped;
    const ObfuscatedMember **methods;
    size_t count;
    const char *alternatives; /* their original names as one, once a frame has needed it */
};

struct renamer {
    struct frame_table *table;
    struct name_index frames, classes;
    struct table frame_classes; /* digests of the class part of each frame's name */
    struct span *mapping_packages;

    /* The map being applied. */
    struct span package;
    bool for_every_package;
    bool has_classes;
    size_t matched;                   /* frames and classes that it knows, in its package */
    struct span other_package;        /* of one that it knows in another; `data` is NULL if none */
    struct string_pool *packages_met; /* NULL unless they are wanted */

    ARRAY(const ObfuscatedMember *) methods;
    ARRAY(const char *) names;
    struct buffer text;
};

static bool index_add(struct name_index *index, struct span name, size_t item)
{
    struct digest key = digest_of(name.data, name.size);
    bool is_new;
    struct name_head *head = table_intern(&index->heads, &key, &is_new);
    if (!head)
        return false;
    index->next[item] = is_new ? NO_INDEX : head->first;
    head->first = (uint32_t)item;
    return true;
}

static uint32_t index_first(const struct name_index *index, struct span name)
{
    struct digest key = digest_of(name.data, name.size);
    const struct name_head *head = table_find(&index->heads, &key);
    return head ? head->first : NO_INDEX;
}

/* The "a.b" of "java.lang.Class<a.b[][]>". */
static struct span element_class(const char *name)
{
    struct span element = span_of_text(name);
    if (span_starts_with(element, CLASS_OBJECT_PREFIX) && drop_ending(&element, ">")) {
        element.data += strlen(CLASS_OBJECT_PREFIX);
        element.size -= strlen(CLASS_OBJECT_PREFIX);
    }
    while (drop_ending(&element, "[]"))
        continue;
    return element;
}

static bool index_frame(struct renamer *renamer, size_t frame)
{
    const char *name = renamer->table->frames.items[frame].row.name;
    const char *dot = strrchr(name, '.');
    if (!dot)
        return true;
    struct digest owner = digest_of(name, (size_t)(dot - name));
    return table_intern(&renamer->frame_classes, &owner, NULL) &&
           index_add(&renamer->frames, span_of_text(name), frame);
}

/* Free the renamer even after a failure. */
static bool renamer_init(struct renamer *renamer, struct frame_table *table)
{
    *renamer = (struct renamer){
        .table = table,
        .frames.heads = TABLE_OF(struct name_head),
        .classes.heads = TABLE_OF(struct name_head),
        .frame_classes = TABLE_OF_KEYS(struct digest),
    };
    renamer->frames.next = allocate_zeroed(table->frames.count, sizeof(uint32_t));
    renamer->classes.next = allocate_zeroed(table->classes.count, sizeof(uint32_t));
    renamer->mapping_packages = allocate_zeroed(table->mappings.count, sizeof(struct span));
    bool ok = renamer->frames.next && renamer->classes.next && renamer->mapping_packages;
    for (size_t i = 0; ok && i < table->mappings.count; i++)
        renamer->mapping_packages[i] = package_of_path(table->mappings.items[i].row.path);
    for (size_t i = 0; ok && i < table->frames.count; i++)
        ok = index_frame(renamer, i);
    for (size_t i = 0; ok && i < table->classes.count; i++)
        ok = index_add(&renamer->classes, element_class(table->classes.items[i].row.name), i);
    return ok;
}

static void renamer_free(struct renamer *renamer)
{
    table_free(&renamer->frames.heads);
    table_free(&renamer->classes.heads);
    table_free(&renamer->frame_classes);
    free(renamer->frames.next);
    free(renamer->classes.next);
    free(renamer->mapping_packages);
    free(renamer->methods.items);
    free(renamer->names.items);
    buffer_free(&renamer->text);
}

/* Keeps the counts that tell a map for the wrong package from one that is not needed. */
static bool applies(struct renamer *renamer, struct span package, bool matches_any)
{
    if (matches_any || renamer->for_every_package ||
        (package.size > 0 && span_equals(package, renamer->package))) {
        renamer->matched++;
        return true;
    }
    renamer->other_package = package;
    return false;
}

static bool note_package(struct renamer *renamer, struct span package)
{
    return !renamer->packages_met || string_pool_copy(renamer->packages_met, package);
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

/* Moves the text under construction into the table. */
static const char *keep_text(struct renamer *renamer)
{
    struct span text = buffer_span(&renamer->text);
    renamer->text.size = 0;
    return renamer->text.failed ? NULL : text_copy(&renamer->table->strings, text);
}

static bool rename_classes(struct renamer *renamer, const struct r8_class *mapped)
{
    if (mapped->original.size == 0)
        return true;
    uint32_t first = index_first(&renamer->classes, mapped->obfuscated);
    for (uint32_t i = first; i != NO_INDEX; i = renamer->classes.next[i]) {
        struct named_class *named = &renamer->table->classes.items[i];
        struct span package =
            package_or_else(package_of_path(named->row.location), named->process_package);
        if (package.size > 0 && !note_package(renamer, package))
            return false;
        if (!applies(renamer, package, package.size == 0) ||
            named->row.deobfuscated_name[0] != '\0')
            continue;
        const char *name = named->row.name;
        struct span element = element_class(name);
        buffer_append(&renamer->text, name, (size_t)((const char *)element.data - name));
        buffer_append(&renamer->text, mapped->original.data, mapped->original.size);
        buffer_append_text(&renamer->text, (const char *)element.data + element.size);
        const char *original = keep_text(renamer);
        if (!original)
            return false;
        named->row.deobfuscated_name = original;
    }
    return true;
}

static const char *method_name(struct renamer *renamer, const struct overloads *overloads,
                               size_t index)
{
    r8_append_method_name(&renamer->text, overloads->mapped, overloads->methods[index]);
    return keep_text(renamer);
}

/* A method with no range at all is one of several alternatives, and no part of a chain. */
static bool holds_line(const ObfuscatedMember *method, uint32_t line)
{
    bool has_start = method->has_obfuscated_line_start, has_end = method->has_obfuscated_line_end;
    return (has_start || has_end) && (!has_start || line >= method->obfuscated_line_start) &&
           (!has_end || line <= method->obfuscated_line_end);
}

static uint32_t source_line_of(const ObfuscatedMember *method, uint32_t line)
{
    /* Lines that were not renumbered have no source range. */
    if (!method->has_source_line_start)
        return line;
    bool line_for_line = method->has_obfuscated_line_start && method->has_obfuscated_line_end &&
                         method->has_source_line_end &&
                         method->obfuscated_line_end - method->obfuscated_line_start ==
                             method->source_line_end - method->source_line_start;
    uint64_t offset = line_for_line ? line - method->obfuscated_line_start : 0;
    return (uint32_t)(method->source_line_start + offset);
}

static bool set_inline_chain(struct renamer *renamer, const struct overloads *overloads,
                             struct named_frame *frame, size_t length)
{
    struct source_line *chain = arena_allocate(&renamer->table->lines, length * sizeof *chain);
    if (!chain)
        return false;
    uint32_t line = frame->lines[0].line;
    frame->lines = chain;
    frame->line_count = 0;
    for (size_t i = 0; i < overloads->count; i++) {
        if (!holds_line(overloads->methods[i], line))
            continue;
        const char *name = method_name(renamer, overloads, i);
        if (!name)
            return false;
        chain[frame->line_count++] =
            (struct source_line){name, "", source_line_of(overloads->methods[i], line)};
        frame->row.deobfuscated_name = name;
    }
    return true;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *join_alternatives(struct renamer *renamer, const struct overloads *overloads)
{
    renamer->names.count = 0;
    for (size_t i = 0; i < overloads->count; i++) {
        const char *name = method_name(renamer, overloads, i);
        if (!name || !array_append(&renamer->names, name))
            return NULL;
    }
    array_sort(&renamer->names, compare_texts);
    const char **names = renamer->names.items;
    for (size_t i = 0; i < renamer->names.count; i++)
        if (i == 0 || names[i] != names[i - 1])
            buffer_printf(&renamer->text, "%s%s", i > 0 ? " | " : "", names[i]);
    return keep_text(renamer);
}

static bool set_alternatives(struct renamer *renamer, struct overloads *overloads,
                             struct named_frame *frame)
{
    if (!overloads->alternatives)
        overloads->alternatives = join_alternatives(renamer, overloads);
    if (!overloads->alternatives)
        return false;
    frame->row.deobfuscated_name = overloads->alternatives;
    if (frame->line_count == 0)
        return true;

    /* Frames can share their lines, so these are changed in a copy. */
    size_t size = frame->line_count * sizeof *frame->lines;
    struct source_line *lines = arena_allocate(&renamer->table->lines, size);
    if (!lines)
        return false;
    memcpy(lines, frame->lines, size);
    lines[frame->line_count - 1].function = overloads->alternatives;
    frame->lines = lines;
    return true;
}

static bool rename_frame(struct renamer *renamer, struct overloads *overloads,
                         struct named_frame *frame)
{
    uint32_t line = frame->line_count > 0 ? frame->lines[0].line : 0;
    size_t length = 0;
    for (size_t i = 0; line > 0 && i < overloads->count; i++)
        length += holds_line(overloads->methods[i], line);
    return length > 0 ? set_inline_chain(renamer, overloads, frame, length)
                      : set_alternatives(renamer, overloads, frame);
}

static bool rename_frames(struct renamer *renamer, struct overloads *overloads)
{
    struct span owner = overloads->mapped->obfuscated;
    struct span method = overloads->methods[0]->obfuscated_name;
    buffer_append(&renamer->text, owner.data, owner.size);
    buffer_append_text(&renamer->text, ".");
    buffer_append(&renamer->text, method.data, method.size);
    if (renamer->text.failed)
        return false;
    uint32_t first = index_first(&renamer->frames, buffer_span(&renamer->text));
    renamer->text.size = 0;
    for (uint32_t i = first; i != NO_INDEX; i = renamer->frames.next[i]) {
        struct named_frame *frame = &renamer->table->frames.items[i];
        uint32_t mapping = frame->row.mapping;
        struct span package =
            package_or_else(renamer->mapping_packages[mapping], frame->process_package);
        if (!note_package(renamer, package))
            return false;
        bool matches_any = renamer->package.size > 0 && is_jitted(renamer, mapping);
        if (applies(renamer, package, matches_any) && frame->row.deobfuscated_name[0] == '\0' &&
            !rename_frame(renamer, overloads, frame))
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
    struct digest owner = digest_of(mapped->obfuscated.data, mapped->obfuscated.size);
    if (!table_find(&renamer->frame_classes, &owner))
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
    renamer->has_classes = true;
    return rename_classes(renamer, mapped) && rename_methods(renamer, mapped);
}

static bool apply_file(struct renamer *renamer, const struct t2p_proguard_map *map,
                       struct warnings *warnings, struct error *error)
{
    renamer->package = span_of_text(map->package ? map->package : "");
    renamer->for_every_package = !map->package;
    renamer->has_classes = false;
    renamer->matched = 0;
    renamer->other_package = (struct span){0};
    if (!r8_read_file(map->path, apply_class, renamer, error))
        return false;
    if (!renamer->has_classes)
        return warnings_add(warnings, R8_EMPTY_MAP_WARNING, map->path);
    struct span other = renamer->other_package;
    if (renamer->matched > 0 || !other.data)
        return true;
    if (other.size == 0)
        other = span_of_text("no known package");
    return warnings_add(warnings,
                        "the map %s renamed nothing: it is given for %s, but the names that it "
                        "knows are in %.*s; give it without a package to apply it to everything",
                        map->path, map->package, (int)other.size, (const char *)other.data);
}

static bool apply_packet(struct renamer *renamer, struct span message, struct warnings *warnings)
{
    renamer->package = (struct span){0};
    renamer->for_every_package = false;
    struct cursor cursor = cursor_over(message);
    for (struct span name; cursor_find(&cursor, DeobfuscationMapping_package_name_tag, &name);)
        renamer->package = name;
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
                              struct string_pool *packages)
{
    struct renamer renamer;
    bool ok = renamer_init(&renamer, table);
    renamer.for_every_package = true;
    renamer.packages_met = packages;
    ok = ok && r8_read_packet(message, apply_class, &renamer, &(bool){false});
    renamer_free(&renamer);
    return ok;
}
