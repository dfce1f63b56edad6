/* Checks a caller's t2p_question, and turns it into a request. No trace need be loaded yet. */
#ifndef LIB_PARSED_QUESTION_H
#define LIB_PARSED_QUESTION_H

#include "lib/questions.h"

/* It must not move once it is parsed. */
struct parsed_question {
    struct t2p_question question; /* whole, whichever release the caller's is of */
    const struct question_type *type;
    struct request request;
    skip_patterns skips;
    struct pattern callers;
};

/* Free it even after a failure. */
bool question_parse(struct parsed_question *parsed, const struct t2p_converter *converter,
                    const struct t2p_question *given, struct warnings *warnings,
                    struct error *error);
void parsed_question_free(struct parsed_question *parsed);

/* For when the request is answered: warns of each --skip that had no effect. False if memory ran
 * out, now or while a pattern was matched. */
bool question_note_idle_skips(const struct parsed_question *parsed, struct warnings *warnings);

#endif
