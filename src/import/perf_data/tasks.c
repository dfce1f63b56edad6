#include "import/perf_data/tasks.h"

#include "base/words.h"

struct current_task {
    uint32_t key;
    uint32_t index;
};

void tasks_init(struct tasks *tasks, struct recorder *recorder)
{
    *tasks = (struct tasks){.recorder = recorder,
                            .by_pid = TABLE_OF(struct current_task),
                            .by_tid = TABLE_OF(struct current_task)};
}

void tasks_free(struct tasks *tasks)
{
    free(tasks->processes.items);
    free(tasks->threads.items);
    table_free(&tasks->by_pid);
    table_free(&tasks->by_tid);
    arena_free(&tasks->ranges.arena);
}

static bool add_process(struct tasks *tasks, struct task_process process, uint32_t *index)
{
    bool is_new;
    struct current_task *current = table_intern(&tasks->by_pid, &process.pid, &is_new);
    if (!current)
        return false;
    if (!is_new)
        tasks->processes.items[current->index].has_ended = true;
    *index = current->index = (uint32_t)tasks->processes.count;
    return array_append(&tasks->processes, process);
}

static bool find_process(struct tasks *tasks, uint32_t pid, uint32_t *index)
{
    const struct current_task *current = table_find(&tasks->by_pid, &pid);
    if (current) {
        *index = current->index;
        return true;
    }
    struct task_process process = {.pid = pid};
    return (pid != 0 || recorder_string(tasks->recorder, span_of_text("swapper"), &process.name)) &&
           add_process(tasks, process, index);
}

static bool add_thread(struct tasks *tasks, struct task_thread thread, uint32_t *index)
{
    struct current_task *current = table_intern(&tasks->by_tid, &thread.tid, NULL);
    if (!current)
        return false;
    *index = current->index = (uint32_t)tasks->threads.count;
    return array_append(&tasks->threads, thread);
}

bool tasks_find(struct tasks *tasks, struct task_ids ids, uint32_t *thread)
{
    const struct current_task *current = table_find(&tasks->by_tid, &ids.tid);
    if (current) {
        const struct task_process *process = tasks_process_of(tasks, current->index);
        *thread = current->index;
        if (process->pid == ids.pid && !process->has_ended)
            return true;
    }
    struct task_thread added = {.tid = ids.tid};
    return find_process(tasks, ids.pid, &added.process) && add_thread(tasks, added, thread);
}

bool tasks_fork(struct tasks *tasks, struct task_ids parent, struct task_ids child)
{
    uint32_t parent_thread, child_thread;
    if (!tasks_find(tasks, parent, &parent_thread))
        return false;
    struct task_thread thread = tasks->threads.items[parent_thread];
    thread.tid = child.tid;
    if (child.pid == parent.pid || child.pid != child.tid)
        return find_process(tasks, child.pid, &thread.process) &&
               add_thread(tasks, thread, &child_thread);
    struct task_process process = {
        .pid = child.pid,
        .name = thread.name,
        .space = address_space_fork(&tasks_process_of(tasks, parent_thread)->space)};
    return add_process(tasks, process, &thread.process) && add_thread(tasks, thread, &child_thread);
}

/* What perf starts is its own fork for a moment, which is of no interest as a process. */
static bool is_about_to_run(const struct tasks *tasks, const struct task_process *process)
{
    struct span name = string_pool_span(&tasks->recorder->strings, process->name);
    return name.size == 0 || word_is(name, "perf-exec") || word_is(name, "perf");
}

bool tasks_rename(struct tasks *tasks, struct task_ids ids, struct span name, bool is_exec)
{
    uint32_t thread, process;
    if (!tasks_find(tasks, ids, &thread))
        return false;
    if (is_exec && !is_about_to_run(tasks, tasks_process_of(tasks, thread)) &&
        !(add_process(tasks, (struct task_process){.pid = ids.pid}, &process) &&
          tasks_find(tasks, ids, &thread)))
        return false;
    if (!recorder_string(tasks->recorder, name, &tasks->threads.items[thread].name))
        return false;
    if (ids.pid == ids.tid)
        tasks_process_of(tasks, thread)->name = tasks->threads.items[thread].name;
    return true;
}

/* The kernel gives -1 for a task that has all but exited. */
static uint32_t shown_id(uint32_t id)
{
    return id <= INT32_MAX ? id : UNKNOWN_TASK;
}

bool tasks_record_thread(struct tasks *tasks, uint32_t thread, uint32_t *id)
{
    struct recorder *recorder = tasks->recorder;
    const struct task_thread *row = &tasks->threads.items[thread];
    const struct task_process *process = tasks_process_of(tasks, thread);
    struct process_key process_key = {.pid = shown_id(process->pid), .generation = row->process};
    struct thread_key key = {.tid = shown_id(row->tid), .generation = thread};
    if (!recorder_process(recorder, process_key, &key.process) ||
        !recorder_thread(recorder, key, id))
        return false;
    /* With `perf record -t`, only the one thread is named. */
    recorder_name_process(recorder, key.process, process->name ? process->name : row->name);
    recorder_name_package(recorder, key.process, tasks->package);
    recorder_name_thread(recorder, *id, row->name);
    return true;
}
