/* Takes a caller's options, whichever release of the header they were compiled with. */
#ifndef LIB_OPTIONS_H
#define LIB_OPTIONS_H

#include "profile/filter.h"

/* `given` may be NULL. After a failure, `options` are the defaults. */
bool options_adopt(struct t2p_options *options, const struct t2p_options *given,
                   struct error *error);

/* Whether a caller's struct, from a later release, sets a member that this one lacks. */
bool options_have_unknown_fields(const void *given, size_t given_size, size_t known_size);

struct filter options_filter(const struct t2p_options *options);

bool options_name_symbol_files(const struct t2p_options *options);

#endif
