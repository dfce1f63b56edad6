/* Which values of a profile top and diff show, and in which order. */
#ifndef OUTPUT_MEASURES_H
#define OUTPUT_MEASURES_H

#include "output/json.h"
#include "profile/kinds.h"

/* The ranked value comes first. */
struct measures {
    const struct sample_type *items[VALUE_COUNT];
    size_t count;
};

/* For JSON, all that a profile has. For text, the ranked value and those that belong beside it. */
struct measures measures_of(const struct sample_types *types, bool is_all);

void measures_write_json(struct json *json, const struct sample_types *types,
                         const int64_t *values);

#endif
