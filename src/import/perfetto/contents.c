#include "import/perfetto/contents.h"

#include "import/perfetto/state.h"

#define FIELD_NAME(unused, allocation, repetition, type, name, number) [number] = #name,

bool contents_write_rows(struct ingest *ingest)
{
    static const char *const names[COUNT_OF(ingest->contents.by_field)] = {
        TracePacket_FIELDLIST(FIELD_NAME, 0)};
    struct content other = {.name = "other"};
    for (size_t field = 0; field < COUNT_OF(names); field++) {
        struct content row = {names[field], ingest->contents.by_field[field].packets,
                              ingest->contents.by_field[field].bytes};
        if (!row.name) {
            other.packets += row.packets;
            other.bytes += row.bytes;
        } else if (row.packets > 0 && !ingest_insert(ingest, STORE_CONTENTS, &row)) {
            return false;
        }
    }
    return other.packets == 0 || ingest_insert(ingest, STORE_CONTENTS, &other);
}
