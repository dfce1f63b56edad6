#include "cli/option_table.h"

#include <stddef.h>

_Static_assert(OPTION_COUNT <= 64, "a set of options is one uint64_t");

const struct option_spec option_table[OPTION_COUNT] = {
    [OPTION_BY] = {"by", "WHAT", .help = "site, function, library, thread or process"},
    [OPTION_TREE] = {"tree", .help = "show a pruned top-down tree"},
    [OPTION_SKIP] = {"skip", "REGEX", "look past these functions for a site", .repeats = true},
    [OPTION_LIMIT] = {"limit", "N", .help = "show at most N rows of each table; 0 is all"},
    [OPTION_FAIL_ABOVE] = {"fail-above", "RATE", .help = "exit 3 if a leak grows faster than RATE"},
    [OPTION_BASE] = {"base", "WHICH", .help = "compare with this dump: first, last, peak or N"},
    [OPTION_JSON] = {"json", .help = "print JSON"},
    [OPTION_CSV] = {"csv", .help = "print CSV"},

    [OPTION_ALLOC] = {"alloc", .help = "only heapprofd's dumps"},
    [OPTION_PERF] = {"perf", .help = "only traced_perf's samples"},
    [OPTION_JAVA_HEAP] = {"java-heap", .help = "only Java heap graphs"},
    [OPTION_PID] = {"pid", "N,...", "only these processes", .repeats = true},
    [OPTION_PROCESS] = {"process", "NAME", .help = "only processes of this name; * and ? work"},
    [OPTION_HEAP] = {"heap", "NAME", .help = "only this heap, such as libc.malloc"},
    [OPTION_DUMP] = {"dump", "WHICH", .help = "only the first, last, peak or Nth dump"},
    [OPTION_TIMESTAMPS] = {"timestamps", "NS,...", "only the dumps with these times",
                           .repeats = true},
    [OPTION_TID] = {"tid", "N,...", "only the samples of these threads", .repeats = true},
    [OPTION_THREAD] = {"thread", "NAME", .help = "only the samples of threads of this name"},
    [OPTION_FROM] = {"from", "TIME", .help = "only samples and dumps from TIME on, such as 2.5s"},
    [OPTION_TO] = {"to", "TIME", .help = "only samples and dumps before TIME"},
    [OPTION_FOCUS] = {"focus", "REGEX", .help = "only stacks with a frame that matches"},
    [OPTION_IGNORE] = {"ignore", "REGEX", .help = "only stacks with no frame that matches"},

    [OPTION_MERGE] = {"merge", .help = "one profile of all processes' perf samples"},
    [OPTION_THREAD_LABELS] = {"thread-labels", .help = "keep threads apart, for pprof -tagfocus"},
    [OPTION_PER_INTERVAL] = {"per-interval", .help = "write what each dump added"},
    [OPTION_DOMINATORS] = {"dominators", .help = "put each Java object under what retains it"},
    [OPTION_NO_ANNOTATIONS] = {"no-annotations", .help = "leave out [jit] and ART's other tags"},
    [OPTION_SAMPLE_NAMES] = {"sample-names", "STYLE",
                             .help = "perfetto, or go for inuse_space and so on"},
    [OPTION_FORMAT] = {"format", "FORMAT", .help = "pprof, or folded for flame graph tools"},
    [OPTION_VALUE] = {"value", "TYPE", .help = "the sample type to use, such as alloc_space"},

    [OPTION_OUTPUT] = {"output", "FILE", "write to FILE; - is standard output", .letter = 'o'},
    [OPTION_OUTPUT_DIR] = {"output-dir", "DIR",
                           .help = "write into DIR, not a new temporary folder"},
    [OPTION_PRINT_PATHS] = {"print-paths", .help = "print only the paths of the files"},
    [OPTION_NO_GZIP] = {"no-gzip", .help = "do not compress"},

    [OPTION_SYMBOLS] = {"symbols", "DIR", "name frames from the ELF files under DIR",
                        .repeats = true},
    [OPTION_BREAKPAD] = {"breakpad", "DIR", "name frames from Breakpad files in DIR",
                         .repeats = true},
    [OPTION_PROGUARD_MAP] = {"proguard-map", "[PKG=]FILE", "apply an R8 or ProGuard map",
                             .repeats = true},
    [OPTION_KALLSYMS] = {"kallsyms", "FILE", .help = "name kernel frames from a saved kallsyms"},
    [OPTION_SYMBOL_PATHS] = {"symbol-paths", "DIR,...", "the same as --symbols for each DIR",
                             .repeats = true},
    [OPTION_NO_AUTO_SYMBOL_PATHS] = {"no-auto-symbol-paths",
                                     .help = "look only where told to for symbols"},
    [OPTION_NO_AUTO_PROGUARD_MAPS] = {"no-auto-proguard-maps",
                                      .help = "look only where told to for maps"},

    [OPTION_STRICT] = {"strict", .help = "fail on a damaged trace"},
    [OPTION_JOBS] = {"jobs", "N", "use at most N threads", .letter = 'j'},
    [OPTION_VERBOSE] = {"verbose", .help = "say what is written"},
    [OPTION_HELP] = {"help", .help = "show this help", .letter = 'h'},
    [OPTION_VERSION] = {"version", .help = "show the version", .letter = 'v'},
};
