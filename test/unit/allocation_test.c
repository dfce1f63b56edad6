/* Fails each allocation of a conversion in turn, most dependencies' included. The converter must
 * report that memory ran out, or give what it gives when nothing fails. LeakSanitizer, in
 * `make check-asan`, finds what these paths leak. */
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "database/export.h"
#include "lib/converter.h"
#include "support/conversion_fixture.h"

/* The allocators that ours stand in front of: the sanitizer's where there is one, else glibc's. */
#define DECLARE_ALLOCATOR(name, ...)                               \
    void *__interceptor_##name(__VA_ARGS__) __attribute__((weak)); \
    void *__libc_##name(__VA_ARGS__)
DECLARE_ALLOCATOR(malloc, size_t size);
DECLARE_ALLOCATOR(calloc, size_t count, size_t size);
DECLARE_ALLOCATOR(realloc, void *block, size_t size);
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

/* The loader allocates before the sanitizer is ready. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

/* LeakSanitizer excuses the loader's blocks by the caller of malloc, which our own malloc hides. */
const char *__lsan_default_suppressions(void)
{
    return "leak:ld-linux";
}

static size_t countdown; /* the allocation that brings it to 0 fails */
static bool spares_sqlite, is_in_sqlite;

/* These exit, crash or report a damaged file when memory runs out, as libtrace_to_text(3) says. */
static bool caller_cannot_cope(void)
{
    void *frames[8];
    int count = backtrace(frames, COUNT_OF(frames));
    char **names = backtrace_symbols(frames, count);
    bool found = false;
    for (int i = 0; i < count; i++)
        found |= strstr(names[i], "/libarchive.") || strstr(names[i], "/libdw.") ||
                 strstr(names[i], "/libelf.");
    free(names);
    return found;
}

UNCHECKED static bool fails_now(void)
{
    if (countdown == 0 || (spares_sqlite && is_in_sqlite) || --countdown > 0 ||
        caller_cannot_cope())
        return false;
    errno = ENOMEM;
    return true;
}

UNCHECKED void *malloc(size_t size)
{
    return fails_now() ? NULL : REAL(malloc)(size);
}

UNCHECKED void *calloc(size_t nmemb, size_t size)
{
    return fails_now() ? NULL : REAL(calloc)(nmemb, size);
}

UNCHECKED void *realloc(void *ptr, size_t size)
{
    return fails_now() ? NULL : REAL(realloc)(ptr, size);
}

/* The sanitizer's own would not come through malloc. */
char *strdup(const char *s)
{
    size_t size = strlen(s) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, s, size) : NULL;
}

/* SQLite makes thousands of allocations, much the same for any trace, so most tests spare them. */
static sqlite3_mem_methods sqlite_allocator;

static void *allocate_for_sqlite(int size)
{
    is_in_sqlite = true;
    void *block = sqlite_allocator.xMalloc(size);
    is_in_sqlite = false;
    return block;
}

static int watch_sqlite(void **state)
{
    (void)state;
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_allocator);
    sqlite3_mem_methods watched = sqlite_allocator;
    watched.xMalloc = allocate_for_sqlite;
    return sqlite3_config(SQLITE_CONFIG_MALLOC, &watched);
}

static int lowest_free_descriptor(void)
{
    int descriptor = open(".", O_RDONLY);
    close(descriptor);
    return descriptor;
}

/* Loads the file `database` if there is one, else the trace, which holds the same. */
static void fail_each_allocation_of(const char *database, struct span trace,
                                    struct t2p_options *options)
{
    options->jobs = 1;
    struct buffer right = {0}, got = {0};
    assert_int_equal(conversion_run(trace, options, &right), T2P_OK);
    assert_non_null(buffer_room(&got, 2 * right.size + 4096)); /* so that it never allocates */
    int free_descriptor = lowest_free_descriptor();

    size_t refusals = 0;
    for (size_t nth = 1, left = 0; left == 0; nth++) {
        got.size = 0;
        countdown = nth;
        struct t2p_converter *converter = t2p_converter_create(options);
        enum t2p_status status = !converter ? T2P_ERROR_NO_MEMORY
                                 : database ? t2p_converter_load_database(converter, database)
                                            : conversion_load(converter, trace);
        bool is_loaded = status == T2P_OK;
        if (is_loaded)
            status = conversion_append(converter, &got);
        left = countdown;
        countdown = 0;

        refusals += status == T2P_ERROR_NO_MEMORY;
        if (is_loaded && status == T2P_ERROR_NO_MEMORY) {
            got.size = 0;
            status = conversion_append(converter, &got); /* a write can be tried again */
        }
        if (status != T2P_OK && (is_loaded || status != T2P_ERROR_NO_MEMORY))
            fail_msg("allocation %zu: %s", nth, t2p_converter_error(converter));
        if (status == T2P_OK && !span_equals(buffer_span(&got), buffer_span(&right)))
            fail_msg("allocation %zu: a wrong result, which starts: %.300s", nth,
                     buffer_text(&got));
        t2p_converter_destroy(converter);
        assert_int_equal(lowest_free_descriptor(), free_descriptor);
    }
    assert_true(refusals > 50);
    buffer_free(&right);
    buffer_free(&got);
}

static void fail_each_allocation(struct span trace, struct t2p_options *options)
{
    fail_each_allocation_of(NULL, trace, options);
}

static struct span seed(struct inputs *inputs, const char *name)
{
    return input_testdata(inputs, arena_printf(&inputs->bytes, "../test/fuzz/seeds/%s", name));
}

static void sqlite_runs_out(void **state)
{
    spares_sqlite = false;
    fail_each_allocation(seed(*state, "trace/moving-peak"), OPTIONS());
}

static void heap_dumps(void **state)
{
    struct inputs *inputs = *state;
    spares_sqlite = true;
    fail_each_allocation(inputs->trace, OPTIONS());
    fail_each_allocation(seed(inputs, "trace/moving-peak"),
                         OPTIONS(.flags = T2P_PER_INTERVAL | T2P_FOLDED));
}

static void perf_samples(void **state)
{
    spares_sqlite = true;
    fail_each_allocation(seed(*state, "trace/perf-samples"),
                         OPTIONS(.flags = T2P_MERGE | T2P_THREAD_LABELS));
    fail_each_allocation(seed(*state, "trace/counters"), OPTIONS(.event = "*"));
    fail_each_allocation(seed(*state, "trace/tasks"), OPTIONS());
}

static void java_heaps_and_names_in_the_trace(void **state)
{
    struct inputs *inputs = *state;
    spares_sqlite = true;
    struct t2p_proguard_map map = {.path = "test/fuzz/seeds/proguard/mapping.txt"};
    fail_each_allocation(JOINED(inputs, seed(inputs, "trace/java-heap"),
                                seed(inputs, "trace/obfuscated"),
                                seed(inputs, "trace/symbols-after")),
                         OPTIONS(.proguard_maps = &map, .proguard_map_count = 1));
}

static void containers_and_damage(void **state)
{
    struct inputs *inputs = *state;
    spares_sqlite = true;
    struct span trace = seed(inputs, "trace/moving-peak");
    struct span tar = ARCHIVE(inputs, "pax", {"cut", bytes_before(trace, trace.size - 3)});
    fail_each_allocation(input_gzip(inputs, input_zstd(inputs, tar)), OPTIONS());
    fail_each_allocation(ARCHIVE(inputs, "zip", {"trace", trace}, {"notes", LITERAL("text")}),
                         OPTIONS());
}

static void symbol_files(void **state)
{
    spares_sqlite = true;
    const char *elf = "testdata/symbols", *breakpad = "test/fuzz/seeds/breakpad";
    fail_each_allocation(input_testdata(*state, "demo-stripped.pftrace"),
                         OPTIONS(.symbol_dirs = &elf, .symbol_dir_count = 1,
                                 .breakpad_dirs = &breakpad, .breakpad_dir_count = 1,
                                 .kallsyms = "test/fuzz/seeds/kallsyms/kallsyms"));
}

static void exported_database(void **state)
{
    struct inputs inputs = {0};
    struct span trace =
        JOINED(&inputs, seed(&inputs, "trace/java-heap"), seed(&inputs, "trace/stack-samples"),
               seed(&inputs, "trace/symbols-after"));
    const char *path = naming_write(*state, "trace.db", "");
    struct t2p_converter *converter = t2p_converter_create(NULL);
    struct error *error = &converter->error;
    struct database database = {0};
    assert_true(
        converter_read(converter, (struct byte_input){byte_source_read,
                                                      &(struct byte_source){.left = trace}}) &&
        converter_filter_rows(converter) && database_create(&database, path, path, error) &&
        database_rows_write(&database, &converter->filtered, ALL_DATABASE_TABLES, error) &&
        database_commit(&database, error));
    database_free(&database);
    t2p_converter_destroy(converter);

    spares_sqlite = true;
    fail_each_allocation_of(path, trace, OPTIONS());
    arena_free(&inputs.bytes);
}

/* NOLINTNEXTLINE(misc-no-recursion): an answer is only a few levels deep */
static void append_value(struct buffer *out, const struct t2p_value *value)
{
    buffer_printf(out, "%s=%s{", value->key, value->text ? value->text : "");
    for (size_t i = 0; i < value->count; i++)
        append_value(out, &value->items[i]);
    buffer_append_text(out, "}");
}

static void an_answer_is_whole_or_has_failed(void **state)
{
    struct t2p_converter *converter = t2p_converter_create(OPTIONS(.jobs = 1));
    assert_int_equal(conversion_load(converter, seed(*state, "trace/moving-peak")), T2P_OK);
    struct t2p_question question = {sizeof question, "diff", T2P_TREE | T2P_NORMALIZE,
                                    .fail_above = "0"};
    struct buffer texts[2] = {0}; /* with no failure, and with one */
    for (size_t nth = 0, left = 0; left == 0; nth++) {
        countdown = nth;
        struct t2p_answer *answer = t2p_converter_ask(converter, &question);
        left = countdown;
        countdown = 0;
        if (answer && answer->status == T2P_OK) {
            texts[1].size = 0;
            append_value(&texts[nth > 0], answer->value);
            assert_string_equal(buffer_text(&texts[nth > 0]), buffer_text(&texts[0]));
        } else if (answer) {
            assert_int_equal(answer->status, T2P_ERROR_NO_MEMORY);
            assert_int_equal(answer->verdict, T2P_UNDECIDED);
        }
        t2p_answer_destroy(answer);
    }
    assert_non_null(strstr(buffer_text(&texts[0]), "live_bytes"));
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    t2p_converter_destroy(converter);
}

static void files_appear_all_or_none(void **state)
{
    struct naming *naming = *state;
    struct inputs inputs = {0};
    struct t2p_converter *converter = t2p_converter_create(OPTIONS(.jobs = 1));
    assert_int_equal(conversion_load(converter, seed(&inputs, "trace/moving-peak")), T2P_OK);
    const char *listing = "cksum $(ls -A) </dev/null && rm -f *";
    assert_int_equal(t2p_converter_write_files(converter, naming->folder), T2P_OK);
    const char *right = naming_run(naming, "%s", listing);

    spares_sqlite = false;
    for (size_t nth = 1, left = 0; left == 0; nth++) {
        countdown = nth;
        enum t2p_status status = t2p_converter_write_files(converter, naming->folder);
        left = countdown;
        countdown = 0;
        if (status == T2P_OK) {
            assert_string_equal(naming_run(naming, "%s", listing), right);
        } else {
            assert_int_equal(status, T2P_ERROR_NO_MEMORY);
            assert_string_equal(naming_run(naming, "ls -A"), "");
        }
    }
    t2p_converter_destroy(converter);
    arena_free(&inputs.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INPUT_TEST(sqlite_runs_out),
        INPUT_TEST(heap_dumps),
        INPUT_TEST(perf_samples),
        INPUT_TEST(java_heaps_and_names_in_the_trace),
        INPUT_TEST(containers_and_damage),
        NAMING_TEST(files_appear_all_or_none),
        INPUT_TEST(symbol_files),
        NAMING_TEST(exported_database),
        INPUT_TEST(an_answer_is_whole_or_has_failed),
    };
    return cmocka_run_group_tests(tests, watch_sqlite, NULL);
}
