/* Decides which of a dataset's frames and sites are too small to keep. A report's size is measured
 * in the numbers that it holds. */
#ifndef REPORT_FOLDING_H
#define REPORT_FOLDING_H

#include "report/stack_tree.h"

struct weighed_site {
    uint32_t key;
    struct importance importance;
    float boost;  /* what its stacks' shares are multiplied by */
    bool is_kept; /* one of the dataset's kept sites */
};

struct folding {
    const struct stack_tree *tree;
    struct importance *nodes; /* each with all that is below it */
    struct table sites;
    index_array site_of_stack; /* among those */
    uint32_t below_ppm;        /* what has a smaller share is folded */
    bool folds_any;
    size_t numbers; /* about how many are left to write */
};

/* Folds as little as fits `budget`, but never what is large enough to be missed, nor the dataset's
 * kept sites. False if memory runs out; free the folding even then. */
bool folding_plan(struct folding *folding, const struct stack_tree *tree, size_t budget);
void folding_free(struct folding *folding);

static inline bool share_reaches(float share, uint32_t ppm)
{
    return share * 1e6F >= (float)ppm;
}

/* The root is kept, and so is the parent of a node that is. */
static inline bool folding_keeps_node(const struct folding *folding, uint32_t node)
{
    return node == 0 || share_reaches(folding->nodes[node].share, folding->below_ppm);
}

static inline bool folding_keeps_site(const struct folding *folding,
                                      const struct weighed_site *site)
{
    return share_reaches(site->importance.share * site->boost, folding->below_ppm);
}

#endif
