/* Cuts the samples of one event into equal slices of time, which begin and end on round times. */
#ifndef REPORT_SLICES_H
#define REPORT_SLICES_H

#include "profile/selection.h"

/* Times count from the start of the trace. */
struct slices {
    uint32_t event;
    uint32_t count;
    bool has_times;
    int64_t first_ns; /* where the first begins */
    int64_t length_ns;
};

typedef ARRAY(struct slices) slices_array;

/* Fills an empty array, with an item for each event that has a selected sample. */
bool slices_plan(slices_array *plans, const struct selection *selection, struct error *error);

/* Where a slice begins; that of `count` is where the last ends. --from and --to shorten the first
 * and the last. */
int64_t slices_boundary(const struct slices *slices, const struct selection *selection,
                        uint32_t slice);

/* A step's samples may come in several parts. False if memory runs out. */
typedef bool step_visitor(void *context, uint32_t step, const struct profile *samples);

/* `profile` is empty, and lends its members to those that are visited. */
bool slices_replay(const struct slices *slices, const struct selection *selection,
                   struct profile profile, step_visitor *visit, void *context, struct error *error);

#endif
