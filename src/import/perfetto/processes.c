#include "import/perfetto/processes.h"

#include "import/perfetto/importer.h"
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

struct sampled_key {
    struct task_key pid;
    uint32_t tid;
};

struct sampled_thread {
    struct sampled_key key;
    uint32_t id;
};

void processes_init(struct processes *processes)
{
    *processes = (struct processes){
        .described_processes = TABLE_OF(struct described_process),
        .described_threads = TABLE_OF(struct described_thread),
        .packages = TABLE_OF(struct package),

        .sampled_threads = TABLE_OF(struct sampled_thread),
    };
}

void processes_free(struct processes *processes)
{
    for (size_t i = 0; i < processes->profiled_processes.count; i++)
        buffer_free(&processes->profiled_processes.items[i].health.latest_stats);
    table_free(&processes->described_processes);
    table_free(&processes->described_threads);
    table_free(&processes->packages);
    free(processes->profiled_processes.items);
    table_free(&processes->sampled_threads);
}

/* The latest description wins: an app is first seen under the zygote's name. */
static bool describe_process(struct importer *importer, uint32_t machine, struct span message)
{
    ProcessEntry entry = {0};
    struct cursor cursor = cursor_over(message);
    struct span command;
    if (!importer_decode(importer, message, ProcessEntry_fields, &entry) ||
        !cursor_find(&cursor, ProcessEntry_cmdline_tag, &command))
        return true;
    struct task_key key = {machine, (uint32_t)entry.pid};
    struct described_process *process =
        table_intern(&importer->processes.described_processes, &key, NULL);
    if (!process)
        return false;
    if (entry.has_uid) {
        process->has_uid = true;
        process->uid = entry.uid;
    }
    return command.size == 0 || recorder_string(importer->recorder, command, &process->name);
}

static bool describe_thread(struct importer *importer, uint32_t machine, struct span message)
{
    ThreadEntry entry = {0};
    if (!importer_decode(importer, message, ThreadEntry_fields, &entry))
        return true;
    struct task_key key = {machine, (uint32_t)entry.tid};
    struct described_thread *thread =
        table_intern(&importer->processes.described_threads, &key, NULL);
    return thread &&
           (entry.name.size == 0 ||
            recorder_string(importer->recorder, entry.name, &thread->name)) &&
           (!entry.has_tgid || processes_set_thread_pid(importer, key, (uint32_t)entry.tgid));
}

bool processes_add_tree(struct importer *importer, uint32_t machine, struct span tree)
{
    struct cursor cursor = cursor_over(tree);
    bool ok = true;
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(ProcessTree_processes_tag))
            ok = describe_process(importer, machine, field.bytes);
        else if (field.tag == BYTES_TAG(ProcessTree_threads_tag))
            ok = describe_thread(importer, machine, field.bytes);
    }
    return ok;
}

bool processes_add_packages(struct importer *importer, struct span list)
{
    struct cursor cursor = cursor_over(list);
    for (struct span message; cursor_find(&cursor, PackagesList_packages_tag, &message);) {
        PackageEntry entry = {0};
        if (!importer_decode(importer, message, PackageEntry_fields, &entry))
            continue;
        bool added;
        struct package *package = table_intern(&importer->processes.packages, &entry.uid, &added);
        if (!package || (added && !recorder_string(importer->recorder, entry.name, &package->name)))
            return false;
    }
    return true;
}

bool processes_find(struct importer *importer, struct task_key pid, uint32_t *process)
{
    if (!recorder_process(importer->recorder, (struct process_key){pid.machine, pid.id, 0},
                          process) ||
        !array_extend_to(&importer->processes.profiled_processes, (size_t)*process + 1))
        return false;
    processes_at(importer, *process)->is_known = true;
    processes_at(importer, *process)->key = pid;
    return true;
}

bool processes_find_thread(struct importer *importer, struct task_key pid, uint32_t tid,
                           uint32_t *thread)
{
    struct table *threads = &importer->processes.sampled_threads;
    uint32_t *recent = &importer->processes.recent_threads[tid % RECENT_THREADS];
    struct sampled_key key = {pid, tid};
    bool added = false;
    if ((*recent >= threads->count || memcmp(table_at(threads, *recent), &key, sizeof key) != 0) &&
        !table_intern_index(threads, &key, recent, &added))
        return false;
    struct sampled_thread *found = table_at(threads, *recent);
    uint32_t process;
    if (added &&
        !(processes_find(importer, pid, &process) &&
          recorder_thread(importer->recorder, (struct thread_key){process, tid, 0}, &found->id)))
        return false;
    *thread = found->id;
    return true;
}

bool processes_set_thread_pid(struct importer *importer, struct task_key tid, uint32_t pid)
{
    struct described_thread *thread =
        table_intern(&importer->processes.described_threads, &tid, NULL);
    if (!thread)
        return false;
    thread->has_pid = true;
    thread->pid = pid;
    return true;
}

uint32_t processes_thread_pid(const struct importer *importer, struct task_key tid)
{
    const struct described_thread *thread =
        table_find(&importer->processes.described_threads, &tid);
    if (thread && thread->has_pid)
        return thread->pid;
    /* A main thread's tid is its process's pid. */
    return table_find(&importer->processes.described_processes, &tid) ? tid.id : NO_INDEX;
}

struct profiled_process *processes_at(const struct importer *importer, uint32_t process)
{
    return &importer->processes.profiled_processes.items[process];
}

static void name_process(struct importer *importer, uint32_t id)
{
    enum {
        UIDS_PER_ANDROID_USER = 100000
    };
    const struct profiled_process *profiled = processes_at(importer, id);
    const struct described_process *process =
        table_find(&importer->processes.described_processes, &profiled->key);
    if (!profiled->is_known || !process)
        return;
    recorder_name_process(importer->recorder, id, process->name);
    uint64_t app_id = process->uid % UIDS_PER_ANDROID_USER;
    const struct package *package = table_find(&importer->processes.packages, &app_id);
    if (process->has_uid && package)
        recorder_name_package(importer->recorder, id, package->name);
}

bool processes_record_names(struct importer *importer)
{
    for (uint32_t i = 0; i < importer->processes.profiled_processes.count; i++)
        name_process(importer, i);
    for (size_t i = 0; i < importer->processes.sampled_threads.count; i++) {
        const struct sampled_thread *sampled = table_at(&importer->processes.sampled_threads, i);
        struct task_key tid = {sampled->key.pid.machine, sampled->key.tid};
        const struct described_thread *thread =
            table_find(&importer->processes.described_threads, &tid);
        if (thread)
            recorder_name_thread(importer->recorder, sampled->id, thread->name);
    }
    return true;
}
