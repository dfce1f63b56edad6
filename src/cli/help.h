/* The text of --help, made from the tables of commands and options. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "base/buffer.h"
#include "cli/command.h"

/* `commands` ends with NULL. */
void help_append_program(struct buffer *out, const struct command *const *commands);
void help_append_command(struct buffer *out, const struct command *command);

#endif
