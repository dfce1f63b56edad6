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

static void run_background_task(struct background_thread *background)
{
    background->failed =
        background->failed || !background->run(background->context, &background->error);
}

static void set_state(struct background_thread *background, enum background_state state)
{
    pthread_mutex_lock(&background->mutex);
    background->state = state;
    pthread_mutex_unlock(&background->mutex);
    pthread_cond_broadcast(&background->changed);
}

static enum background_state wait_while(struct background_thread *background,
                                        enum background_state state)
{
    pthread_mutex_lock(&background->mutex);
    while (background->state == state)
        pthread_cond_wait(&background->changed, &background->mutex);
    state = background->state;
    pthread_mutex_unlock(&background->mutex);
    return state;
}

static void *serve_background_tasks(void *argument)
{
    struct background_thread *background = argument;
    while (wait_while(background, BACKGROUND_IDLE) == BACKGROUND_BUSY) {
        run_background_task(background);
        background->workers->idle++;
        set_state(background, BACKGROUND_IDLE);
    }
    return NULL;
}

static bool has_thread(struct background_thread *background, struct workers *workers)
{
    if (!background->workers) {
        background->workers = workers;
        background->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        background->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        if (pthread_create(&background->thread, NULL, serve_background_tasks, background) != 0)
            background->workers = NULL;
    }
    return background->workers != NULL;
}

void background_start(struct background_thread *background, struct workers *workers,
                      background_fn *run, void *context)
{
    background->run = run;
    background->context = context;
    background->is_awaited = workers->idle-- > 0 && has_thread(background, workers);
    if (background->is_awaited) {
        set_state(background, BACKGROUND_BUSY);
    } else {
        workers->idle++;
        run_background_task(background);
    }
}

bool background_wait(struct background_thread *background, struct error *error)
{
    if (background->is_awaited)
        wait_while(background, BACKGROUND_BUSY);
    background->is_awaited = false;
    if (background->failed && error && error->status == T2P_OK)
        *error = background->error;
    return !background->failed;
}

void background_free(struct background_thread *background)
{
    background_wait(background, NULL);
    if (background->workers) {
        set_state(background, BACKGROUND_STOPPED);
        pthread_join(background->thread, NULL);
    }
    background->workers = NULL;
    background->state = BACKGROUND_IDLE;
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
