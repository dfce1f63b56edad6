/* What top and diff add to a table of Java classes: the retained and the native sizes, which no
 * profile holds because they do not add up along a stack. */
#ifndef ANALYSIS_JAVA_ROWS_H
#define ANALYSIS_JAVA_ROWS_H

#include "analysis/difference.h"
#include "analysis/java_growth.h"
#include "analysis/request.h"

/* Takes --value retained out of the filter, and checks it and --by object. */
bool java_rows_prepare(struct request *request, struct error *error);

/* Whether a table of this kind gets the sizes. A database that lacks the objects gets a warning or,
 * if the request needs them, an error. */
bool java_rows_are_due(const struct request *request, const struct trace *trace, uint32_t kind,
                       bool *is_due, struct warnings *warnings, struct error *error);

bool java_rows_add_group(struct retention *retention, const struct trace *trace,
                         const struct group *group, bool with_owned_arrays, struct error *error);

/* Adds the sizes to a table's values, unless it has them. */
void java_rows_add_types(const struct request *request, struct sample_types *types,
                         bool has_native);

/* Gives a finished ranking's rows and totals the sizes, and sorts it again. False if memory runs
 * out. */
bool java_rows_fill(const struct request *request, struct ranking *ranking,
                    const struct retention *retention);

/* The rows of top --by object. Zeroed, it is empty. */
struct object_rows {
    holder_array holders;
    struct root_paths paths; /* beside them */
    struct retention retention;
};

void object_rows_free(struct object_rows *rows);
bool object_rows_find(struct object_rows *rows, const struct request *request,
                      const struct trace *trace, const struct choice *choice, struct error *error);

/* For diff: puts the classes that answer for a change first, and finds the holders of those that
 * are shown. `groups` are of `traces`, and the growth is finished. */
bool java_rows_explain(const struct request *request, struct java_growth *growth,
                       const struct trace *const traces[SIDE_COUNT],
                       const struct group *const groups[SIDE_COUNT], change_array *changes,
                       struct error *error);

#endif
