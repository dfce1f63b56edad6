/* Decides which of a source's frames and sites are too small to keep. A report's size is measured
 * in the numbers that it holds. */
#ifndef REPORT_FOLDING_H
#define REPORT_FOLDING_H

#include "report/survey.h"

struct folding {
    const struct survey *survey;
    struct importance *nodes; /* each with all that is below it */
    struct table sites;
    uint32_t below_ppm; /* what has a smaller share is folded */
    bool folds_any;
    size_t numbers; /* about how many are left to write */
};

/* Folds as little as fits `budget`, but never what is large enough to be missed, nor the sites in
 * `kept_sites`, a table of struct source_site. False if memory runs out; free the folding even
 * then. */
bool folding_plan(struct folding *folding, const struct survey *survey,
                  const struct table *kept_sites, size_t budget);
void folding_free(struct folding *folding);

/* The root is kept, and so is the parent of a node that is. */
bool folding_keeps_node(const struct folding *folding, uint32_t node);
bool folding_keeps_site(const struct folding *folding, uint32_t site);

#endif
