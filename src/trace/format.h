/* Tells from its first bytes what an input is. */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include "base/buffer.h"

enum {
    FORMAT_HEAD_BYTES = 4096 /* how much the functions here want to see */
};

enum container {
    CONTAINER_NONE,
    CONTAINER_GZIP,
    CONTAINER_ZSTD,
    CONTAINER_ZIP,
    CONTAINER_TAR
};

/* The container that starts at `*start`: at once, or after some text. */
enum container format_container(struct span head, size_t *start);

static inline bool format_has_container(struct span head)
{
    return format_container(head, &(size_t){0}) != CONTAINER_NONE;
}

/* Whether a magic number proves that this is some other kind of file. */
bool format_is_foreign(struct span head);

/* How many of the first bytes could be text. */
size_t format_text_size(struct span head);

bool format_is_text(struct span head);
bool format_starts_with_zeros(struct span head);

/* How a shell or a terminal has rewritten binary data, taking it for text. */
enum mangling {
    MANGLING_NONE,
    MANGLING_CRLF,
    MANGLING_UTF16,
    MANGLING_UTF8
};

enum mangling format_mangling(struct span head);

/* Appends what was done and how to avoid it, to follow a subject such as "the input". */
void format_describe_mangling(struct buffer *out, enum mangling mangling);

/* The same for whatever else holds no packet: what it is, and what to do about it. `is_cut`
 * says that it ended before a first packet could. */
void format_describe(struct buffer *out, struct span head, bool is_cut);

#endif
