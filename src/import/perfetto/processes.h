/* The processes and threads that profiles refer to, and the names that the trace has for them. */
#ifndef IMPORT_PERFETTO_PROCESSES_H
#define IMPORT_PERFETTO_PROCESSES_H

#include "base/table.h"
#include "import/perfetto/health.h"

/* A pid or a tid. Each machine has its own. */
struct task_key {
    uint32_t machine;
    uint32_t id;
};

struct profiled_process {
    bool is_known; /* false for a process that a file of another format brought */
    struct task_key key;
    struct process_health health;
};

enum {
    RECENT_THREADS = 1024
};

struct processes {
    /* What the trace says of any task. Its order does not matter, so it is joined at the end. */
    struct table described_processes;
    struct table described_threads;
    struct table packages;
    ARRAY(struct profiled_process) profiled_processes; /* by the recorder's id */
    struct table sampled_threads;
    uint32_t recent_threads[RECENT_THREADS]; /* guesses by tid, which spare a sample the hashing */
};

void processes_init(struct processes *processes);
void processes_free(struct processes *processes);

bool processes_add_tree(struct importer *importer, uint32_t machine, struct span tree);
bool processes_add_packages(struct importer *importer, struct span list);

/* Give the store's id, adding the process or thread if it is new. */
bool processes_find(struct importer *importer, struct task_key pid, uint32_t *process);
bool processes_find_thread(struct importer *importer, struct task_key pid, uint32_t tid,
                           uint32_t *thread);

bool processes_set_thread_pid(struct importer *importer, struct task_key tid, uint32_t pid);

/* NO_INDEX if the trace has not said which process the thread is in. */
uint32_t processes_thread_pid(const struct importer *importer, struct task_key tid);

struct profiled_process *processes_at(const struct importer *importer, uint32_t process);

bool processes_record_names(struct importer *importer);

#endif
