#include "timeline/pipeline.h"

#include <zlib.h>

#include "base/array.h"
#include "output/deflate.h"

enum {
    SLOTS_PER_THREAD = 3
};

struct slot {
    struct buffer batch;
    struct buffer text;
    struct buffer compressed;
    uint32_t checksum;
    bool is_verbatim;
    bool is_ready;
};

struct pipeline {
    const struct pipeline_job *job;
    struct buffer batch;
    struct slot slots[PIPELINE_MAX_THREADS * SLOTS_PER_THREAD];
    size_t slot_count;
    struct deflater *deflaters[PIPELINE_MAX_THREADS];
    uint32_t checksum;  /* belongs to whoever is writing */
    struct error error; /* likewise */

    pthread_mutex_t mutex; /* guards the rest, and is_ready */
    pthread_cond_t changed;
    uint64_t submitted, claimed, written;
    bool is_writing;
    bool is_closed;
    bool failed;
};

static bool format_slot(const struct pipeline *pipeline, struct slot *slot, size_t thread)
{
    const struct pipeline_job *job = pipeline->job;
    slot->text.size = 0;
    if (slot->is_verbatim)
        buffer_append(&slot->text, slot->batch.data, slot->batch.size);
    else
        job->format(job->context, thread, buffer_span(&slot->batch), &slot->text);
    if (slot->text.failed || !job->compresses || slot->text.size == 0)
        return !slot->text.failed;
    slot->checksum = deflate_adler32(buffer_span(&slot->text));
    return deflater_append(pipeline->deflaters[thread], &slot->text, false, &slot->compressed);
}

static bool write_slot(struct pipeline *pipeline, struct slot *slot)
{
    if (slot->text.size == 0)
        return true;
    if (!pipeline->job->compresses)
        return sink_drain(pipeline->job->sink, &slot->text, &pipeline->error);
    pipeline->checksum =
        (uint32_t)adler32_combine(pipeline->checksum, slot->checksum, (z_off_t)slot->text.size);
    return sink_drain(pipeline->job->sink, &slot->compressed, &pipeline->error);
}

/* Writes or formats one slot, or else waits for a change. The mutex is held. */
static void work_or_wait(struct pipeline *pipeline, size_t thread)
{
    struct slot *oldest = &pipeline->slots[pipeline->written % pipeline->slot_count];
    bool ok;
    if (oldest->is_ready && !pipeline->is_writing) {
        pipeline->is_writing = true;
        pthread_mutex_unlock(&pipeline->mutex);
        ok = write_slot(pipeline, oldest);
        pthread_mutex_lock(&pipeline->mutex);
        oldest->is_ready = pipeline->is_writing = false;
        pipeline->written++;
    } else if (pipeline->claimed < pipeline->submitted) {
        struct slot *slot = &pipeline->slots[pipeline->claimed++ % pipeline->slot_count];
        pthread_mutex_unlock(&pipeline->mutex);
        ok = format_slot(pipeline, slot, thread);
        pthread_mutex_lock(&pipeline->mutex);
        slot->is_ready = true;
    } else {
        pthread_cond_wait(&pipeline->changed, &pipeline->mutex);
        return;
    }
    pipeline->failed |= !ok;
    pthread_cond_broadcast(&pipeline->changed);
}

static bool work_until(struct pipeline *pipeline, size_t most_unwritten)
{
    pthread_mutex_lock(&pipeline->mutex);
    while (!pipeline->failed && pipeline->submitted - pipeline->written > most_unwritten)
        work_or_wait(pipeline, 0);
    bool ok = !pipeline->failed;
    pthread_mutex_unlock(&pipeline->mutex);
    return ok;
}

static bool submit(struct pipeline *pipeline, bool is_verbatim)
{
    if (pipeline->batch.size == 0)
        return !pipeline->batch.failed;
    uint8_t *padding = buffer_room(&pipeline->batch, PIPELINE_PADDING);
    if (!padding || pipeline->batch.failed || !work_until(pipeline, pipeline->slot_count - 1))
        return false;
    memset(padding, 0, PIPELINE_PADDING);
    struct slot *slot = &pipeline->slots[pipeline->submitted % pipeline->slot_count];
    struct buffer spare = slot->batch;
    slot->batch = pipeline->batch;
    slot->is_verbatim = is_verbatim;
    pipeline->batch = spare;
    pipeline->batch.size = 0;

    pthread_mutex_lock(&pipeline->mutex);
    pipeline->submitted++;
    pthread_mutex_unlock(&pipeline->mutex);
    pthread_cond_signal(&pipeline->changed);
    return true;
}

struct buffer *pipeline_batch(struct pipeline *pipeline)
{
    return &pipeline->batch;
}

bool pipeline_submit(struct pipeline *pipeline)
{
    return submit(pipeline, false);
}

bool pipeline_flush(struct pipeline *pipeline)
{
    return submit(pipeline, false) && work_until(pipeline, 0);
}

bool pipeline_write(struct pipeline *pipeline, struct span text)
{
    if (!submit(pipeline, false))
        return false;
    buffer_append(&pipeline->batch, text.data, text.size);
    return submit(pipeline, true);
}

/* Task 0 makes the batches. It starts first, so the others never wait for a task that has not. */
static bool run_thread(void *context, size_t thread, unsigned lane, struct error *error)
{
    (void)lane;
    (void)error;
    struct pipeline *pipeline = context;
    bool ok = thread > 0 || (pipeline->job->produce(pipeline->job->context, pipeline) &&
                             pipeline_flush(pipeline));
    pthread_mutex_lock(&pipeline->mutex);
    pipeline->is_closed |= thread == 0;
    while (!pipeline->is_closed && !pipeline->failed)
        work_or_wait(pipeline, thread);
    pthread_mutex_unlock(&pipeline->mutex);
    pthread_cond_broadcast(&pipeline->changed);
    return ok;
}

static bool start_zlib(struct pipeline *pipeline, size_t threads, struct error *error)
{
    static const uint8_t header[] = {0x78, 0x01}; /* deflate, a 32 KiB window, "fastest" */
    for (size_t i = 0; i < threads; i++) {
        pipeline->deflaters[i] = deflater_create();
        if (!pipeline->deflaters[i])
            return false;
    }
    pipeline->checksum = deflate_adler32((struct span){header, 0});
    return sink_write(pipeline->job->sink, (struct span){header, sizeof header}, error);
}

static bool end_zlib(const struct pipeline *pipeline, struct error *error)
{
    uint8_t end[6] = {0x03, 0x00}; /* an empty last block */
    for (unsigned i = 0; i < 4; i++)
        end[2 + i] = (uint8_t)(pipeline->checksum >> (24 - 8 * i));
    return sink_write(pipeline->job->sink, (struct span){end, sizeof end}, error);
}

bool pipeline_run(const struct pipeline_job *job, struct workers *workers, struct error *error)
{
    size_t threads = workers->limit < PIPELINE_MAX_THREADS ? workers->limit : PIPELINE_MAX_THREADS;
    struct pipeline pipeline = {.job = job,
                                .slot_count = threads * SLOTS_PER_THREAD,
                                .mutex = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    bool ok = (!job->compresses || start_zlib(&pipeline, threads, error)) &&
              workers_run(workers, threads, run_thread, &pipeline, error) &&
              (!job->compresses || end_zlib(&pipeline, error));
    if (error->status == T2P_OK)
        *error = pipeline.error;

    buffer_free(&pipeline.batch);
    for (size_t i = 0; i < pipeline.slot_count; i++) {
        buffer_free(&pipeline.slots[i].batch);
        buffer_free(&pipeline.slots[i].text);
        buffer_free(&pipeline.slots[i].compressed);
    }
    for (size_t i = 0; i < threads; i++)
        deflater_destroy(pipeline.deflaters[i]);
    return ok;
}
