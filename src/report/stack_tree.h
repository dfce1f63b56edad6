/* The tree of all a dataset's stacks, with how much each stack ever matters. */
#ifndef REPORT_STACK_TREE_H
#define REPORT_STACK_TREE_H

#include "report/compared_sites.h"
#include "report/dataset.h"
#include "report/frame_tree.h"

struct importance {
    /* Its largest share of the dataset's peak, in any value at any step. */
    float share;
    uint32_t cell_count; /* at how many steps it changes, or more */
};

struct tree_stack {
    struct tree_stack_key {
        uint32_t stack;  /* a callstack, or a node for a Java heap */
        uint32_t thread; /* NO_INDEX but for slices of perf samples */
        uint32_t side;
    } key;
    uint32_t node;
    uint32_t site; /* in a comparison, one of the compared sites */
    uint32_t latest_step;
    struct importance importance;
    int64_t values[VALUE_COUNT]; /* at the latest step */
};

struct stack_tree {
    const struct dataset *dataset;
    struct frame_cache *caches; /* by side */
    struct frame_cache *frames; /* that of the latest step */
    struct compared_sites compared_sites;
    struct frame_tree paths;
    struct table stacks;
    index_array thread_nodes;    /* by thread, 1 plus the node that its stacks hang from */
    index_array stack_of_sample; /* what stack_tree_place gives */
    ARRAY(struct tree_stack_key) keys;
    index_array site_of_sample;
    index_array node_of_java_node;
};

/* Free the tree even after a failure. */
bool stack_tree_build(struct stack_tree *tree, const struct dataset *dataset,
                      struct frame_cache *caches, struct error *error);
void stack_tree_free(struct stack_tree *tree);

/* Fills stack_of_sample for a step's samples. False if memory runs out. */
bool stack_tree_place(struct stack_tree *tree, uint32_t step, const struct profile *profile);

struct site_names stack_tree_site_names(const struct stack_tree *tree, uint32_t site);

static inline struct tree_stack *stack_tree_stack(const struct stack_tree *tree, size_t index)
{
    return table_at(&tree->stacks, index);
}

#endif
