/* Turns a call's filter, naming and conversion options, and the environment, into t2p_options. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "base/arena.h"
#include "cli/call.h"

typedef ARRAY(const char *) text_array;

/* Zeroed, it is empty. It must not move: `options` points into the rest. */
struct settings {
    struct t2p_options options;
    index_array pids;
    index_array tids;
    ARRAY(int64_t) timestamps_ns;
    int64_t from_ns, to_ns;
    text_array symbol_dirs;
    text_array symbol_roots;
    text_array breakpad_dirs;
    ARRAY(struct t2p_proguard_map) proguard_maps;
    struct arena text;
};

/* A variable is read only if `accepted`, the command's options, has the option that it stands for.
 */
bool settings_read(struct settings *settings, const struct call *call, uint64_t accepted,
                   struct error *error);
void settings_free(struct settings *settings);

/* Reads a value like that of --dump, and leaves `dump` alone if the option was not given. */
bool settings_read_dump(const struct call *call, enum option_id id, int64_t *dump,
                        struct error *error);

#endif
