#include "output/pprof_plan.h"

#include "base/wire.h"

/* Blocks are cut by guesses of their entries' sizes. At about this size they stay in the cache, and
 * starting each one anew costs the compressor little. */
enum {
    BLOCK_BYTES = 384 * 1024,
    BYTES_PER_FRAME = 2,
    BYTES_PER_ENTRY = 16,
};

struct planner {
    struct pprof_plan *plan;
    const struct profile *profile;
    const struct location *first_root;
    struct pprof_block block;
    size_t block_bytes;
    bool failed;
};

static void numbering_free(struct numbering *numbering)
{
    free(numbering->marks.items);
    free(numbering->ids.items);
    free(numbering->used.items);
}

void pprof_plan_free(struct pprof_plan *plan)
{
    numbering_free(&plan->mappings);
    numbering_free(&plan->locations);
    numbering_free(&plan->functions);
    numbering_free(&plan->strings);
    free(plan->encoded_locations.items);
    free(plan->blocks.items);
}

static bool numbering_restart(struct numbering *numbering, size_t dictionary_count)
{
    numbering->used.count = 0;
    return array_extend_to(&numbering->marks, dictionary_count) &&
           array_extend_to(&numbering->ids, dictionary_count) &&
           array_reserve(&numbering->used, dictionary_count);
}

static void mark(struct numbering *numbering, uint32_t index)
{
    numbering->marks.items[index] = 1;
}

static void number_next(struct numbering *numbering, uint32_t index)
{
    numbering->marks.items[index] = 0;
    numbering->used.items[numbering->used.count++] = index;
    numbering->ids.items[index] = (uint32_t)numbering->used.count;
}

static void number_marked(struct numbering *numbering)
{
    const uint8_t *marks = numbering->marks.items;
    for (size_t at = 0, count = numbering->marks.count; at < count; at++) {
        if (marks[at] == 0) {
            const uint8_t *next = memchr(marks + at, 1, count - at);
            if (!next)
                return;
            at = (size_t)(next - marks);
        }
        number_next(numbering, (uint32_t)at);
    }
}

static void end_block(struct planner *planner)
{
    struct pprof_block *block = &planner->block;
    planner->failed |= !array_append(&planner->plan->blocks, *block);
    memcpy(block->first, block->end, sizeof block->first);
    block->most_sample_bytes = planner->block_bytes = 0;
}

static void add_entry(struct planner *planner, enum pprof_section section, size_t bytes)
{
    if (planner->block_bytes >= BLOCK_BYTES)
        end_block(planner);
    planner->block.end[section]++;
    planner->block_bytes += BYTES_PER_ENTRY + bytes;
}

static void plan_samples(struct planner *planner)
{
    const struct profile *profile = planner->profile;
    uint8_t *marks = planner->plan->locations.marks.items;
    index_array scratch = {0};
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct stack stack;
        if (!profile_stack(profile, sample, &scratch, &stack)) {
            planner->failed = true;
            break;
        }
        for (size_t at = 0; at < stack.depth; at++)
            marks[stack.locations[at]] = 1;
        if (i == 0)
            planner->first_root =
                &profile->dictionary->locations.items[stack.locations[profile->has_process_roots]];
        if (profile->has_thread_labels)
            mark(&planner->plan->strings, profile->trace->threads.items[sample->thread].label);
        add_entry(planner, PPROF_SAMPLES, stack.depth * BYTES_PER_FRAME);
        planner->block.most_sample_bytes += pprof_most_sample_bytes(stack.depth);
    }
    free(scratch.items);
}

static void encode_location_ids(struct pprof_plan *plan)
{
    for (size_t i = 0; i < plan->locations.used.count; i++) {
        uint8_t bytes[WIRE_MAX_VARINT_BYTES] = {0};
        uint8_t size = (uint8_t)(wire_put_varint(bytes, i + 1) - bytes);
        plan->encoded_locations.items[plan->locations.used.items[i]] =
            (struct short_varint){{bytes[0], bytes[1], bytes[2]}, size <= 3 ? size : 0};
    }
}

static void number_parts_of_locations(struct planner *planner)
{
    struct pprof_plan *plan = planner->plan;
    const struct dictionary *dictionary = planner->profile->dictionary;
    for (size_t i = 0; i < plan->locations.used.count; i++) {
        const struct location *location =
            &dictionary->locations.items[plan->locations.used.items[i]];
        if (location->mapping != NO_INDEX)
            mark(&plan->mappings, location->mapping);
        for (uint32_t line = 0; line < location->line_count; line++)
            mark(&plan->functions, dictionary_lines(dictionary, location)[line].function);
    }
    /* pprof takes the first mapping for the program, and that is where most stacks start. */
    if (planner->first_root && planner->first_root->mapping != NO_INDEX)
        number_next(&plan->mappings, planner->first_root->mapping);
    number_marked(&plan->mappings);
    number_marked(&plan->functions);
}

static void number_strings(struct pprof_plan *plan, const struct dictionary *dictionary)
{
    for (size_t i = 0; i < plan->mappings.used.count; i++) {
        const struct mapped_file *file = &dictionary->mappings.items[plan->mappings.used.items[i]];
        mark(&plan->strings, file->path);
        mark(&plan->strings, file->build_id);
    }
    for (size_t i = 0; i < plan->functions.used.count; i++) {
        struct function_key key =
            dictionary_function(dictionary, plan->functions.used.items[i])->key;
        mark(&plan->strings, key.name);
        mark(&plan->strings, key.system_name);
        mark(&plan->strings, key.file);
    }
    plan->strings.marks.items[0] = 0; /* the empty string is always there, with id 0 */
    number_marked(&plan->strings);
}

static void plan_dictionary(struct planner *planner)
{
    struct pprof_plan *plan = planner->plan;
    const struct dictionary *dictionary = planner->profile->dictionary;
    number_marked(&plan->locations);
    encode_location_ids(plan);
    number_parts_of_locations(planner);
    number_strings(plan, dictionary);
    for (size_t i = 0; i < plan->mappings.used.count; i++)
        add_entry(planner, PPROF_MAPPINGS, BYTES_PER_ENTRY);
    for (size_t i = 0; i < plan->locations.used.count; i++)
        add_entry(planner, PPROF_LOCATIONS, 0);
    for (size_t i = 0; i < plan->functions.used.count; i++)
        add_entry(planner, PPROF_FUNCTIONS, 0);
    for (size_t i = 0; i < plan->strings.used.count; i++)
        add_entry(planner, PPROF_STRINGS,
                  string_pool_span(&dictionary->strings, plan->strings.used.items[i]).size);
}

bool pprof_plan_make(struct pprof_plan *plan, const struct profile *profile)
{
    const struct dictionary *dictionary = profile->dictionary;
    plan->blocks.count = 0;
    if (!array_extend_to(&plan->encoded_locations, dictionary->locations.count) ||
        !numbering_restart(&plan->mappings, dictionary->mappings.count) ||
        !numbering_restart(&plan->locations, dictionary->locations.count) ||
        !numbering_restart(&plan->functions, dictionary->functions.count) ||
        !numbering_restart(&plan->strings, string_pool_count(&dictionary->strings)))
        return false;
    struct planner planner = {.plan = plan, .profile = profile};
    plan_samples(&planner);
    plan_dictionary(&planner);
    end_block(&planner);
    return !planner.failed;
}
