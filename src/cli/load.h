/* Loads a command's trace, and says what went wrong with it. */
#ifndef CLI_LOAD_H
#define CLI_LOAD_H

#include "cli/messages.h"
#include "lib/converter.h"

/* Takes a new converter to `stage`, which is CONVERTER_READ or a later one, and says its warnings
 * and any error. `path` is as for input_open, and may be an exported database. Destroy the
 * converter even after a failure. */
enum exit_status load_trace(const char *path, const struct t2p_options *options,
                            enum converter_stage stage, struct t2p_converter **converter);

/* The same for a command that takes nothing but Java heaps. */
enum exit_status load_java_heaps(const char *path, const struct t2p_options *options,
                                 enum converter_stage stage, struct t2p_converter **converter);

/* Takes a converter to CONVERTER_READ, and says nothing. `name` is that of the file. */
bool load_quietly(struct t2p_converter *converter, const char *path, const char **name);

/* For say_error: `name`, unless the converter's error is about another file. */
const char *load_blamed_file(const struct t2p_converter *converter, const char *name);

#endif
