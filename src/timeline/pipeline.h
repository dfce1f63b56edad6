/* Turns batches into text on all cores, and writes the text in order. One thread makes the batches,
 * and formats some itself whenever it is ahead. The bytes do not depend on the number of threads.
 */
#ifndef TIMELINE_PIPELINE_H
#define TIMELINE_PIPELINE_H

#include "base/workers.h"
#include "output/sink.h"

enum {
    /* The text of a batch this large still fits a core's own cache. */
    PIPELINE_BATCH_BYTES = 64 << 10,
    /* More would only wait for the one thread that makes the batches. */
    PIPELINE_MAX_THREADS = 8
};

struct pipeline;

struct pipeline_job {
    bool (*produce)(void *context, struct pipeline *pipeline);
    /* Runs on any thread, which is numbered below PIPELINE_MAX_THREADS. The batch is followed by
     * PIPELINE_PADDING readable bytes. */
    void (*format)(const void *context, size_t thread, struct span batch, struct buffer *out);
    void *context;
    const struct sink *sink;
    bool compresses; /* into one zlib stream */
};

enum {
    PIPELINE_PADDING = 64
};

bool pipeline_run(const struct pipeline_job *job, struct workers *workers, struct error *error);

/* The rest is for `produce`, which ends when one of them returns false. */

/* The batch under construction. Its address does not change. */
struct buffer *pipeline_batch(struct pipeline *pipeline);

bool pipeline_submit(struct pipeline *pipeline);

/* Submits the batch and waits until all is written. Until the next batch, `format` does not run. */
bool pipeline_flush(struct pipeline *pipeline);

/* Submits the batch, and after it text that needs no formatting. */
bool pipeline_write(struct pipeline *pipeline, struct span text);

#endif
