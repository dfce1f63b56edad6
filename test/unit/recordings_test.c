/* Where a recording starts, recordings that are joined, and counters that start again. */
#include "support/made_trace.h"

#define ALLOCATED .dump = T2P_DUMP_LAST, .value = "alloc_space"

static void repeat_the_trace(void)
{
    add_bytes(FIELDS(made_trace()));
}

static void time_counts_from_when_tracing_started(void **state)
{
    add_packet(5, TEXT(TracePacket, android_log, ""));
    add_perf_sample(1010, 9, 9, add_stack("early"));
    add_perf_sample(1500, 9, 9, add_stack("late"));
    assert_int_equal(FOLD(.flags = T2P_TO_RELATIVE, .to_ns = &(int64_t){100}).status,
                     T2P_ERROR_NO_PROFILE);
    add_packet(1000,
               NESTED(TracePacket, service_event, NUMBER(TracingServiceEvent, tracing_started, 1)));
    assert_string_equal(FOLD(.flags = T2P_TO_RELATIVE, .to_ns = &(int64_t){100}).text,
                        "early 1\n|");
}

static void samples_of_a_trace_joined_to_itself_count_once(void **state)
{
    uint64_t stack = add_stack("f");
    add_perf_sample(10, 9, 9, stack);
    add_perf_sample(20, 9, 9, stack);
    repeat_the_trace();
    struct outcome twice = FOLD(0);
    assert_string_equal(twice.text, "f 2\n|");
    assert_mentions(twice.said, "2 profile packets are in the input twice");
    add_perf_sample(30, 9, 9, stack);
    assert_string_equal(FOLD(0).text, "f 3\n|");
}

static void a_longer_copy_of_a_heap_goes_on_from_the_shorter(void **state)
{
    uint64_t stack = add_stack("f");
    add_dump(10, 9, "libc.malloc", heap_sample(stack, 100, 0));
    repeat_the_trace();
    assert_string_equal(FOLD(0).text, "f 100\n|");
    add_dump(20, 9, "libc.malloc", heap_sample(stack, 150, 0));
    assert_string_equal(FOLD(0).text, "f 100\n|f 150\n|");
}

static void equal_samples_at_other_times_are_no_copy(void **state)
{
    for (int64_t time_ns = 10; time_ns <= 20; time_ns += 10) {
        add_packet(0, NUMBER(TracePacket, sequence_flags, 1));
        add_perf_sample(time_ns, 9, 9, add_stack("f"));
    }
    assert_string_equal(FOLD(0).said, "");
    assert_string_equal(FOLD(.flags = T2P_MERGE).text, "process (pid 9);f 2\n|");
}

static void an_empty_callstack_is_not_blamed_on_the_buffer(void **state)
{
    uint64_t stack = add_stack("f"), empty = 1000;
    add_packet(0, NESTED(TracePacket, interned_data,
                         NESTED(InternedData, callstacks, NUMBER(Callstack, iid, empty))));
    add_perf_sample(10, 9, 9, stack);
    add_perf_sample(20, 9, 9, empty);
    add_dump(30, 9, "libc.malloc", FIELDS(heap_sample(stack, 10, 0), heap_sample(empty, 10, 0)));
    const char *said = FOLD(0).said;
    assert_mentions(said, "1 of 2 perf samples (50.0%) whose callstacks have no frames");
    assert_mentions(said, "1 of 2 heap samples (50.0%) whose callstacks have no frames");
    assert_null(strstr(said, "buffer"));
}

/* The callstack has 100 bytes, of which `freed` are, and comes back with `then` after a dump. */
static void add_absence(uint64_t freed, uint64_t then, uint64_t index_of_absence)
{
    uint64_t stack = add_stack("f"), other = add_stack("g");
    struct span samples[] = {heap_sample(stack, 100, freed), heap_sample(other, 10, 0),
                             heap_sample(stack, then, 0)};
    for (uint64_t i = 0; i < COUNT_OF(samples); i++)
        add_packet((int64_t)i + 1,
                   NESTED(TracePacket, profile_packet,
                          NUMBER(ProfilePacket, index, i == 0 ? 0 : index_of_absence + i - 1),
                          NESTED(ProfilePacket, process_dumps,
                                 NUMBER(ProcessHeapSamples, timestamp, i + 1), samples[i])));
}

static void a_freed_callstack_that_was_absent_counts_from_zero(void **state)
{
    add_absence(100, 30, 1);
    assert_string_equal(FOLD(ALLOCATED).text, "f 130\ng 10\n|");
    assert_string_equal(FOLD(.dump = T2P_DUMP_LAST).text, "f 30\ng 10\n|");
    assert_string_equal(FOLD(0).said, "");
}

static void it_does_so_with_higher_counters_too(void **state)
{
    uint64_t stack = add_stack("f");
    add_dump(1, 9, "libc.malloc", heap_sample(stack, 100, 100));
    add_dump(2, 9, "libc.malloc", heap_sample(add_stack("g"), 10, 0));
    add_dump(3, 9, "libc.malloc", heap_sample(stack, 300, 200));
    assert_string_equal(FOLD(ALLOCATED).text, "f 400\ng 10\n|");
    add_dump(4, 9, "libc.malloc", heap_sample(stack, 300, 300));
    add_dump(5, 9, "libc.malloc", heap_sample(stack, 350, 300));
    assert_string_equal(FOLD(ALLOCATED).text, "f 450\ng 10\n|");
}

static void a_live_callstack_that_was_absent_goes_on(void **state)
{
    add_absence(0, 130, 1);
    assert_string_equal(FOLD(ALLOCATED).text, "f 130\ng 10\n|");
}

static void after_lost_packets_a_counter_that_fell_shows_the_restart(void **state)
{
    add_absence(100, 30, 5);
    assert_string_equal(FOLD(ALLOCATED).text, "f 130\ng 10\n|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(time_counts_from_when_tracing_started),
        MADE_TEST(samples_of_a_trace_joined_to_itself_count_once),
        MADE_TEST(a_longer_copy_of_a_heap_goes_on_from_the_shorter),
        MADE_TEST(equal_samples_at_other_times_are_no_copy),
        MADE_TEST(an_empty_callstack_is_not_blamed_on_the_buffer),
        MADE_TEST(a_freed_callstack_that_was_absent_counts_from_zero),
        MADE_TEST(it_does_so_with_higher_counters_too),
        MADE_TEST(a_live_callstack_that_was_absent_goes_on),
        MADE_TEST(after_lost_packets_a_counter_that_fell_shows_the_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
