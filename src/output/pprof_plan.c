#include "output/pprof_plan.h"

#include "base/wire.h"

/* Blocks are cut by guesses of their entries' sizes. At about these sizes they stay in the cache,
 * and starting each one anew costs the compressor little. The dictionary's are smaller, so that
 * more of it lies in full blocks. */
enum {
    SAMPLE_BLOCK_BYTES = 384 * 1024,
    DICTIONARY_BLOCK_BYTES = 96 * 1024,
    BYTES_PER_FRAME = 2,
    BYTES_PER_ENTRY = 16,
};

static void numbering_free(struct numbering *numbering)
{
    free(numbering->ids.items);
    free(numbering->used.items);
}

static void section_clear(struct section_plan *section)
{
    for (size_t i = 0; i < section->full_blocks.count; i++)
        buffer_free(&section->full_blocks.items[i].packed.bytes);
    free(section->full_blocks.items);
    *section = (struct section_plan){0};
}

void pprof_plan_free(struct pprof_plan *plan)
{
    numbering_free(&plan->mappings);
    numbering_free(&plan->locations);
    numbering_free(&plan->functions);
    numbering_free(&plan->strings);
    for (size_t i = 0; i < PPROF_SECTION_COUNT; i++)
        section_clear(&plan->sections[i]);
    free(plan->encoded_locations.items);
    free(plan->callstacks.items);
    free(plan->blocks.items);
}

static bool numbering_restart(struct numbering *numbering, size_t dictionary_count)
{
    for (size_t i = 0; i < numbering->used.count; i++)
        numbering->ids.items[numbering->used.items[i]] = 0;
    numbering->used.count = 0;
    /* number_once writes one place past what it keeps. */
    return array_extend_to(&numbering->ids, dictionary_count) &&
           array_reserve(&numbering->used, dictionary_count + 1);
}

/* Whether a thing is new follows no pattern, so this does not branch on it. */
static inline void number_once(struct numbering *numbering, uint32_t index)
{
    uint32_t id = numbering->ids.items[index];
    numbering->used.items[numbering->used.count] = index;
    numbering->used.count += id == 0;
    numbering->ids.items[index] = id | ((uint32_t)numbering->used.count & -(uint32_t)(id == 0));
}

/* The empty string is always there, with id 0. */
static inline void number_string(struct pprof_plan *plan, uint32_t index)
{
    if (index != 0)
        number_once(&plan->strings, index);
}

static bool restart(struct pprof_plan *plan, const struct dictionary *dictionary)
{
    plan->callstacks.count = 0;
    for (size_t i = 0; i < PPROF_SECTION_COUNT; i++)
        section_clear(&plan->sections[i]);
    return array_extend_to(&plan->encoded_locations, dictionary->locations.count) &&
           numbering_restart(&plan->mappings, dictionary->mappings.count) &&
           numbering_restart(&plan->locations, dictionary->locations.count) &&
           numbering_restart(&plan->functions, dictionary->functions.count) &&
           numbering_restart(&plan->strings, string_pool_count(&dictionary->strings));
}

static bool can_be_continued(const struct profile *profile)
{
    return profile_has_plain_stacks(profile) && !profile->has_thread_labels;
}

static bool continues(const struct pprof_plan *plan, const struct profile *profile)
{
    size_t count = plan->callstacks.count;
    if (count == 0 || count > profile->samples.count || !can_be_continued(profile))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (plan->callstacks.items[i] != profile->samples.items[i].stack)
            return false;
    }
    return true;
}

static bool remember_callstacks(struct pprof_plan *plan, const struct profile *profile)
{
    if (!can_be_continued(profile))
        return true;
    for (size_t i = plan->callstacks.count; i < profile->samples.count; i++) {
        if (!array_append(&plan->callstacks, profile->samples.items[i].stack))
            return false;
    }
    return true;
}

static inline bool add_entry(struct pprof_plan *plan, enum pprof_section which, size_t bytes)
{
    struct section_plan *section = &plan->sections[which];
    section->entry_count++;
    section->guessed_bytes += BYTES_PER_ENTRY + bytes;
    if (section->guessed_bytes <
        (which == PPROF_SAMPLES ? SAMPLE_BLOCK_BYTES : DICTIONARY_BLOCK_BYTES))
        return true;
    struct full_block block = {.end = section->entry_count,
                               .most_sample_bytes = section->most_sample_bytes};
    section->guessed_bytes = section->most_sample_bytes = 0;
    return array_append(&section->full_blocks, block);
}

static void number_stack(struct numbering *locations, struct stack stack)
{
    /* Most of a stack is known from others, and its new locations lie together at the leaf. */
    const uint32_t *ids = locations->ids.items;
    size_t at = 0;
    while (at < stack.depth && ids[stack.locations[at]] != 0)
        at++;
    for (; at < stack.depth; at++)
        number_once(locations, stack.locations[at]);
}

static bool plan_samples(struct pprof_plan *plan, const struct profile *profile)
{
    struct section_plan *section = &plan->sections[PPROF_SAMPLES];
    struct stack_scratch scratch = {0};
    bool ok = true;
    for (size_t i = section->entry_count; ok && i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        profile_prefetch_stacks(profile, i);
        struct stack stack;
        ok = profile_stack(profile, sample, &scratch, &stack);
        if (!ok)
            break;
        number_stack(&plan->locations, stack);
        if (profile->has_thread_labels)
            number_string(plan, profile->trace->threads.items[sample->thread].label);
        section->most_sample_bytes += pprof_most_sample_bytes(stack.depth);
        ok = add_entry(plan, PPROF_SAMPLES, stack.depth * BYTES_PER_FRAME);
    }
    stack_scratch_free(&scratch);
    return ok;
}

static struct short_varint short_varint_of(size_t number)
{
    uint8_t bytes[WIRE_MAX_VARINT_BYTES] = {0};
    uint8_t size = (uint8_t)(wire_put_varint(bytes, number) - bytes);
    return (struct short_varint){{bytes[0], bytes[1], bytes[2]}, size};
}

/* pprof takes the first mapping for the program. Here it is that of the first stack's root. */
static bool plan_locations(struct pprof_plan *plan, const struct dictionary *dictionary)
{
    for (size_t i = plan->sections[PPROF_LOCATIONS].entry_count; i < plan->locations.used.count;
         i++) {
        pprof_prefetch_entries(plan, dictionary, PPROF_LOCATIONS, i);
        uint32_t index = plan->locations.used.items[i];
        const struct location *location = &dictionary->locations.items[index];
        plan->encoded_locations.items[index] = short_varint_of(i + 1);
        if (location->mapping != NO_INDEX)
            number_once(&plan->mappings, location->mapping);
        for (uint32_t line = 0; line < location->line_count; line++)
            number_once(&plan->functions, dictionary_lines(dictionary, location)[line].function);
        if (!add_entry(plan, PPROF_LOCATIONS, 0))
            return false;
    }
    return true;
}

static bool plan_functions(struct pprof_plan *plan, const struct dictionary *dictionary)
{
    for (size_t i = plan->sections[PPROF_FUNCTIONS].entry_count; i < plan->functions.used.count;
         i++) {
        pprof_prefetch_entries(plan, dictionary, PPROF_FUNCTIONS, i);
        struct function_key key =
            dictionary_function(dictionary, plan->functions.used.items[i])->key;
        number_string(plan, key.name);
        number_string(plan, key.system_name);
        number_string(plan, key.file);
        if (!add_entry(plan, PPROF_FUNCTIONS, 0))
            return false;
    }
    return true;
}

static bool plan_strings(struct pprof_plan *plan, const struct dictionary *dictionary)
{
    for (size_t i = plan->sections[PPROF_STRINGS].entry_count; i < plan->strings.used.count; i++) {
        pprof_prefetch_entries(plan, dictionary, PPROF_STRINGS, i);
        struct span text = string_pool_span(&dictionary->strings, plan->strings.used.items[i]);
        if (!add_entry(plan, PPROF_STRINGS, text.size))
            return false;
    }
    return true;
}

/* Starts a block where `block` ends, and has it take a section's entries up to `end`. */
static bool add_block(struct pprof_plan *plan, struct pprof_block *block,
                      enum pprof_section section, size_t end)
{
    block->end[section] = end;
    bool ok = array_append(&plan->blocks, *block);
    memcpy(block->first, block->end, sizeof block->first);
    block->most_sample_bytes = 0;
    block->kept = NULL;
    return ok;
}

/* The samples come first, then the dictionary's full blocks, then all that is left. */
static bool list_blocks(struct pprof_plan *plan)
{
    struct pprof_block block = {0};
    const struct section_plan *samples = &plan->sections[PPROF_SAMPLES];
    bool ok = true;
    plan->blocks.count = 0;
    for (enum pprof_section which = 0; which < PPROF_SECTION_COUNT; which++) {
        struct section_plan *section = &plan->sections[which];
        for (size_t i = 0; ok && i < section->full_blocks.count; i++) {
            struct full_block *full = &section->full_blocks.items[i];
            if (which != PPROF_SAMPLES && block.end[PPROF_SAMPLES] < samples->entry_count) {
                block.most_sample_bytes = samples->most_sample_bytes;
                ok = add_block(plan, &block, PPROF_SAMPLES, samples->entry_count);
            }
            block.most_sample_bytes = full->most_sample_bytes;
            block.kept = which == PPROF_SAMPLES ? NULL : &full->packed;
            ok = ok && add_block(plan, &block, which, full->end);
        }
    }
    if (block.end[PPROF_SAMPLES] < samples->entry_count)
        block.most_sample_bytes = samples->most_sample_bytes;
    for (enum pprof_section which = 0; which < PPROF_SECTION_COUNT; which++)
        block.end[which] = plan->sections[which].entry_count;
    return ok && add_block(plan, &block, PPROF_MAPPINGS, plan->mappings.used.count);
}

bool pprof_plan_make(struct pprof_plan *plan, const struct profile *profile)
{
    const struct dictionary *dictionary = profile->dictionary;
    bool ok = (continues(plan, profile) || restart(plan, dictionary)) &&
              plan_samples(plan, profile) && plan_locations(plan, dictionary) &&
              plan_functions(plan, dictionary) && plan_strings(plan, dictionary) &&
              list_blocks(plan) && remember_callstacks(plan, profile);
    if (!ok)
        plan->callstacks.count = 0;
    return ok;
}
