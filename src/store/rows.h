/* The rows of the store's tables, as C structs. A row's id is its position in its table, from 0,
 * and rows refer to each other by id. Text is valid UTF-8, and "" rather than NULL. Times are
 * nanoseconds on the trace's clock. */
#ifndef STORE_ROWS_H
#define STORE_ROWS_H

#include "base/array.h"
#include "base/buffer.h"
#include "java/class_tree.h"
#include "trace_to_text.h"

/* Which file was mapped, on the machine that recorded it. All is 0 if the input does not say. */
struct file_identity {
    uint32_t device_major;
    uint32_t device_minor;
    uint64_t inode;
    uint64_t generation; /* of the inode; may be 0 alone */
    int64_t recorded_ns; /* when the recording began, since that machine's boot */
};

/* A file mapped into a process. Equal mappings of different processes are one row. */
struct mapping {
    const char *path;
    const char *build_id; /* hex; an id of 33 bytes is text already, and is kept as it is */
    uint64_t start;
    uint64_t end;
    uint64_t start_offset; /* where the ELF file begins in the mapped file, as inside an APK */
    uint64_t exact_offset; /* the file offset of `start` */
    uint64_t load_bias;
    bool has_exact_offset; /* Android 10 does not record it */
    /* Its frames' rel_pc is an offset in the mapped file, which the file's load segments turn into
     * an address. */
    bool has_file_offsets;
    /* The input may have been recorded on this machine, so the path is worth a look. */
    bool may_be_local;
    struct file_identity identity; /* only of one that has no build id */
};

struct frame {
    uint32_t mapping;
    uint64_t rel_pc;
    const char *name; /* as the device recorded it: mangled, obfuscated or "" */
    const char *deobfuscated_name;
};

/* One function at a frame's address. A frame's rows are adjacent, innermost function first. */
struct frame_symbol {
    uint32_t frame;
    const char *function; /* the linkage name */
    const char *file;
    uint32_t line;
};

/* One function at an address, from a ModuleSymbols packet. Position 0 is the innermost, and
 * replaces what earlier rows said of that address. */
struct address_symbol {
    uint32_t module;
    uint64_t address;
    uint32_t position;
    const char *function;
    const char *file;
    uint32_t line;
};

struct symbol_module {
    const char *path;
    const char *build_id;
};

/* A DeobfuscationMapping message, undecoded. */
struct deobfuscation_packet {
    struct span message;
};

/* A class of a Java heap graph. */
struct java_class {
    uint32_t process;
    const char *name;
    const char *location; /* the file that it was loaded from */
    const char *deobfuscated_name;
};

/* The pid or tid in an input that has none. It is also that of the kernel's idle task, which has a
 * name. */
enum {
    UNKNOWN_TASK = 0
};

/* Appends "pid 42 (name)". */
void process_describe(struct buffer *out, uint32_t pid, const char *name);

/* A reference field of a Java class. */
struct java_field_row {
    uint32_t process;
    const char *owner; /* the class that declares it */
    const char *name;
    const char *deobfuscated_owner;
    const char *deobfuscated_name;
};

/* A process with profile data or health records. */
struct process {
    uint32_t pid;
    uint32_t machine;
    const char *name;
    const char *package; /* Android's package for its uid */
};

/* A thread with perf samples. */
struct thread {
    uint32_t process;
    uint32_t tid;
    const char *name;
};

/* No stack that a producer records comes near this. */
enum {
    MAX_CALLSTACK_DEPTH = 65536
};

/* Equal callstacks are one row, and none is empty. */
struct callstack {
    struct span frames; /* uint32_t frame ids, root first, possibly unaligned */
};

static inline size_t callstack_depth(const struct callstack *callstack)
{
    return callstack->frames.size / sizeof(uint32_t);
}

static inline uint32_t callstack_frame(const struct callstack *callstack, size_t position)
{
    uint32_t frame;
    memcpy(&frame, callstack->frames.data + position * sizeof frame, sizeof frame);
    return frame;
}

/* Short enough that a whole file name fits any file system. */
enum {
    MAX_FILE_LABEL_BYTES = 160
};

/* Makes a name safe as a part of a file name. */
void file_label_of(struct span name, char label[MAX_FILE_LABEL_BYTES + 1]);

/* A series of dumps: one heap of one process, or that process's Java heap graphs. */
struct heap {
    uint32_t process;
    uint32_t kind;          /* T2P_KIND_HEAP or T2P_KIND_JAVA_HEAP */
    const char *name;       /* "" for a Java heap */
    const char *file_label; /* the name as a part of a file name */
    bool has_idle_size;
};

/* ART's allocation profile has no frees. */
#define ART_HEAP_NAME "com.android.art"

enum {
    DEFAULT_INTERVAL_BYTES = 4096 /* heapprofd's, for a dump that does not give its own */
};

/* Dumps are stored by heap, then by number. All the counts and sizes of one trace add up to no
 * more than INT64_MAX, so no sum of them overflows. */
struct dump {
    uint32_t heap;
    uint32_t number;        /* from 1 in each heap, by timestamp and then by order */
    uint32_t order;         /* its place among all dumps, by packet time */
    int64_t timestamp_ns;   /* of the last allocation or free; it can repeat, or be about 0 */
    int64_t packet_time_ns; /* when the dump was taken */
    uint32_t records;       /* the key of its heap_change or java_node records */
    bool changed;           /* from the dump before */
    bool stands_alone;      /* dump_at_max or Java: its records count from zero */
    int64_t sampling_interval_bytes;
    /* The heap's totals at this dump. */
    int64_t allocated_count;
    int64_t allocated_bytes;
    int64_t live_count;
    int64_t live_bytes;
};

/* What one dump adds to a callstack's counters. A callstack can come several times. */
struct heap_change {
    uint64_t callstack;
    int64_t allocated_count;
    int64_t allocated_bytes;
    int64_t freed_count;
    int64_t freed_bytes;
    int64_t idle_bytes; /* not a running counter: it holds for this dump alone */
};

static inline int64_t heap_change_live_count(const struct heap_change *change)
{
    return change->allocated_count - change->freed_count;
}

static inline int64_t heap_change_live_bytes(const struct heap_change *change)
{
    return change->allocated_bytes - change->freed_bytes;
}

/* How a node of a Java heap's tree is shown. */
struct java_label {
    uint32_t java_class;
    const char *root_type; /* such as "ROOT_JNI_GLOBAL"; "" if it is no root */
    bool is_native;        /* native memory that objects of the class own */
};

/* The units of weights, as pprof spells them. An input can name others, such as "bytes". */
#define UNIT_NANOSECONDS "nanoseconds"
#define UNIT_COUNT "count"

/* What triggered perf samples. Samples of different events never add up. */
struct perf_event {
    const char *name;      /* such as "cpu-clock"; "" if the input does not say */
    const char *rate;      /* such as "100 Hz", or a list of such; "" if unknown */
    bool is_cpu_time;      /* samples stand for time on a CPU, as with a clock or cycles */
    const char *unit;      /* of its samples' weights; "" if they have none */
    uint64_t period;       /* the weight that one sample was meant to have, or 0 */
    bool has_even_weights; /* its samples all weigh the same */
    bool is_off_cpu;       /* its weights are the time that threads were not running */
    /* A count of its samples is as good, so profiles carry the weight only when asked to. */
    bool weight_is_optional;
};

static inline bool perf_event_is_clock(const struct perf_event *event)
{
    return strcmp(event->unit, UNIT_NANOSECONDS) == 0;
}

/* The time of a sample in an input that has no times. */
enum {
    NO_TIME = 0
};

/* One sample with a callstack, or several that the input has added up. Samples are in no
 * particular order. No sum of the counts or of the weights overflows. */
struct perf_sample {
    int64_t time_ns;
    uint32_t callstack;
    uint32_t thread;
    uint32_t event;
    uint32_t cpu;   /* NO_INDEX if it is not known */
    int64_t count;  /* how many samples it stands for */
    int64_t weight; /* of them all, in the event's unit; equal to `count` if there is no unit */
};

#define ALL_KINDS ((uint32_t)(T2P_KIND_HEAP | T2P_KIND_PERF | T2P_KIND_JAVA_HEAP))

struct warning {
    uint32_t process; /* NO_INDEX if it is about the whole trace */
    uint32_t kinds;   /* the t2p_kind bits of the profiles that it concerns */
    bool is_damage;   /* a part of the file was lost, which T2P_STRICT does not accept */
    const char *text;
};

/* A health figure. store/statistics.h lists the names; one that is absent is 0. */
struct statistic {
    uint32_t process; /* NO_INDEX if it is about the whole trace */
    const char *name;
    int64_t value;
};

/* A bar of heapprofd's histogram of unwinding times. It starts where the row before ends. */
struct unwind_bucket {
    uint32_t process;
    int64_t upper_limit_us; /* exclusive; INT64_MAX for the last bar */
    int64_t count;
};

/* How much of the trace is of one type of packet. */
struct content {
    const char *name; /* TracePacket's name for the payload, or "other" */
    int64_t packets;
    int64_t bytes;
};

#define PERFETTO_FORMAT "Perfetto"

/* The format of the input, or of one file in it. */
struct input_format {
    const char *name;
};

/* A payload that waits for the end of its epoch, when all that it refers to is defined. */
struct deferred_packet {
    uint32_t epoch;
    int64_t time_ns;
    uint32_t clock; /* NO_INDEX once the time is on the trace's clock */
    uint32_t payload_field;
    struct span payload;
    int64_t offset;
    int64_t order; /* an epoch's packets are read by this, and then as they came */
};

/* Some of the fixed-size records that share a key. See store/records.h. */
struct chunk {
    uint32_t key;
    struct span records;
};

#endif
