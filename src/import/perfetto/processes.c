#include "import/perfetto/processes.h"

#include "import/perfetto/importer.h"

struct package {
    uint64_t key; /* the uid */
    uint32_t name;
};

struct process_of_lifetime {
    struct lifetime_key {
        struct task_key pid;
        int64_t start_ns;
    } key;
    uint32_t process;
};

/* All the threads that had one tid under one pid. */
struct sampled_thread {
    struct sampled_key {
        struct task_key pid;
        uint32_t tid;
    } key;
    uint32_t id;
    int64_t first_ns;
    int64_t last_ns;
};

/* One of them. */
struct thread_of_lifetime {
    struct thread_lifetime_key {
        uint32_t process;
        uint32_t tid;
        int64_t start_ns;
    } key;
    uint32_t thread;
};

struct thread_split {
    struct importer *importer;
    struct table threads;
    index_array
        reused; /* by thread, 1 plus its sampled_thread if its samples are several threads' */
};

void processes_init(struct processes *processes)
{
    *processes = (struct processes){
        .by_lifetime = TABLE_OF(struct process_of_lifetime),
        .packages = TABLE_OF(struct package),
        .sampled_threads = TABLE_OF(struct sampled_thread),
    };
}

void processes_free(struct processes *processes)
{
    for (size_t i = 0; i < processes->profiled_processes.count; i++)
        buffer_free(&processes->profiled_processes.items[i].health.latest_stats);
    free(processes->profiled_processes.items);
    table_free(&processes->by_lifetime);
    table_free(&processes->packages);
    table_free(&processes->sampled_threads);
}

bool processes_add_package(struct importer *importer, uint64_t uid, struct span name)
{
    bool added;
    struct package *package = table_intern(&importer->processes.packages, &uid, &added);
    return package && (!added || recorder_string(importer->recorder, name, &package->name));
}

struct profiled_process *processes_at(const struct importer *importer, uint32_t process)
{
    return &importer->processes.profiled_processes.items[process];
}

static bool find_generation(struct importer *importer, struct task_key pid, uint32_t generation,
                            uint32_t *process)
{
    struct process_key key = {pid.machine, pid.id, generation};
    if (!recorder_process(importer->recorder, key, process) ||
        !array_extend_to(&importer->processes.profiled_processes, (size_t)*process + 1))
        return false;
    processes_at(importer, *process)->is_known = true;
    processes_at(importer, *process)->key = pid;
    return true;
}

static struct lifetime lifetime_of(const struct importer *importer,
                                   const struct profiled_process *process)
{
    return task_history_lifetime(&importer->tasks, process->key, process->time_ns,
                                 process->time_may_be_late);
}

static bool find_at(struct importer *importer, struct task_key pid, int64_t time_ns,
                    bool may_be_late, uint32_t *process)
{
    struct table *known = &importer->processes.by_lifetime;
    struct lifetime_key key = {
        pid, task_history_lifetime(&importer->tasks, pid, time_ns, may_be_late).start_ns};
    if (!find_generation(importer, pid, 0, process))
        return false;
    /* Its start can have come to light since the first process was given its time. */
    const struct profiled_process *first = processes_at(importer, *process);
    if (first->has_time && lifetime_of(importer, first).start_ns == key.start_ns)
        return true;
    if (first->has_time) {
        bool added;
        struct process_of_lifetime *later = table_intern(known, &key, &added);
        if (!later ||
            (added && !find_generation(importer, pid, (uint32_t)known->count, &later->process)))
            return false;
        *process = later->process;
    }
    struct profiled_process *found = processes_at(importer, *process);
    found->has_time = true;
    found->time_ns = time_ns;
    found->time_may_be_late = may_be_late;
    return true;
}

bool processes_find_dumped(struct importer *importer, struct task_key pid, int64_t time_ns,
                           uint32_t *process)
{
    return find_at(importer, pid, time_ns, true, process);
}

static bool add_thread(struct importer *importer, struct sampled_thread *thread, int64_t time_ns)
{
    struct thread_key key = {.tid = thread->key.tid};
    thread->first_ns = thread->last_ns = time_ns;
    return find_generation(importer, thread->key.pid, 0, &key.process) &&
           recorder_thread(importer->recorder, key, &thread->id);
}

bool processes_find_thread(struct importer *importer, struct task_key pid, uint32_t tid,
                           int64_t time_ns, uint32_t *thread)
{
    struct table *threads = &importer->processes.sampled_threads;
    uint32_t *recent = &importer->processes.recent_threads[tid % RECENT_THREADS];
    struct sampled_key key = {pid, tid};
    bool added = false;
    if ((*recent >= threads->count || memcmp(table_at(threads, *recent), &key, sizeof key) != 0) &&
        !table_intern_index(threads, &key, recent, &added))
        return false;
    struct sampled_thread *found = table_at(threads, *recent);
    if (added && !add_thread(importer, found, time_ns))
        return false;
    found->first_ns = time_ns < found->first_ns ? time_ns : found->first_ns;
    found->last_ns = time_ns > found->last_ns ? time_ns : found->last_ns;
    *thread = found->id;
    return true;
}

static void name_thread(struct importer *importer, const struct sampled_key *key,
                        struct lifetime lifetime, uint32_t thread)
{
    enum {
        KERNEL_NAME_BYTES = 15
    };
    const struct string_pool *strings = &importer->recorder->strings;
    struct task_key tid = {key->pid.machine, key->tid};
    uint32_t name = task_history_latest_fact(&importer->tasks, tid, FACT_THREAD_NAME, lifetime);
    uint32_t kernel_name =
        task_history_latest_fact(&importer->tasks, tid, FACT_KERNEL_NAME, lifetime);
    /* A process tree shows a thread once, often before it has named itself, so the kernel's name
     * wins. That is unless it is the other one cut short, or a main thread's, which is its
     * process's. */
    if (kernel_name != NO_INDEX && key->tid != key->pid.id &&
        (name == NO_INDEX || string_pool_span(strings, kernel_name).size < KERNEL_NAME_BYTES ||
         !strstr(string_pool_text(strings, name), string_pool_text(strings, kernel_name))))
        name = kernel_name;
    if (name != NO_INDEX)
        recorder_name_thread(importer->recorder, thread, name);
}

/* The first thread that is asked for keeps the row that the samples were recorded with. */
static bool find_thread_at(struct thread_split *split, const struct sampled_thread *sampled,
                           int64_t time_ns, uint32_t *thread)
{
    struct importer *importer = split->importer;
    struct task_key tid = {sampled->key.pid.machine, sampled->key.tid};
    struct lifetime lifetime = task_history_lifetime(&importer->tasks, tid, time_ns, false);
    struct thread_lifetime_key key = {.tid = tid.id, .start_ns = lifetime.start_ns};
    if (!find_at(importer, sampled->key.pid, time_ns, false, &key.process))
        return false;
    bool added;
    struct thread_of_lifetime *found = table_intern(&split->threads, &key, &added);
    if (!found)
        return false;
    if (added) {
        found->thread = sampled->id;
        struct thread_key later = {key.process, tid.id, (uint32_t)split->threads.count};
        if (time_ns == sampled->first_ns)
            recorder_move_thread(importer->recorder, sampled->id, key.process);
        else if (!recorder_thread(importer->recorder, later, &found->thread))
            return false;
        name_thread(importer, &sampled->key, lifetime, found->thread);
    }
    *thread = found->thread;
    return true;
}

static bool move_sample(void *context, struct perf_sample *sample)
{
    struct thread_split *split = context;
    uint32_t reused =
        sample->thread < split->reused.count ? split->reused.items[sample->thread] : 0;
    return reused == 0 ||
           find_thread_at(split, table_at(&split->importer->processes.sampled_threads, reused - 1),
                          sample->time_ns, &sample->thread);
}

static bool finish_threads(struct importer *importer)
{
    const struct table *threads = &importer->processes.sampled_threads;
    struct thread_split split = {.importer = importer,
                                 .threads = TABLE_OF(struct thread_of_lifetime)};
    bool ok = true;
    for (uint32_t i = 0; ok && i < threads->count; i++) {
        const struct sampled_thread *sampled = table_at(threads, i);
        uint32_t first, last;
        ok = find_thread_at(&split, sampled, sampled->first_ns, &first) &&
             find_thread_at(&split, sampled, sampled->last_ns, &last);
        if (ok && first != last) {
            ok = array_extend_to(&split.reused, (size_t)sampled->id + 1);
            if (ok)
                split.reused.items[sampled->id] = i + 1;
        }
    }
    ok = ok && (split.reused.count == 0 ||
                recorder_revise_samples(importer->recorder, move_sample, &split));
    table_free(&split.threads);
    free(split.reused.items);
    return ok;
}

static void name_process(struct importer *importer, uint32_t id)
{
    static const enum task_fact names[] = {FACT_PROCESS_NAME, FACT_DESCRIBED_PROCESS_NAME,
                                           FACT_KERNEL_NAME};
    const struct profiled_process *process = processes_at(importer, id);
    struct lifetime lifetime = lifetime_of(importer, process);
    uint32_t name = NO_INDEX;
    for (size_t i = 0; name == NO_INDEX && i < COUNT_OF(names); i++)
        name = task_history_latest_fact(&importer->tasks, process->key, names[i], lifetime);
    if (name != NO_INDEX)
        recorder_name_process(importer->recorder, id, name);
    uint64_t app_id =
        task_history_latest_fact(&importer->tasks, process->key, FACT_APP_ID, lifetime);
    const struct package *package = table_find(&importer->processes.packages, &app_id);
    /* Several packages can share a uid, so ART knows better. */
    name = task_history_latest_fact(&importer->tasks, process->key, FACT_PACKAGE, lifetime);
    if (name == NO_INDEX && app_id != NO_INDEX && package)
        name = package->name;
    if (name != NO_INDEX)
        recorder_name_package(importer->recorder, id, name);
}

bool processes_finish(struct importer *importer)
{
    if (!task_history_finish(&importer->tasks) || !finish_threads(importer))
        return false;
    for (uint32_t i = 0; i < importer->processes.profiled_processes.count; i++) {
        if (processes_at(importer, i)->is_known)
            name_process(importer, i);
    }
    return true;
}
