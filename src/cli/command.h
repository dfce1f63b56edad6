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
    const char *extra_operand_advice; /* ends the error for one too many; may be NULL */
    uint64_t options;                 /* those that it takes, beside EVERY_COMMAND_OPTIONS */
    /* `options` holds what the filter, naming and conversion options say. */
    enum exit_status (*run)(const struct call *call, const struct t2p_options *options);
};

extern const struct command command_profile;
extern const struct command command_info;
extern const struct command command_top;
extern const struct command command_leaks;
extern const struct command command_diff;
extern const struct command command_why;
extern const struct command command_report;
extern const struct command command_query;
extern const struct command command_export_db;
extern const struct command command_hprof;
extern const struct command command_java_heap_profile;
extern const struct command command_symbolize;
extern const struct command command_deobfuscate;
extern const struct command command_bundle;
extern const struct command command_decompress_packets;
extern const struct command command_text;
extern const struct command command_systrace;
extern const struct command command_ctrace;
extern const struct command command_json;

#endif
