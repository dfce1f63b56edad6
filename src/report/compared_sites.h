/* Numbers the sites of two traces as `diff` matches them. Its rows come first, in its order. */
#ifndef REPORT_COMPARED_SITES_H
#define REPORT_COMPARED_SITES_H

#include "analysis/diff.h"

/* Zeroed, it is empty. */
struct compared_sites {
    struct string_pool identities;
    ARRAY(struct site_names) names;
    index_array of_site[SIDE_COUNT]; /* 1 plus its number, or 0 */
    struct buffer scratch;
};

/* Like the next, false if memory runs out. Free the sites even then. */
bool compared_sites_init(struct compared_sites *compared, const struct diff_table *table);

/* Replaces one of a side's sites by its number. */
bool compared_sites_match(struct compared_sites *compared, enum side side,
                          const struct sites *sites, uint32_t *site);

void compared_sites_free(struct compared_sites *compared);

#endif
