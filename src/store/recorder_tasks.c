/* Processes and threads. Their rows wait for the end, since their names can come late. */
#include "store/recorder_parts.h"

static struct recorded_process *process_at(const struct recorder *recorder, size_t process)
{
    return table_at(&recorder->processes, process);
}

bool recorder_process(struct recorder *recorder, struct process_key key, uint32_t *id)
{
    return table_intern_index(&recorder->processes, &key, id, NULL);
}

bool recorder_thread(struct recorder *recorder, struct thread_key key, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&recorder->threads, &key, id, &added))
        return false;
    if (added)
        recorder_move_thread(recorder, *id, key.process);
    return true;
}

void recorder_move_thread(struct recorder *recorder, uint32_t thread, uint32_t process)
{
    ((struct recorded_thread *)table_at(&recorder->threads, thread))->process = process;
}

void recorder_name_process(struct recorder *recorder, uint32_t process, uint32_t name)
{
    process_at(recorder, process)->name = name;
}

void recorder_name_package(struct recorder *recorder, uint32_t process, uint32_t package)
{
    process_at(recorder, process)->package = package;
}

void recorder_name_thread(struct recorder *recorder, uint32_t thread, uint32_t name)
{
    ((struct recorded_thread *)table_at(&recorder->threads, thread))->name = name;
}

bool recorder_write_tasks(struct recorder *recorder)
{
    for (size_t i = 0; i < recorder->processes.count; i++) {
        const struct recorded_process *process = process_at(recorder, i);
        struct process row = {process->key.pid, process->key.machine,
                              recorder_text(recorder, process->name),
                              recorder_text(recorder, process->package)};
        if (!row.name || !row.package || !recorder_insert(recorder, STORE_PROCESSES, &row))
            return false;
    }
    for (size_t i = 0; i < recorder->threads.count; i++) {
        const struct recorded_thread *thread = table_at(&recorder->threads, i);
        const struct recorded_process *process = process_at(recorder, thread->process);
        bool takes_process_name =
            thread->name == EMPTY_STRING && thread->key.tid == process->key.pid;
        struct thread row = {
            thread->process, thread->key.tid,
            recorder_text(recorder, takes_process_name ? process->name : thread->name)};
        if (!row.name || !recorder_insert(recorder, STORE_THREADS, &row))
            return false;
    }
    return true;
}
