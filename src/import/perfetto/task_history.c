#include "import/perfetto/task_history.h"

#include <string.h>

struct task_event {
    int64_t time_ns;
    bool is_start;
};

struct task {
    struct task_key key;
    bool has_pid;
    uint32_t pid;
    ARRAY(struct task_event) events; /* by time */
};

/* The scheduler repeats a name millions of times, so only its first and last time are kept. */
struct fact {
    struct fact_key {
        int64_t lifetime_start_ns; /* as far as it was known when the fact came */
        struct task_key task;
        uint32_t kind;
        uint32_t value;
    } key;
    int64_t first_ns;
    int64_t last_ns;
    uint64_t order; /* in the file, which settles a tie */
};

struct dated_fact {
    struct task_key task;
    uint32_t kind;
    uint32_t value;
    int64_t time_ns;
    uint64_t order;
};

void task_history_init(struct task_history *tasks)
{
    *tasks = (struct task_history){.tasks = TABLE_OF(struct task), .facts = TABLE_OF(struct fact)};
}

void task_history_free(struct task_history *tasks)
{
    for (size_t i = 0; i < tasks->tasks.count; i++)
        free(((struct task *)table_at(&tasks->tasks, i))->events.items);
    table_free(&tasks->tasks);
    table_free(&tasks->facts);
    free(tasks->timeline.items);
}

/* The kernel has to hand out all its other ids before it uses one again, so no real trace comes
 * near this. It bounds the cost of keeping the events in order. */
enum {
    MAX_EVENTS_OF_ID = 4096
};

static bool add_event(struct task_history *tasks, struct task_key key, struct task_event event)
{
    struct task *task = table_intern(&tasks->tasks, &key, NULL);
    if (!task || !array_reserve(&task->events, 1))
        return false;
    if (task->events.count == MAX_EVENTS_OF_ID)
        return true;
    struct task_event *events = task->events.items;
    size_t at = task->events.count;
    for (; at > 0 && events[at - 1].time_ns >= event.time_ns; at--) {
        if (events[at - 1].time_ns == event.time_ns && events[at - 1].is_start == event.is_start)
            return true;
        if (events[at - 1].time_ns == event.time_ns && event.is_start)
            break;
    }
    memmove(&events[at + 1], &events[at], (task->events.count++ - at) * sizeof event);
    events[at] = event;
    return true;
}

bool task_history_add_start(struct task_history *tasks, struct task_key task, int64_t time_ns)
{
    return add_event(tasks, task, (struct task_event){time_ns, true});
}

bool task_history_add_end(struct task_history *tasks, struct task_key task, int64_t time_ns)
{
    return add_event(tasks, task, (struct task_event){time_ns, false});
}

/* Samples are on another clock than ftrace, and the two drift apart between snapshots. A start
 * counts from a little earlier, so that a task's first samples are not given to one before it. */
static int64_t time_of(const struct task *task, size_t index)
{
    enum {
        MAX_DRIFT_NS = 5000000,
        TIME_PER_DRIFT = 1000, /* since boot, at the most */
    };
    const struct task_event *event = &task->events.items[index];
    if (!event->is_start)
        return event->time_ns;
    int64_t drift_ns = event->time_ns / TIME_PER_DRIFT;
    int64_t time_ns = event->time_ns - (drift_ns < MAX_DRIFT_NS ? drift_ns : MAX_DRIFT_NS);
    return index > 0 && event[-1].time_ns > time_ns ? event[-1].time_ns : time_ns;
}

/* An end stands in for the next start only where the trace lacks that. */
static bool is_end_before_start(const struct task *task, size_t index)
{
    const struct task_event *event = &task->events.items[index];
    return !event->is_start && index + 1 < task->events.count && event[1].is_start;
}

struct lifetime task_history_lifetime(const struct task_history *tasks, struct task_key key,
                                      int64_t time_ns, bool may_be_late)
{
    const struct task *task = table_find(&tasks->tasks, &key);
    if (!task)
        return (struct lifetime){INT64_MIN, INT64_MAX};
    size_t passed = 0; /* how many events lie at or before the time */
    for (size_t end = task->events.count; passed < end;) {
        size_t middle = passed + (end - passed) / 2;
        if (time_of(task, middle) <= time_ns)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed > 0 && !task->events.items[passed - 1].is_start &&
        (may_be_late || is_end_before_start(task, passed - 1)))
        passed--;
    size_t next = passed + (passed < task->events.count && is_end_before_start(task, passed));
    return (struct lifetime){passed > 0 ? time_of(task, passed - 1) : INT64_MIN,
                             next < task->events.count ? time_of(task, next) : INT64_MAX};
}

bool task_history_set_pid(struct task_history *tasks, struct task_key tid, uint32_t pid)
{
    struct task *task = table_intern(&tasks->tasks, &tid, NULL);
    if (!task)
        return false;
    task->has_pid = true;
    task->pid = pid;
    return true;
}

bool task_history_find_pid(const struct task_history *tasks, struct task_key tid, uint32_t *pid)
{
    const struct task *task = table_find(&tasks->tasks, &tid);
    if (task && task->has_pid)
        *pid = task->pid;
    return task && task->has_pid;
}

void task_history_repeat_fact(struct task_history *tasks, uint32_t id, int64_t time_ns)
{
    struct fact *fact = table_at(&tasks->facts, id);
    fact->first_ns = time_ns < fact->first_ns ? time_ns : fact->first_ns;
    fact->last_ns = time_ns > fact->last_ns ? time_ns : fact->last_ns;
    fact->order = ++tasks->fact_count;
}

bool task_history_add_fact(struct task_history *tasks, struct task_key task, enum task_fact fact,
                           uint32_t value, int64_t time_ns, uint32_t *id)
{
    struct fact_key key = {task_history_lifetime(tasks, task, time_ns, false).start_ns, task, fact,
                           value};
    uint32_t index;
    bool added;
    if (!table_intern_index(&tasks->facts, &key, &index, &added))
        return false;
    if (added)
        *(struct fact *)table_at(&tasks->facts, index) = (struct fact){key, time_ns, time_ns, 0};
    task_history_repeat_fact(tasks, index, time_ns);
    if (id)
        *id = index;
    return true;
}

static int compare_subjects(const struct dated_fact *left, const struct dated_fact *right)
{
    if (left->task.machine != right->task.machine)
        return COMPARE(left->task.machine, right->task.machine);
    if (left->task.id != right->task.id)
        return COMPARE(left->task.id, right->task.id);
    return COMPARE(left->kind, right->kind);
}

static int compare_facts(const void *a, const void *b)
{
    const struct dated_fact *left = a, *right = b;
    int by_subject = compare_subjects(left, right);
    if (by_subject != 0)
        return by_subject;
    if (left->time_ns != right->time_ns)
        return COMPARE(left->time_ns, right->time_ns);
    return COMPARE(left->order, right->order);
}

bool task_history_finish(struct task_history *tasks)
{
    for (size_t i = 0; i < tasks->facts.count; i++) {
        const struct fact *fact = table_at(&tasks->facts, i);
        struct dated_fact dated = {fact->key.task, fact->key.kind, fact->key.value, fact->first_ns,
                                   fact->order};
        if (fact->first_ns != fact->last_ns && !array_append(&tasks->timeline, dated))
            return false;
        dated.time_ns = fact->last_ns;
        if (!array_append(&tasks->timeline, dated))
            return false;
    }
    array_sort(&tasks->timeline, compare_facts);
    return true;
}

uint32_t task_history_latest_fact(const struct task_history *tasks, struct task_key task,
                                  enum task_fact fact, struct lifetime lifetime)
{
    struct dated_fact limit = {.task = task, .kind = fact, .time_ns = lifetime.end_ns};
    size_t before = 0;
    for (size_t end = tasks->timeline.count; before < end;) {
        size_t middle = before + (end - before) / 2;
        if (compare_facts(&tasks->timeline.items[middle], &limit) < 0)
            before = middle + 1;
        else
            end = middle;
    }
    if (before == 0)
        return NO_INDEX;
    const struct dated_fact *latest = &tasks->timeline.items[before - 1];
    return compare_subjects(latest, &limit) == 0 && latest->time_ns >= lifetime.start_ns
               ? latest->value
               : NO_INDEX;
}
