/* Text from outside is repaired once, where it enters, and escaped once, where it is shown. In
 * between, every string is valid UTF-8 with no NUL inside. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"
#include "base/string_pool.h"

/* Whether the bytes need no repair. */
bool text_is_sound(struct span bytes);

/* Appends the bytes, with U+FFFD for each NUL and each invalid sequence. */
void text_append_repaired(struct buffer *out, struct span bytes);

/* Interns the bytes as text_append_repaired gives them. NO_INDEX if memory runs out. */
uint32_t text_intern(struct string_pool *pool, struct span bytes);

/* The same, giving the pool's copy. NULL if memory runs out. */
const char *text_copy(struct string_pool *pool, struct span bytes);

/* Puts '?' for each invalid byte. For when nothing may be allocated. */
void text_repair_in_place(char *text);

/* Appends text for a terminal: whatever could move the cursor or reorder the line is written
 * as an escape such as \x1b, and an invalid sequence as U+FFFD. */
void text_append_escaped(struct buffer *out, const char *text);

/* Appends the bytes as lower-case hex. */
void text_append_hex(struct buffer *out, struct span bytes);

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `prefixes` ends with NULL, and none is "". */
static inline bool text_starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && (**prefixes != *text || !text_starts_with(text, *prefixes)))
        prefixes++;
    return *prefixes != NULL;
}

#define TEXT_STARTS_WITH_ANY(text, ...) \
    text_starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* What follows the last slash, or all of it. */
static inline const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* For messages: "sample%s". */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
