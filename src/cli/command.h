/* A command of the program. Each is defined in its own file, command_NAME.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/call.h"
#include "cli/messages.h"

struct command {
    const char *name;
    const char *operands; /* as --help shows them */
    const char *summary;
    size_t least_operands;
    size_t most_operands;
    uint64_t options; /* those that it takes, beside --help and --version */
    /* `options` holds what the filter, naming and conversion options say. */
    enum exit_status (*run)(const struct call *call, const struct t2p_options *options);
};

#define DECLARE_COMMAND(name) extern const struct command command_##name;
EACH_COMMAND(DECLARE_COMMAND)

#endif
