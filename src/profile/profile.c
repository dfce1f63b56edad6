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

static bool gather_path(const struct stack_node *nodes, uint32_t leaf, index_array *path)
{
    for (uint32_t node = leaf; node != NO_INDEX; node = nodes[node].parent) {
        if (!array_append(path, nodes[node].location))
            return false;
    }
    for (size_t low = 0, high = path->count; low + 1 < high; low++, high--) {
        uint32_t location = path->items[low];
        path->items[low] = path->items[high - 1];
        path->items[high - 1] = location;
    }
    return true;
}

static bool gather_under_process(const struct trace *trace, const struct sample *sample,
                                 index_array *path)
{
    struct stack below = trace->stacks.items[sample->stack];
    if (!array_reserve(path, below.depth + 1))
        return false;
    uint32_t process = trace->threads.items[sample->thread].row.process;
    path->items[0] = trace->processes.items[process].location;
    memcpy(path->items + 1, below.locations, below.depth * sizeof *below.locations);
    path->count = below.depth + 1;
    return true;
}

bool profile_assemble_stack(const struct profile *profile, const struct sample *sample,
                            index_array *scratch, struct stack *stack)
{
    scratch->count = 0;
    bool ok = profile->nodes.count > 0 ? gather_path(profile->nodes.items, sample->stack, scratch)
                                       : gather_under_process(profile->trace, sample, scratch);
    *stack = (struct stack){scratch->items, scratch->count};
    return ok;
}
