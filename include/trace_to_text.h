/* libtrace_to_text: turns traces into pprof profiles, and answers questions about them.
 *
 * Create a converter, load one trace into it, then write its profiles or ask it questions. The
 * library never prints, never exits and keeps no global state. One thread at a time may use a
 * converter; different converters are independent. Paths are bytes, and all other text is UTF-8.
 * A callback must return, and must not use the converter that called it.
 *
 * Later releases add functions, enum values and fields at the end of structs, and change
 * nothing else. Take a status that you do not know as a failure. Messages may be reworded. */
#ifndef TRACE_TO_TEXT_H
#define TRACE_TO_TEXT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define T2P_VERSION "1.1.0"
#define T2P_VERSION_NUMBER 10100 /* major * 10000 + minor * 100 + patch */

/* The version of the library that is running, which may be later than T2P_VERSION. */
const char *t2p_version(void);

enum t2p_status {
    T2P_OK = 0,
    T2P_ERROR_USAGE = 1,      /* a wrong option, or calls in the wrong order */
    T2P_ERROR_NO_MEMORY = 2,  /* an allocation failed */
    T2P_ERROR_IO = 3,         /* a read or a write failed */
    T2P_ERROR_BAD_INPUT = 4,  /* not a trace, or damaged beyond trust */
    T2P_ERROR_LIMIT = 5,      /* the input is past a limit that the manual states */
    T2P_ERROR_NO_PROFILE = 6, /* the trace holds no profile that the options select */
    T2P_ERROR_CANCELLED = 7,  /* a callback asked to stop */

    /* Never returned. It fixes the type's size, and lets it hold later values in C++. */
    T2P_STATUS_RESERVED = 0x7fffffff
};

/* Kinds of profile. They are bits, so that options can name several. */
enum t2p_kind {
    T2P_KIND_HEAP = 1,     /* heapprofd's allocations */
    T2P_KIND_PERF = 2,     /* callstack samples, of any profiler */
    T2P_KIND_JAVA_HEAP = 4 /* ART's heap graphs */
};

enum t2p_flag {
    T2P_NO_ANNOTATIONS = 1 << 0,  /* leave out " [jit]" and the other ART tags */
    T2P_NO_GZIP = 1 << 1,         /* write pprof files uncompressed */
    T2P_GO_SAMPLE_NAMES = 1 << 2, /* alloc_objects, inuse_objects, alloc_space, inuse_space */
    T2P_STRICT = 1 << 3,          /* fail on a damaged trace instead of saving what is whole */
    T2P_THREAD_LABELS = 1 << 4,   /* keep the threads of perf samples apart, as labels */
    T2P_MERGE = 1 << 5,           /* one perf profile, with a root frame for each process */
    T2P_PER_INTERVAL = 1 << 6,    /* what each heap dump added to the one before */
    T2P_FOLDED = 1 << 7,          /* write folded stacks instead of pprof */
    T2P_FROM_RELATIVE = 1 << 8,   /* from_ns counts from the start of the trace */
    T2P_TO_RELATIVE = 1 << 9,     /* to_ns counts from the start of the trace */
    T2P_TIMED_DUMPS = 1 << 10,    /* from_ns and to_ns select dumps too, by when they were taken */
    T2P_DOMINATORS = 1 << 11,     /* a Java heap's dominator tree, not its shortest paths */
    T2P_QUESTIONS_ONLY = 1 << 12, /* select no profiles to write, so that any trace loads */
    T2P_WEIGHTS = 1 << 13         /* give perf profiles their weights even where a count would do */
};

/* Values of t2p_options.dump beside a dump's own number, which counts from 1. */
enum t2p_dump {
    T2P_DUMP_ALL = 0,
    T2P_DUMP_LAST = -1,
    T2P_DUMP_PEAK = -2, /* the first with the most live bytes */
    T2P_DUMP_FIRST = -3 /* like the other two, among those from from_ns to to_ns */
};

/* An R8 or ProGuard map. A NULL package applies it to every frame and class. */
struct t2p_proguard_map {
    const char *package;
    const char *path;
};

/* Fills `buffer` with 1 to `size` bytes and returns how many. Returns 0 at the end of the
 * input, and -1 with errno set on failure. No failure is retried, not even EINTR.
 * ECANCELED ends the call with T2P_ERROR_CANCELLED. */
typedef ptrdiff_t t2p_read_fn(void *context, void *buffer, size_t size);

/* Takes all `size` bytes and returns 0, or fails as a t2p_read_fn does. */
typedef int t2p_write_fn(void *context, const void *data, size_t size);

/* Called often by t2p_converter_write_files, possibly on several threads at once. `done` of
 * `total` profiles are complete. Returning anything but 0 cancels the work. */
typedef int t2p_progress_fn(void *context, size_t done, size_t total);

/* Zero the struct, set struct_size, then set what you need: zero is always the default.
 * The converter copies the struct, but whatever it points to must outlive the converter. */
struct t2p_options {
    size_t struct_size; /* sizeof(struct t2p_options) */
    uint32_t flags;     /* t2p_flag bits */
    uint32_t kinds;     /* t2p_kind bits; 0 is every kind, those of later releases too */

    /* Filters. A profile must pass all that are set. */
    const uint32_t *pids;
    size_t pid_count;
    const char *process; /* a process's name or the part after its last slash, or a glob for it */
    const char *heap;    /* selects heapprofd's heaps only */
    /* These two select heap and Java dumps only. */
    const int64_t *timestamps_ns;
    size_t timestamp_count;
    int64_t dump; /* a number or a t2p_dump */
    /* These select perf samples only. */
    const uint32_t *tids;
    size_t tid_count;
    const char *thread;
    const int64_t *from_ns; /* the first moment to keep */
    const int64_t *to_ns;   /* the first moment to leave out */

    const char *value; /* with T2P_FOLDED, the sample type to write */

    /* Where frames get their names. The library reads no environment variable for these. */
    const char *const *symbol_dirs; /* searched to any depth for ELF files, by build id */
    size_t symbol_dir_count;
    const char *const *symbol_roots; /* only tried at the paths that a mapping suggests */
    size_t symbol_root_count;
    const char *const *breakpad_dirs;
    size_t breakpad_dir_count;
    const struct t2p_proguard_map *proguard_maps;
    size_t proguard_map_count;
    const char *kallsyms; /* the path of a saved /proc/kallsyms */

    size_t jobs; /* the most threads to use, the caller's included; 0 is one for each core */
    t2p_progress_fn *progress;
    void *progress_context;

    /* Since 1.1. POSIX extended regular expressions for a function, a source file or a library. */
    const char *focus;  /* keep only the stacks with a frame that matches */
    const char *ignore; /* leave out the stacks with a frame that matches */

    const char *event; /* only the perf samples of this event, such as "cpu-clock" */
    /* perf's build-id cache, such as "/home/me/.debug". With it, a perf.data is also named from the
     * files of this machine that have its build ids. */
    const char *build_id_cache;
};

/* Describes one profile. It lasts as long as its converter. Later releases may make it longer. */
struct t2p_profile {
    uint32_t kind;         /* one t2p_kind */
    uint32_t pid;          /* 0 for a merged profile */
    const char *process;   /* "" if the trace does not name it */
    const char *heap;      /* "" unless the kind is T2P_KIND_HEAP */
    const char *file_name; /* unique, and safe to use in a folder */
    int64_t timestamp_ns;  /* the dump's time on the trace's clock; 0 for perf */
    uint32_t dump;         /* the dump's number; 0 for perf */
    const char *event;     /* since 1.1: what triggered perf samples; "" if unknown or for a heap */
};

struct t2p_converter;

/* Returns NULL if memory runs out. `options` may be NULL. A wrong option fails the load. */
struct t2p_converter *t2p_converter_create(const struct t2p_options *options);

/* Frees the converter and all that it returned. Accepts NULL. */
void t2p_converter_destroy(struct t2p_converter *converter);

/* Reads a whole trace in one pass, calling `read` on this thread. A converter loads once. */
enum t2p_status t2p_converter_load(struct t2p_converter *converter, t2p_read_fn *read,
                                   void *context);

/* Loads a file that `trace_to_text export-db` wrote, in place of a trace. */
enum t2p_status t2p_converter_load_database(struct t2p_converter *converter, const char *path);

/* Why the last load or write failed, or "". The next one overwrites it. Like warnings, it may
 * quote names from the trace: escape control characters before showing it on a terminal. */
const char *t2p_converter_error(const struct t2p_converter *converter);

/* What the user should know about the trace, or NULL past the last warning. A load that
 * failed can leave warnings too. */
const char *t2p_converter_warning(const struct t2p_converter *converter, size_t index);

/* At least 1 after a load that succeeded, unless it was T2P_QUESTIONS_ONLY, and 0 otherwise. */
size_t t2p_converter_profile_count(const struct t2p_converter *converter);

/* Returns NULL past the last profile. */
const struct t2p_profile *t2p_converter_profile(const struct t2p_converter *converter,
                                                size_t index);

/* Writes one profile. `write` is called in order and never twice at once, but not always on
 * this thread. Profiles can be written in any order, and again after a failure; rising order is
 * the fastest. */
enum t2p_status t2p_converter_write(struct t2p_converter *converter, size_t index,
                                    t2p_write_fn *write, void *context);

/* Writes every profile under its file name into `directory`, which must exist. The files
 * appear only once all of them are complete, and replace those of the same names. */
enum t2p_status t2p_converter_write_files(struct t2p_converter *converter, const char *directory);

enum t2p_question_flag {
    T2P_AS_JSON = 1 << 0,   /* answer with JSON text in place of values */
    T2P_AS_TABLES = 1 << 1, /* or with tables for a terminal */
    T2P_TREE = 1 << 2,
    T2P_HIDE_RUNTIME = 1 << 3,
    T2P_SORT_TOTAL = 1 << 4,
    T2P_NORMALIZE = 1 << 5
};

/* Zero the struct, set struct_size and the command, then set what you need. The flags and the other
 * members mean what the command's options of the same names do. Nothing is kept after the call. */
struct t2p_question {
    size_t struct_size;  /* sizeof(struct t2p_question) */
    const char *command; /* "info", "top", "leaks", "diff" or "why" */
    uint32_t flags;      /* t2p_question_flag bits */
    /* Its filters and its value apply to this question. NULL means the converter's own. */
    const struct t2p_options *filters;
    size_t limit; /* 0 is the command's default, and SIZE_MAX is all rows */
    const char *fail_above;
    const char *const *skips;
    size_t skip_count;
    const char *by;
    const char *callers;
    const char *class_name; /* for why */
    size_t stacks;          /* for leaks; 0 is none, and SIZE_MAX is all */

    /* For diff. */
    struct t2p_converter *before; /* holds the earlier trace; NULL compares two dumps of one */
    const char *before_name;      /* what to call the two traces; either may be NULL */
    const char *after_name;
    int64_t base;        /* the dump before: a number or a t2p_dump */
    t2p_write_fn *write; /* if it is set, it gets a pprof profile of the difference */
    void *write_context;
};

enum t2p_verdict {
    T2P_NO_VERDICT = 0, /* the question has no fail_above */
    T2P_PASSED = 1,
    T2P_UNDECIDED = 2, /* the trace cannot tell, or the question failed */
    T2P_TRIPPED = 3
};

/* A part of an answer. It has the keys and the shape of the command's JSON. */
struct t2p_value {
    const char *key;  /* in its object; "" in an array */
    const char *text; /* any string, number or truth; NULL for null, an array or an object */
    int64_t integer;  /* a number or a timestamp; 1 for true */
    double real;
    size_t count; /* of the items of an array or an object */
    const struct t2p_value *items;
};

/* It does not depend on its converter. Later releases may make it longer. */
struct t2p_answer {
    enum t2p_status status;
    uint32_t verdict;   /* a t2p_verdict */
    const char *reason; /* why the question failed, or else why the gate did not pass, or "" */
    const char *const *warnings;
    size_t warning_count;
    const struct t2p_value *value; /* an object; NULL after a failure, or with T2P_AS_ flags */
    const char *text;              /* with those flags; otherwise "" */
    const char *hint;              /* how to get better tables, or "" */
};

/* Asks about the trace that the converter has read, any number of times. Returns NULL if memory
 * runs out at once; any other failure is the answer's status. */
struct t2p_answer *t2p_converter_ask(struct t2p_converter *converter,
                                     const struct t2p_question *question);

/* Frees the answer and all that it points to. Accepts NULL. */
void t2p_answer_destroy(struct t2p_answer *answer);

/* Follows keys and indexes from `value`, as in "heaps/0/leaks/0/function". Returns NULL if there is
 * nothing there, or if `value` is NULL. */
const struct t2p_value *t2p_value_find(const struct t2p_value *value, const char *path);

#ifdef __cplusplus
}
#endif

#endif
