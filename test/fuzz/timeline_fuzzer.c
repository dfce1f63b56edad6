/* Converts the input to text and to JSON, which holds the lines of systrace. Whatever the trace
 * says, the output must be UTF-8 with no control character but the newline. */
#include "base/text.h"
#include "support/reading.h"
#include "timeline/timeline.h"

static int collect(void *out, const void *data, size_t size)
{
    buffer_append(out, data, size);
    return 0;
}

static void convert(enum timeline_mode mode, struct span input)
{
    struct trace_schema schema;
    struct workers workers;
    struct warnings warnings = {0};
    struct error error = {0};
    struct buffer out = {0};
    workers_init(&workers, 1);
    struct timeline_job job = {mode,
                               {byte_source_read, &(struct byte_source){.left = input}},
                               &(struct sink){collect, &out, "the output"},
                               &schema,
                               &workers,
                               &warnings};
    if (!trace_schema_init(&schema, &error) ||
        (!timeline_convert(&job, &error) && !job.input_is_at_fault) ||
        !text_is_sound(buffer_span(&out)))
        abort();
    for (size_t i = 0; i < out.size; i++) {
        if (out.data[i] < ' ' && out.data[i] != '\n')
            abort();
    }
    trace_schema_free(&schema);
    warnings_free(&warnings);
    buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    convert(size % 4 == 0 ? TIMELINE_TEXT : TIMELINE_JSON, (struct span){data, size});
    return 0;
}
