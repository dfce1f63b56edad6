#include "output/profile_files.h"

#include "profile/builder.h"

struct job {
    const struct choice *choice;
    struct pending_file file;
};

struct batch {
    const struct selection *selection;
    const char *directory;
    t2p_progress_fn *progress;
    void *progress_context;
    struct workers *workers;
    struct job *jobs;
    struct pprof_writer *writers; /* by lane */
    struct turnstile turnstile;   /* guards the builder */
    struct builder builder;
    atomic_size_t done;
};

/* A sink that asks the progress callback before each write, so that a large file can be given up.
 */
struct watched_sink {
    struct batch *batch;
    struct sink file;
    bool is_cancelled;
};

static bool report_progress(struct batch *batch)
{
    return !batch->progress || batch->progress(batch->progress_context, batch->done,
                                               batch->selection->choices.count) == 0;
}

static bool cancel(struct error *error)
{
    *error = (struct error){0};
    return fail(error, T2P_ERROR_CANCELLED, "cancelled; no profile was written");
}

static int write_watched(void *context, const void *data, size_t size)
{
    struct watched_sink *watched = context;
    watched->is_cancelled = !report_progress(watched->batch);
    return watched->is_cancelled ? -1 : watched->file.write(watched->file.context, data, size);
}

static bool write_file(struct batch *batch, struct job *job, const struct profile *profile,
                       struct pprof_writer *writer, struct error *error)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", batch->directory, job->choice->summary.file_name);
    bool ok = !path.failed && pending_file_create(&job->file, buffer_text(&path), error);
    buffer_free(&path);

    struct watched_sink watched = {batch, pending_file_sink(&job->file), false};
    struct sink sink = {write_watched, &watched, job->file.path};
    ok = ok &&
         profile_write(&(struct profile_output){profile, batch->selection->filter.flags, &sink,
                                                batch->workers, writer},
                       error) &&
         pending_file_close(&job->file, error);
    return watched.is_cancelled ? cancel(error) : ok;
}

static bool run_job(void *context, size_t index, unsigned lane, struct error *error)
{
    struct batch *batch = context;
    struct job *job = &batch->jobs[index];
    struct profile profile = {0};
    turnstile_enter(&batch->turnstile, index);
    bool ok = builder_build(&batch->builder, job->choice, &profile, error);
    turnstile_leave(&batch->turnstile);

    ok = ok && write_file(batch, job, &profile, &batch->writers[lane], error);
    profile_free(&profile);
    batch->done += ok;
    return ok && (report_progress(batch) || cancel(error));
}

/* One heap after another, so that only one heap's running counters are in memory. */
static int compare_jobs(const void *a, const void *b)
{
    const struct choice *left = ((const struct job *)a)->choice;
    const struct choice *right = ((const struct job *)b)->choice;
    if (left->last_dump != right->last_dump)
        return COMPARE(left->last_dump, right->last_dump);
    return COMPARE(left, right);
}

static bool run_batch(struct batch *batch, pending_files *written, struct error *error)
{
    size_t count = batch->selection->choices.count;
    for (size_t i = 0; i < count; i++)
        batch->jobs[i].choice = &batch->selection->choices.items[i];
    qsort(batch->jobs, count, sizeof *batch->jobs, compare_jobs);

    bool ok = builder_init(&batch->builder, batch->selection) &&
              workers_run(batch->workers, count, run_job, batch, error);
    for (size_t i = 0; i < count; i++) {
        ok = ok && pending_file_commit(&batch->jobs[i].file, error);
        written->items[written->count++] = batch->jobs[i].file;
    }
    for (size_t i = 0; i < batch->workers->limit; i++)
        pprof_writer_free(&batch->writers[i]);
    builder_free(&batch->builder);
    return ok;
}

bool profile_files_write(const struct selection *selection, const char *directory,
                         t2p_progress_fn *progress, void *progress_context, struct workers *workers,
                         pending_files *written, struct error *error)
{
    struct batch batch = {
        .selection = selection,
        .directory = directory,
        .progress = progress,
        .progress_context = progress_context,
        .workers = workers,
        .jobs = allocate_zeroed(selection->choices.count, sizeof *batch.jobs),
        .writers = allocate_zeroed(workers->limit, sizeof *batch.writers),
        .turnstile = TURNSTILE_INIT,
    };
    bool ok = batch.jobs && batch.writers && array_reserve(written, selection->choices.count) &&
              run_batch(&batch, written, error);
    free(batch.jobs);
    free(batch.writers);
    return ok;
}
