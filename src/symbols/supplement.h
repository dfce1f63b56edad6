/* dwz moves the debug data that several files share into one more, which .gnu_debugaltlink names.
 * libdw would look for it on this system only, and take any build that it found there. */
#ifndef SYMBOLS_SUPPLEMENT_H
#define SYMBOLS_SUPPLEMENT_H

#include "symbols/binary.h"

struct supplement_link {
    const char *path; /* NULL if the file needs no supplement */
    struct span build_id;
};

struct supplement_link supplement_link_of(Elf *elf);

/* Follows a link of the file at `from`. Leaves `supplement` closed unless it finds the right
 * build. False if memory runs out. */
bool supplement_open(struct binary *supplement, struct supplement_link link, const char *from);

#endif
