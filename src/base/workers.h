/* Runs loops on several threads. Loops can nest: they share one budget of threads, and an inner
 * loop takes up the threads that an outer one no longer needs. */
#ifndef BASE_WORKERS_H
#define BASE_WORKERS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

enum {
    WORKERS_MAX = 256
};

struct workers {
    unsigned limit; /* threads that may run at once, the caller's included */
    atomic_int idle;
};

/* `jobs` 0 means one for each core. */
void workers_init(struct workers *workers, size_t jobs);

/* `lane` is below workers.limit, and no two tasks of one loop have the same lane at once, so it
 * can index scratch space. */
typedef bool task_fn(void *context, size_t index, unsigned lane, struct error *error);

/* Runs the task for each index below `count`, starting them in rising order. After a failure no
 * more are started, and the error is that of the lowest index that failed. */
bool workers_run(struct workers *workers, size_t count, task_fn *task, void *context,
                 struct error *error);

typedef bool background_fn(void *context, struct error *error);

/* Runs one task at a time beside its owner's work. Its thread stays between tasks, because the
 * kernel often starts a new one on the owner's core. Zeroed, it is ready. It must not move. */
struct background_thread {
    struct workers *workers; /* NULL until it has a thread */
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    enum background_state {
        BACKGROUND_IDLE,
        BACKGROUND_BUSY,
        BACKGROUND_STOPPED
    } state;
    bool is_awaited; /* the owner's own note that a task was handed over */
    background_fn *run;
    void *context;
    bool failed;
    struct error error;
};

/* Runs it at once if no thread is idle. Either way, background_wait reports a failure, and must
 * come before the next start. */
void background_start(struct background_thread *background, struct workers *workers,
                      background_fn *run, void *context);

/* Once one task has failed, so does every later wait. `error` may be NULL. */
bool background_wait(struct background_thread *background, struct error *error);

/* Waits, and ends the thread. It can be used again, and remembers a failure. */
void background_free(struct background_thread *background);

/* Lets the tasks of one loop through a section one at a time, in order of index. Every task that
 * was started must enter and leave, even one that has failed. */
struct turnstile {
    pthread_mutex_t mutex;
    pthread_cond_t turned;
    size_t next;
};

#define TURNSTILE_INIT                                         \
    {                                                          \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 \
    }

void turnstile_enter(struct turnstile *turnstile, size_t index);
void turnstile_leave(struct turnstile *turnstile);

#endif
