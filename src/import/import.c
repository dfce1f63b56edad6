#include "import/import.h"

#include <errno.h>

#include "import/formats.h"
#include "import/perfetto/perfetto.h"

static bool import_other_format(void *context, const struct input_file *file, bool *is_taken)
{
    struct recorder *recorder = context;
    struct span head = stream_peek_exactly(file->stream, IMPORT_HEAD_BYTES);
    /* A recognizer that runs out of memory says no, which must not pass for another format. */
    errno = 0;
    const struct import_format *format = import_format_of(head);
    if (errno == ENOMEM)
        return false;
    *is_taken = format != NULL;
    if (!format)
        return true;
    return recorder_row(recorder, STORE_INPUTS, &(struct input_format){format->name}, NULL) &&
           format->import(file, recorder);
}

static bool read_files(struct recorder *recorder, struct byte_input bytes)
{
    struct importer *perfetto = perfetto_create(recorder);
    if (!perfetto)
        return false;
    struct packet_sink sink = perfetto_sink(perfetto);
    sink.file = import_other_format;
    sink.file_context = recorder;
    bool ok = trace_read(bytes, &sink, recorder->error) && perfetto_finish(perfetto);
    perfetto_destroy(perfetto);
    return ok;
}

bool import_input(struct store *store, struct workers *workers, struct byte_input bytes,
                  struct error *error)
{
    struct recorder recorder;
    bool ok = recorder_init(&recorder, store, workers, error) && read_files(&recorder, bytes) &&
              recorder_finish(&recorder);
    recorder_free(&recorder);
    return ok;
}
