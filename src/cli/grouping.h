/* The options of top and diff that say what their rows are and what ranks them. */
#ifndef CLI_GROUPING_H
#define CLI_GROUPING_H

#include "analysis/ranking.h"
#include "cli/answer.h"
#include "output/units.h"

/* Reads --by, and refuses the options that do not go with it. Narrows `options` to the kinds of
 * profile that have those rows and the --value. */
bool grouping_read(struct answer *answer, struct t2p_options *options, enum grouping *grouping);

/* What a group's rows are: the word that --by takes, or "class". False if memory runs out. */
bool grouping_word(struct answer *answer, enum grouping grouping, uint32_t kind, const char **word);

/* The word in capitals. */
struct figure grouping_heading(const char *word);

#endif
