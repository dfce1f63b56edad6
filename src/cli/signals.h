/* Ends the program on SIGINT, SIGTERM or SIGHUP, without leaving a temporary file. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/* Also turns a closed pipe and a file size limit from signals into failed writes, and a failed read
 * of a mapped file into an error. `clean_up` runs in the handler, but never between a hold and its
 * release. */
void signals_install(void (*clean_up)(void));

/* Between these two a signal only shows in signals_pending, and the second acts on it. */
void signals_hold(void);
void signals_release(void);
bool signals_pending(void);

#endif
