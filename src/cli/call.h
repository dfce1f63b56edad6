/* The command line, taken apart but not yet understood. */
#ifndef CLI_CALL_H
#define CLI_CALL_H

#include "base/array.h"
#include "base/error.h"
#include "cli/option_table.h"

struct given_option {
    enum option_id id;
    const char *value; /* "" if it takes none */
};

/* Zeroed, it is empty. */
struct call {
    const char *command_name; /* NULL if there is none */
    ARRAY(const char *) operands;
    ARRAY(struct given_option) options; /* in the order given */
    uint64_t given;                     /* the same, as a set */
};

/* After a failure it still holds all the words that it could understand. */
bool call_parse(struct call *call, int argc, char **argv, struct error *error);
void call_free(struct call *call);

static inline bool call_has(const struct call *call, enum option_id id)
{
    return call->given >> id & 1;
}

/* NULL past the last one. */
const char *call_operand(const struct call *call, size_t index);

/* NULL if the option was not given. */
const char *call_value(const struct call *call, enum option_id id);

/* Steps through the values of an option that repeats. Start with `at` 0. NULL at the end. */
const char *call_next_value(const struct call *call, enum option_id id, size_t *at);

/* Gives the value's place among `choices`, which end with NULL, or 0 if it was not given. */
bool call_choice(const struct call *call, enum option_id id, const char *const *choices,
                 size_t *choice, struct error *error);

/* Reads a whole decimal number from `least` to `most`. `id` is for the message. */
bool call_parse_number(enum option_id id, const char *text, int64_t least, int64_t most,
                       int64_t *number, struct error *error);

/* Fails if more than one of the options in `set` was given. */
bool call_check_exclusive(const struct call *call, uint64_t set, struct error *error);

#endif
