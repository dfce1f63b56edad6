/* Tells the code that a user can change from what merely serves it. Roles are worked out on first
 * use, since most frames of a trace are never asked about. */
#ifndef ANALYSIS_ROLES_H
#define ANALYSIS_ROLES_H

#include "base/pattern.h"
#include "profile/trace.h"

enum role {
    ROLE_PROGRAM = 1, /* none of the others: it can be a site */
    ROLE_PROFILER,    /* heapprofd's hooks, and the unwinder's error frames */
    ROLE_ALLOCATOR,
    ROLE_RUNTIME, /* a language's standard library, ART, or the kernel */
    ROLE_SKIPPED, /* matched by one of the user's patterns */
    ROLE_UNNAMED,
};

/* Zeroed, it skips nothing. */
typedef ARRAY(struct pattern) skip_patterns;

/* `text` is a POSIX extended regular expression, and must outlive the patterns. */
bool skip_patterns_add(skip_patterns *patterns, const char *text, struct error *error);
void skip_patterns_free(skip_patterns *patterns);

struct library_traits {
    enum role role; /* of all its frames, unless it is ROLE_PROGRAM */
    bool is_kernel;
    bool is_art; /* Java's virtual machine, or the native half of its standard library */
    bool may_hold_java;
    bool is_unknown; /* it has no path, so only a frame's name can tell its language */
};

struct roles {
    const struct dictionary *dictionary;
    skip_patterns *skips;
    struct library_traits *libraries; /* by mapping */
    uint8_t *of_function;             /* 0 until it is asked for */
    uint8_t *of_location;             /* the same, with the facts that a walk up a stack asks for */
    bool has_java;
    bool are_all_known;
};

/* `skips` may be NULL. False if memory runs out; free the roles even then. */
bool roles_init(struct roles *roles, const struct dictionary *dictionary, skip_patterns *skips);
void roles_free(struct roles *roles);

/* Works out every role now. That reads the names in their order, and so is several times faster for
 * a caller that is about to ask for most of them. */
void roles_work_out_all(struct roles *roles);

bool roles_is_kernel(struct roles *roles, uint32_t location);

enum role roles_of_location(struct roles *roles, uint32_t location);

/* That of one of the location's functions, inlined or not. */
enum role roles_of_line(struct roles *roles, uint32_t location, const struct line *line);

/* The line that names a location: that of the function that is not inlined, or, if that is the
 * runtime's, of the outermost function of the program that was inlined into it. */
const struct line *roles_naming_line(struct roles *roles, uint32_t location);

/* Whether a runtime's frame is a Java method or ART's own, as opposed to C's or C++'s. */
bool roles_is_java_runtime(struct roles *roles, uint32_t location);

bool roles_is_java(struct roles *roles, uint32_t location);

/* Java code that is neither Android's nor a language's. */
bool roles_is_app_java(struct roles *roles, uint32_t location);

/* The stack without what the allocator at its leaf called in its turn. */
struct stack roles_end_at_allocator(struct roles *roles, struct stack stack);

/* Whether a view without runtime frames leaves this function out. The kernel is no site, but its
 * frames are what a profile of a system call is for. */
static inline bool roles_is_hideable(struct roles *roles, uint32_t location,
                                     const struct line *line)
{
    uint32_t mapping = roles->dictionary->locations.items[location].mapping;
    enum role role = roles_of_line(roles, location, line);
    if (mapping == NO_INDEX || roles->libraries[mapping].is_kernel)
        return role == ROLE_SKIPPED;
    return (role == ROLE_UNNAMED ? roles->libraries[mapping].role : role) != ROLE_PROGRAM;
}

/* The stack without the profiler's and the allocator's frames at its leaf. One frame always stays.
 */
struct stack roles_trim(struct roles *roles, struct stack stack);

#endif
