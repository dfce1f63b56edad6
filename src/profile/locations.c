#include "profile/locations.h"

#include <inttypes.h>

#include "profile/demangled_names.h"
#include "symbols/java_stacks.h"

enum {
    STACK_PARTS = 16
};

/* How a linkage name was last used. Its next frame mostly has the same function. */
struct last_use {
    const char *file; /* NULL if it was not used yet */
    const char *shown_name;
    enum annotation annotation;
    uint32_t function;
};

struct locator {
    struct trace *trace;
    struct dictionary *dictionary;
    struct workers *workers;
    bool shows_annotations;
    struct demangled_names demangled;
    struct tagged_frame *tagged; /* by frame */
    struct last_use *last_uses;  /* by linkage name */
    bool has_tags;
    struct buffer text;
    uint32_t *stack_room; /* for the locations of all the stacks */
};

/* Interns the text under construction, and starts it anew. */
static bool take_text(struct locator *locator, uint32_t *index)
{
    const char *text = buffer_text(&locator->text);
    locator->text.size = 0;
    return !locator->text.failed && dictionary_add_text(locator->dictionary, text, index);
}

/* pprof opens the library, and not the APK that it was mapped from. */
static uint64_t offset_in_elf(const struct mapping *mapping)
{
    return mapping->has_exact_offset ? mapping->exact_offset - mapping->start_offset : 0;
}

static bool add_mappings(struct locator *locator)
{
    const struct frame_table *names = &locator->trace->names;
    for (size_t i = 0; i < names->mappings.count; i++) {
        const struct mapping *row = &names->mappings.items[i].row;
        struct mapped_file file = {
            .start = row->start, .end = row->end, .file_offset = offset_in_elf(row)};
        if (!dictionary_add_text(locator->dictionary, row->path, &file.path) ||
            !dictionary_add_text(locator->dictionary, row->build_id, &file.build_id) ||
            !array_append(&locator->dictionary->mappings, file))
            return false;
    }
    return true;
}

static bool add_new_line(struct locator *locator, uint32_t linkage_name,
                         const struct source_line *line, const char *shown_name,
                         enum annotation annotation)
{
    struct dictionary *dictionary = locator->dictionary;
    struct function function = {.key.system_name = linkage_name,
                                .plain_name = locator->demangled.plain_names[linkage_name]};
    if (line->file[0] && !dictionary_add_text(dictionary, line->file, &function.key.file))
        return false;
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

/* `shown_name` is "" unless it replaces the demangled name. */
static bool add_line(struct locator *locator, uint32_t linkage_name, const struct source_line *line,
                     const char *shown_name, enum annotation annotation)
{
    struct dictionary *dictionary = locator->dictionary;
    struct last_use *last = &locator->last_uses[linkage_name];
    if (last->file == line->file && last->shown_name == shown_name &&
        last->annotation == annotation)
        return dictionary_repeat_line(dictionary, (struct line){last->function, line->line});
    if (!add_new_line(locator, linkage_name, line, shown_name, annotation))
        return false;
    *last = (struct last_use){line->file, shown_name, annotation,
                              dictionary->lines.items[dictionary->lines.count - 1].function};
    return true;
}

static bool add_frame(struct locator *locator, size_t index, enum annotation annotation)
{
    const struct named_frame *frame = &locator->trace->names.frames.items[index];
    const uint32_t *linkage_names = demangled_names_of_frame(&locator->demangled, index);
    const struct mapping *mapping = &locator->trace->names.mappings.items[frame->row.mapping].row;
    uint64_t address =
        frame->row.rel_pc + mapping->start - offset_in_elf(mapping) - mapping->load_bias;
    if (!dictionary_add_location(locator->dictionary, frame->row.mapping, address, annotation))
        return false;
    if (frame->line_count == 0)
        return add_line(locator, linkage_names[0], &(struct source_line){.file = ""},
                        frame->row.deobfuscated_name, annotation);

    locator->dictionary->mappings.items[frame->row.mapping].has_lines = true;
    for (uint32_t i = 0; i < frame->line_count; i++) {
        if (!add_line(locator, linkage_names[i], &frame->lines[i], "", annotation))
            return false;
    }
    return true;
}

/* A frame's plain location has the frame's own index. The tagged ones follow them all. */
static bool find_tags(struct locator *locator)
{
    const struct frame_table *names = &locator->trace->names;
    enum annotation *of_mapping = allocate_zeroed(names->mappings.count, sizeof *of_mapping);
    locator->tagged = allocate_zeroed(names->frames.count, sizeof *locator->tagged);
    bool ok = of_mapping && locator->tagged;
    for (size_t i = 0; ok && i < names->mappings.count; i++)
        of_mapping[i] = annotation_of_mapping(names->mappings.items[i].row.path);
    uint32_t next_location = (uint32_t)names->frames.count;
    for (uint32_t i = 0; ok && i < names->frames.count; i++) {
        const struct frame *row = &names->frames.items[i].row;
        enum annotation annotation = annotation_of_frame(of_mapping[row->mapping], row->name);
        locator->tagged[i] = (struct tagged_frame){
            annotation == ANNOTATION_NONE ? i : next_location++,
            (uint8_t)annotation_role(annotation, row->name), (uint8_t)annotation};
    }
    locator->has_tags = next_location > names->frames.count;
    free(of_mapping);
    return ok;
}

static bool add_frames(struct locator *locator)
{
    size_t count = locator->trace->names.frames.count;
    locator->last_uses = allocate_zeroed(string_pool_count(&locator->dictionary->strings),
                                         sizeof *locator->last_uses);
    bool ok = locator->last_uses != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_frame(locator, i, ANNOTATION_NONE);
    for (size_t i = 0; ok && i < count; i++) {
        enum annotation annotation = locator->tagged[i].annotation;
        ok = annotation == ANNOTATION_NONE || add_frame(locator, i, annotation);
    }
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
    struct trace *trace = locator->trace;
    trace->first_java_location = (uint32_t)locator->dictionary->locations.count;
    for (size_t i = 0; i < trace->java_labels.count; i++) {
        const struct java_label *label = &trace->java_labels.items[i];
        const struct java_class *row = &trace->names.classes.items[label->java_class].row;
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
    struct trace *trace = locator->trace;
    for (size_t i = 0; i < trace->processes.count; i++) {
        struct trace_process *process = &trace->processes.items[i];
        const char *name = process->row.name[0] ? process->row.name : "process";
        process->location = (uint32_t)locator->dictionary->locations.count;
        buffer_printf(&locator->text, "%s (pid %" PRIu32 ")", name, process->row.pid);
        if (!add_named_location(locator, name))
            return false;
    }
    for (size_t i = 0; i < trace->threads.count; i++) {
        struct trace_thread *thread = &trace->threads.items[i];
        if (thread->row.name[0])
            buffer_append_text(&locator->text, thread->row.name);
        else
            buffer_printf(&locator->text, "tid %" PRIu32, thread->row.tid);
        if (!take_text(locator, &thread->label))
            return false;
    }
    return true;
}

static bool reserve_stacks(struct locator *locator)
{
    struct trace *trace = locator->trace;
    struct row_amount all = store_amount(trace->store, STORE_CALLSTACKS);
    if (all.bytes > SIZE_MAX)
        return false;
    locator->stack_room = arena_allocate(&trace->stack_locations, (size_t)all.bytes);
    return locator->stack_room && array_extend_to(&trace->stacks, all.rows);
}

static bool add_stacks(struct locator *locator, size_t part, struct error *error)
{
    struct trace *trace = locator->trace;
    struct row_amount before;
    struct scan scan =
        store_scan_part(trace->store, STORE_CALLSTACKS, part, STACK_PARTS, &before, error);
    uint32_t *locations = locator->stack_room + before.bytes / sizeof *locations;
    index_array restored = {0};
    bool ok = true;
    for (struct callstack row; ok && scan_next(&scan, &row);) {
        ok = java_stack_restore(&trace->names, &row, &restored);
        size_t depth = callstack_depth(&row);
        memcpy(locations, row.frames.data, row.frames.size);
        if (locator->has_tags)
            annotation_tag_stack(locator->tagged, locations, depth);
        trace->stacks.items[before.rows++] = (struct stack){locations, depth};
        locations += depth;
    }
    free(restored.items);
    return scan_end(&scan) && ok;
}

static bool fill_dictionary(struct locator *locator, struct error *error)
{
    return dictionary_init(locator->dictionary) &&
           demangled_names_build(&locator->demangled, locator->dictionary, &locator->trace->names,
                                 locator->workers, error) &&
           add_mappings(locator) && add_frames(locator) && add_java_labels(locator) &&
           add_processes_and_threads(locator);
}

/* The stacks need only the locations' indexes, so the two are made side by side. */
static bool build_part(void *context, size_t part, unsigned lane, struct error *error)
{
    (void)lane;
    return part == 0 ? fill_dictionary(context, error) : add_stacks(context, part - 1, error);
}

bool locations_build(struct trace *trace, const struct t2p_options *options,
                     struct workers *workers, struct error *error)
{
    struct locator locator = {.trace = trace,
                              .dictionary = &trace->dictionary,
                              .workers = workers,
                              .shows_annotations = !(options->flags & T2P_NO_ANNOTATIONS)};
    bool ok = find_tags(&locator) && reserve_stacks(&locator) &&
              workers_run(workers, 1 + STACK_PARTS, build_part, &locator, error);
    demangled_names_free(&locator.demangled);
    free(locator.tagged);
    free(locator.last_uses);
    buffer_free(&locator.text);
    return ok;
}
