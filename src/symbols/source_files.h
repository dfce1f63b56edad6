/* The source files that a unit's line program numbers. libdw reads them, but would also run the
 * program and sort its rows, which takes longer than all else. So it is shown the header alone. */
#ifndef SYMBOLS_SOURCE_FILES_H
#define SYMBOLS_SOURCE_FILES_H

#include "symbols/dwarf_view.h"

/* Set the first two members, and zero the rest. It then lists no file. */
struct source_files {
    const char *directory; /* of the compilation, or NULL */
    struct arena *memory;  /* for the paths */
    struct dwarf_view view;
    uint8_t *header;
    Dwarf_Files *files; /* NULL if the header is damaged */
    const char **paths; /* of those that were asked for */
    size_t count;
};

/* `header` lies within the line section. False if memory runs out. */
bool source_files_read(struct source_files *files, Elf *elf, const struct dwarf_sections *sections,
                       struct span header);

void source_files_free(struct source_files *files);

/* "" if there is no such file, and NULL if memory runs out. */
const char *source_files_path(struct source_files *files, uint64_t number);

#endif
