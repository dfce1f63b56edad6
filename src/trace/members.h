/* The regular files of a zip or tar archive, one after the other, as a stream. */
#ifndef TRACE_MEMBERS_H
#define TRACE_MEMBERS_H

#include <locale.h>

#include "trace/format.h"
#include "trace/stream.h"

struct members {
    struct stream contents; /* of the current member; after the last, its state is the archive's */
    struct buffer name;     /* of the current member: valid UTF-8 */
    bool is_hidden;         /* a part of its path starts with a dot */
    uint64_t found_count;   /* of entries of any type */
    uint64_t listed_count;  /* by a zip archive's directory, once it has been reached */

    enum container container;
    struct archive *archive;
    locale_t utf8;
    struct stream *input;
    uint64_t input_start;
    size_t lent_bytes; /* the part of the input's window that libarchive is reading */
    bool is_starved;   /* libarchive has asked for more than the input has */
    struct span block; /* read from libarchive, but not yet pulled */
    uint64_t hole_bytes;
    uint64_t block_end;
    char fault[256];
};

/* False if memory runs out. Close it either way. */
bool members_open(struct members *members, enum container container, struct stream *input,
                  struct expansion *expansion);

void members_close(struct members *members);

/* Skips what is left of the current member. False after any fault, and after the last one,
 * which leaves the input at the end of the archive. */
bool members_next(struct members *members);

#endif
