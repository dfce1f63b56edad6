#include "output/value_tree.h"

void value_tree_free(struct value_tree *tree)
{
    arena_free(&tree->memory);
    free(tree->open.items);
    free(tree->starts.items);
}

bool value_tree_add(struct value_tree *tree, const char *key, struct span text, int64_t integer,
                    double real)
{
    struct t2p_value value = {.key = key ? arena_copy(&tree->memory, span_of_text(key)) : "",
                              .text = text.data ? arena_copy(&tree->memory, text) : NULL,
                              .integer = integer,
                              .real = real};
    return value.key && (value.text || !text.data) && array_append(&tree->open, value);
}

bool value_tree_begin(struct value_tree *tree, const char *key)
{
    return array_append(&tree->starts, (uint32_t)tree->open.count) &&
           value_tree_add(tree, key, (struct span){0}, 0, 0);
}

bool value_tree_end(struct value_tree *tree)
{
    size_t start = tree->starts.items[--tree->starts.count];
    struct t2p_value *container = &tree->open.items[start];
    container->count = tree->open.count - start - 1;
    tree->open.count = start + 1;
    if (container->count == 0)
        return true;
    struct t2p_value *items = arena_allocate(&tree->memory, container->count * sizeof *items);
    container->items =
        items ? memcpy(items, container + 1, container->count * sizeof *items) : NULL;
    return items != NULL;
}
