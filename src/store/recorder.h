/* The one way for rows to get into the store. It knows no file format: an importer tells it what
 * a file holds, in any order, and gets ids back. Equal things get one id, so memory follows the
 * distinct frames and callstacks, and samples go straight to the store.
 *
 * Every function returns false on failure, which is then in recorder.error. */
#ifndef STORE_RECORDER_H
#define STORE_RECORDER_H

#include "store/records.h"

struct recorder {
    /* Importers may use these. */
    struct error *error;
    struct workers *workers;
    struct string_pool strings; /* bytes as the input has them, so not always valid text */

    /* The rest is private to store/. */
    struct store *store;
    ARRAY(const char *) texts; /* by string: the store's copy, once one was needed */
    struct table mappings;
    struct table frames;
    struct table callstacks;
    struct table processes;
    struct table threads;
    struct table events;
    struct table heaps;
    struct table statistics;
    struct table java_classes;
    struct table java_fields;
    struct table java_labels;
    ARRAY(struct dump) dumps;
    struct dump open_dump; /* the totals of the records since the last dump */
    bool open_dump_has_idle_size;
    bool has_reopened_dump; /* it is dump_records.key */
    struct record_writer dump_records;
    struct record_writer samples;
    uint32_t scratch_count;
    uint64_t heap_total;
    int64_t sample_count;
    int64_t sample_weight;
    int64_t start_ns; /* 0 until there is a time */
    int64_t end_ns;
};

/* `store` is empty. Free the recorder even after a failure. */
bool recorder_init(struct recorder *recorder, struct store *store, struct workers *workers,
                   struct error *error);
void recorder_free(struct recorder *recorder);

/* Writes what had to wait for the end: names, the order of dumps, and statistics. */
bool recorder_finish(struct recorder *recorder);

/* Strings. The keys below hold their ids. Any bytes will do: they are repaired to UTF-8 when a
 * row is written. */

/* The id of "", so that a zeroed key has empty strings. */
enum {
    EMPTY_STRING = 0
};

static inline bool recorder_string(struct recorder *recorder, struct span bytes, uint32_t *id)
{
    *id = string_pool_intern(&recorder->strings, bytes);
    return *id != NO_INDEX;
}

/* The string of a build id's bytes in hex. */
bool recorder_build_id(struct recorder *recorder, struct span bytes, uint32_t *id);

/* A string as valid UTF-8, which lasts as long as the store. NULL if memory runs out. */
const char *recorder_text(struct recorder *recorder, uint32_t string);

/* Processes and threads. Record only those that have profile data. An input that names none has
 * one process and one thread, with UNKNOWN_TASK for the pid and the tid. */

struct process_key {
    uint32_t machine;
    uint32_t pid;
    uint32_t generation; /* any number that tells apart the processes that had this pid */
};

struct thread_key {
    uint32_t process;
    uint32_t tid;
    uint32_t generation; /* the same, within the process */
};

bool recorder_process(struct recorder *recorder, struct process_key key, uint32_t *id);
bool recorder_thread(struct recorder *recorder, struct thread_key key, uint32_t *id);

/* For a thread that turns out to be of another process. Its key still finds it. */
void recorder_move_thread(struct recorder *recorder, uint32_t thread, uint32_t process);

/* Names can come at any time, and the last one wins. A main thread that is given no name takes its
 * process's. */
void recorder_name_process(struct recorder *recorder, uint32_t process, uint32_t name);
void recorder_name_package(struct recorder *recorder, uint32_t process, uint32_t package);
void recorder_name_thread(struct recorder *recorder, uint32_t thread, uint32_t name);

/* Mappings, frames and callstacks. */

/* struct mapping describes the members. */
enum mapping_flags {
    MAPPING_HAS_EXACT_OFFSET = 1 << 0,
    MAPPING_HAS_FILE_OFFSETS = 1 << 1,
    MAPPING_MAY_BE_LOCAL = 1 << 2,
};

struct mapping_key {
    uint64_t start;
    uint64_t end;
    uint64_t start_offset;
    uint64_t exact_offset;
    uint64_t load_bias;
    struct file_identity identity;
    uint64_t flags; /* this wide so that the key has no padding */
    uint32_t path;
    uint32_t build_id; /* from recorder_build_id, or text that is hex already */
};

struct frame_key {
    uint64_t rel_pc;
    uint32_t mapping;
    uint32_t name; /* mangled or not; EMPTY_STRING leaves it to the symbol options */
    uint32_t source_path;
    uint32_t line;
};

/* One of the functions at a frame's address. */
struct frame_line {
    uint32_t function;
    uint32_t source_path;
    uint32_t line;
};

bool recorder_mapping(struct recorder *recorder, const struct mapping_key *key, uint32_t *id);

/* A mapping that is only a path, which may be "", for frames whose mapping is not known. */
bool recorder_placeholder_mapping(struct recorder *recorder, struct span path, uint32_t *id);

bool recorder_frame(struct recorder *recorder, const struct frame_key *key, uint32_t *id);

/* A frame with inlined functions, innermost first. The key's source_path and line are not used. */
bool recorder_inlined_frame(struct recorder *recorder, const struct frame_key *key,
                            const struct frame_line *lines, size_t count, uint32_t *id);

/* `frames` starts at the root. An empty callstack gets NO_INDEX, which no sample may have. One
 * deeper than MAX_CALLSTACK_DEPTH is an error. */
bool recorder_callstack(struct recorder *recorder, const uint32_t *frames, size_t depth,
                        uint32_t *id);

/* Says that recorder_callstack will soon get these frames, so that it need not wait for memory. */
void recorder_expect_callstack(const struct recorder *recorder, const uint32_t *frames,
                               size_t depth);

/* Callstack samples. */

/* struct perf_event describes the members. */
enum event_flags {
    EVENT_IS_CPU_TIME = 1 << 0,
    EVENT_IS_OFF_CPU = 1 << 1,
    EVENT_WEIGHT_IS_OPTIONAL = 1 << 2,
    EVENT_HAS_OWN_RATE = 1 << 3, /* see recorder_add_rate */
};

struct event_key {
    uint64_t period;
    uint64_t frequency; /* samples a second, or 0 */
    uint64_t flags;     /* this wide so that the key has no padding */
    uint32_t name;
    uint32_t unit;
};

/* An event that was sampled at several rates is one event. */
bool recorder_event(struct recorder *recorder, const struct event_key *key, uint32_t *id);

/* For an input that has the rate only in words. They must be valid UTF-8. */
bool recorder_add_rate(struct recorder *recorder, uint32_t event, const char *rate);

/* Samples come in any order, and equal ones need not be added up first. It is an error if a time,
 * a count or a weight is negative, or if all the counts or all the weights pass INT64_MAX. */
bool recorder_sample(struct recorder *recorder, const struct perf_sample *sample);

/* Lets `revise` change the thread of each sample so far. It may record threads and processes. */
typedef bool revise_sample_fn(void *context, struct perf_sample *sample);
bool recorder_revise_samples(struct recorder *recorder, revise_sample_fn *revise, void *context);

/* Heaps. Record a dump's changes or nodes, then the dump, which takes all that came since the
 * dump before. Dumps come in any order. */

struct heap_key {
    uint32_t process;
    uint32_t kind; /* T2P_KIND_HEAP or T2P_KIND_JAVA_HEAP */
    uint32_t name;
};

/* A heap must get a dump. */
bool recorder_heap(struct recorder *recorder, struct heap_key key, uint32_t *id);

const struct heap_key *recorder_heap_key(const struct recorder *recorder, uint32_t heap);

/* Always adds a heap, with the name and the file label of `row`. */
bool recorder_restore_heap(struct recorder *recorder, const struct heap *row, uint32_t *id);

/* Notes that the heap has idle sizes, even if no change that is recorded has one. */
void recorder_expect_idle_size(struct recorder *recorder, uint32_t heap);

/* Each count and size of a change, and the size of a node, must be reserved before it is recorded.
 * False, with no error, if the input's total would pass INT64_MAX: leave that amount out, and no
 * sum that is made later can overflow. */
static inline bool recorder_reserve(struct recorder *recorder, uint64_t amount)
{
    if (amount > INT64_MAX - recorder->heap_total)
        return false;
    recorder->heap_total += amount;
    return true;
}

bool recorder_heap_change(struct recorder *recorder, const struct heap_change *change);
bool recorder_java_node(struct recorder *recorder, const struct java_node *node);

/* Of `dump`, set heap, the times, changed, stands_alone and sampling_interval_bytes. Dumps of one
 * packet time are put in order by `order`, and then as they came. The id counts the dumps from 0
 * as they come, and is dump.records in the store. */
bool recorder_dump(struct recorder *recorder, const struct dump *dump, uint32_t *id);

/* For an input that lists its dumps first: the changes or nodes that follow are added to this one.
 * No dump may be recorded afterwards. */
bool recorder_reopen_dump(struct recorder *recorder, uint32_t id);

/* A recorded dump, whose totals are those of its own records. Until recorder_finish, its times and
 * `changed` may be corrected. The pointer goes stale with the next dump. */
static inline struct dump *recorder_dump_at(const struct recorder *recorder, uint32_t id)
{
    return &recorder->dumps.items[id];
}

/* What is known about the recording. */

/* Widens the time that the recording covers, which always takes in its samples. */
void recorder_cover_time(struct recorder *recorder, int64_t time_ns);

/* Adds to a figure of store/statistics.h, up to INT64_MAX. `process` is NO_INDEX for the whole
 * trace. STAT_PERF_SAMPLES and STAT_PERF_USED are at least the samples that were recorded, so
 * they are needed only where some were left out. */
bool recorder_statistic(struct recorder *recorder, uint32_t process, const char *name,
                        uint64_t amount);

/* `about` is the warning but for its text. One about a process is given "pid 42 (name): " in front,
 * so name the process first. */
bool recorder_warn(struct recorder *recorder, struct warning about, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool recorder_vwarn(struct recorder *recorder, struct warning about, const char *format,
                    va_list arguments) PRINTF_LIKE(3, 0);

/* Adds a row as it is, to a table that the functions above do not number: the symbol and
 * deobfuscation tables, warnings, unwind buckets, contents and inputs.
 * An exported database's mappings, frames, classes and labels are named and distinct already, and
 * come this way too, in place of those functions. Text must be valid UTF-8. `id` may be NULL. */
bool recorder_row(struct recorder *recorder, enum store_table table, const void *row, uint32_t *id);

/* Payloads that an importer cannot handle yet can wait in the store, and not in memory: it adds
 * rows to STORE_DEFERRED_PACKETS, and reads them back by their `order`. */
struct scan recorder_scan_deferred(struct recorder *recorder, uint32_t epoch);

/* A place in the store for an importer's own records, for when a file says what its samples mean
 * only after them. Use records_append, and free it with records_free. */
struct record_writer recorder_scratch(struct recorder *recorder);

/* Reads them back, with records_next. */
struct record_reader recorder_read_scratch(struct recorder *recorder,
                                           struct record_writer *scratch);

#endif
