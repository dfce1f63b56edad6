#include "report/frames.h"

#include <inttypes.h>

#include "analysis/difference.h"
#include "analysis/short_names.h"

static bool intern_text(struct frames *frames, struct span text, uint32_t *index)
{
    *index = string_pool_intern(&frames->text, text);
    return *index != NO_INDEX;
}

static bool intern_scratch(struct frames *frames, uint32_t *index)
{
    bool ok = !frames->scratch.failed && intern_text(frames, buffer_span(&frames->scratch), index);
    frames->scratch.size = 0;
    return ok;
}

/* With NO_INDEX for `function`, the frame stands for itself. */
static bool intern_frame(struct frames *frames, struct frame_identity key, uint32_t function,
                         uint32_t *frame)
{
    uint32_t library = key.library;
    if (frames->match_by_name)
        key = (struct frame_identity){.name = key.name,
                                      .flags = key.flags & ~(uint32_t)FRAME_INLINED};
    bool is_new;
    if (!table_intern_index(&frames->table, &key, frame, &is_new))
        return false;
    if (is_new)
        *(struct report_frame *)table_at(&frames->table, *frame) =
            (struct report_frame){key, library, function == NO_INDEX ? *frame : function};
    return true;
}

bool frames_init(struct frames *frames, bool match_by_name)
{
    *frames =
        (struct frames){.table = TABLE_OF(struct report_frame), .match_by_name = match_by_name};
    struct frame_identity folded = {.flags = FRAME_FOLDED};
    uint32_t frame;
    return intern_text(frames, span_of_text(""), &folded.file) &&
           intern_text(frames, span_of_text("[folded]"), &folded.name) &&
           intern_frame(frames, folded, NO_INDEX, &frame);
}

void frames_free(struct frames *frames)
{
    string_pool_free(&frames->text);
    table_free(&frames->table);
    buffer_free(&frames->scratch);
}

uint32_t frames_find_function(const struct frames *frames, const struct site_names *function)
{
    struct frame_identity key = {
        .name = string_pool_find(&frames->text, span_of_text(function->function)),
        .library = string_pool_find(&frames->text, span_of_text(function->library))};
    const void *found = table_find(&frames->table, &key);
    key.flags = FRAME_HIDEABLE;
    found = found ? found : table_find(&frames->table, &key);
    return found ? table_index_of(&frames->table, found) : NO_INDEX;
}

bool frame_cache_init(struct frame_cache *cache, struct frames *frames, struct sites *sites)
{
    const struct dictionary *dictionary = &sites->trace->dictionary;
    *cache = (struct frame_cache){
        .frames = frames,
        .sites = sites,
        .of_location = allocate_zeroed(dictionary->locations.count, sizeof(uint32_t)),
        .of_line = allocate_zeroed(dictionary->lines.count, sizeof(uint32_t)),
        .of_function = allocate_zeroed(dictionary->functions.count, sizeof(uint32_t)),
        .of_text = allocate_zeroed(string_pool_count(&dictionary->strings), sizeof(uint32_t)),
    };
    return cache->of_location && cache->of_line && cache->of_function && cache->of_text;
}

void frame_cache_free(struct frame_cache *cache)
{
    free(cache->of_location);
    free(cache->of_line);
    free(cache->of_function);
    free(cache->of_text);
}

static bool copy_text(struct frame_cache *cache, uint32_t original, uint32_t *copy)
{
    const char *text = dictionary_text(&cache->sites->trace->dictionary, original);
    uint32_t *known = &cache->of_text[original];
    bool ok = original == 0 || *known != 0 || intern_text(cache->frames, span_of_text(text), known);
    *copy = *known;
    return ok;
}

static bool name_frame(struct frame_cache *cache, const struct function *function, bool is_class,
                       struct frame_identity *key)
{
    struct frames *frames = cache->frames;
    if (function->key.name == 0) {
        short_unnamed_append(&frames->scratch, frames_text(frames, key->library));
        return intern_scratch(frames, &key->name);
    }
    if (!frames->match_by_name || is_class)
        return copy_text(cache, function->key.name, &key->name);
    const char *name = dictionary_text(&cache->sites->trace->dictionary, function->plain_name);
    return intern_text(frames, lasting_name(name), &key->name);
}

static bool find_function(struct frame_cache *cache, uint32_t location, const struct line *line,
                          struct frame_identity key, uint32_t *function)
{
    const struct dictionary *dictionary = &cache->sites->trace->dictionary;
    struct frames *frames = cache->frames;
    const struct report_frame *other_line = frames_at(frames, cache->of_function[line->function]);
    if (other_line->library == key.library && other_line->key.flags == key.flags) {
        *function = other_line->function;
        return true;
    }
    key = (struct frame_identity){.name = key.name, .flags = key.flags & ~(uint32_t)FRAME_INLINED};
    uint32_t site, plain_name = dictionary_function(dictionary, line->function)->plain_name;
    if (plain_name != 0 && !frames->match_by_name && !copy_text(cache, plain_name, &key.name))
        return false;
    bool is_class = dictionary->locations.items[location].mapping == NO_INDEX;
    return (is_class || (sites_of_function(cache->sites, location, line, &site) &&
                         intern_text(frames, span_of_text(sites_names(cache->sites, site).library),
                                     &key.library))) &&
           intern_frame(frames, key, NO_INDEX, function);
}

static bool add_line(struct frame_cache *cache, uint32_t location, uint32_t number, uint32_t *frame)
{
    const struct dictionary *dictionary = &cache->sites->trace->dictionary;
    const struct location *row = &dictionary->locations.items[location];
    const struct line *line = &dictionary_lines(dictionary, row)[number];
    const struct function *function = dictionary_function(dictionary, line->function);
    bool is_class = row->mapping == NO_INDEX;
    struct frame_identity key = {
        .line = line->number,
        .flags = (number + 1 < row->line_count ? FRAME_INLINED : 0U) |
                 (function->key.name == 0 ? FRAME_UNNAMED : 0U) |
                 (roles_is_hideable(&cache->sites->roles, location, line) ? FRAME_HIDEABLE : 0U),
    };
    uint32_t of_function;
    bool ok = copy_text(cache, is_class ? 0 : dictionary->mappings.items[row->mapping].path,
                        &key.library) &&
              copy_text(cache, function->key.file, &key.file) &&
              name_frame(cache, function, is_class, &key) &&
              find_function(cache, location, line, key, &of_function) &&
              intern_frame(cache->frames, key, of_function, frame);
    cache->of_function[line->function] = ok ? *frame : FOLDED_FRAME;
    return ok;
}

bool frame_of_line(struct frame_cache *cache, uint32_t location, uint32_t line, uint32_t *frame)
{
    const struct location *row = &cache->sites->trace->dictionary.locations.items[location];
    uint32_t *known = &cache->of_line[row->first_line + line];
    if (*known == 0) {
        if (!add_line(cache, location, line, known))
            return false;
        if (row->line_count == 1 && !(frames_at(cache->frames, *known)->key.flags & FRAME_UNNAMED))
            cache->of_location[location] = *known;
    }
    *frame = *known;
    return true;
}

static bool frame_of_owner(struct frames *frames, const char *name, const char *id_word,
                           uint32_t id, uint32_t *frame)
{
    *frame = NO_INDEX;
    if (!name[0] && id == 0)
        return true;
    buffer_append_text(&frames->scratch, name);
    if (name[0] && id != 0)
        buffer_printf(&frames->scratch, " (%s %" PRIu32 ")", id_word, id);
    else if (id != 0)
        buffer_printf(&frames->scratch, "%s %" PRIu32, id_word, id);
    struct frame_identity key = {.flags = FRAME_GROUP};
    return intern_scratch(frames, &key.name) && intern_frame(frames, key, NO_INDEX, frame);
}

bool frame_of_process(struct frame_cache *cache, uint32_t thread, uint32_t *frame)
{
    const struct trace *trace = cache->sites->trace;
    const struct process *process =
        &trace->processes.items[trace->threads.items[thread].row.process].row;
    return frame_of_owner(cache->frames, process->name, "pid", process->pid, frame);
}

bool frame_of_thread(struct frame_cache *cache, uint32_t thread, uint32_t *frame)
{
    const struct thread *row = &cache->sites->trace->threads.items[thread].row;
    return frame_of_owner(cache->frames, row->name, "tid", row->tid, frame);
}
