/* A profile: stacks and their values. It knows no file format. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "profile/trace.h"

/* Heaps have them all, Java heaps the live ones, and perf profiles only VALUE_SAMPLES. */
enum value {
    VALUE_ALLOCATED_COUNT,
    VALUE_ALLOCATED_BYTES,
    VALUE_LIVE_COUNT,
    VALUE_LIVE_BYTES,
    VALUE_IDLE_BYTES,
    VALUE_COUNT,
    VALUE_SAMPLES = VALUE_ALLOCATED_COUNT,
};

struct sample_type {
    const char *name;
    const char *unit;
    enum value value;
};

struct sample_types {
    struct sample_type items[VALUE_COUNT];
    size_t count;
    size_t shown; /* the default, and the one that folded stacks hold */
};

struct sample {
    uint32_t stack;  /* a node if the profile has nodes, or else a callstack of the trace */
    uint32_t thread; /* perf only; without thread labels, it stands for its whole process */
    int64_t values[VALUE_COUNT];
};

typedef ARRAY(struct sample) sample_array;

struct stack_node {
    uint32_t parent; /* an earlier node, or NO_INDEX */
    uint32_t location;
};

/* Zeroed, it is empty. */
struct profile {
    const struct dictionary *dictionary;
    const struct trace *trace; /* may be NULL if the stacks are nodes */
    struct sample_types types;
    sample_array samples;
    ARRAY(struct stack_node) nodes; /* a tree of stacks, as a Java heap has */
    bool has_thread_labels;
    bool has_process_roots;
    struct string_pool comments;
};

void profile_free(struct profile *profile);

/* Control characters are escaped, since pprof prints comments as they are. */
bool profile_add_comment(struct profile *profile, const char *text);

bool profile_assemble_stack(const struct profile *profile, const struct sample *sample,
                            index_array *scratch, struct stack *stack);

/* The stack may live in `scratch`, which the caller frees. False if memory runs out. */
static inline bool profile_stack(const struct profile *profile, const struct sample *sample,
                                 index_array *scratch, struct stack *stack)
{
    if (profile->nodes.count > 0 || profile->has_process_roots)
        return profile_assemble_stack(profile, sample, scratch, stack);
    *stack = profile->trace->stacks.items[sample->stack];
    return true;
}

#endif
