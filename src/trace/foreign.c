#include "trace/foreign.h"

#include "base/array.h"

#define MAGIC(bytes)                                \
    {                                               \
        (const uint8_t *)(bytes), sizeof(bytes) - 1 \
    }

#define CONVERT_WITH_PPROF "convert it with `pprof -proto PROGRAM FILE >profile.pb.gz`"
#define OLD_PPROF \
    "is a profile in one of pprof's old layouts, as gperftools writes; " CONVERT_WITH_PPROF
#define ART_TRACE \
    "is an ART method trace; open it in Android Studio's profiler or at ui.perfetto.dev"
#define CALLGRIND "is a callgrind profile; open it with `callgrind_annotate` or KCachegrind"
#define CHROME_TRACE \
    "is a Chrome JSON trace, not a Perfetto protobuf trace; open it at ui.perfetto.dev"
#define SYSTRACE \
    "is a systrace text trace, which holds no profile; give the original Perfetto recording"
#define TEXT_FORM                                                                                 \
    "is a trace in protobuf's text form; give the binary original, or encode it with Perfetto's " \
    "`traceconv binary`"

static const struct {
    struct span magic;
    const char *description;
} by_magic[] = {
    {MAGIC("\177ELF"),
     "is an ELF file, not a trace; to name frames from it, give its folder to --symbols"},
    {MAGIC("SQLite format 3"),
     "is an SQLite database, which cannot be read from a pipe or a container; "
     "give the path of the database itself"},
    /* These three reach only the commands that need packets. */
    {MAGIC("JAVA PROFILE 1."), "is an HPROF heap dump, not a Perfetto trace"},
    {MAGIC("PERFILE2"), "is a perf.data file of Linux perf or simpleperf, not a Perfetto trace"},
    {MAGIC("SIMPLEPERF"), "is a simpleperf report, not a Perfetto trace"},
    {MAGIC("2ELIFREP"),
     "is the perf.data file of a big-endian machine; pipe in the text of `perf script`"},
    {MAGIC("PERFFILE"),
     "is a perf.data file from before Linux 3.4; pipe in the text of `perf script`"},
    {MAGIC("*version\n"), ART_TRACE},
    {MAGIC("*version\r\n"), ART_TRACE},
    {MAGIC("SLOW"), ART_TRACE},
    {MAGIC("FLR\0"), "is a Java Flight Recorder file; turn it into folded stacks or pprof with "
                     "async-profiler's `jfrconv`"},
    {MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), OLD_PPROF},
    {MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0"), OLD_PPROF},
    {MAGIC("gmon\1\0\0\0"), "is a gprof profile; read it with `gprof`"},
    {MAGIC("\027\010Dtracing"),
     "is a trace.dat file of trace-cmd; read it with `trace-cmd report`"},
    {MAGIC("\3757zXZ"), "is compressed with xz; unpack it first, or pipe it in from `xz -dc`"},
    {MAGIC("BZh"), "is compressed with bzip2; unpack it first, or pipe it in from `bzip2 -dc`"},
    {MAGIC("7z\274\257\047\034"), "is a 7-Zip archive; unpack it first"},
    {MAGIC("PK\5\6"), "is an empty zip archive"},
};

/* The first row whose start the text has, and whose word it holds. */
static const struct {
    const char *start;
    const char *word;
    const char *description;
} by_text[] = {
    {"{", "\"traceEvents\"", CHROME_TRACE},
    {"{", "\"enhancedTraceVersion\"", CHROME_TRACE},
    {"[", "\"ph\"", CHROME_TRACE},
    {"{", "\"node_fields\"", "is a V8 .heapsnapshot in JSON; open it in Chrome's DevTools"},
    {"{", "\"selfSize\"",
     "is a V8 .heapprofile in JSON; open it in Chrome's DevTools or speedscope"},
    {"{", "\"functionName\"",
     "is a V8 .cpuprofile in JSON; open it in Chrome's DevTools or speedscope"},
    {"{", "speedscope", "is a speedscope profile in JSON; open it at speedscope.app"},
    {"{", "\"stackwalk\"", "is a Firefox profile in JSON; open it at profiler.firefox.com"},
    {"{", "\"preprocessedProfileVersion\"",
     "is a Firefox profile in JSON; open it at profiler.firefox.com"},
    {"packet {", "", TEXT_FORM},
    {"packet:", "", TEXT_FORM},
    {"# tracer:", "", SYSTRACE},
    {"TRACE:", "", SYSTRACE},
    {"heap profile:", "", OLD_PPROF},
    {"--- heapz", "", OLD_PPROF},
    {"--- contention", "", OLD_PPROF},
    {"--- threadz", "", OLD_PPROF},
    {"goroutine profile:", "", "is the text of a Go profile; fetch it again without ?debug="},
    {"heap_v2/", "",
     "is a jemalloc heap profile; turn it into folded stacks with `jeprof --collapsed`"},
    {"Android Native Heap Dump", "",
     "is a dump of malloc debug; read it with Android's native_heapdump_viewer.py"},
    {"# callgrind format", "", CALLGRIND},
    {"version: 1", "creator: callgrind", CALLGRIND},
    {"desc:", "time_unit:", "is a massif profile; read it with `ms_print`"},
    {"#", "# Overhead",
     "is the text of `perf report`; give the perf.data itself, or the text of `perf script`"},
    {"#", "# Children",
     "is the text of `perf report`; give the perf.data itself, or the text of `perf script`"},
    {"Cmdline:", "Event:", "is the text of `simpleperf report`; give the perf.data itself"},
};

const char *foreign_by_magic(struct span head)
{
    for (size_t i = 0; i < COUNT_OF(by_magic); i++) {
        struct span magic = by_magic[i].magic;
        if (head.size >= magic.size && memcmp(head.data, magic.data, magic.size) == 0)
            return by_magic[i].description;
    }
    return NULL;
}

static bool holds(struct span text, const char *word)
{
    for (; text.size > 0; text = span_after(text, 1)) {
        if (span_starts_with(text, word))
            return true;
    }
    return false;
}

const char *foreign_text(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(by_text); i++) {
        if (span_starts_with(text, by_text[i].start) && holds(text, by_text[i].word))
            return by_text[i].description;
    }
    return NULL;
}
