/* Converters side by side, and one converter on many threads. `make check-clang` runs this too. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/wire.h"
#include "support/conversion_fixture.h"
#include "trace.pb.h"

enum {
    MANY_THREADS = 8
};

/* glibc guards its time zone and its locales with locks that ThreadSanitizer cannot see. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libc.so.6";
}

static const char *const symbol_dir = "testdata/symbols";

struct conversion {
    struct span trace;
    const struct t2p_options *options;
    pthread_barrier_t *start;
    enum t2p_status status;
    struct buffer out;
};

static void *convert(void *argument)
{
    struct conversion *conversion = argument;
    pthread_barrier_wait(conversion->start);
    conversion->status = conversion_run(conversion->trace, conversion->options, &conversion->out);
    return NULL;
}

static void assert_same_as_on_one_thread(struct span trace, struct t2p_options options,
                                         struct buffer *got)
{
    struct buffer right = {0};
    options.jobs = 1;
    assert_int_equal(conversion_run(trace, &options, &right), T2P_OK);
    assert_true(span_equals(buffer_span(got), buffer_span(&right)));
    buffer_free(&right);
    buffer_free(got);
}

/* It runs first, so that the two also race to set up the dependencies. */
static void two_converters_run_side_by_side(void **state)
{
    struct inputs *inputs = *state;
    struct span traces[] = {
        input_testdata(inputs, "demo-stripped.pftrace"),
        ARCHIVE(inputs, "zip", {"trace", input_testdata(inputs, "mixed-heap-perf.pftrace")}),
        input_zstd(inputs, input_testdata(inputs, "deflate.pftrace")),
        input_testdata(inputs, "../test/fuzz/seeds/trace/java-heap"),
    };
    struct t2p_options *options =
        OPTIONS(.jobs = 2, .symbol_dirs = &symbol_dir, .symbol_dir_count = 1);
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, 2), 0);
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        struct conversion here = {traces[i], options, .start = &start}, there = here;
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, convert, &there), 0);
        convert(&here);
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_int_equal(here.status | there.status, T2P_OK);
        assert_same_as_on_one_thread(traces[i], *options, &here.out);
        assert_same_as_on_one_thread(traces[i], *options, &there.out);
    }
    pthread_barrier_destroy(&start);
}

static void append_stack(struct buffer *out, uint64_t iid)
{
    size_t start = wire_begin(out, InternedData_function_names_tag);
    wire_append_number(out, InternedString_iid_tag, iid);
    size_t name = wire_begin(out, InternedString_str_tag);
    buffer_printf(out, "_ZN4demo100f%099dEv", (int)iid);
    wire_end(out, name);
    wire_end(out, start);

    start = wire_begin(out, InternedData_frames_tag);
    wire_append_number(out, Frame_iid_tag, iid);
    wire_append_number(out, Frame_function_name_id_tag, iid);
    wire_end(out, start);

    start = wire_begin(out, InternedData_callstacks_tag);
    wire_append_number(out, Callstack_iid_tag, iid);
    for (uint64_t frame = iid; frame > 0; frame /= 2)
        wire_append_number(out, Callstack_frame_ids_tag, frame);
    wire_end(out, start);
}

static void append_dump(struct buffer *out, uint64_t dump, uint64_t stack_count)
{
    wire_append_number(out, ProfilePacket_index_tag, dump - 1);
    size_t process = wire_begin(out, ProfilePacket_process_dumps_tag);
    wire_append_number(out, ProcessHeapSamples_pid_tag, 42);
    wire_append_number(out, ProcessHeapSamples_timestamp_tag, dump);
    for (uint64_t iid = 1; iid <= stack_count; iid++) {
        size_t sample = wire_begin(out, ProcessHeapSamples_samples_tag);
        wire_append_number(out, HeapSample_callstack_id_tag, iid);
        wire_append_number(out, HeapSample_self_allocated_tag, iid * dump);
        wire_end(out, sample);
    }
    wire_end(out, process);
}

/* Large enough for many batches of rows, and for several blocks in each profile. */
static struct span large_trace(struct inputs *inputs)
{
    enum {
        STACK_COUNT = 12000,
        DUMP_COUNT = 4
    };
    struct buffer out = {0};
    for (uint64_t dump = 0; dump <= DUMP_COUNT; dump++) {
        size_t packet = wire_begin(&out, Trace_packet_tag);
        wire_append_number(&out, TracePacket_timestamp_tag, dump);
        wire_append_number(&out, TracePacket_trusted_packet_sequence_id_tag, 2);
        wire_append_number(&out, TracePacket_sequence_flags_tag, dump == 0);
        size_t payload = wire_begin(&out, dump == 0 ? TracePacket_interned_data_tag
                                                    : TracePacket_profile_packet_tag);
        for (uint64_t iid = 1; dump == 0 && iid <= STACK_COUNT; iid++)
            append_stack(&out, iid);
        if (dump > 0)
            append_dump(&out, dump, STACK_COUNT);
        wire_end(&out, payload);
        wire_end(&out, packet);
    }
    struct span trace = JOINED(inputs, buffer_span(&out));
    buffer_free(&out);
    return trace;
}

/* The write callback appends with no lock, so ThreadSanitizer sees two calls that overlap. */
static void the_bytes_do_not_depend_on_the_threads(void **state)
{
    struct inputs *inputs = *state;
    struct span traces[] = {large_trace(inputs),
                            input_testdata(inputs, "perf-demo-stripped.pftrace")};
    struct t2p_options *options =
        OPTIONS(.jobs = MANY_THREADS, .symbol_dirs = &symbol_dir, .symbol_dir_count = 1);
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        struct buffer got = {0};
        assert_int_equal(conversion_run(traces[i], options, &got), T2P_OK);
        assert_same_as_on_one_thread(traces[i], *options, &got);
    }
}

static int count_down(void *context, size_t done, size_t total)
{
    (void)done, (void)total;
    return atomic_fetch_sub((atomic_long *)context, 1) == 0;
}

static void many_threads_write_all_files_or_none(void **state)
{
    struct naming *scratch = *state;
    struct inputs inputs = {0};
    atomic_long calls_left;
    struct t2p_converter *converter = t2p_converter_create(
        OPTIONS(.jobs = MANY_THREADS, .progress = count_down, .progress_context = &calls_left));
    assert_int_equal(conversion_load(converter, large_trace(&inputs)), T2P_OK);

    for (long calls = 0; calls <= 20; calls += 10) {
        calls_left = calls;
        assert_int_equal(t2p_converter_write_files(converter, scratch->folder),
                         T2P_ERROR_CANCELLED);
        assert_string_equal(naming_run(scratch, "ls -A"), "");
    }
    calls_left = -1;
    assert_int_equal(t2p_converter_write_files(converter, scratch->folder), T2P_OK);
    assert_string_equal(naming_run(scratch, "gzip -t * && ls -A | wc -l"), "4\n");
    t2p_converter_destroy(converter);
    arena_free(&inputs.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INPUT_TEST(two_converters_run_side_by_side),
        INPUT_TEST(the_bytes_do_not_depend_on_the_threads),
        NAMING_TEST(many_threads_write_all_files_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
