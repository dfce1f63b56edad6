/* What info, top, leaks, diff and why share: they put their options to the library as a question,
 * and print what it answers. */
#ifndef CLI_ASK_H
#define CLI_ASK_H

#include "cli/messages.h"
#include "cli/settings.h"
#include "lib/parsed_question.h"

/* A command's question, and the traces that it is about. Zeroed, it is empty. It must not move once
 * it has begun. */
struct inquiry {
    struct t2p_question question;
    struct parsed_question parsed;
    struct t2p_options options;
    text_array skips;
    struct t2p_converter *converter; /* with two traces, of the later one */
    const char *path, *before_path;
};

/* Reads the options into the question for `command`. The traces are the operands from `first_trace`
 * on. Free the inquiry even after a failure. */
bool inquiry_begin(struct inquiry *inquiry, const char *command, const struct call *call,
                   const struct t2p_options *options, size_t first_trace, struct error *error);
void inquiry_free(struct inquiry *inquiry);

/* Checks the question, and only then reads the traces. Says what went wrong. */
enum exit_status inquiry_load(struct inquiry *inquiry);

/* Says the warnings, prints the answer, and says what the gate found or what went wrong. `answer`
 * may be NULL. */
enum exit_status inquiry_print(const struct inquiry *inquiry, const struct t2p_answer *answer);

/* Loads, asks and prints. */
enum exit_status inquiry_run(struct inquiry *inquiry);

/* All of that, for a command whose operands are its traces. */
enum exit_status ask_and_print(const struct call *call, const struct t2p_options *options);

#endif
