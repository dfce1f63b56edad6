/* The processes and threads that have profile data, as the recorder's rows.
 *
 * That a pid was reused can show anywhere in the file, and it seldom was. So samples are recorded
 * as if it never is, and those of a pid that turns out to be are moved at the end. */
#ifndef IMPORT_PERFETTO_PROCESSES_H
#define IMPORT_PERFETTO_PROCESSES_H

#include "import/perfetto/health.h"
#include "import/perfetto/task_history.h"

struct profiled_process {
    bool is_known; /* false for a process that a file of another format brought */
    struct task_key key;
    bool has_time;   /* false while it has only samples, until the end */
    int64_t time_ns; /* one at which it had the pid */
    bool time_may_be_late;
    struct process_health health;
};

enum {
    RECENT_THREADS = 1024
};

struct processes {
    ARRAY(struct profiled_process) profiled_processes; /* by the recorder's id */
    struct table by_lifetime;
    struct table packages;
    struct table sampled_threads;
    uint32_t recent_threads[RECENT_THREADS]; /* guesses by tid, which spare a sample the hashing */
};

void processes_init(struct processes *processes);
void processes_free(struct processes *processes);

/* The first name for a uid wins. */
bool processes_add_package(struct importer *importer, uint64_t uid, struct span name);

/* These give the recorder's id, and add the process or thread if it is new. */

/* The process that a dump of this time is of, going by the trace so far. */
bool processes_find_dumped(struct importer *importer, struct task_key pid, int64_t time_ns,
                           uint32_t *process);

bool processes_find_thread(struct importer *importer, struct task_key pid, uint32_t tid,
                           int64_t time_ns, uint32_t *thread);

struct profiled_process *processes_at(const struct importer *importer, uint32_t process);

/* After the last sample: tells apart the tasks that shared an id, and names them all. */
bool processes_finish(struct importer *importer);

#endif
