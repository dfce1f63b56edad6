#include "profile/sample_types.h"

/* Names by value, with NULL for a value that the profile lacks. */
struct naming {
    const char *perfetto[VALUE_COUNT];
    const char *go[VALUE_COUNT];
};

#define GO_HEAP_NAMES                                                                \
    {                                                                                \
        "alloc_objects", "alloc_space", "inuse_objects", "inuse_space", "idle_space" \
    }

static const struct naming *naming_of(const struct heap *heap)
{
    static const struct naming perf = {{"samples"}, {"samples"}};
    static const struct naming java = {
        {[VALUE_LIVE_COUNT] = "Total allocation count", "Total allocation size"},
        {[VALUE_LIVE_COUNT] = "inuse_objects", "inuse_space"}};
    static const struct naming art = {
        {"Total allocation count", "Total allocation size", [VALUE_IDLE_BYTES] = "Idle size"},
        GO_HEAP_NAMES};
    static const struct naming libc = {{"Total malloc count", "Total malloc size",
                                        "Unreleased malloc count", "Unreleased malloc size",
                                        "Idle size"},
                                       GO_HEAP_NAMES};
    static const struct naming other = {
        {"Total count", "Total size", "Unreleased count", "Unreleased size", "Idle size"},
        GO_HEAP_NAMES};
    if (!heap)
        return &perf;
    if (heap->kind == T2P_KIND_JAVA_HEAP)
        return &java;
    if (strcmp(heap->name, ART_HEAP_NAME) == 0)
        return &art;
    return strcmp(heap->name, "libc.malloc") == 0 ? &libc : &other;
}

/* A value goes by either of its names. */
static bool show_named(const struct naming *naming, const char *name, struct sample_types *types,
                       struct error *error)
{
    struct buffer choices = {0};
    for (types->shown = 0; types->shown < types->count; types->shown++) {
        enum value value = types->items[types->shown].value;
        if (strcmp(name, naming->go[value]) == 0 || strcmp(name, naming->perfetto[value]) == 0)
            break;
        buffer_printf(&choices, "%s%s", choices.size > 0 ? ", " : "", naming->go[value]);
    }
    bool ok = types->shown < types->count ||
              fail(error, T2P_ERROR_NO_PROFILE,
                   "a selected profile has no value named '%s'; choose one of %s, or select other "
                   "profiles",
                   name, buffer_text(&choices));
    buffer_free(&choices);
    return ok;
}

bool sample_types_of(const struct heap *heap, const struct t2p_options *options,
                     struct sample_types *types, struct error *error)
{
    const struct naming *naming = naming_of(heap);
    const char *const *names = options->flags & T2P_GO_SAMPLE_NAMES ? naming->go : naming->perfetto;
    /* An interval's live bytes can be negative, which several viewers refuse to show. */
    enum value last_shown =
        options->flags & T2P_PER_INTERVAL ? VALUE_ALLOCATED_BYTES : VALUE_LIVE_BYTES;

    *types = (struct sample_types){0};
    for (enum value value = 0; value < VALUE_COUNT; value++) {
        if (!naming->perfetto[value] || (value == VALUE_IDLE_BYTES && !heap->has_idle_size))
            continue;
        bool is_count = value == VALUE_ALLOCATED_COUNT || value == VALUE_LIVE_COUNT;
        if (value <= last_shown)
            types->shown = types->count;
        types->items[types->count++] =
            (struct sample_type){names[value], is_count ? "count" : "bytes", value};
    }
    return !options->value || show_named(naming, options->value, types, error);
}
