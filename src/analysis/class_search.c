#include "analysis/class_search.h"

#include <strings.h>

void class_search_free(struct class_search *search)
{
    listing_free(&search->similar);
}

static bool is_separator(uint8_t letter)
{
    return letter == '.' || letter == '$' || letter == '/';
}

static bool ends_with_name(struct span name, struct span ending)
{
    if (name.size < ending.size)
        return false;
    size_t start = name.size - ending.size;
    for (size_t i = 0; i < ending.size; i++) {
        uint8_t letter = name.data[start + i];
        if (letter != ending.data[i] && !(is_separator(letter) && is_separator(ending.data[i])))
            return false;
    }
    return start == 0 || is_separator(name.data[start - 1]);
}

/* Whether the name has the last part of what is wanted, in any case. */
static bool is_similar(struct span name, const char *wanted)
{
    const char *dot = strrchr(wanted, '.'), *part = dot ? dot + 1 : wanted;
    size_t size = strlen(part);
    for (size_t at = 0; size > 0 && at + size <= name.size; at++) {
        if (strncasecmp((const char *)name.data + at, part, size) == 0)
            return true;
    }
    return false;
}

bool class_search_in(struct class_search *search, const struct java_graph *graph,
                     struct span *found, struct error *error)
{
    struct span wanted = span_of_text(search->wanted);
    struct listing fitting = {0};
    bool is_exact = false;
    *found = (struct span){0};
    for (size_t i = JAVA_MISSING_TYPE + 1; !is_exact && i < graph->types.count; i++) {
        /* A class with no instances may be known only by its class object. */
        struct span name = span_of_text(graph->types.items[i].name);
        if (!span_equals(name, wanted) && java_described_class((const char *)name.data).data)
            name = java_described_class((const char *)name.data);
        is_exact = span_equals(name, wanted);
        bool fits = ends_with_name(name, wanted);
        if (fits)
            *found = name;
        if (fits || is_similar(name, search->wanted))
            listing_add(fits ? &fitting : &search->similar, "%.*s", (int)name.size,
                        (const char *)name.data);
    }
    bool ok = is_exact || listing_count(&fitting) <= 1 ||
              fail(error, T2P_ERROR_NO_PROFILE, "several classes are named %s; choose one of %s",
                   search->wanted, listing_text(&fitting));
    ok = ok && !fitting.text.failed;
    listing_free(&fitting);
    return ok;
}

bool class_search_fail(struct class_search *search, struct error *error)
{
    if (listing_count(&search->similar) > 0)
        return fail(error, T2P_ERROR_NO_PROFILE, "the Java heap has no class %s; it has %s",
                    search->wanted, listing_text(&search->similar));
    return fail(error, T2P_ERROR_NO_PROFILE,
                "the Java heap has no class %s: the name is misspelt, or the class was not loaded, "
                "or it is obfuscated and needs --proguard-map",
                search->wanted);
}
