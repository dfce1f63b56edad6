/* A profile: stacks and their values. It knows no file format. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "profile/kinds.h"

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
    struct sample_types types; /* they say its kind */
    sample_array samples;
    ARRAY(struct stack_node) nodes; /* a tree of stacks, as a Java heap has */
    int64_t period;                 /* the weight of one sample; 0 if the profile has no weights */
    bool has_thread_labels;
    bool has_process_roots;
    struct string_pool comments;
};

void profile_free(struct profile *profile);

/* Control characters are escaped, since pprof prints comments as they are. */
bool profile_add_comment(struct profile *profile, const char *text);

/* The last stack that was put together. Zeroed, it is ready. It serves one profile. */
struct stack_scratch {
    index_array locations;
    index_array nodes;
};

void stack_scratch_free(struct stack_scratch *scratch);

bool profile_assemble_stack(const struct profile *profile, const struct sample *sample,
                            struct stack_scratch *scratch, struct stack *stack);

/* Whether each sample's stack is one of the trace's, as it is. */
static inline bool profile_has_plain_stacks(const struct profile *profile)
{
    return profile->nodes.count == 0 && !profile->has_process_roots;
}

/* For a loop that has come to this sample. Stacks lie in another order than their samples, so the
 * processor cannot foresee which come next. gcc drops a call that only prefetches, unless it is
 * inlined. */
static inline __attribute__((always_inline)) void
profile_prefetch_stacks(const struct profile *profile, size_t sample)
{
    enum {
        AHEAD = 8,
        CACHE_LINE_BYTES = 64
    };
    if (profile->nodes.count > 0 || sample + (size_t)2 * AHEAD >= profile->samples.count)
        return;
    const struct stack *stacks = profile->trace->stacks.items;
    const struct sample *ahead = &profile->samples.items[sample + AHEAD];
    const char *locations = (const char *)stacks[ahead->stack].locations;
    __builtin_prefetch(&stacks[ahead[AHEAD].stack]);
    for (size_t at = 0; at < stacks[ahead->stack].depth * sizeof(uint32_t); at += CACHE_LINE_BYTES)
        __builtin_prefetch(locations + at);
}

/* The stack may live in `scratch`, which the caller frees. False if memory runs out. */
static inline bool profile_stack(const struct profile *profile, const struct sample *sample,
                                 struct stack_scratch *scratch, struct stack *stack)
{
    if (!profile_has_plain_stacks(profile))
        return profile_assemble_stack(profile, sample, scratch, stack);
    *stack = profile->trace->stacks.items[sample->stack];
    return true;
}

#endif
