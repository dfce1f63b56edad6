#include "analysis/difference_profile.h"

#include "analysis/short_names.h"

bool difference_profile_init(struct difference_profile *difference)
{
    *difference = (struct difference_profile){
        .profile = {.dictionary = &difference->names.dictionary, .trace = &difference->names},
        .samples = TABLE_OF_KEYS(struct digest),
    };
    return dictionary_init(&difference->names.dictionary);
}

void difference_profile_free(struct difference_profile *difference)
{
    profile_free(&difference->profile);
    trace_free(&difference->names);
    table_free(&difference->samples);
    free(difference->run_of_location.items);
    free(difference->runs.items);
    free(difference->location_of_name.items);
    free(difference->scratch.items);
}

static bool append_named_location(struct difference_profile *difference, struct span name,
                                  const char *file)
{
    struct dictionary *dictionary = &difference->names.dictionary;
    struct function function = {.key.name = string_pool_intern(&dictionary->strings, name)};
    function.plain_name = function.key.name;
    if (function.key.name == NO_INDEX ||
        !array_extend_to(&difference->location_of_name, (size_t)function.key.name + 1))
        return false;
    uint32_t *known = &difference->location_of_name.items[function.key.name];
    if (*known == 0) {
        if (!dictionary_add_text(dictionary, file, &function.key.file) ||
            !dictionary_add_location(dictionary, NO_INDEX, 0, ANNOTATION_NONE) ||
            !dictionary_add_line(dictionary, function, 0))
            return false;
        *known = (uint32_t)dictionary->locations.count;
    }
    return array_append(&difference->runs, *known - 1);
}

/* A frame becomes one location for each function at it, the outermost first. */
static bool add_run(struct difference_profile *difference, uint32_t location)
{
    const struct dictionary *source = &difference->source->dictionary;
    const struct location *row = &source->locations.items[location];
    struct buffer library = {0};
    bool ok = array_append(&difference->runs, row->line_count);
    difference->run_of_location.items[location] = (uint32_t)difference->runs.count;
    for (uint32_t line = row->line_count; ok && line-- > 0;) {
        const struct function *function =
            dictionary_function(source, dictionary_lines(source, row)[line].function);
        /* A class keeps its tags. A method loses them: how ART ran it is a matter of chance. */
        struct span name = row->mapping == NO_INDEX
                               ? string_pool_span(&source->strings, function->key.name)
                               : lasting_name(dictionary_text(source, function->plain_name));
        if (name.size == 0 && row->mapping != NO_INDEX) {
            const char *path = dictionary_text(source, source->mappings.items[row->mapping].path);
            library.size = 0;
            short_unnamed_append(&library, path);
            name = buffer_span(&library);
        }
        ok = !library.failed &&
             append_named_location(difference, name, dictionary_text(source, function->key.file));
    }
    buffer_free(&library);
    return ok;
}

/* NULL if memory runs out. The run's length stands before it. */
static const uint32_t *run_of(struct difference_profile *difference, uint32_t location)
{
    if (difference->run_of_location.items[location] == 0 && !add_run(difference, location))
        return NULL;
    return &difference->runs.items[difference->run_of_location.items[location]];
}

/* Finds the sample that these bytes stand for. Its stack has the same index as itself. */
static bool sample_of(struct difference_profile *difference, const void *identity, size_t size,
                      uint32_t *sample, bool *is_new)
{
    struct digest digest = digest_of(identity, size);
    return table_intern_index(&difference->samples, &digest, sample, is_new) &&
           (!*is_new ||
            array_append(&difference->profile.samples, (struct sample){.stack = *sample}));
}

static bool sample_of_stack(struct difference_profile *difference, struct stack stack,
                            uint32_t *sample)
{
    index_array *named = &difference->scratch;
    named->count = 0;
    for (size_t at = 0; at < stack.depth; at++) {
        const uint32_t *run = run_of(difference, stack.locations[at]);
        if (!run || !array_reserve(named, run[-1]))
            return false;
        for (uint32_t i = 0; i < run[-1]; i++)
            named->items[named->count++] = run[i];
    }
    size_t size = named->count * sizeof *named->items;
    bool is_new;
    if (!sample_of(difference, named->items, size, sample, &is_new))
        return false;
    if (!is_new)
        return true;
    uint32_t *kept = arena_allocate(&difference->names.stack_locations, size);
    return kept && array_append(&difference->names.stacks,
                                (struct stack){memcpy(kept, named->items, size), named->count});
}

/* The scratch array holds what the profile's earlier nodes became. */
static bool sample_of_node(struct difference_profile *difference, struct stack_node node,
                           uint32_t *sample)
{
    const uint32_t *run = run_of(difference, node.location);
    if (!run)
        return false;
    node = (struct stack_node){
        node.parent == NO_INDEX ? NO_INDEX : difference->scratch.items[node.parent], run[0]};
    bool is_new;
    return sample_of(difference, &node, sizeof node, sample, &is_new) &&
           (!is_new || array_append(&difference->profile.nodes, node)) &&
           array_append(&difference->scratch, *sample);
}

bool difference_profile_add(struct difference_profile *difference, const struct profile *profile,
                            enum side side)
{
    if (difference->source != profile->trace)
        difference->run_of_location.count = 0;
    difference->source = profile->trace;
    difference->scratch.count = 0;
    if (profile->types.count >= difference->profile.types.count)
        difference->profile.types = profile->types;
    if (!array_extend_to(&difference->run_of_location, profile->dictionary->locations.count))
        return false;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *given = &profile->samples.items[i];
        uint32_t sample;
        if (profile->nodes.count > 0
                ? !sample_of_node(difference, profile->nodes.items[given->stack], &sample)
                : !sample_of_stack(difference, profile->trace->stacks.items[given->stack], &sample))
            return false;
        int64_t *values = difference->profile.samples.items[sample].values;
        for (enum value value = 0; value < VALUE_COUNT; value++)
            values[value] = change_between(
                side == BEFORE ? given->values[value] : -given->values[value], values[value]);
    }
    return true;
}

void difference_profile_finish(struct difference_profile *difference)
{
    static const int64_t zeros[VALUE_COUNT];
    sample_array *samples = &difference->profile.samples;
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++) {
        if (memcmp(samples->items[i].values, zeros, sizeof zeros) != 0)
            samples->items[kept++] = samples->items[i];
    }
    samples->count = kept;
}
