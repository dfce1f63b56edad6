#include "profile/focus.h"

#include "base/pattern.h"

enum {
    MATCHES_FOCUS = 1,
    MATCHES_IGNORE = 2
};

/* Tries each distinct string once. */
struct matcher {
    const struct dictionary *dictionary;
    struct pattern pattern;
    enum {
        UNTRIED,
        DIFFERS,
        MATCHES
    } * of_string;
};

static bool matches_string(struct matcher *matcher, uint32_t string)
{
    if (matcher->of_string[string] == UNTRIED)
        matcher->of_string[string] =
            pattern_matches(&matcher->pattern, dictionary_text(matcher->dictionary, string))
                ? MATCHES
                : DIFFERS;
    return matcher->of_string[string] == MATCHES;
}

static bool matches_location(struct matcher *matcher, const struct location *location)
{
    const struct dictionary *dictionary = matcher->dictionary;
    const struct line *lines = dictionary_lines(dictionary, location);
    for (uint32_t i = 0; i < location->line_count; i++) {
        const struct function *function = dictionary_function(dictionary, lines[i].function);
        if (matches_string(matcher, function->key.name) ||
            matches_string(matcher, function->plain_name) ||
            matches_string(matcher, function->key.file))
            return true;
    }
    return location->mapping != NO_INDEX &&
           matches_string(matcher, dictionary->mappings.items[location->mapping].path);
}

static bool mark_locations(struct focus *focus, const struct dictionary *dictionary,
                           const char *pattern, uint8_t mark, struct error *error)
{
    if (!pattern)
        return true;
    struct matcher matcher = {.dictionary = dictionary};
    if (!pattern_compile(&matcher.pattern, mark == MATCHES_FOCUS ? "--focus" : "--ignore", pattern,
                         error))
        return false;
    matcher.of_string =
        allocate_zeroed(string_pool_count(&dictionary->strings), sizeof *matcher.of_string);
    bool ok = matcher.of_string != NULL;
    for (size_t i = 0; ok && i < dictionary->locations.count; i++) {
        if (matches_location(&matcher, &dictionary->locations.items[i]))
            focus->of_location[i] |= mark;
    }
    free(matcher.of_string);
    pattern_free(&matcher.pattern);
    return ok && !matcher.pattern.has_failed;
}

static bool keeps_marks(const struct focus *focus, unsigned marks)
{
    return marks == (focus->needs_match ? MATCHES_FOCUS : 0);
}

bool focus_build(struct focus *focus, const struct trace *trace, const struct filter *filter,
                 struct error *error)
{
    *focus = (struct focus){.needs_match = filter->focus != NULL};
    if (!filter->focus && !filter->ignore)
        return true;
    focus->of_location =
        allocate_zeroed(trace->dictionary.locations.count, sizeof *focus->of_location);
    focus->keeps_callstack = allocate_zeroed(trace->stacks.count, sizeof *focus->keeps_callstack);
    if (!focus->of_location || !focus->keeps_callstack ||
        !mark_locations(focus, &trace->dictionary, filter->focus, MATCHES_FOCUS, error) ||
        !mark_locations(focus, &trace->dictionary, filter->ignore, MATCHES_IGNORE, error))
        return false;
    unsigned all_marks = 0;
    for (size_t i = 0; i < trace->dictionary.locations.count; i++)
        all_marks |= focus->of_location[i];
    focus->is_focus_unmatched = filter->focus && !(all_marks & MATCHES_FOCUS);
    focus->is_ignore_unmatched = filter->ignore && !(all_marks & MATCHES_IGNORE);
    for (size_t i = 0; i < trace->stacks.count; i++) {
        struct stack stack = trace->stacks.items[i];
        unsigned marks = 0;
        for (size_t at = 0; at < stack.depth; at++)
            marks |= focus->of_location[stack.locations[at]];
        focus->keeps_callstack[i] = keeps_marks(focus, marks);
    }
    return true;
}

void focus_free(struct focus *focus)
{
    free(focus->of_location);
    free(focus->keeps_callstack);
}

static bool apply_to_tree(const struct focus *focus, struct profile *profile)
{
    uint8_t *marks = allocate_zeroed(profile->nodes.count, sizeof *marks);
    if (!marks)
        return false;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct stack_node node = profile->nodes.items[i];
        marks[i] = focus->of_location[node.location];
        if (node.parent != NO_INDEX)
            marks[i] |= marks[node.parent];
    }
    for (size_t i = 0; i < profile->samples.count; i++) {
        struct sample *sample = &profile->samples.items[i];
        if (!keeps_marks(focus, marks[sample->stack]))
            memset(sample->values, 0, sizeof sample->values);
    }
    free(marks);
    return true;
}

bool focus_apply(const struct focus *focus, struct profile *profile)
{
    if (!focus->keeps_callstack)
        return true;
    if (profile->nodes.count > 0)
        return apply_to_tree(focus, profile);
    size_t kept = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        if (focus->keeps_callstack[profile->samples.items[i].stack])
            profile->samples.items[kept++] = profile->samples.items[i];
    }
    profile->samples.count = kept;
    return true;
}
