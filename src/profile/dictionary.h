/* What the stacks of profiles refer to: locations, their functions and their libraries. Text is
 * held as indexes into `strings`, where 0 is "". */
#ifndef PROFILE_DICTIONARY_H
#define PROFILE_DICTIONARY_H

#include "base/string_pool.h"
#include "profile/annotations.h"

struct function {
    struct function_key {
        uint32_t name; /* as shown: demangled or deobfuscated, then annotated */
        uint32_t system_name;
        uint32_t file;
    } key;
    uint32_t plain_name; /* without " [jit]", " [ROOT_JNI_GLOBAL]" or "[native] " */
};

struct line {
    uint32_t function;
    uint32_t number; /* 0 if unknown */
};

struct location {
    uint64_t address;
    uint32_t mapping; /* NO_INDEX for a Java class or a process */
    uint32_t first_line;
    uint32_t line_count; /* at least 1; the innermost inlined function comes first */
    enum annotation annotation;
};

struct mapped_file {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint32_t path;
    uint32_t build_id;
    bool has_lines;
};

struct dictionary {
    struct string_pool strings;
    struct table functions;
    ARRAY(struct line) lines;
    ARRAY(struct location) locations;
    ARRAY(struct mapped_file) mappings;
};

/* Like every function here, false if memory runs out. Free the dictionary even then. */
bool dictionary_init(struct dictionary *dictionary);
void dictionary_free(struct dictionary *dictionary);

bool dictionary_add_text(struct dictionary *dictionary, const char *text, uint32_t *index);

/* Appends a location with no lines yet. */
bool dictionary_add_location(struct dictionary *dictionary, uint32_t mapping, uint64_t address,
                             enum annotation annotation);

/* Adds a line to the newest location. */
bool dictionary_add_line(struct dictionary *dictionary, struct function function, uint32_t number);

/* The same, for a function that the dictionary has already. */
bool dictionary_repeat_line(struct dictionary *dictionary, struct line line);

static inline const char *dictionary_text(const struct dictionary *dictionary, uint32_t index)
{
    return string_pool_text(&dictionary->strings, index);
}

static inline const struct function *dictionary_function(const struct dictionary *dictionary,
                                                         uint32_t index)
{
    return table_at(&dictionary->functions, index);
}

static inline const struct line *dictionary_lines(const struct dictionary *dictionary,
                                                  const struct location *location)
{
    return &dictionary->lines.items[location->first_line];
}

#endif
