/* Who had a thread id at a given time: its name and its process. Ids are reused and threads are
 * renamed, and a trace tells of it out of order. So facts are collected while the trace is read,
 * and replayed in time order at its end. */
#ifndef TIMELINE_THREADS_H
#define TIMELINE_THREADS_H

#include "base/string_pool.h"
#include "timeline/sorter.h"

enum {
    MAX_THREAD_NAME_BYTES = 1024 /* a name is cut to this, since every line repeats it */
};

/* A name replaces one of the same or a lower rank. The order is Perfetto's. */
enum thread_name_rank {
    THREAD_NAME_FROM_FTRACE = 1,
    THREAD_NAME_FROM_PROC,
    THREAD_NAME_FROM_CHROME_TYPE,
    THREAD_NAME_FROM_DESCRIPTOR
};

enum process_name_rank {
    PROCESS_NAME_FROM_CHROME_TYPE = 1,
    PROCESS_NAME_FROM_DESCRIPTOR,
    PROCESS_NAME_OF_RENDERER,
    PROCESS_NAME_FROM_SYSTEM
};

struct thread_fact {
    enum thread_fact_kind {
        FACT_THREAD,      /* `id` has the name, and is in process `other` unless that is 0 */
        FACT_WRITES_FOR,  /* `id` wrote an atrace mark for process `other` */
        FACT_PROCESS,     /* process `id` has the name */
        FACT_NEW_THREAD,  /* thread `other` started thread `id` */
        FACT_NEW_PROCESS, /* `id` was started */
        FACT_RENAME,      /* `id` took the name, and so did its process if it is the main thread */
        FACT_END
    } kind;
    int32_t id;
    int32_t other;
    uint32_t rank;
    uint32_t name; /* threads_add_fact sets it */
};

/* Names are indexes of threads.names, or NO_INDEX. */
struct thread {
    int32_t tid;
    uint32_t process; /* or NO_INDEX */
    uint32_t name;    /* its last */
    uint32_t rank;
    uint32_t starter; /* a thread of the same process, or NO_INDEX */
};

struct process {
    int32_t pid;
    uint32_t name;
    uint32_t rank;
};

/* The scheduler names a thread at every switch. Of a stretch of equal sightings, only the first and
 * the last become facts. */
struct sighting {
    int32_t tid; /* 0 while it is unused */
    int32_t pid;
    uint32_t name_size;
    uint8_t name[16];
    uint64_t first_ns, last_ns;
};

/* Only within about 17 s, so that an id's later owners do not hide this one. */
static inline bool sightings_can_join(uint64_t a_ns, uint64_t b_ns)
{
    return (a_ns ^ b_ns) >> 34 == 0;
}

struct threads {
    struct string_pool names; /* as the trace has them: any bytes */
    struct sorter facts;
    struct sighting named[1 << 13], writers[1 << 10];

    ARRAY(struct thread) threads;
    ARRAY(struct process) processes;
    struct table histories; /* by tid */
    struct table live_processes;
    struct table members; /* by process and tid */
};

void threads_init(struct threads *threads, size_t sort_bytes, struct workers *workers,
                  struct error *error);
void threads_free(struct threads *threads);

/* NO_INDEX if memory runs out. */
uint32_t threads_intern_name(struct threads *threads, struct span name);

/* `name` may be absent. */
bool threads_add_fact(struct threads *threads, uint64_t ns, struct thread_fact fact,
                      struct span name);

/* Quick ways to add a FACT_THREAD with a name from ftrace, and a FACT_WRITES_FOR. */
bool threads_see_name(struct threads *threads, uint64_t ns, int32_t tid, struct span name);
bool threads_see_writer(struct threads *threads, uint64_t ns, int32_t tid, int32_t pid);

/* Ends the adding, and fills `threads` and `processes`. */
bool threads_resolve(struct threads *threads);

/* What holds for a thread id from `from_ns` up to, but not including, `until_ns`. */
struct thread_period {
    uint64_t from_ns, until_ns;
    uint32_t thread; /* NO_INDEX if nothing is known */
    uint32_t name;   /* at that time */
};

struct thread_period threads_period_at(const struct threads *threads, int32_t tid, uint64_t ns);

/* 0 if it is not known. */
static inline int32_t threads_pid_of(const struct threads *threads, const struct thread *thread)
{
    return thread->process == NO_INDEX ? 0 : threads->processes.items[thread->process].pid;
}

#endif
