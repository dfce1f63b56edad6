#include "database/import_callsites.h"

/* Whole callstacks can take the square of a tree's space. This many frames take 1 GiB. */
enum {
    MAX_IMPORTED_FRAMES = 1 << 28
};

void imported_callsites_free(struct imported_callsites *callsites)
{
    free(callsites->rows.items);
    free(callsites->leaves.items);
}

static bool take_callsite(void *context, const struct field_value *row)
{
    struct imported_callsites *callsites = context;
    struct imported_callsite callsite = {row[0].small, row[1].small, 1, NO_INDEX};
    if (callsite.parent != NO_INDEX)
        callsite.depth += callsites->rows.items[callsite.parent].depth;
    if (callsite.depth > MAX_CALLSTACK_DEPTH)
        return reader_refuse(callsites->reader, "its callstack is deeper than %d frames",
                             MAX_CALLSTACK_DEPTH);
    return array_append(&callsites->rows, callsite);
}

bool imported_callsites_read(struct imported_callsites *callsites)
{
    static const struct table_reading reading = {
        DATABASE_CALLSITES, .take_row = take_callsite,
        .fields = {OPTIONAL_ID_FIELD("parent_id", CALLSITES), ID_FIELD("frame_id", FRAMES)}};
    return reader_read_table(callsites->reader, &reading, callsites);
}

bool imported_callsites_use(struct imported_callsites *callsites, uint32_t callsite,
                            uint32_t *callstack)
{
    struct imported_callsite *leaf = &callsites->rows.items[callsite];
    if (leaf->callstack == NO_INDEX) {
        leaf->callstack = (uint32_t)callsites->leaves.count;
        callsites->frame_count += leaf->depth;
        if (callsites->frame_count > MAX_IMPORTED_FRAMES)
            return fail(callsites->reader->error, T2P_ERROR_LIMIT,
                        "the database's callstacks have more than %d frames in all, which is the "
                        "limit; give the trace itself",
                        MAX_IMPORTED_FRAMES);
        if (!array_append(&callsites->leaves, callsite))
            return false;
    }
    *callstack = leaf->callstack;
    return true;
}

static bool record_callstack(struct imported_callsites *callsites, uint32_t leaf, uint32_t *frames,
                             struct recorder *recorder)
{
    const struct imported_callsite *rows = callsites->rows.items;
    for (uint32_t at = leaf; at != NO_INDEX; at = rows[at].parent)
        frames[rows[at].depth - 1] = rows[at].frame;
    uint32_t id;
    if (!recorder_callstack(recorder, frames, rows[leaf].depth, &id))
        return false;
    if (id == rows[leaf].callstack)
        return true;
    reader_point_at(callsites->reader, DATABASE_CALLSITES, leaf);
    return reader_refuse(callsites->reader, "another callsite ends the same callstack");
}

bool imported_callsites_record(struct imported_callsites *callsites, struct recorder *recorder)
{
    uint32_t *frames = allocate_zeroed(MAX_CALLSTACK_DEPTH, sizeof *frames);
    bool ok = frames != NULL;
    for (size_t i = 0; ok && i < callsites->leaves.count; i++)
        ok = record_callstack(callsites, callsites->leaves.items[i], frames, recorder);
    free(frames);
    return ok;
}
