#include "base/workers.h"

#include "base/array.h"
#include "base/platform.h"

struct loop {
    struct workers *workers;
    size_t count;
    task_fn *task;
    void *context;
    atomic_size_t next;
    atomic_bool failed;
};

struct lane {
    struct loop *loop;
    unsigned number;
    pthread_t thread;
    size_t failed_index; /* SIZE_MAX while no task of this lane has failed */
    struct error error;
};

void workers_init(struct workers *workers, size_t jobs)
{
    if (jobs == 0)
        jobs = platform_core_count();
    workers->limit = jobs < WORKERS_MAX ? (unsigned)jobs : WORKERS_MAX;
    atomic_init(&workers->idle, (int)workers->limit - 1);
}

/* False once there is nothing left to start. */
static bool run_next_task(struct lane *lane)
{
    struct loop *loop = lane->loop;
    if (loop->failed)
        return false;
    size_t index = loop->next++;
    if (index >= loop->count)
        return false;
    if (!loop->task(loop->context, index, lane->number, &lane->error)) {
        lane->failed_index = index;
        loop->failed = true;
    }
    return true;
}

static void *run_lane(void *argument)
{
    struct lane *lane = argument;
    while (run_next_task(lane))
        continue;
    lane->loop->workers->idle++;
    return NULL;
}

/* A thread that cannot be had is no failure: the others do its share. */
static bool start_thread(struct workers *workers, pthread_t *thread, void *run(void *),
                         void *argument)
{
    if (workers->idle-- > 0 && pthread_create(thread, NULL, run, argument) == 0)
        return true;
    workers->idle++;
    return false;
}

static bool start_lane(struct loop *loop, struct lane *lane, unsigned number)
{
    lane->loop = loop;
    lane->number = number;
    lane->failed_index = SIZE_MAX;
    return start_thread(loop->workers, &lane->thread, run_lane, lane);
}

bool workers_run(struct workers *workers, size_t count, task_fn *task, void *context,
                 struct error *error)
{
    struct loop loop = {.workers = workers, .count = count, .task = task, .context = context};
    size_t most = count < workers->limit ? count : workers->limit;
    struct lane *lanes = allocate_zeroed(most, sizeof *lanes);
    if (!lanes)
        return false;
    lanes[0] = (struct lane){.loop = &loop, .failed_index = SIZE_MAX};

    unsigned started = 1;
    do {
        while (started < most && loop.next + 1 < count &&
               start_lane(&loop, &lanes[started], started))
            started++;
    } while (run_next_task(&lanes[0]));

    /* While this thread only waits, an inner loop can have its place. */
    const struct lane *first_failed = &lanes[0];
    for (unsigned i = 1; i < started; i++) {
        workers->idle++;
        pthread_join(lanes[i].thread, NULL);
        workers->idle--;
        if (lanes[i].failed_index < first_failed->failed_index)
            first_failed = &lanes[i];
    }
    if (loop.failed && error->status == T2P_OK)
        *error = first_failed->error;
    free(lanes);
    return !loop.failed;
}

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->failed = errand->failed || !errand->run(errand->context, &errand->error);
    return NULL;
}

static void *run_errand_thread(void *argument)
{
    run_errand(argument);
    ((struct errand *)argument)->workers->idle++;
    return NULL;
}

void errand_start(struct errand *errand, struct workers *workers, errand_fn *run, void *context)
{
    errand->run = run;
    errand->context = context;
    errand->workers = workers;
    if (!start_thread(workers, &errand->thread, run_errand_thread, errand)) {
        errand->workers = NULL;
        run_errand(errand);
    }
}

bool errand_wait(struct errand *errand, struct error *error)
{
    if (errand->workers)
        pthread_join(errand->thread, NULL);
    errand->workers = NULL;
    if (errand->failed && error && error->status == T2P_OK)
        *error = errand->error;
    return !errand->failed;
}

void turnstile_enter(struct turnstile *turnstile, size_t index)
{
    pthread_mutex_lock(&turnstile->mutex);
    while (turnstile->next != index)
        pthread_cond_wait(&turnstile->turned, &turnstile->mutex);
    pthread_mutex_unlock(&turnstile->mutex);
}

void turnstile_leave(struct turnstile *turnstile)
{
    pthread_mutex_lock(&turnstile->mutex);
    turnstile->next++;
    pthread_cond_broadcast(&turnstile->turned);
    pthread_mutex_unlock(&turnstile->mutex);
}
