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
static bool start_lane(struct loop *loop, struct lane *lane, unsigned number)
{
    lane->loop = loop;
    lane->number = number;
    lane->failed_index = SIZE_MAX;
    if (loop->workers->idle-- > 0 && pthread_create(&lane->thread, NULL, run_lane, lane) == 0)
        return true;
    loop->workers->idle++;
    return false;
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

static void run_errand(struct errand *errand)
{
    errand->failed = errand->failed || !errand->run(errand->context, &errand->error);
}

static void set_state(struct errand *errand, enum errand_state state)
{
    pthread_mutex_lock(&errand->mutex);
    errand->state = state;
    pthread_mutex_unlock(&errand->mutex);
    pthread_cond_broadcast(&errand->changed);
}

static enum errand_state wait_while(struct errand *errand, enum errand_state state)
{
    pthread_mutex_lock(&errand->mutex);
    while (errand->state == state)
        pthread_cond_wait(&errand->changed, &errand->mutex);
    state = errand->state;
    pthread_mutex_unlock(&errand->mutex);
    return state;
}

static void *serve_errands(void *argument)
{
    struct errand *errand = argument;
    while (wait_while(errand, ERRAND_IDLE) == ERRAND_BUSY) {
        run_errand(errand);
        errand->workers->idle++;
        set_state(errand, ERRAND_IDLE);
    }
    return NULL;
}

static bool has_thread(struct errand *errand, struct workers *workers)
{
    if (!errand->workers) {
        errand->workers = workers;
        errand->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        errand->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        if (pthread_create(&errand->thread, NULL, serve_errands, errand) != 0)
            errand->workers = NULL;
    }
    return errand->workers != NULL;
}

void errand_start(struct errand *errand, struct workers *workers, errand_fn *run, void *context)
{
    errand->run = run;
    errand->context = context;
    errand->is_awaited = workers->idle-- > 0 && has_thread(errand, workers);
    if (errand->is_awaited) {
        set_state(errand, ERRAND_BUSY);
    } else {
        workers->idle++;
        run_errand(errand);
    }
}

bool errand_wait(struct errand *errand, struct error *error)
{
    if (errand->is_awaited)
        wait_while(errand, ERRAND_BUSY);
    errand->is_awaited = false;
    if (errand->failed && error && error->status == T2P_OK)
        *error = errand->error;
    return !errand->failed;
}

void errand_free(struct errand *errand)
{
    errand_wait(errand, NULL);
    if (errand->workers) {
        set_state(errand, ERRAND_DISMISSED);
        pthread_join(errand->thread, NULL);
    }
    errand->workers = NULL;
    errand->state = ERRAND_IDLE;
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
