/* What a trace says of its processes and threads, whether they were profiled or not: their names,
 * and when a pid or a tid passed to a new task. It comes in any order. */
#ifndef IMPORT_PERFETTO_TASK_HISTORY_H
#define IMPORT_PERFETTO_TASK_HISTORY_H

#include "base/table.h"

/* A pid or a tid. Each machine has its own. */
struct task_key {
    uint32_t machine;
    uint32_t id;
};

/* The time in which one task had an id. */
struct lifetime {
    int64_t start_ns;
    int64_t end_ns; /* excluded */
};

enum task_fact {
    FACT_PROCESS_NAME,           /* from its command line */
    FACT_DESCRIBED_PROCESS_NAME, /* the one that it gave itself, in a track descriptor or through
                                    ART */
    FACT_THREAD_NAME,
    FACT_KERNEL_NAME, /* the scheduler's `comm`, which is cut at 15 bytes */
    FACT_APP_ID,      /* Android's uid without the user */
    FACT_PACKAGE,     /* as ART gives it */
};

struct task_history {
    struct table tasks;
    struct table facts;
    uint64_t fact_count;               /* repeats included */
    ARRAY(struct dated_fact) timeline; /* after task_history_finish */
};

void task_history_init(struct task_history *tasks);
void task_history_free(struct task_history *tasks);

/* A task was created, or was freed. */
bool task_history_add_start(struct task_history *tasks, struct task_key task, int64_t time_ns);
bool task_history_add_end(struct task_history *tasks, struct task_key task, int64_t time_ns);

/* The task that had the id at this time. A profiler writes its last dump of a process after that
 * has ended, so `may_be_late` gives the task that ended last, and not one that is never seen. */
struct lifetime task_history_lifetime(const struct task_history *tasks, struct task_key key,
                                      int64_t time_ns, bool may_be_late);

bool task_history_set_pid(struct task_history *tasks, struct task_key tid, uint32_t pid);

/* False if the trace has not said which process the thread is in. */
bool task_history_find_pid(const struct task_history *tasks, struct task_key tid, uint32_t *pid);

/* `value` is a string's id or a number. `id` may be NULL. */
bool task_history_add_fact(struct task_history *tasks, struct task_key task, enum task_fact fact,
                           uint32_t value, int64_t time_ns, uint32_t *id);

/* The fact with this id held at another time too. */
void task_history_repeat_fact(struct task_history *tasks, uint32_t id, int64_t time_ns);

/* Call it after the last fact, and before task_history_latest_fact. */
bool task_history_finish(struct task_history *tasks);

/* The latest value within the lifetime, or NO_INDEX: an app is first seen under the zygote's name.
 */
uint32_t task_history_latest_fact(const struct task_history *tasks, struct task_key task,
                                  enum task_fact fact, struct lifetime lifetime);

#endif
