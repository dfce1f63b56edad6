#include "analysis/roles.h"

#include "analysis/known_code.h"
#include "base/text.h"
#include "symbols/package.h"

bool skip_patterns_add(skip_patterns *patterns, const char *text, struct error *error)
{
    if (!array_reserve(patterns, 1) ||
        !pattern_compile(&patterns->items[patterns->count], "--skip", text, error))
        return false;
    patterns->count++;
    return true;
}

void skip_patterns_free(skip_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        pattern_free(&patterns->items[i]);
    free(patterns->items);
    *patterns = (skip_patterns){0};
}

bool roles_init(struct roles *roles, const struct dictionary *dictionary, skip_patterns *skips)
{
    *roles = (struct roles){
        .dictionary = dictionary,
        .skips = skips,
        .libraries = allocate_zeroed(dictionary->mappings.count, sizeof *roles->libraries),
        .of_function = allocate_zeroed(dictionary->functions.count, 1),
        .of_location = allocate_zeroed(dictionary->locations.count, 1),
    };
    if (!roles->libraries || !roles->of_function || !roles->of_location)
        return false;
    for (size_t i = 0; i < dictionary->mappings.count; i++) {
        roles->libraries[i] =
            known_library(dictionary_text(dictionary, dictionary->mappings.items[i].path));
        roles->has_java |= roles->libraries[i].may_hold_java || roles->libraries[i].is_unknown;
    }
    return true;
}

void roles_free(struct roles *roles)
{
    free(roles->libraries);
    free(roles->of_function);
    free(roles->of_location);
}

static const char *name_of(const struct roles *roles, const struct line *line)
{
    return dictionary_text(roles->dictionary,
                           dictionary_function(roles->dictionary, line->function)->plain_name);
}

static const struct line *outermost_line(const struct roles *roles, uint32_t location)
{
    const struct location *row = &roles->dictionary->locations.items[location];
    return &dictionary_lines(roles->dictionary, row)[row->line_count - 1];
}

static bool is_java(const struct roles *roles, uint32_t location)
{
    uint32_t mapping = roles->dictionary->locations.items[location].mapping;
    if (mapping == NO_INDEX)
        return false;
    const char *name = name_of(roles, outermost_line(roles, location));
    if (roles->libraries[mapping].is_unknown)
        return looks_like_java_method(name);
    /* An APK can hold native code too. */
    return roles->libraries[mapping].may_hold_java && strpbrk(name, ".[") && !strstr(name, "::") &&
           !text_starts_with(name, "operator ");
}

static bool is_skipped(struct roles *roles, const char *name)
{
    bool has_matched = false;
    for (size_t i = 0; roles->skips && i < roles->skips->count; i++)
        has_matched |= pattern_matches(&roles->skips->items[i], name);
    return has_matched;
}

static enum role work_out_function(struct roles *roles, uint32_t location, const struct line *line)
{
    const char *name = name_of(roles, line);
    if (!name[0])
        return ROLE_UNNAMED;
    const char *file = dictionary_text(
        roles->dictionary, dictionary_function(roles->dictionary, line->function)->key.file);
    bool is_class = roles->dictionary->locations.items[location].mapping == NO_INDEX;
    enum role role = is_class                   ? ROLE_PROGRAM
                     : is_java(roles, location) ? known_java_function(name, file)
                                                : known_native_function(name, file);
    return role == ROLE_PROGRAM && is_skipped(roles, name) ? ROLE_SKIPPED : role;
}

static enum role role_of_line(struct roles *roles, uint32_t location, const struct line *line)
{
    uint8_t *role = &roles->of_function[line->function];
    if (*role == 0)
        *role = (uint8_t)work_out_function(roles, location, line);
    return (enum role)(*role);
}

const struct line *roles_naming_line(struct roles *roles, uint32_t location)
{
    const struct line *innermost =
        dictionary_lines(roles->dictionary, &roles->dictionary->locations.items[location]);
    const struct line *outermost = outermost_line(roles, location), *line = outermost;
    if (outermost == innermost)
        return line;
    while (line > innermost && role_of_line(roles, location, line) == ROLE_RUNTIME)
        line--;
    return role_of_line(roles, location, line) == ROLE_PROGRAM ? line : outermost;
}

enum role roles_of_line(struct roles *roles, uint32_t location, const struct line *line)
{
    const struct location *row = &roles->dictionary->locations.items[location];
    enum role role = role_of_line(roles, location, line);
    enum role of_library =
        row->mapping == NO_INDEX ? ROLE_PROGRAM : roles->libraries[row->mapping].role;
    if (of_library == ROLE_PROFILER || of_library == ROLE_ALLOCATOR)
        return of_library;
    bool is_between_java = row->annotation >= ANNOTATION_COMMON_FRAME;
    if (role == ROLE_UNNAMED && is_between_java)
        return ROLE_RUNTIME;
    return role == ROLE_PROGRAM && (of_library == ROLE_RUNTIME || is_between_java) ? ROLE_RUNTIME
                                                                                   : role;
}

static bool has_inlined_allocator(struct roles *roles, uint32_t location)
{
    const struct location *row = &roles->dictionary->locations.items[location];
    const struct line *lines = dictionary_lines(roles->dictionary, row);
    for (size_t i = 0; i + 1 < row->line_count; i++) {
        if (role_of_line(roles, location, &lines[i]) == ROLE_ALLOCATOR)
            return true;
    }
    return false;
}

/* One byte for each location, so that walking many stacks stays in the cache. */
enum {
    FACT_ROLE = 7,
    FACT_JAVA = 1 << 3,
    FACT_INLINED_ALLOCATOR = 1 << 4,
    FACT_APP_IS_KNOWN = 1 << 5,
    FACT_APP = 1 << 6,
    FACT_KERNEL = 1 << 7,
};

static unsigned work_out_location(struct roles *roles, uint32_t location)
{
    unsigned facts = roles_of_line(roles, location, roles_naming_line(roles, location));
    facts |= is_java(roles, location) ? FACT_JAVA : 0;
    facts |= has_inlined_allocator(roles, location) ? FACT_INLINED_ALLOCATOR : 0;
    uint32_t mapping = roles->dictionary->locations.items[location].mapping;
    facts |= mapping != NO_INDEX && roles->libraries[mapping].is_kernel ? FACT_KERNEL : 0;
    roles->of_location[location] = (uint8_t)facts;
    return facts;
}

static inline unsigned facts_of(struct roles *roles, uint32_t location)
{
    return roles->of_location[location] != 0 ? roles->of_location[location]
                                             : work_out_location(roles, location);
}

void roles_work_out_all(struct roles *roles)
{
    /* A pattern would seem to have had an effect if it matched a frame that nobody asked about. */
    if (roles->are_all_known || (roles->skips && roles->skips->count > 0))
        return;
    for (uint32_t i = 0; i < roles->dictionary->locations.count; i++)
        facts_of(roles, i);
    roles->are_all_known = true;
}

bool roles_is_kernel(struct roles *roles, uint32_t location)
{
    return facts_of(roles, location) & FACT_KERNEL;
}

enum role roles_of_location(struct roles *roles, uint32_t location)
{
    return (enum role)(facts_of(roles, location) & FACT_ROLE);
}

bool roles_is_java(struct roles *roles, uint32_t location)
{
    return facts_of(roles, location) & FACT_JAVA;
}

bool roles_is_java_runtime(struct roles *roles, uint32_t location)
{
    uint32_t mapping = roles->dictionary->locations.items[location].mapping;
    return roles_is_java(roles, location) ||
           (roles->libraries[mapping].is_art &&
            role_of_line(roles, location, roles_naming_line(roles, location)) == ROLE_PROGRAM);
}

/* Whether the name begins with the first two parts of the package, as in "com.android.". */
static bool shares_domain(const char *name, struct span package)
{
    size_t dots = 0;
    for (size_t i = 0; i < package.size && (uint8_t)name[i] == package.data[i]; i++) {
        if (name[i] == '.' && ++dots == 2)
            return true;
    }
    return false;
}

static bool is_of_app(struct roles *roles, uint32_t location)
{
    const struct dictionary *dictionary = roles->dictionary;
    const char *name = name_of(roles, roles_naming_line(roles, location));
    uint32_t mapping = dictionary->locations.items[location].mapping;
    const char *path = dictionary_text(dictionary, dictionary->mappings.items[mapping].path);
    if (known_as_platform_java(name))
        return shares_domain(name, package_of_path(path));
    /* Phone makers add frameworks under /system_ext, /product and /vendor. */
    bool is_framework = !text_starts_with(path, "/data/") && strstr(path, "/framework/");
    return !is_framework && !text_starts_with(path, "/apex/") &&
           !text_starts_with(path, "/data/misc/apexdata/");
}

bool roles_is_app_java(struct roles *roles, uint32_t location)
{
    unsigned facts = facts_of(roles, location);
    if ((facts & (FACT_ROLE | FACT_JAVA | FACT_APP_IS_KNOWN)) == (ROLE_PROGRAM | FACT_JAVA)) {
        facts |= is_of_app(roles, location) ? FACT_APP_IS_KNOWN | FACT_APP : FACT_APP_IS_KNOWN;
        roles->of_location[location] = (uint8_t)facts;
    }
    return facts & FACT_APP;
}

struct stack roles_end_at_allocator(struct roles *roles, struct stack stack)
{
    /* An allocator's helpers are few. Far above the leaf, "Allocate" is the name of a whole job. */
    enum {
        MOST_HELPERS = 10
    };
    size_t depth = stack.depth, allocator_depth = stack.depth, helpers = 0;
    for (size_t at = stack.depth; at-- > 0 && helpers <= MOST_HELPERS;) {
        uint32_t location = stack.locations[at];
        enum role role = roles_of_location(roles, location);
        if (role == ROLE_ALLOCATOR || (facts_of(roles, location) & FACT_INLINED_ALLOCATOR)) {
            allocator_depth = at + 1;
            helpers = 0;
        }
        if (role != ROLE_PROGRAM && role != ROLE_UNNAMED)
            continue;
        /* Only a caller can take the helpers' place. */
        depth = allocator_depth;
        helpers++;
        /* Allocating an object can run its class's initializer, which is no helper. */
        if (roles_is_java(roles, location))
            break;
    }
    return (struct stack){stack.locations, depth};
}

struct stack roles_trim(struct roles *roles, struct stack stack)
{
    stack = roles_end_at_allocator(roles, stack);
    for (; stack.depth > 1; stack.depth--) {
        enum role role = roles_of_location(roles, stack.locations[stack.depth - 1]);
        if (role != ROLE_PROFILER && role != ROLE_ALLOCATOR)
            break;
    }
    return stack;
}
