/* Where the machine that made a perf.data keeps its binaries and its kernel's names. All of them
 * are used only if their build id is the recorded one. `cache` is perf's build-id cache; if it is
 * NULL, nothing of this machine is used. */
#ifndef SYMBOLS_LOCAL_FILES_H
#define SYMBOLS_LOCAL_FILES_H

#include "symbols/frame_table.h"

bool local_files_are_wanted(const struct frame_table *table, const char *cache);

/* perf records no build ids with -z or in pipe mode, nor for a file that has only callers. Such a
 * mapping gets that of the file at its path, if that is still the very file that was mapped. False
 * if memory runs out. */
bool local_files_supply_build_ids(struct frame_table *table, const char *cache);

/* Adds the mapping's own path, perf's build-id cache and the system's debug files. */
bool local_files_suggest(struct string_pool *paths, const struct mapping *mapping,
                         const char *cache);

/* Names kernel frames from the cache's copy of kallsyms, or from the running kernel's. */
bool local_files_name_kernel(struct frame_table *table, const char *cache);

#endif
