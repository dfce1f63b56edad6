#include "analysis/tree_paths.h"

enum {
    UNKNOWN,
    HIDDEN,
    FIRST_LABEL
};

enum {
    DIFFERS = 1,
    MATCHES
};

void tree_paths_free(struct tree_paths *paths)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        free(paths->caches[side].of_location);
        free(paths->caches[side].of_line);
        free(paths->caches[side].matches);
    }
    free(paths->labels.items);
    string_pool_free(&paths->identities);
    buffer_free(&paths->identity);
    free(paths->path.items);
    *paths = (struct tree_paths){.shape = paths->shape};
}

bool tree_paths_use(struct tree_paths *paths, enum side side, struct sites *sites)
{
    struct label_cache *cache = &paths->caches[side];
    const struct dictionary *dictionary = &sites->trace->dictionary;
    if (!cache->sites)
        *cache = (struct label_cache){
            sites, allocate_zeroed(dictionary->locations.count, sizeof(uint32_t)),
            allocate_zeroed(dictionary->lines.count, sizeof(uint32_t)),
            allocate_zeroed(dictionary->functions.count, 1)};
    return cache->of_location && cache->of_line && cache->matches;
}

/* A class is shown with its root's type. */
static bool names_of_line(struct sites *sites, uint32_t location, const struct line *line,
                          struct site_names *names)
{
    const struct dictionary *dictionary = &sites->trace->dictionary;
    struct site of_class = {.function = dictionary_function(dictionary, line->function)->key.name};
    uint32_t site;
    if (dictionary->locations.items[location].mapping == NO_INDEX
            ? !table_intern_index(&sites->table, &of_class, &site, NULL)
            : !sites_of_function(sites, location, line, &site))
        return false;
    *names = sites_names(sites, site);
    return true;
}

static bool label_of_names(struct tree_paths *paths, struct site_names names, uint32_t *label)
{
    struct buffer *identity = &paths->identity;
    identity->size = 0;
    if (paths->shape.is_difference) {
        site_identity_append(identity, &names);
    } else {
        buffer_append(identity, names.function, strlen(names.function) + 1);
        buffer_append_text(identity, names.library);
    }
    *label =
        identity->failed ? NO_INDEX : string_pool_intern(&paths->identities, buffer_span(identity));
    return *label != NO_INDEX &&
           (*label < paths->labels.count || array_append(&paths->labels, names));
}

static bool shown_label(struct tree_paths *paths, enum side side, uint32_t location,
                        const struct line *line, uint32_t *label)
{
    struct site_names names;
    return names_of_line(paths->caches[side].sites, location, line, &names) &&
           label_of_names(paths, names, label);
}

static bool label_of_line(struct tree_paths *paths, enum side side, uint32_t location,
                          const struct line *line, uint32_t *label)
{
    struct label_cache *cache = &paths->caches[side];
    uint32_t *known = &cache->of_line[line - cache->sites->trace->dictionary.lines.items];
    if (*known == UNKNOWN) {
        if (paths->shape.hides_runtime && roles_is_hideable(&cache->sites->roles, location, line))
            *known = HIDDEN;
        else if (shown_label(paths, side, location, line, label))
            *known = FIRST_LABEL + *label;
        else
            return false;
    }
    *label = *known == HIDDEN ? NO_INDEX : *known - FIRST_LABEL;
    return true;
}

bool tree_paths_label(struct tree_paths *paths, enum side side, uint32_t location, uint32_t *label)
{
    struct label_cache *cache = &paths->caches[side];
    uint32_t *known = &cache->of_location[location];
    if (*known == UNKNOWN) {
        if (!label_of_line(paths, side, location, roles_naming_line(&cache->sites->roles, location),
                           label))
            return false;
        *known = *label == NO_INDEX ? HIDDEN : FIRST_LABEL + *label;
    }
    *label = *known == HIDDEN ? NO_INDEX : *known - FIRST_LABEL;
    return true;
}

/* The innermost of the location's lines that `callers` matches, or its number of lines. */
static uint32_t matching_line(struct tree_paths *paths, enum side side,
                              const struct location *location)
{
    struct label_cache *cache = &paths->caches[side];
    const struct dictionary *dictionary = &cache->sites->trace->dictionary;
    uint32_t line = 0;
    for (; line < location->line_count; line++) {
        uint32_t function = dictionary_lines(dictionary, location)[line].function;
        if (cache->matches[function] == UNKNOWN) {
            const char *name =
                dictionary_text(dictionary, dictionary_function(dictionary, function)->plain_name);
            cache->matches[function] =
                pattern_matches(paths->shape.callers, name) ? MATCHES : DIFFERS;
        }
        if (cache->matches[function] == MATCHES)
            break;
    }
    return line;
}

bool tree_paths_match(struct tree_paths *paths, enum side side, uint32_t location)
{
    const struct location *row =
        &paths->caches[side].sites->trace->dictionary.locations.items[location];
    return matching_line(paths, side, row) < row->line_count;
}

static bool extend(index_array *path, uint32_t label)
{
    return label == NO_INDEX || (path->count > 0 && path->items[path->count - 1] == label) ||
           array_append(path, label);
}

/* Inlined callers are shown too: they are often the ones that the reader is after. */
static bool make_upwards(struct tree_paths *paths, enum side side, struct stack stack)
{
    const struct dictionary *dictionary = &paths->caches[side].sites->trace->dictionary;
    for (size_t at = stack.depth; at-- > 0;) {
        uint32_t location = stack.locations[at];
        const struct location *row = &dictionary->locations.items[location];
        for (uint32_t line = paths->path.count > 0 ? 0 : matching_line(paths, side, row);
             line < row->line_count; line++) {
            const struct line *named = &dictionary_lines(dictionary, row)[line];
            uint32_t label;
            if (!(paths->path.count > 0 ? label_of_line : shown_label)(paths, side, location, named,
                                                                       &label) ||
                !extend(&paths->path, label))
                return false;
        }
    }
    return true;
}

bool tree_paths_make(struct tree_paths *paths, enum side side, struct stack stack)
{
    paths->path.count = 0;
    if (paths->shape.callers)
        return make_upwards(paths, side, stack);
    for (size_t at = 0; at < stack.depth; at++) {
        uint32_t label;
        if (!tree_paths_label(paths, side, stack.locations[at], &label) ||
            !extend(&paths->path, label))
            return false;
    }
    return true;
}
