/* The processes and threads of a recording, as its records change them in order of time. A pid that
 * is used again, or that runs another program after an exec, is another process. */
#ifndef IMPORT_PERF_DATA_TASKS_H
#define IMPORT_PERF_DATA_TASKS_H

#include "import/perf_data/address_space.h"
#include "store/recorder.h"

struct task_ids {
    uint32_t pid;
    uint32_t tid;
};

/* Names are the recorder's strings. */
struct task_process {
    uint32_t pid;
    uint32_t name;
    bool has_ended;
    struct address_space space;
};

struct task_thread {
    uint32_t process;
    uint32_t tid;
    uint32_t name;
};

struct tasks {
    struct recorder *recorder;
    ARRAY(struct task_process) processes;
    ARRAY(struct task_thread) threads;
    struct table by_pid;
    struct table by_tid;
    struct range_pool ranges;
    struct address_space kernel;
    uint32_t package;
};

void tasks_init(struct tasks *tasks, struct recorder *recorder);
void tasks_free(struct tasks *tasks);

/* The index of the thread that has these ids now. One that is not known is added. */
bool tasks_find(struct tasks *tasks, struct task_ids ids, uint32_t *thread);

static inline struct task_process *tasks_process_of(const struct tasks *tasks, uint32_t thread)
{
    return &tasks->processes.items[tasks->threads.items[thread].process];
}

bool tasks_fork(struct tasks *tasks, struct task_ids parent, struct task_ids child);
bool tasks_rename(struct tasks *tasks, struct task_ids ids, struct span name, bool is_exec);

bool tasks_record_thread(struct tasks *tasks, uint32_t thread, uint32_t *id);

#endif
