#include "profile/kinds.h"

const struct kind_names kind_table[KIND_COUNT] = {
    {T2P_KIND_HEAP, "heap", "--alloc", "heap dumps"},
    {T2P_KIND_PERF, "perf", "--perf", "perf samples"},
    {T2P_KIND_JAVA_HEAP, "java_heap", "--java-heap", "Java heap graphs"},
};

/* Each takes the name that Perfetto's own profiles give the value. */
#define SAMPLES(name) name, "count", VALUE_SAMPLES, "samples", "samples", "SAMPLES", "Samples"
#define WEIGHT(name) name, "count", VALUE_WEIGHT, "weight", "weight", "EVENTS", "Events"
#define ALLOCATED_COUNT(name)                                                                \
    name, "count", VALUE_ALLOCATED_COUNT, "alloc_objects", "allocated_count", "ALLOCATIONS", \
        "Allocated objects"
#define ALLOCATED_BYTES(name)                                                            \
    name, "bytes", VALUE_ALLOCATED_BYTES, "alloc_space", "allocated_bytes", "ALLOCATED", \
        "Allocated bytes"
#define LIVE_COUNT(name) \
    name, "count", VALUE_LIVE_COUNT, "inuse_objects", "live_count", "OBJECTS", "Live objects"
#define LIVE_BYTES(name) \
    name, "bytes", VALUE_LIVE_BYTES, "inuse_space", "live_bytes", "LIVE", "Live bytes"
#define IDLE_BYTES(name) \
    name, "bytes", VALUE_IDLE_BYTES, "idle_space", "idle_bytes", "IDLE", "Idle bytes"

/* A profile has the values of the first row that fits it. */
static const struct value_row {
    enum t2p_kind kind;
    const char *heap; /* NULL for any */
    struct sample_type types[VALUE_COUNT];
} value_table[] = {
    {T2P_KIND_PERF, NULL, {{SAMPLES("samples")}, {WEIGHT("weight")}}},
    {T2P_KIND_JAVA_HEAP,
     NULL,
     {{LIVE_COUNT("Total allocation count")}, {LIVE_BYTES("Total allocation size")}}},
    {T2P_KIND_HEAP,
     ART_HEAP_NAME,
     {{ALLOCATED_COUNT("Total allocation count")},
      {ALLOCATED_BYTES("Total allocation size")},
      {IDLE_BYTES("Idle size")}}},
    {T2P_KIND_HEAP,
     "libc.malloc",
     {{ALLOCATED_COUNT("Total malloc count")},
      {ALLOCATED_BYTES("Total malloc size")},
      {LIVE_COUNT("Unreleased malloc count")},
      {LIVE_BYTES("Unreleased malloc size")},
      {IDLE_BYTES("Idle size")}}},
    {T2P_KIND_HEAP,
     NULL,
     {{ALLOCATED_COUNT("Total count")},
      {ALLOCATED_BYTES("Total size")},
      {LIVE_COUNT("Unreleased count")},
      {LIVE_BYTES("Unreleased size")},
      {IDLE_BYTES("Idle size")}}},
};

const struct kind_names *kind_names(uint32_t kind)
{
    size_t i = 0;
    while (i + 1 < KIND_COUNT && kind_table[i].kind != kind)
        i++;
    return &kind_table[i];
}

static const struct value_row *row_of(uint32_t kind, const char *heap)
{
    const struct value_row *row = value_table;
    while (row->kind != kind || (row->heap && strcmp(row->heap, heap) != 0))
        row++;
    return row;
}

/* A value goes by each of its names. */
static bool is_named(const struct sample_type *type, const char *name)
{
    return strcmp(name, type->go_name) == 0 || strcmp(name, type->name) == 0 ||
           strcmp(name, type->key) == 0;
}

uint32_t kinds_with_value(const char *name)
{
    uint32_t kinds = 0;
    for (const struct value_row *row = value_table; row < value_table + COUNT_OF(value_table);
         row++) {
        for (size_t i = 0; i < VALUE_COUNT && row->types[i].name; i++)
            kinds |= is_named(&row->types[i], name) ? row->kind : 0;
    }
    return kinds;
}

static bool show_named(const char *name, struct sample_types *types, struct error *error)
{
    struct buffer choices = {0};
    for (types->shown = 0; types->shown < types->count; types->shown++) {
        const struct sample_type *type = &types->items[types->shown];
        if (is_named(type, name))
            break;
        buffer_printf(&choices, "%s%s", choices.size > 0 ? ", " : "", type->go_name);
    }
    bool ok = types->shown < types->count ||
              fail(error, T2P_ERROR_NO_PROFILE,
                   "a selected profile has no value named '%s'; choose one of %s, or select other "
                   "profiles",
                   name, buffer_text(&choices));
    buffer_free(&choices);
    return ok;
}

bool sample_types_of(const struct heap *heap, const struct filter *filter,
                     struct sample_types *types, struct error *error)
{
    const struct value_row *row = row_of(heap->kind, heap->name);
    /* An interval's live bytes can be negative, which several viewers refuse to show. */
    enum value last_shown =
        filter->flags & T2P_PER_INTERVAL ? VALUE_ALLOCATED_BYTES : VALUE_LIVE_BYTES;

    *types = (struct sample_types){.kind = row->kind};
    for (size_t i = 0; i < VALUE_COUNT && row->types[i].name; i++) {
        const struct sample_type *type = &row->types[i];
        if (type->value == VALUE_IDLE_BYTES && !heap->has_idle_size)
            continue;
        if (type->value <= last_shown)
            types->shown = types->count;
        types->items[types->count++] = *type;
    }
    if (filter->value && !show_named(filter->value, types, error))
        return false;
    for (size_t i = 0; (filter->flags & T2P_GO_SAMPLE_NAMES) && i < types->count; i++)
        types->items[i].name = types->items[i].go_name;
    return true;
}

/* A weight goes by its event's name, but for CPU time, which pprof's users know as "cpu". */
static void name_weight(struct sample_type *type, const struct perf_event *event)
{
    static const struct wording {
        const char *heading, *label;
    } cpu_time = {"CPU TIME", "CPU time"}, off_cpu = {"OFF-CPU TIME", "Time off the CPU"},
      other_time = {"TIME", "Time"}, bytes = {"BYTES", "Bytes"}, other = {"WEIGHT", "Weight"};
    bool is_clock = perf_event_is_clock(event);
    type->unit = event->unit;
    if (is_clock && event->is_cpu_time)
        type->name = "cpu";
    else if (event->name[0] && strcmp(event->name, "samples") != 0)
        type->name = event->name;
    if (strcmp(event->unit, UNIT_COUNT) == 0)
        return;
    const struct wording *wording = !is_clock ? (sample_type_is_bytes(type) ? &bytes : &other)
                                    : event->is_off_cpu  ? &off_cpu
                                    : event->is_cpu_time ? &cpu_time
                                                         : &other_time;
    type->heading = wording->heading;
    type->label = wording->label;
}

bool sample_types_of_event(const struct perf_event *event, const struct filter *filter,
                           struct sample_types *types, struct error *error)
{
    const struct sample_type *both = row_of(T2P_KIND_PERF, "")->types;
    *types = (struct sample_types){T2P_KIND_PERF, {both[0], both[1]}, .count = 1};
    if (event->unit[0]) {
        name_weight(&types->items[1], event);
        bool is_asked_for = filter->flags & T2P_WEIGHTS;
        if (is_asked_for || !event->weight_is_optional || filter->value || filter->lists_weight)
            types->count = 2;
        /* Folded stacks have no unit, and their readers take the numbers for samples. */
        bool count_will_do =
            filter->flags & T2P_FOLDED ? event->has_even_weights : event->weight_is_optional;
        types->shown = is_asked_for || !count_will_do;
    }
    return !filter->value || show_named(filter->value, types, error);
}

const struct sample_type *sample_types_find(const struct sample_types *types, enum value value)
{
    for (size_t i = 0; i < types->count; i++) {
        if (types->items[i].value == value)
            return &types->items[i];
    }
    return NULL;
}

struct figure sample_type_figure(const struct sample_type *type, int64_t amount)
{
    return sample_type_is_bytes(type)  ? units_bytes(amount)
           : sample_type_is_time(type) ? units_duration(amount)
                                       : units_count(amount);
}
