/* All that goes to standard error. Whatever a message quotes is escaped for a terminal. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include "base/error.h"
#include "base/warnings.h"

#define PROGRAM_NAME "trace_to_text"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_WRONG_CALL = 2,
    EXIT_GATE_TRIPPED = 3,
};

void say_note(const char *format, ...) PRINTF_LIKE(1, 2);
void say_warning(const char *format, ...) PRINTF_LIKE(1, 2);

/* Advice that is no warning. */
void say_hint(const char *text);

/* From now on, warnings and hints are dropped. */
void say_no_warnings(void);

/* From now on, errors are dropped: the one that is on its way needs no words. */
void say_no_errors(void);

/* Says those from `first` on, and returns how many there are. */
size_t say_warnings(const struct warnings *warnings, size_t first);

/* Says the error, after the name of the file that it is about unless that is NULL. A
 * T2P_ERROR_USAGE is a wrong call. */
enum exit_status say_error(const char *file, struct error *error);

#define wrong_call(error, ...) fail(error, T2P_ERROR_USAGE, __VA_ARGS__)

#endif
