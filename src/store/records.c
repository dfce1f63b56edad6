#include "store/records.h"

bool records_flush(struct record_writer *writer, struct error *error)
{
    struct chunk chunk = {writer->key, buffer_span(&writer->chunk)};
    writer->chunk.size = 0;
    return !writer->chunk.failed &&
           (chunk.records.size == 0 || store_insert(writer->store, writer->table, &chunk, error));
}

void records_free(struct record_writer *writer)
{
    buffer_free(&writer->chunk);
}
