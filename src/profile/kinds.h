/* The kinds of profile, and the values of each: their names and their units. */
#ifndef PROFILE_KINDS_H
#define PROFILE_KINDS_H

#include "base/units.h"
#include "profile/filter.h"

/* A place among a sample's values. Heaps have them all, and Java heaps the live ones. */
enum value {
    VALUE_ALLOCATED_COUNT,
    VALUE_ALLOCATED_BYTES,
    VALUE_LIVE_COUNT,
    VALUE_LIVE_BYTES,
    VALUE_IDLE_BYTES,
    VALUE_COUNT,
    VALUE_SAMPLES = VALUE_ALLOCATED_COUNT,
    VALUE_WEIGHT = VALUE_ALLOCATED_BYTES,
    /* Only in the tables of a Java heap; see analysis/java_rows.h. */
    VALUE_NATIVE_BYTES = VALUE_ALLOCATED_COUNT,
    VALUE_RETAINED_NATIVE_BYTES = VALUE_ALLOCATED_BYTES,
    VALUE_RETAINED_BYTES = VALUE_IDLE_BYTES,
};

struct sample_type {
    const char *name; /* in a pprof file */
    const char *unit; /* pprof's word: "count", "bytes" or "nanoseconds" */
    enum value value;
    const char *go_name; /* what Go's profiles call it, and what --value takes */
    const char *key;     /* in JSON */
    const char *heading; /* in a table */
    const char *label;   /* in the report */
};

struct sample_types {
    enum t2p_kind kind;
    struct sample_type items[VALUE_COUNT];
    size_t count;
    size_t shown; /* the default: it ranks rows, and folded stacks hold it */
    /* Bits by value. */
    unsigned overlapping_values; /* rows of a table do not add up */
    unsigned minor_values;       /* text leaves them out */
};

struct kind_names {
    enum t2p_kind kind;
    const char *key;    /* in JSON */
    const char *option; /* that selects it */
    const char *plural; /* "heap dumps" */
};

enum {
    KIND_COUNT = 3
};

extern const struct kind_names kind_table[KIND_COUNT];

/* `kind` is one t2p_kind. */
const struct kind_names *kind_names(uint32_t kind);

/* These two fail if the filter asks for a value that is not there. */
bool sample_types_of(const struct heap *heap, const struct filter *filter,
                     struct sample_types *types, struct error *error);
bool sample_types_of_event(const struct perf_event *event, const struct filter *filter,
                           struct sample_types *types, struct error *error);

/* NULL if the profile lacks the value. */
const struct sample_type *sample_types_find(const struct sample_types *types, enum value value);

/* The t2p_kind bits of the profiles that can have a value of this name. */
uint32_t kinds_with_value(const char *name);

static inline bool sample_type_is_bytes(const struct sample_type *type)
{
    return strcmp(type->unit, "bytes") == 0;
}

static inline bool sample_type_is_time(const struct sample_type *type)
{
    return strcmp(type->unit, "nanoseconds") == 0;
}

/* An amount of the value, as people read it. */
struct figure sample_type_figure(const struct sample_type *type, int64_t amount);

#endif
