#include "timeline/ftrace_threads.h"

#include "ftrace.pb.h"

#define EVENT(name) timeline_FtraceEvent_##name##_tag

enum {
    CLONE_THREAD_FLAG = 0x10000
};

/* In the scheduler's events, a thread's name is the field before its id. */
static bool see_names(struct threads *threads, uint64_t ns, struct span bytes, bool is_switch)
{
    _Static_assert(timeline_SchedSwitch_prev_comm_tag == timeline_SchedWakeup_comm_tag &&
                       timeline_SchedSwitch_prev_pid_tag == timeline_SchedWakeup_pid_tag,
                   "one loop reads both");
    struct span names[2] = {{0}};
    int32_t tids[2] = {0};
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(timeline_SchedSwitch_prev_comm_tag))
            names[0] = field.bytes;
        else if (field.tag == NUMBER_TAG(timeline_SchedSwitch_prev_pid_tag))
            tids[0] = (int32_t)field.number;
        else if (field.tag == BYTES_TAG(timeline_SchedSwitch_next_comm_tag))
            names[1] = field.bytes;
        else if (field.tag == NUMBER_TAG(timeline_SchedSwitch_next_pid_tag))
            tids[1] = (int32_t)field.number;
    }
    return threads_see_name(threads, ns, tids[0], names[0]) &&
           (!is_switch || threads_see_name(threads, ns, tids[1], names[1]));
}

/* An atrace mark names a process: "B|1234|name". That is the writer's own only if the mark is on
 * the writer's track. From any other, all that follows is that the process has a main thread. */
static bool see_writer(struct threads *threads, uint64_t ns, int32_t tid, struct span print)
{
    struct cursor cursor = cursor_over(print);
    struct span mark;
    if (!cursor_find(&cursor, timeline_Print_buf_tag, &mark) || mark.size < 3 ||
        mark.data[1] != '|')
        return true;
    int32_t pid = 0;
    for (size_t i = 2; i < mark.size && mark.data[i] != '|' && mark.data[i] != '\n'; i++) {
        if (mark.data[i] < '0' || mark.data[i] > '9' || pid >= INT32_MAX / 10)
            return true;
        pid = pid * 10 + (mark.data[i] - '0');
    }
    bool is_own = mark.data[0] == 'B' || mark.data[0] == 'E' || mark.data[0] == 'I';
    return threads_see_writer(threads, ns, is_own ? tid : pid, pid);
}

static bool see_new_task(struct threads *threads, uint64_t ns, int32_t tid, struct span bytes)
{
    timeline_TaskNewtask task = {0};
    wire_decode(bytes, timeline_TaskNewtask_fields, &task);
    struct thread_fact fact = {task.clone_flags & CLONE_THREAD_FLAG ? FACT_NEW_THREAD
                                                                    : FACT_NEW_PROCESS,
                               task.pid, tid, .rank = THREAD_NAME_FROM_FTRACE};
    return threads_add_fact(threads, ns, fact, task.comm);
}

/* Newer kernels leave the id out: a task can only rename its own. */
static bool see_rename(struct threads *threads, uint64_t ns, int32_t tid, struct span bytes)
{
    timeline_TaskRename task = {0};
    wire_decode(bytes, timeline_TaskRename_fields, &task);
    struct thread_fact fact = {FACT_RENAME, task.has_pid ? task.pid : tid,
                               .rank = THREAD_NAME_FROM_FTRACE};
    return threads_add_fact(threads, ns, fact, task.newcomm);
}

static bool see_end(struct threads *threads, uint64_t ns, struct span bytes)
{
    timeline_SchedProcess task = {0};
    wire_decode(bytes, timeline_SchedProcess_fields, &task);
    return threads_add_fact(threads, ns, (struct thread_fact){.kind = FACT_END, .id = task.pid},
                            (struct span){0});
}

bool threads_add_event(struct threads *threads, uint64_t ns, int32_t tid, uint32_t number,
                       struct span message)
{
    switch (number) {
    case EVENT(sched_switch):
    case EVENT(sched_waking):
        return see_names(threads, ns, message, number == EVENT(sched_switch));
    case EVENT(print):
        return see_writer(threads, ns, tid, message);
    case EVENT(task_newtask):
        return see_new_task(threads, ns, tid, message);
    case EVENT(task_rename):
        return see_rename(threads, ns, tid, message);
    case EVENT(sched_process_free):
        return see_end(threads, ns, message);
    default:
        return true;
    }
}

bool event_changes_threads(uint32_t number)
{
    return number == EVENT(task_newtask) || number == EVENT(task_rename) ||
           number == EVENT(sched_process_free);
}
