/* The tree of all a source's stacks, with how much each part of it ever matters. */
#ifndef REPORT_SURVEY_H
#define REPORT_SURVEY_H

#include "report/names.h"
#include "report/source.h"

struct importance {
    /* No less than its largest share of the source's peak, in any value at any step. */
    double share;
    uint64_t changes; /* how many samples it had */
};

/* Node 0 is the root, and a parent comes before its children. */
struct survey_node {
    struct survey_node_key {
        uint32_t parent;
        uint32_t frame;
    } key;
};

struct survey_stack {
    struct survey_stack_key {
        uint32_t stack;  /* a callstack, or a node for a Java heap */
        uint32_t thread; /* NO_INDEX but for perf samples */
    } key;
    uint32_t node;
    uint32_t site;
    struct importance importance;
    int64_t values[VALUE_COUNT]; /* at the latest step */
};

struct survey {
    const struct source *source;
    struct names *names;
    struct table nodes;
    struct table stacks;
    index_array stack_of_sample; /* what survey_place gives */
    index_array site_of_sample;
    index_array node_of_java_node;
};

/* Free the survey even after a failure. */
bool survey_build(struct survey *survey, const struct source *source, struct names *names,
                  struct error *error);
void survey_free(struct survey *survey);

/* Fills stack_of_sample for a step's samples. False if memory runs out. */
bool survey_place(struct survey *survey, const struct profile *profile);

static inline struct survey_stack *survey_stack(const struct survey *survey, size_t index)
{
    return table_at(&survey->stacks, index);
}

static inline struct survey_node_key survey_node(const struct survey *survey, size_t index)
{
    return ((const struct survey_node *)table_at(&survey->nodes, index))->key;
}

#endif
