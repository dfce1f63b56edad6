/* What only a Java heap has: at each dump, what its classes retain and their paths from the roots,
 * and its dominator tree. */
#ifndef REPORT_RETAINED_H
#define REPORT_RETAINED_H

#include "report/dataset.h"
#include "report/names.h"

struct shown_class {
    const char *name;
    uint32_t number; /* of its site, in the page */
    bool needs_paths;
};

typedef ARRAY(struct shown_class) shown_classes;

/* Writes the `retention` of a Detail of page/data.js. `dominators` has a zeroed profile for each
 * step, and gets the dominator trees. Free those even after a failure. */
bool retained_write(const struct dataset *dataset, const shown_classes *classes,
                    struct profile *dominators, struct names *names, struct json *json,
                    struct error *error);

/* The same for a comparison, where a class has only the path that gained most. False if memory runs
 * out. */
bool retained_write_compared(const struct java_growth *growth, const shown_classes *classes,
                             struct names *names, struct json *json);

#endif
