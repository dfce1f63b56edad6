/* The site of a stack: the place in the program that answers for it. trace_to_text-analysis(7)
 * gives the rule. */
#ifndef ANALYSIS_SITES_H
#define ANALYSIS_SITES_H

#include "analysis/roles.h"
#include "profile/profile.h"

/* Text is held as indexes into the dictionary's strings, or for libraries into the sites' own
 * names. 0 is "". */
struct site {
    uint64_t offset;   /* in the library's file, for a site with no function */
    uint32_t function; /* or the class in a Java heap; 0 if no frame could name the site */
    uint32_t library;  /* 0 for Java */
    uint32_t file;
    uint32_t line;      /* 0 if unknown */
    uint32_t via;       /* a library whose unnamed frames were passed */
    uint32_t app_frame; /* the nearest caller in the app's own Java code */
};

/* A site as text, which the sites and their trace own. What is unknown is "" or 0. */
struct site_names {
    const char *function;
    const char *library;
    const char *file;
    const char *via;
    const char *app_frame;
    uint32_t line;
    uint64_t offset;
    bool shows_library; /* after a function's name, to tell it from another site */
};

struct sites {
    const struct trace *trace;
    struct roles roles;
    struct table table; /* of struct site, numbered as they are met */
    struct string_pool library_names;
    uint32_t *libraries; /* by mapping, one of those names */
    /* Each holds 1 plus a site, or 0 until it is asked for. */
    uint32_t *of_callstack;
    uint32_t *of_line;
    uint32_t *of_mapping;
    struct named_place *of_location; /* zeroed until it is asked for */
};

/* `skips` may be NULL. Like every function here, false if memory runs out. Free the sites even
 * then. */
bool sites_init(struct sites *sites, const struct trace *trace, skip_patterns *skips);
void sites_free(struct sites *sites);

bool sites_of_callstack(struct sites *sites, uint32_t callstack, uint32_t *site);

/* Makes sites_of_callstack quick for these samples, at a fraction of its own cost. */
bool sites_prepare_callstacks(struct sites *sites, const sample_array *samples);

/* Gives the site of each of the profile's samples, whatever its kind. */
bool sites_of_samples(struct sites *sites, const struct profile *profile, index_array *of_sample);

/* Gives a site for one of a frame's functions, inlined or not, whatever its role. */
bool sites_of_line(struct sites *sites, uint32_t location, const struct line *line, uint32_t *site);

/* Gives a site that holds only the names of one of a frame's functions and of its library, or,
 * with no `line`, of the library alone. */
bool sites_of_function(struct sites *sites, uint32_t location, const struct line *line,
                       uint32_t *site);

static inline const struct site *sites_at(const struct sites *sites, uint32_t site)
{
    return table_at(&sites->table, site);
}

static inline struct site site_without_line(struct site site)
{
    site.offset = site.file = site.line = 0;
    return site;
}

struct site_names sites_names(const struct sites *sites, uint32_t site);

/* Appends, for example, "load() at a.cc:12 via libz.so from com.example.Main.run". Not escaped. */
void site_append(struct buffer *out, const struct site_names *site);

#endif
