#include "import/perfetto/processes.h"

#include "import/perfetto/state.h"
#include "trace.pb.h"

struct described_process {
    struct task_key key;
    uint32_t name;
    bool has_uid;
    uint64_t uid;
};

struct described_thread {
    struct task_key key;
    uint32_t name;
    bool has_pid;
    uint32_t pid;
};

struct package {
    uint64_t key; /* the uid */
    uint32_t name;
};

struct thread_key {
    struct task_key pid;
    uint32_t tid;
};

struct sampled_thread {
    struct thread_key key;
    uint32_t process;
};

void processes_init(struct processes *processes)
{
    *processes = (struct processes){
        .described_processes = TABLE_OF(struct described_process),
        .described_threads = TABLE_OF(struct described_thread),
        .packages = TABLE_OF(struct package),
        .profiled_processes = TABLE_OF(struct profiled_process),
        .sampled_threads = TABLE_OF(struct sampled_thread),
    };
}

void processes_free(struct processes *processes)
{
    for (size_t i = 0; i < processes->profiled_processes.count; i++) {
        struct profiled_process *process = table_at(&processes->profiled_processes, i);
        buffer_free(&process->health.latest_stats);
    }
    table_free(&processes->described_processes);
    table_free(&processes->described_threads);
    table_free(&processes->packages);
    table_free(&processes->profiled_processes);
    table_free(&processes->sampled_threads);
}

/* The latest description wins: an app is first seen under the zygote's name. */
static bool describe_process(struct ingest *ingest, uint32_t machine, struct span message)
{
    ProcessEntry entry = {0};
    struct cursor cursor = cursor_over(message);
    struct span command;
    if (!ingest_decode(ingest, message, ProcessEntry_fields, &entry) ||
        !cursor_find(&cursor, ProcessEntry_cmdline_tag, &command))
        return true;
    struct task_key key = {machine, (uint32_t)entry.pid};
    struct described_process *process =
        table_intern(&ingest->processes.described_processes, &key, NULL);
    if (!process)
        return false;
    if (entry.has_uid) {
        process->has_uid = true;
        process->uid = entry.uid;
    }
    return command.size == 0 || ingest_string(ingest, command, &process->name);
}

static bool describe_thread(struct ingest *ingest, uint32_t machine, struct span message)
{
    ThreadEntry entry = {0};
    if (!ingest_decode(ingest, message, ThreadEntry_fields, &entry))
        return true;
    struct task_key key = {machine, (uint32_t)entry.tid};
    struct described_thread *thread =
        table_intern(&ingest->processes.described_threads, &key, NULL);
    return thread && (entry.name.size == 0 || ingest_string(ingest, entry.name, &thread->name)) &&
           (!entry.has_tgid || processes_set_thread_pid(ingest, key, (uint32_t)entry.tgid));
}

bool processes_add_tree(struct ingest *ingest, uint32_t machine, struct span tree)
{
    struct cursor cursor = cursor_over(tree);
    bool ok = true;
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(ProcessTree_processes_tag))
            ok = describe_process(ingest, machine, field.bytes);
        else if (field.tag == BYTES_TAG(ProcessTree_threads_tag))
            ok = describe_thread(ingest, machine, field.bytes);
    }
    return ok;
}

bool processes_add_packages(struct ingest *ingest, struct span list)
{
    struct cursor cursor = cursor_over(list);
    for (struct span message; cursor_find(&cursor, PackagesList_packages_tag, &message);) {
        PackageEntry entry = {0};
        if (!ingest_decode(ingest, message, PackageEntry_fields, &entry))
            continue;
        bool added;
        struct package *package = table_intern(&ingest->processes.packages, &entry.uid, &added);
        if (!package || (added && !ingest_string(ingest, entry.name, &package->name)))
            return false;
    }
    return true;
}

bool processes_find(struct ingest *ingest, struct task_key pid, uint32_t *process)
{
    return table_intern_index(&ingest->processes.profiled_processes, &pid, process, NULL);
}

bool processes_find_thread(struct ingest *ingest, struct task_key pid, uint32_t tid,
                           uint32_t *thread)
{
    struct table *threads = &ingest->processes.sampled_threads;
    uint32_t *recent = &ingest->processes.recent_threads[tid % RECENT_THREADS];
    *thread = *recent;
    if (*thread < threads->count) {
        const struct thread_key *key = table_at(threads, *thread);
        if (key->tid == tid && key->pid.id == pid.id && key->pid.machine == pid.machine)
            return true;
    }
    bool added;
    if (!table_intern_index(threads, &(struct thread_key){pid, tid}, thread, &added))
        return false;
    *recent = *thread;
    return !added ||
           processes_find(ingest, pid,
                          &((struct sampled_thread *)table_at(threads, *thread))->process);
}

bool processes_set_thread_pid(struct ingest *ingest, struct task_key tid, uint32_t pid)
{
    struct described_thread *thread =
        table_intern(&ingest->processes.described_threads, &tid, NULL);
    if (!thread)
        return false;
    thread->has_pid = true;
    thread->pid = pid;
    return true;
}

uint32_t processes_thread_pid(const struct ingest *ingest, struct task_key tid)
{
    const struct described_thread *thread = table_find(&ingest->processes.described_threads, &tid);
    if (thread && thread->has_pid)
        return thread->pid;
    /* A main thread's tid is its process's pid. */
    return table_find(&ingest->processes.described_processes, &tid) ? tid.id : NO_INDEX;
}

struct profiled_process *processes_at(const struct ingest *ingest, uint32_t process)
{
    return table_at(&ingest->processes.profiled_processes, process);
}

const char *processes_name(struct ingest *ingest, struct task_key pid)
{
    const struct described_process *process =
        table_find(&ingest->processes.described_processes, &pid);
    return process ? ingest_text(ingest, process->name) : "";
}

static const char *package_name(struct ingest *ingest, struct task_key pid)
{
    enum {
        UIDS_PER_ANDROID_USER = 100000
    };
    const struct described_process *process =
        table_find(&ingest->processes.described_processes, &pid);
    if (!process || !process->has_uid)
        return "";
    uint64_t app_id = process->uid % UIDS_PER_ANDROID_USER;
    const struct package *package = table_find(&ingest->processes.packages, &app_id);
    return package ? ingest_text(ingest, package->name) : "";
}

static const char *thread_name(struct ingest *ingest, struct thread_key key)
{
    struct task_key tid = {key.pid.machine, key.tid};
    const struct described_thread *thread = table_find(&ingest->processes.described_threads, &tid);
    if (thread && thread->name != EMPTY_STRING)
        return ingest_text(ingest, thread->name);
    return key.tid == key.pid.id ? processes_name(ingest, key.pid) : "";
}

bool processes_write_rows(struct ingest *ingest)
{
    for (uint32_t i = 0; i < ingest->processes.profiled_processes.count; i++) {
        struct task_key pid = processes_at(ingest, i)->key;
        struct process row = {pid.id, pid.machine, processes_name(ingest, pid),
                              package_name(ingest, pid)};
        if (!row.name || !row.package || !ingest_insert(ingest, STORE_PROCESSES, &row))
            return false;
    }
    for (size_t i = 0; i < ingest->processes.sampled_threads.count; i++) {
        const struct sampled_thread *thread = table_at(&ingest->processes.sampled_threads, i);
        struct thread row = {thread->process, thread->key.tid, thread_name(ingest, thread->key)};
        if (!row.name || !ingest_insert(ingest, STORE_THREADS, &row))
            return false;
    }
    return true;
}
