/* Turns an exported tree of callsites back into whole callstacks, for those that have samples.
 */
#ifndef DATABASE_IMPORT_CALLSITES_H
#define DATABASE_IMPORT_CALLSITES_H

#include "database/reader.h"
#include "store/recorder.h"

struct imported_callsite {
    uint32_t parent;
    uint32_t frame;
    uint32_t depth;     /* 1 for a root */
    uint32_t callstack; /* NO_INDEX until it has a sample */
};

/* Set the reader and zero the rest. */
struct imported_callsites {
    struct database_reader *reader;
    ARRAY(struct imported_callsite) rows;
    index_array leaves; /* by callstack */
    uint64_t frame_count;
};

void imported_callsites_free(struct imported_callsites *callsites);

bool imported_callsites_read(struct imported_callsites *callsites);

/* Gives the id that the callstack ending at this callsite will have. */
bool imported_callsites_use(struct imported_callsites *callsites, uint32_t callsite,
                            uint32_t *callstack);

/* Records the callstacks that were used. */
bool imported_callsites_record(struct imported_callsites *callsites, struct recorder *recorder);

#endif
