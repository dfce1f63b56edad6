#include "report/frame_tree.h"

struct branch {
    struct frame_node key;
    uint32_t child; /* 0 until it has one */
};

bool frame_tree_init(struct frame_tree *tree)
{
    *tree = (struct frame_tree){.branches = TABLE_OF(struct branch)};
    return array_append(&tree->nodes, (struct frame_node){NO_INDEX, FOLDED_FRAME});
}

void frame_tree_free(struct frame_tree *tree)
{
    free(tree->nodes.items);
    table_free(&tree->branches);
}

static bool take_branch(struct frame_tree *tree, struct branch *branch, uint32_t *node)
{
    if (branch->child == 0) {
        branch->child = (uint32_t)tree->nodes.count;
        if (!array_append(&tree->nodes, branch->key))
            return false;
    }
    *node = branch->child;
    return true;
}

static inline bool is_last_node(const struct frame_tree *tree, uint32_t node)
{
    return node + 1 == tree->nodes.count;
}

static inline bool lies_next(const struct frame_tree *tree, uint32_t node, uint32_t frame)
{
    return tree->nodes.items[node + 1].parent == node && tree->nodes.items[node + 1].frame == frame;
}

bool frame_tree_descend(struct frame_tree *tree, uint32_t frame, uint32_t *node)
{
    struct frame_node wanted = {*node, frame};
    if (is_last_node(tree, *node) && !array_append(&tree->nodes, wanted))
        return false;
    if (lies_next(tree, *node, frame)) {
        ++*node;
        return true;
    }
    struct branch *branch = table_intern(&tree->branches, &wanted, NULL);
    return branch && take_branch(tree, branch, node);
}

/* Unnamed frames of one library in a row would all look the same, so they are one. */
bool frame_tree_descend_location(struct frame_tree *tree, struct frame_cache *cache,
                                 uint32_t location, uint32_t *node)
{
    const struct dictionary *dictionary = &cache->sites->trace->dictionary;
    for (uint32_t line = dictionary->locations.items[location].line_count; line-- > 0;) {
        uint32_t frame;
        if (!frame_of_line(cache, location, line, &frame))
            return false;
        bool repeats = tree->nodes.items[*node].frame == frame &&
                       (frames_at(cache->frames, frame)->key.flags & FRAME_UNNAMED);
        if (!repeats && !frame_tree_descend(tree, frame, node))
            return false;
    }
    return true;
}

/* Goes on until the stack ends, or until it needs a branch. */
static bool advance(struct frame_tree *tree, struct frame_cache *cache, struct stack_walk *walk)
{
    const uint32_t *frames = cache->of_location, *next = walk->next;
    uint32_t node = *walk->node;
    for (; next < walk->end; next++) {
        uint32_t frame = frames[*next];
        if (frame == 0) {
            *walk->node = node;
            if (!frame_tree_descend_location(tree, cache, *next, walk->node))
                return false;
            node = *walk->node;
            continue;
        }
        if (is_last_node(tree, node) &&
            !array_append(&tree->nodes, (struct frame_node){node, frame}))
            return false;
        if (!lies_next(tree, node, frame))
            break;
        node++;
    }
    walk->next = next;
    *walk->node = node;
    return true;
}

/* Looks up a branch for all the walks at once, so that their cache misses overlap. */
bool frame_tree_walk(struct frame_tree *tree, struct frame_cache *cache, struct stack_walk *walks,
                     size_t count)
{
    while (count > 0) {
        struct frame_node wanted[MOST_WALKS];
        uint32_t branches[MOST_WALKS];
        size_t waiting = 0;
        for (size_t i = 0; i < count; i++) {
            if (!advance(tree, cache, &walks[i]))
                return false;
            if (walks[i].next == walks[i].end)
                continue;
            wanted[waiting] =
                (struct frame_node){*walks[i].node, cache->of_location[*walks[i].next++]};
            walks[waiting++] = walks[i];
        }
        count = waiting;
        if (!table_intern_all(&tree->branches, wanted, count, branches))
            return false;
        for (size_t i = 0; i < count; i++) {
            /* The rest of a new stack must follow its first node at once, to lie in a row. */
            if (!take_branch(tree, table_at(&tree->branches, branches[i]), walks[i].node) ||
                (is_last_node(tree, *walks[i].node) && !advance(tree, cache, &walks[i])))
                return false;
            __builtin_prefetch(&tree->nodes.items[*walks[i].node + 1]);
        }
    }
    return true;
}
