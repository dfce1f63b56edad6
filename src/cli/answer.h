/* What info, top, leaks, diff and report share: their options, their traces, their warnings, and
 * the one text or JSON document that each prints. */
#ifndef CLI_ANSWER_H
#define CLI_ANSWER_H

#include "analysis/sites.h"
#include "cli/call.h"
#include "cli/messages.h"
#include "lib/converter.h"
#include "output/json.h"

struct source {
    const char *name; /* of its file */
    struct t2p_converter *converter;
    struct sites sites;
};

/* It must not move once it has begun. */
struct answer {
    const struct call *call;
    size_t limit; /* of the rows of a table; SIZE_MAX for all */
    skip_patterns skips;
    struct source sources[2];
    size_t source_count;
    struct warnings warnings;
    bool shows_warnings; /* in its own text, so they are not said as well */
    bool shows_unnamed_frames;
    struct error error;
    const char *failed_file; /* that the error is about, or NULL */
    struct buffer out;
    struct json *json; /* NULL for text; else it is inside the outermost object */
    struct json json_state;
};

/* `usual_limit` is for text; JSON has all rows unless it is told otherwise. Finish the answer even
 * after a failure. */
bool answer_begin(struct answer *answer, const struct call *call, size_t usual_limit);

/* Says the warnings, and then prints the answer or, unless `ok`, says the error. */
enum exit_status answer_finish(struct answer *answer, bool ok);

/* Reads the next operand. NULL after a failure. */
struct source *answer_read(struct answer *answer, const struct t2p_options *options);

/* Selects the source's profiles by --value and the filters, and `dump` in place of --dump. */
bool answer_select(struct answer *answer, struct source *source, int64_t dump);

/* Takes over what the source's converter has to say. Returns `ok`, unless memory runs out. */
bool answer_adopt(struct answer *answer, struct source *source, bool ok);

/* Appends a line of text, escaped. */
void answer_line(struct answer *answer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Leaves an empty line, unless nothing came before. */
void answer_break(struct answer *answer);

static inline size_t answer_rows(const struct answer *answer, size_t count)
{
    return count < answer->limit ? count : answer->limit;
}

#endif
