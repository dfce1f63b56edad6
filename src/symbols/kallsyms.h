/* A saved /proc/kallsyms: lines of "address type name [module]". */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include "base/warnings.h"
#include "symbols/lookup.h"
#include "symbols/text_file.h"

/* Names each address after the nearest function at most 1 MiB below it. */
bool kallsyms_read(struct text_file *file, struct lookup *lookup, struct warnings *warnings,
                   struct error *error);

/* Names the kernel frames that have an address and no name. */
bool kallsyms_name_frames(struct frame_table *table, const char *path, struct warnings *warnings,
                          struct error *error);

#endif
