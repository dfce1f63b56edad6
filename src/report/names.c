#include "report/names.h"

#include <inttypes.h>

#include "analysis/short_names.h"

static bool intern_frame(struct names *names, struct report_frame wanted, uint32_t *frame)
{
    return table_intern_index(&names->frames, &wanted, frame, NULL);
}

bool names_init(struct names *names, struct sites *sites)
{
    *names = (struct names){
        .sites = sites,
        .frames = TABLE_OF_KEYS(struct report_frame),
        .frame_of_line = allocate_zeroed(sites->trace->dictionary.lines.count, sizeof(uint32_t)),
        .shown_frames = TABLE_OF_KEYS(uint32_t),
        .shown_sites = TABLE_OF_KEYS(uint32_t),
        .shown_threads = TABLE_OF_KEYS(uint32_t),
    };
    uint32_t folded;
    return names->frame_of_line &&
           intern_frame(names, (struct report_frame){.flags = FRAME_FOLDED}, &folded) &&
           table_intern(&names->shown_frames, &folded, NULL);
}

void names_free(struct names *names)
{
    table_free(&names->frames);
    free(names->frame_of_line);
    table_free(&names->shown_frames);
    table_free(&names->shown_sites);
    table_free(&names->shown_threads);
}

/* The kernel is no site, but its frames are what a profile of a system call is for. */
static bool is_runtime(struct roles *roles, uint32_t location, const struct line *line)
{
    uint32_t mapping = roles->dictionary->locations.items[location].mapping;
    if (mapping == NO_INDEX || roles->libraries[mapping].is_kernel)
        return false;
    enum role role = roles_of_line(roles, location, line);
    return role != ROLE_PROGRAM && role != ROLE_UNNAMED;
}

bool names_frame_of_line(struct names *names, uint32_t location, uint32_t line, uint32_t *frame)
{
    const struct dictionary *dictionary = &names->sites->trace->dictionary;
    const struct location *row = &dictionary->locations.items[location];
    uint32_t *known = &names->frame_of_line[row->first_line + line];
    if (*known == 0) {
        const struct line *source = &dictionary_lines(dictionary, row)[line];
        const struct function_key *function =
            &dictionary_function(dictionary, source->function)->key;
        struct report_frame wanted = {
            .name = function->name,
            .file = function->file,
            .line = source->number,
            .library = row->mapping == NO_INDEX ? 0 : dictionary->mappings.items[row->mapping].path,
            .flags = (line + 1 < row->line_count ? FRAME_INLINED : 0U) |
                     (function->name == 0 ? FRAME_UNNAMED : 0U) |
                     (is_runtime(&names->sites->roles, location, source) ? FRAME_HIDEABLE : 0U),
        };
        if (!intern_frame(names, wanted, known))
            return false;
    }
    *frame = *known;
    return true;
}

bool names_frame_of_process(struct names *names, uint32_t process, uint32_t *frame)
{
    const struct trace *trace = names->sites->trace;
    const struct dictionary *dictionary = &trace->dictionary;
    const struct location *root =
        &dictionary->locations.items[trace->processes.items[process].location];
    uint32_t name =
        dictionary_function(dictionary, dictionary_lines(dictionary, root)->function)->key.name;
    return intern_frame(names, (struct report_frame){.name = name, .flags = FRAME_GROUP}, frame);
}

bool names_frame_of_thread(struct names *names, uint32_t thread, uint32_t *frame)
{
    const struct trace_thread *row = &names->sites->trace->threads.items[thread];
    struct report_frame wanted = {
        .name = row->label, .flags = FRAME_GROUP, .tid = row->row.name[0] ? row->row.tid : 0};
    return intern_frame(names, wanted, frame);
}

bool names_mention(struct table *shown, uint32_t index, struct json *json, const char *key)
{
    uint32_t number;
    if (index != NO_INDEX && !table_intern_index(shown, &index, &number, NULL))
        return false;
    json_integer(json, key, index == NO_INDEX ? -1 : (int64_t)number);
    return true;
}

static uint32_t shown_at(const struct table *shown, size_t number)
{
    return *(const uint32_t *)table_at(shown, number);
}

static void append_frame_name(struct buffer *out, const struct dictionary *dictionary,
                              const struct report_frame *frame)
{
    if (frame->flags & FRAME_FOLDED)
        buffer_append_text(out, "[folded]");
    else if (frame->flags & FRAME_UNNAMED)
        short_unnamed_append(out, dictionary_text(dictionary, frame->library));
    else
        buffer_append_text(out, dictionary_text(dictionary, frame->name));
    if (frame->tid != 0)
        buffer_printf(out, " (tid %" PRIu32 ")", frame->tid);
}

static bool write_string(struct string_pool *strings, const char *text, struct json *json)
{
    uint32_t index = string_pool_intern(strings, span_of_text(text));
    json_integer(json, NULL, index);
    return index != NO_INDEX;
}

static bool write_frames(const struct names *names, struct string_pool *strings, struct json *json)
{
    const struct dictionary *dictionary = &names->sites->trace->dictionary;
    struct buffer name = {0};
    bool ok = true;
    json_begin_array(json, "frames");
    for (size_t i = 0; ok && i < names->shown_frames.count; i++) {
        const struct report_frame *frame =
            table_at(&names->frames, shown_at(&names->shown_frames, i));
        name.size = 0;
        append_frame_name(&name, dictionary, frame);
        json_begin_array(json, NULL);
        ok = write_string(strings, buffer_text(&name), json) && !name.failed &&
             write_string(strings, dictionary_text(dictionary, frame->library), json) &&
             write_string(strings, dictionary_text(dictionary, frame->file), json);
        json_integer(json, NULL, frame->line);
        json_integer(json, NULL, frame->flags);
        json_end_array(json);
    }
    json_end_array(json);
    buffer_free(&name);
    return ok;
}

static bool write_sites(const struct names *names, struct string_pool *strings, struct json *json)
{
    struct buffer name = {0};
    bool ok = true;
    json_begin_array(json, "sites");
    for (size_t i = 0; ok && i < names->shown_sites.count; i++) {
        struct site_names site = sites_names(names->sites, shown_at(&names->shown_sites, i));
        name.size = 0;
        if (site.function[0])
            buffer_append_text(&name, site.function);
        else
            site_append(&name, &(struct site_names){"", site.library, "", "", "", 0, site.offset});
        json_begin_array(json, NULL);
        ok = write_string(strings, buffer_text(&name), json) && !name.failed &&
             write_string(strings, site.library, json) && write_string(strings, site.file, json) &&
             write_string(strings, site.via, json) && write_string(strings, site.app_frame, json);
        json_integer(json, NULL, site.line);
        json_end_array(json);
    }
    json_end_array(json);
    buffer_free(&name);
    return ok;
}

static void write_threads(const struct names *names, struct json *json)
{
    const struct trace *trace = names->sites->trace;
    json_begin_array(json, "threads");
    for (size_t i = 0; i < names->shown_threads.count; i++) {
        const struct thread *thread = &trace->threads.items[shown_at(&names->shown_threads, i)].row;
        const struct process *process = &trace->processes.items[thread->process].row;
        json_begin_object(json, NULL);
        json_integer(json, "process", thread->process);
        json_integer(json, "pid", process->pid);
        json_text(json, "processName", process->name);
        json_integer(json, "tid", thread->tid);
        json_text(json, "name", thread->name);
        json_end_object(json);
    }
    json_end_array(json);
}

bool names_write(const struct names *names, struct json *json)
{
    struct string_pool strings = {0};
    bool ok = write_frames(names, &strings, json) && write_sites(names, &strings, json);
    write_threads(names, json);
    json_begin_array(json, "strings");
    for (uint32_t i = 0; i < string_pool_count(&strings); i++)
        json_span(json, NULL, string_pool_span(&strings, i));
    json_end_array(json);
    string_pool_free(&strings);
    return ok;
}
