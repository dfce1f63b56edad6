/* One line on standard error that is redrawn during long work, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "base/error.h"

/* Starts the clock: work that ends soon after shows nothing. */
void progress_start(void);

/* Nothing is shown after this. */
void progress_stop(void);

/* Thread-safe, and cheap enough to call for each read. */
void progress_show(const char *format, ...) PRINTF_LIKE(1, 2);

/* Safe in a signal handler. */
void progress_clear(void);

#endif
