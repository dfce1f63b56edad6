/* Every option of every command. One table serves them all, so that an option can stand before the
 * command's name, and one that belongs to another command is refused as such. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include <stdbool.h>
#include <stdint.h>

/* In the order of --help. */
enum option_id {
    OPTION_BY,
    OPTION_TREE,
    OPTION_CALLERS,
    OPTION_HIDE_RUNTIME,
    OPTION_SORT,
    OPTION_SKIP,
    OPTION_LIMIT,
    OPTION_STACKS,
    OPTION_FAIL_ABOVE,
    OPTION_BASE,
    OPTION_NORMALIZE,
    OPTION_JSON,
    OPTION_CSV,

    OPTION_ALLOC,
    OPTION_PERF,
    OPTION_JAVA_HEAP,
    OPTION_PID,
    OPTION_PROCESS,
    OPTION_HEAP,
    OPTION_DUMP,
    OPTION_TIMESTAMPS,
    OPTION_TID,
    OPTION_THREAD,
    OPTION_EVENT,
    OPTION_FROM,
    OPTION_TO,
    OPTION_FOCUS,
    OPTION_IGNORE,

    OPTION_MERGE,
    OPTION_THREAD_LABELS,
    OPTION_WEIGHTS,
    OPTION_PER_INTERVAL,
    OPTION_DOMINATORS,
    OPTION_NO_ANNOTATIONS,
    OPTION_SAMPLE_NAMES,
    OPTION_FORMAT,
    OPTION_VALUE,

    OPTION_OUTPUT,
    OPTION_OUTPUT_DIR,
    OPTION_PRINT_PATHS,
    OPTION_NO_GZIP,

    OPTION_SYMBOLS,
    OPTION_BREAKPAD,
    OPTION_PROGUARD_MAP,
    OPTION_KALLSYMS,
    OPTION_SYMBOL_PATHS,
    OPTION_NO_AUTO_SYMBOL_PATHS,
    OPTION_NO_AUTO_PROGUARD_MAPS,

    OPTION_DESCRIPTOR,
    OPTION_SKIP_UNKNOWN,
    OPTION_TRUNCATE,
    OPTION_FULL_SORT,

    OPTION_STRICT,
    OPTION_JOBS,
    OPTION_VERBOSE,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
};

/* Sets of options. */
#define OPTION(name) ((uint64_t)1 << OPTION_##name)
#define KIND_OPTIONS (OPTION(ALLOC) | OPTION(PERF) | OPTION(JAVA_HEAP))
#define FILTER_OPTIONS                                                                  \
    (KIND_OPTIONS | OPTION(PID) | OPTION(PROCESS) | OPTION(HEAP) | OPTION(DUMP) |       \
     OPTION(TIMESTAMPS) | OPTION(TID) | OPTION(THREAD) | OPTION(EVENT) | OPTION(FROM) | \
     OPTION(TO))
#define SHAPE_OPTIONS (OPTION(BY) | OPTION(TREE) | OPTION(CALLERS) | OPTION(HIDE_RUNTIME))
#define STACK_OPTIONS (OPTION(FOCUS) | OPTION(IGNORE))
#define NAMING_OPTIONS \
    (OPTION(SYMBOLS) | OPTION(BREAKPAD) | OPTION(PROGUARD_MAP) | OPTION(KALLSYMS))
#define LOADING_OPTIONS (OPTION(STRICT) | OPTION(JOBS))
#define EVERY_COMMAND_OPTIONS (OPTION(QUIET) | OPTION(HELP))

struct option_spec {
    const char *name;
    const char *value; /* what --help calls its value; NULL if it takes none */
    const char *help;
    char letter;
    bool repeats; /* its values add up */
};

extern const struct option_spec option_table[OPTION_COUNT];

#endif
