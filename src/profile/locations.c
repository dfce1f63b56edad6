#include "profile/locations.h"

#include <inttypes.h>

#include "profile/demangled_names.h"

struct tagged_frame {
    enum frame_role role;
    uint32_t location; /* the one with the tag */
};

struct locator {
    struct catalog *catalog;
    struct dictionary *dictionary;
    bool shows_annotations;
    struct demangled_names demangled;
    struct tagged_frame *tagged; /* by frame; NULL if no frame can have a tag */
    struct buffer text;
};

/* Interns the text under construction, and starts it anew. */
static bool take_text(struct locator *locator, uint32_t *index)
{
    const char *text = buffer_text(&locator->text);
    locator->text.size = 0;
    return !locator->text.failed && dictionary_add_text(locator->dictionary, text, index);
}

static bool add_mappings(struct locator *locator)
{
    const struct frame_table *names = &locator->catalog->names;
    for (size_t i = 0; i < names->mappings.count; i++) {
        const struct mapping *row = &names->mappings.items[i].row;
        struct mapped_file file = {
            .start = row->start, .end = row->end, .file_offset = row->exact_offset};
        if (!dictionary_add_text(locator->dictionary, row->path, &file.path) ||
            !dictionary_add_text(locator->dictionary, row->build_id, &file.build_id) ||
            !array_append(&locator->dictionary->mappings, file))
            return false;
    }
    return true;
}

/* `shown_name` is "" unless it replaces the demangled name. */
static bool add_line(struct locator *locator, const struct source_line *line,
                     const char *shown_name, enum annotation annotation)
{
    struct dictionary *dictionary = locator->dictionary;
    struct function function = {0};
    if (!dictionary_add_text(dictionary, line->function, &function.key.system_name) ||
        (line->file[0] && !dictionary_add_text(dictionary, line->file, &function.key.file)))
        return false;
    function.plain_name = locator->demangled.items[function.key.system_name];
    if (shown_name[0] && !dictionary_add_text(dictionary, shown_name, &function.plain_name))
        return false;

    function.key.name = function.plain_name;
    if (locator->shows_annotations && annotation != ANNOTATION_NONE && function.plain_name != 0) {
        buffer_append_text(&locator->text, dictionary_text(dictionary, function.plain_name));
        buffer_append_text(&locator->text, annotation_suffix(annotation));
        if (!take_text(locator, &function.key.name))
            return false;
    }
    return dictionary_add_line(dictionary, function, line->line);
}

static bool add_frame(struct locator *locator, const struct named_frame *frame,
                      enum annotation annotation)
{
    const struct mapping *mapping = &locator->catalog->names.mappings.items[frame->row.mapping].row;
    uint64_t offset_in_elf =
        mapping->has_exact_offset ? mapping->exact_offset - mapping->start_offset : 0;
    uint64_t address = frame->row.rel_pc + mapping->start - offset_in_elf - mapping->load_bias;
    if (!dictionary_add_location(locator->dictionary, frame->row.mapping, address, annotation))
        return false;
    if (frame->line_count == 0)
        return add_line(locator, &(struct source_line){frame->row.name, "", 0},
                        frame->row.deobfuscated_name, annotation);

    locator->dictionary->mappings.items[frame->row.mapping].has_lines = true;
    for (uint32_t i = 0; i < frame->line_count; i++) {
        if (!add_line(locator, &frame->lines[i], "", annotation))
            return false;
    }
    return true;
}

static bool add_tagged_frame(struct locator *locator, size_t frame, enum annotation annotation)
{
    const struct frame_table *names = &locator->catalog->names;
    if (!locator->tagged)
        locator->tagged = allocate_zeroed(names->frames.count, sizeof *locator->tagged);
    if (!locator->tagged)
        return false;
    const struct named_frame *named = &names->frames.items[frame];
    locator->tagged[frame] = (struct tagged_frame){annotation_role(annotation, named->row.name),
                                                   (uint32_t)locator->dictionary->locations.count};
    return add_frame(locator, named, annotation);
}

static bool add_frames(struct locator *locator)
{
    const struct frame_table *names = &locator->catalog->names;
    enum annotation *of_mapping = allocate_zeroed(names->mappings.count, sizeof *of_mapping);
    bool ok = of_mapping != NULL;
    for (size_t i = 0; ok && i < names->mappings.count; i++)
        of_mapping[i] = annotation_of_mapping(names->mappings.items[i].row.path);
    for (size_t i = 0; ok && i < names->frames.count; i++)
        ok = add_frame(locator, &names->frames.items[i], ANNOTATION_NONE);
    for (size_t i = 0; ok && i < names->frames.count; i++) {
        const struct frame *row = &names->frames.items[i].row;
        enum annotation annotation = annotation_of_frame(of_mapping[row->mapping], row->name);
        ok = annotation == ANNOTATION_NONE || add_tagged_frame(locator, i, annotation);
    }
    free(of_mapping);
    return ok;
}

/* A location that is only a name: the text under construction. */
static bool add_named_location(struct locator *locator, const char *plain_name)
{
    struct function function = {0};
    return take_text(locator, &function.key.name) &&
           dictionary_add_text(locator->dictionary, plain_name, &function.plain_name) &&
           dictionary_add_location(locator->dictionary, NO_INDEX, 0, ANNOTATION_NONE) &&
           dictionary_add_line(locator->dictionary, function, 0);
}

static bool add_java_labels(struct locator *locator)
{
    struct catalog *catalog = locator->catalog;
    catalog->first_java_location = (uint32_t)locator->dictionary->locations.count;
    for (size_t i = 0; i < catalog->java_labels.count; i++) {
        const struct java_label *label = &catalog->java_labels.items[i];
        const struct java_class *row = &catalog->names.classes.items[label->java_class].row;
        const char *name = row->deobfuscated_name[0] ? row->deobfuscated_name : row->name;
        buffer_printf(&locator->text, "%s%s", label->is_native ? "[native] " : "", name);
        if (label->root_type[0])
            buffer_printf(&locator->text, " [%s]", label->root_type);
        if (!add_named_location(locator, name))
            return false;
    }
    return true;
}

static bool add_processes_and_threads(struct locator *locator)
{
    struct catalog *catalog = locator->catalog;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        struct catalog_process *process = &catalog->processes.items[i];
        const char *name = process->row.name[0] ? process->row.name : "process";
        process->location = (uint32_t)locator->dictionary->locations.count;
        buffer_printf(&locator->text, "%s (pid %" PRIu32 ")", name, process->row.pid);
        if (!add_named_location(locator, name))
            return false;
    }
    for (size_t i = 0; i < catalog->threads.count; i++) {
        struct catalog_thread *thread = &catalog->threads.items[i];
        if (thread->row.name[0])
            buffer_append_text(&locator->text, thread->row.name);
        else
            buffer_printf(&locator->text, "tid %" PRIu32, thread->row.tid);
        if (!take_text(locator, &thread->label))
            return false;
    }
    return true;
}

static bool add_stack(struct locator *locator, struct span frames)
{
    uint32_t *locations = arena_allocate(&locator->catalog->stack_locations, frames.size);
    if (!locations)
        return false;
    memcpy(locations, frames.data, frames.size);
    struct stack stack = {locations, frames.size / sizeof *locations};
    struct annotation_walk walk = {0};
    for (size_t i = 0; locator->tagged && i < stack.depth; i++) {
        struct tagged_frame tagged = locator->tagged[locations[i]];
        uint32_t choices[] = {locations[i], tagged.location};
        locations[i] = choices[annotation_applies(&walk, tagged.role)];
    }
    return array_append(&locator->catalog->stacks, stack);
}

static bool add_stacks(struct locator *locator, struct error *error)
{
    struct store *store = locator->catalog->store;
    bool ok = array_reserve(&locator->catalog->stacks, store_row_count(store, STORE_CALLSTACKS));
    struct scan scan = store_scan(store, STORE_CALLSTACKS, error);
    for (struct callstack row; ok && scan_next(&scan, &row);)
        ok = add_stack(locator, row.frames);
    return scan_end(&scan) && ok;
}

bool locations_build(struct catalog *catalog, const struct t2p_options *options,
                     struct workers *workers, struct error *error)
{
    struct locator locator = {.catalog = catalog,
                              .dictionary = &catalog->dictionary,
                              .shows_annotations = !(options->flags & T2P_NO_ANNOTATIONS)};
    bool ok = dictionary_init(&catalog->dictionary) &&
              demangled_names_build(&locator.demangled, &catalog->dictionary, &catalog->names,
                                    workers, error) &&
              add_mappings(&locator) && add_frames(&locator) && add_java_labels(&locator) &&
              add_processes_and_threads(&locator) && add_stacks(&locator, error);
    free(locator.demangled.items);
    free(locator.tagged);
    buffer_free(&locator.text);
    return ok;
}
