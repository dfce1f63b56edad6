#include "profile/profile.h"

#include "base/text.h"

void profile_free(struct profile *profile)
{
    free(profile->samples.items);
    free(profile->nodes.items);
    string_pool_free(&profile->comments);
    *profile = (struct profile){0};
}

bool profile_add_comment(struct profile *profile, const char *text)
{
    struct buffer escaped = {0};
    text_append_escaped(&escaped, text);
    bool ok = !escaped.failed && string_pool_copy(&profile->comments, buffer_span(&escaped));
    buffer_free(&escaped);
    return ok;
}

/* Samples that follow each other mostly differ only near the leaf. False if the paths do not meet,
 * as when their depths differ. */
static bool amend_path(const struct stack_node *nodes, uint32_t node, struct stack_scratch *path)
{
    for (size_t at = path->nodes.count; at-- > 0 && node != NO_INDEX; node = nodes[node].parent) {
        if (path->nodes.items[at] == node)
            return true;
        path->nodes.items[at] = node;
        path->locations.items[at] = nodes[node].location;
        if (at == 0)
            return nodes[node].parent == NO_INDEX;
    }
    return false;
}

static bool gather_path(const struct stack_node *nodes, uint32_t leaf, struct stack_scratch *path)
{
    if (amend_path(nodes, leaf, path))
        return true;
    size_t depth = 0;
    for (uint32_t node = leaf; node != NO_INDEX; node = nodes[node].parent)
        depth++;
    path->nodes.count = path->locations.count = 0;
    if (!array_reserve(&path->nodes, depth) || !array_reserve(&path->locations, depth))
        return false;
    path->nodes.count = path->locations.count = depth;
    for (uint32_t node = leaf; depth-- > 0; node = nodes[node].parent) {
        path->nodes.items[depth] = node;
        path->locations.items[depth] = nodes[node].location;
    }
    return true;
}

static bool gather_under_process(const struct trace *trace, const struct sample *sample,
                                 index_array *path)
{
    struct stack below = trace->stacks.items[sample->stack];
    path->count = 0;
    if (!array_reserve(path, below.depth + 1))
        return false;
    uint32_t process = trace->threads.items[sample->thread].row.process;
    path->items[0] = trace->processes.items[process].location;
    memcpy(path->items + 1, below.locations, below.depth * sizeof *below.locations);
    path->count = below.depth + 1;
    return true;
}

void stack_scratch_free(struct stack_scratch *scratch)
{
    free(scratch->locations.items);
    free(scratch->nodes.items);
}

bool profile_assemble_stack(const struct profile *profile, const struct sample *sample,
                            struct stack_scratch *scratch, struct stack *stack)
{
    bool ok = profile->nodes.count > 0
                  ? gather_path(profile->nodes.items, sample->stack, scratch)
                  : gather_under_process(profile->trace, sample, &scratch->locations);
    *stack = (struct stack){scratch->locations.items, scratch->locations.count};
    return ok;
}
