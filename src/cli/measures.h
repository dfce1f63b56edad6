/* How top and diff name and print the values of a profile. */
#ifndef CLI_MEASURES_H
#define CLI_MEASURES_H

#include "output/json.h"
#include "output/units.h"
#include "profile/profile.h"

struct measure {
    enum value value;
    const char *heading;
    const char *key;
    struct figure (*figure)(int64_t value);
};

struct measures {
    const struct measure *items[VALUE_COUNT];
    size_t count;
};

/* For JSON, all that a profile has. For text, the ranked value and those that belong beside it. */
struct measures measures_of(const struct sample_types *types, bool is_all);

void measures_print_json(struct json *json, const struct sample_types *types,
                         const int64_t *values);

#endif
