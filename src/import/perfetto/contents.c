#include "import/perfetto/contents.h"

#include "import/perfetto/importer.h"

#define FIELD_NAME(unused, allocation, repetition, type, name, number) [number] = #name,

bool contents_write_rows(struct importer *importer)
{
    static const char *const names[COUNT_OF(importer->contents.by_field)] = {
        TracePacket_FIELDLIST(FIELD_NAME, 0)};
    struct content other = {.name = "other"};
    for (size_t field = 0; field < COUNT_OF(names); field++) {
        struct content row = {names[field], importer->contents.by_field[field].packets,
                              importer->contents.by_field[field].bytes};
        if (!row.name) {
            other.packets += row.packets;
            other.bytes += row.bytes;
        } else if (row.packets > 0 &&
                   !recorder_row(importer->recorder, STORE_CONTENTS, &row, NULL)) {
            return false;
        }
    }
    return other.packets == 0 || recorder_row(importer->recorder, STORE_CONTENTS, &other, NULL);
}
