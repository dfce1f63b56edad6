#include "timeline/threads.h"

struct period_start {
    uint64_t ns;
    uint32_t thread;
    uint32_t name;
};

struct tid_history {
    int32_t key;
    ARRAY(struct period_start) periods; /* the first starts at 0 */
};

struct live_process {
    int32_t key;
    bool is_alive;
    uint32_t process;
};

struct member {
    struct member_key {
        uint32_t process;
        int32_t tid;
    } key;
    uint32_t thread; /* NO_INDEX once it has ended */
};

void threads_init(struct threads *threads, size_t sort_bytes, struct workers *workers,
                  struct error *error)
{
    memset(threads, 0, sizeof *threads);
    sorter_init(&threads->facts, sort_bytes, workers, error);
    threads->histories = TABLE_OF(struct tid_history);
    threads->live_processes = TABLE_OF(struct live_process);
    threads->members = TABLE_OF(struct member);
}

void threads_free(struct threads *threads)
{
    string_pool_free(&threads->names);
    sorter_free(&threads->facts);
    free(threads->threads.items);
    free(threads->processes.items);
    for (size_t i = 0; i < threads->histories.count; i++)
        free(((struct tid_history *)table_at(&threads->histories, i))->periods.items);
    table_free(&threads->histories);
    table_free(&threads->live_processes);
    table_free(&threads->members);
}

uint32_t threads_intern_name(struct threads *threads, struct span name)
{
    if (name.size > MAX_THREAD_NAME_BYTES)
        name.size = MAX_THREAD_NAME_BYTES;
    const uint8_t *nul = memchr(name.data, '\0', name.size);
    if (nul)
        name.size = (size_t)(nul - name.data);
    return string_pool_intern(&threads->names, name);
}

bool threads_add_fact(struct threads *threads, uint64_t ns, struct thread_fact fact,
                      struct span name)
{
    if (fact.id == 0)
        return true; /* the idle task, which is one for each CPU */
    fact.name = name.data ? threads_intern_name(threads, name) : NO_INDEX;
    return (!name.data || fact.name != NO_INDEX) &&
           sorter_add(&threads->facts, ns, (struct span){(uint8_t *)&fact, sizeof fact});
}

static bool add_sighting(struct threads *threads, const struct sighting *sighting)
{
    bool is_writer = sighting->pid != 0;
    struct thread_fact fact = {.kind = is_writer ? FACT_WRITES_FOR : FACT_THREAD,
                               .id = sighting->tid,
                               .other = sighting->pid,
                               .rank = THREAD_NAME_FROM_FTRACE};
    struct span name = {is_writer ? NULL : sighting->name, sighting->name_size};
    return threads_add_fact(threads, sighting->first_ns, fact, name) &&
           (sighting->last_ns == sighting->first_ns ||
            threads_add_fact(threads, sighting->last_ns, fact, name));
}

static inline bool see(struct threads *threads, struct sighting *held, uint64_t ns, int32_t tid,
                       int32_t pid, struct span name)
{
    if (held->tid == tid && held->pid == pid && sightings_can_join(held->first_ns, ns) &&
        span_equals((struct span){held->name, held->name_size}, name)) {
        held->first_ns = ns < held->first_ns ? ns : held->first_ns;
        held->last_ns = ns > held->last_ns ? ns : held->last_ns;
        return true;
    }
    if (!add_sighting(threads, held))
        return false;
    *held = (struct sighting){tid, pid, (uint32_t)name.size, .first_ns = ns, .last_ns = ns};
    memcpy(held->name, name.data, name.size);
    return true;
}

bool threads_see_name(struct threads *threads, uint64_t ns, int32_t tid, struct span name)
{
    if (tid == 0 || !name.data)
        return true;
    struct sighting *held = &threads->named[(uint32_t)tid % COUNT_OF(threads->named)];
    if (name.size <= sizeof held->name)
        return see(threads, held, ns, tid, 0, name);
    struct thread_fact fact = {.kind = FACT_THREAD, .id = tid, .rank = THREAD_NAME_FROM_FTRACE};
    return threads_add_fact(threads, ns, fact, name);
}

bool threads_see_writer(struct threads *threads, uint64_t ns, int32_t tid, int32_t pid)
{
    struct sighting *held = &threads->writers[(uint32_t)tid % COUNT_OF(threads->writers)];
    return tid == 0 || pid == 0 || see(threads, held, ns, tid, pid, span_of_text(""));
}

/* The replay. Its functions give NO_INDEX or false if memory runs out. */

static bool start_period(struct threads *threads, int32_t tid, uint64_t ns, uint32_t thread)
{
    struct tid_history *history = table_intern(&threads->histories, &tid, NULL);
    struct period_start start = {0, NO_INDEX, NO_INDEX};
    if (!history || (history->periods.count == 0 && !array_append(&history->periods, start)))
        return false;
    start = (struct period_start){
        ns, thread, thread == NO_INDEX ? NO_INDEX : threads->threads.items[thread].name};
    struct period_start *last = &history->periods.items[history->periods.count - 1];
    if (last->thread == start.thread && last->name == start.name)
        return true;
    if (last->ns < ns)
        return array_append(&history->periods, start);
    start.ns = last->ns;
    *last = start;
    return true;
}

static uint32_t start_thread(struct threads *threads, int32_t tid, uint64_t ns)
{
    uint32_t thread = (uint32_t)threads->threads.count;
    return array_append(&threads->threads, (struct thread){tid, NO_INDEX, NO_INDEX, 0, NO_INDEX}) &&
                   start_period(threads, tid, ns, thread)
               ? thread
               : NO_INDEX;
}

/* A thread that was never seen to start has had its id since the last owner ended. */
static uint32_t find_thread(struct threads *threads, int32_t tid)
{
    struct thread_period last = threads_period_at(threads, tid, UINT64_MAX);
    return last.thread != NO_INDEX ? last.thread : start_thread(threads, tid, last.from_ns);
}

static bool name_thread(struct threads *threads, uint32_t index, uint64_t ns,
                        const struct thread_fact *fact)
{
    if (index == NO_INDEX)
        return false;
    struct thread *thread = &threads->threads.items[index];
    if (fact->name == NO_INDEX || fact->rank < thread->rank)
        return true;
    thread->name = fact->name;
    thread->rank = fact->rank;
    return start_period(threads, thread->tid, ns, index);
}

static void name_process(struct threads *threads, uint32_t index, uint32_t name, uint32_t rank)
{
    struct process *process = &threads->processes.items[index];
    if (name != NO_INDEX && rank >= process->rank)
        *process = (struct process){process->pid, name, rank};
}

/* Gives the thread of this id in this process. Sandboxed processes have the same ids at once. */
static uint32_t join(struct threads *threads, int32_t tid, uint32_t process, uint64_t ns)
{
    uint32_t thread = process == NO_INDEX ? NO_INDEX : find_thread(threads, tid);
    bool added;
    struct member *member =
        thread == NO_INDEX
            ? NULL
            : table_intern(&threads->members, &(struct member_key){process, tid}, &added);
    if (!member)
        return NO_INDEX;
    uint32_t current = threads->threads.items[thread].process;
    if (current != NO_INDEX && current != process)
        thread =
            added || member->thread == NO_INDEX ? start_thread(threads, tid, ns) : member->thread;
    member->thread = thread;
    if (thread == NO_INDEX || !start_period(threads, tid, ns, thread))
        return NO_INDEX;
    threads->threads.items[thread].process = process;
    return thread;
}

static uint32_t find_process(struct threads *threads, int32_t pid, uint64_t ns)
{
    struct live_process *live = table_intern(&threads->live_processes, &pid, NULL);
    if (!live)
        return NO_INDEX;
    if (live->is_alive)
        return live->process;
    uint32_t process = (uint32_t)threads->processes.count;
    *live = (struct live_process){pid, true, process};
    return array_append(&threads->processes, (struct process){pid, NO_INDEX, 0}) &&
                   join(threads, pid, process, ns) != NO_INDEX
               ? process
               : NO_INDEX;
}

static bool end_thread(struct threads *threads, int32_t tid, uint64_t ns)
{
    struct live_process *live = table_find(&threads->live_processes, &tid);
    if (live)
        live->is_alive = false;
    uint32_t thread = threads_period_at(threads, tid, UINT64_MAX).thread;
    if (thread == NO_INDEX)
        return true;
    struct member_key key = {threads->threads.items[thread].process, tid};
    struct member *member = table_find(&threads->members, &key);
    if (member)
        member->thread = NO_INDEX;
    return start_period(threads, tid, ns, NO_INDEX);
}

static bool replay_start(struct threads *threads, uint64_t ns, const struct thread_fact *fact)
{
    bool is_thread = fact->kind == FACT_NEW_THREAD;
    uint32_t starter = is_thread ? find_thread(threads, fact->other) : NO_INDEX;
    if ((is_thread && starter == NO_INDEX) || !end_thread(threads, fact->id, ns))
        return false;
    uint32_t thread = start_thread(threads, fact->id, ns);
    if (!name_thread(threads, thread, ns, fact))
        return false;
    if (is_thread) {
        threads->threads.items[thread].starter = starter;
        threads->threads.items[thread].process = threads->threads.items[starter].process;
        return true;
    }
    uint32_t process = find_process(threads, fact->id, ns);
    if (process != NO_INDEX)
        name_process(threads, process, fact->name, PROCESS_NAME_FROM_SYSTEM);
    return process != NO_INDEX;
}

static bool replay(struct threads *threads, uint64_t ns, const struct thread_fact *fact)
{
    uint32_t index;
    switch (fact->kind) {
    case FACT_THREAD:
        index = fact->other == 0
                    ? find_thread(threads, fact->id)
                    : join(threads, fact->id, find_process(threads, fact->other, ns), ns);
        return name_thread(threads, index, ns, fact);
    case FACT_WRITES_FOR:
        /* A mark can name another process, or a pid of another namespace: it only fills a gap. */
        index = find_thread(threads, fact->id);
        return index != NO_INDEX &&
               (threads->threads.items[index].process != NO_INDEX ||
                join(threads, fact->id, find_process(threads, fact->other, ns), ns) != NO_INDEX);
    case FACT_PROCESS:
        index = find_process(threads, fact->id, ns);
        if (index != NO_INDEX)
            name_process(threads, index, fact->name, fact->rank);
        return index != NO_INDEX;
    case FACT_RENAME:
        index = find_thread(threads, fact->id);
        if (index != NO_INDEX &&
            threads_pid_of(threads, &threads->threads.items[index]) == fact->id)
            name_process(threads, threads->threads.items[index].process, fact->name,
                         PROCESS_NAME_FROM_SYSTEM);
        return name_thread(threads, index, ns, fact);
    case FACT_END:
        return end_thread(threads, fact->id, ns + 1);
    default:
        return replay_start(threads, ns, fact);
    }
}

/* A thread is in its starter's process, whichever of them that was learnt of. A starter always has
 * the lower index. */
static void share_processes(struct thread *threads, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        if (threads[i].starter != NO_INDEX && threads[threads[i].starter].process == NO_INDEX)
            threads[threads[i].starter].process = threads[i].process;
    }
    for (size_t i = 0; i < count; i++) {
        if (threads[i].starter != NO_INDEX && threads[i].process == NO_INDEX)
            threads[i].process = threads[threads[i].starter].process;
    }
}

bool threads_resolve(struct threads *threads)
{
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(threads->named); i++)
        ok = add_sighting(threads, &threads->named[i]);
    for (size_t i = 0; ok && i < COUNT_OF(threads->writers); i++)
        ok = add_sighting(threads, &threads->writers[i]);
    ok = ok && sorter_rewind(&threads->facts);
    for (struct sorted_record record; ok && sorter_next(&threads->facts, &record);) {
        struct thread_fact fact;
        memcpy(&fact, record.bytes.data, sizeof fact);
        ok = replay(threads, record.key, &fact);
    }
    ok = ok && !threads->facts.failed;
    sorter_free(&threads->facts);
    share_processes(threads->threads.items, threads->threads.count);
    return ok;
}

struct thread_period threads_period_at(const struct threads *threads, int32_t tid, uint64_t ns)
{
    const struct tid_history *history = table_find(&threads->histories, &tid);
    if (!history || history->periods.count == 0)
        return (struct thread_period){0, UINT64_MAX, NO_INDEX, NO_INDEX};
    const struct period_start *starts = history->periods.items;
    size_t at = 0, past = history->periods.count;
    while (past - at > 1) {
        size_t middle = at + (past - at) / 2;
        if (starts[middle].ns <= ns)
            at = middle;
        else
            past = middle;
    }
    return (struct thread_period){starts[at].ns,
                                  past < history->periods.count ? starts[past].ns : UINT64_MAX,
                                  starts[at].thread, starts[at].name};
}
