/* From heapprofd's packets to profiles: values, the choice of dumps, and health. */
#include "support/made_trace.h"
#include "trace/clocks.h"

#define MALLOC "libc.malloc"

static void add_three_dumps(void)
{
    uint64_t leak = add_stack("main;leak"), peak = add_stack("main;peak");
    add_dump(100, 7, MALLOC, heap_sample(leak, 10, 0));
    add_dump(200, 7, MALLOC, FIELDS(heap_sample(leak, 20, 0), heap_sample(peak, 500, 0)));
    add_dump(300, 7, MALLOC, heap_sample(peak, 500, 500));
}

static void a_callstack_keeps_its_values_when_a_dump_leaves_it_out(void **state)
{
    add_three_dumps();
    struct outcome live = FOLD(0);
    assert_string_equal(live.text, "main;leak 10\n|main;leak 20\nmain;peak 500\n|main;leak 20\n|");
    assert_string_equal(live.said, "");
    assert_string_equal(FOLD(.dump = T2P_DUMP_LAST, .value = "alloc_objects").text,
                        "main;leak 2\nmain;peak 50\n|");
}

static void dumps_are_chosen_by_number_peak_and_time(void **state)
{
    add_three_dumps();
    assert_string_equal(FOLD(.dump = 1).text, "main;leak 10\n|");
    assert_string_equal(FOLD(.dump = T2P_DUMP_PEAK).text, "main;leak 20\nmain;peak 500\n|");
    struct outcome timed = FOLD(.timestamps_ns = (int64_t[]){300, 5}, .timestamp_count = 2);
    assert_string_equal(timed.names, "heap_dump.1.7.libc.malloc.folded ");
    assert_mentions(timed.said, "--timestamps 5 selects nothing");
}

static void an_empty_selection_lists_what_there_is(void **state)
{
    add_process(7, "/bin/app");
    add_three_dumps();
    assert_int_equal(FOLD(.dump = 4).status, T2P_ERROR_NO_PROFILE);
    assert_mentions(FOLD(.dump = 4).said, "the last is dump 3");
    assert_mentions(FOLD(.timestamps_ns = (int64_t[]){5}, .timestamp_count = 1).said,
                    "100, 200, 300");
    assert_mentions(FOLD(.process = "other").said, "7 (/bin/app)");
    assert_mentions(FOLD(.heap = "arena").said, "the heap " MALLOC);
    assert_mentions(FOLD(.kinds = T2P_KIND_PERF).said, "heap dumps (--alloc)");
    assert_mentions(FOLD(.value = "samples").said, "alloc_objects, alloc_space, inuse_objects");
    assert_int_equal(FOLD(.process = "app").status, T2P_OK);
}

static void dumps_of_equal_time_merge_unless_one_is_asked_for(void **state)
{
    uint64_t stack = add_stack("f");
    add_dump(100, 7, MALLOC, heap_sample(stack, 10, 0));
    add_dump(100, 7, MALLOC, heap_sample(stack, 30, 0));
    assert_string_equal(FOLD(0).text, "f 30\n|");
    assert_string_equal(FOLD(.flags = T2P_PER_INTERVAL).text, "f 30\n|");
    assert_string_equal(FOLD(.dump = 1).text, "f 10\n|");
}

static void an_unchanged_dump_is_written_only_when_asked_for(void **state)
{
    uint64_t stack = add_stack("f");
    add_dump(100, 7, MALLOC, heap_sample(stack, 10, 0));
    add_dump(200, 7, MALLOC, heap_sample(stack, 10, 0));
    assert_string_equal(FOLD(0).text, "f 10\n|");
    assert_mentions(FOLD(0).said, "unchanged in dump 2");
    assert_string_equal(FOLD(.dump = 2).text, "f 10\n|");
}

static void intervals_hold_what_each_dump_added(void **state)
{
    add_three_dumps();
    assert_string_equal(FOLD(.flags = T2P_PER_INTERVAL).text,
                        "main;leak 10\n|main;leak 10\nmain;peak 500\n||");
    assert_mentions(FOLD(.flags = T2P_PER_INTERVAL, .value = "inuse_space").said, "negative");
}

static struct span peak_sample(uint64_t stack, uint64_t bytes)
{
    return NESTED(ProcessHeapSamples, samples, NUMBER(HeapSample, callstack_id, stack),
                  NUMBER(HeapSample, self_max, bytes));
}

static void each_dump_at_max_stands_alone(void **state)
{
    uint64_t early = add_stack("early"), late = add_stack("late");
    add_dump(100, 7, MALLOC, FIELDS(peak_sample(early, 90), peak_sample(late, 10)));
    add_dump(200, 7, MALLOC, peak_sample(late, 200));
    assert_string_equal(FOLD(0).text, "early 90\nlate 10\n|late 200\n|");
    assert_string_equal(FOLD(.flags = T2P_PER_INTERVAL, .dump = 2).text, "late 190\n|");
}

static void a_peak_replaces_that_of_an_earlier_session(void **state)
{
    add_dump(100, 7, MALLOC, peak_sample(add_stack("early"), 90));
    add_packet(0, NUMBER(TracePacket, incremental_state_cleared, 1));
    add_dump(200, 7, MALLOC, peak_sample(add_stack("late"), 0));
    assert_string_equal(FOLD(0).text, "early 90\n||");
}

static void add_session(int64_t first_ns, int64_t second_ns)
{
    add_packet(0, NUMBER(TracePacket, incremental_state_cleared, 1));
    uint64_t stack = add_stack("f");
    add_dump(first_ns, 7, MALLOC, heap_sample(stack, 10, 0));
    add_dump(second_ns, 7, MALLOC, heap_sample(stack, 20, 0));
}

static void sessions_are_told_only_if_they_overlap(void **state)
{
    add_session(300, 400);
    add_session(100, 200);
    assert_string_equal(FOLD(0).said, "");
    add_session(350, 500);
    assert_mentions(FOLD(0).said, "pid 7: two recordings of one heap overlap");
}

static void a_malformed_sample_is_told_with_its_packet(void **state)
{
    add_dump(100, 7, MALLOC, heap_sample(add_stack("f"), 10, 0));
    size_t offset = made_trace().size;
    add_dump(200, 7, MALLOC, TEXT(ProcessHeapSamples, samples, "\x08"));
    add_packet(300, TEXT(TracePacket, interned_data, "\x08"));
    const char *before_offset = "2 malformed messages, the first in the packet at byte ";
    const char *said = FOLD(0).said;
    assert_mentions(said, before_offset);
    assert_int_equal(strtol(strstr(said, before_offset) + strlen(before_offset), NULL, 10), offset);
}

static void idle_bytes_hold_for_one_dump(void **state)
{
    uint64_t idle = add_stack("idle"), busy = add_stack("busy");
    add_dump(100, 7, MALLOC,
             NESTED(ProcessHeapSamples, samples, NUMBER(HeapSample, callstack_id, idle),
                    NUMBER(HeapSample, self_allocated, 50), NUMBER(HeapSample, self_idle, 40)));
    add_dump(200, 7, MALLOC, heap_sample(busy, 10, 0));
    assert_string_equal(FOLD(.value = "idle_space").text, "idle 40\n||");
    assert_string_equal(FOLD(.value = "Idle size", .dump = 2).text, "|");
    assert_string_equal(FOLD(.dump = 1).text, "idle 50\n|");
}

static void heaps_and_processes_count_apart(void **state)
{
    uint64_t stack = add_stack("f");
    add_dump(100, 7, "x", heap_sample(stack, 10, 0));
    add_dump(101, 7, "../y", heap_sample(stack, 5, 0));
    add_dump(102, 8, "x", heap_sample(stack, 1, 0));
    add_dump(200, 7, "x", heap_sample(stack, 30, 0));
    assert_string_equal(FOLD(0).text, "f 10\n|f 5\n|f 1\n|f 30\n|");
    assert_string_equal(CONVERT(0).names, "heap_dump.1.7.x.pb.gz heap_dump.2.7..._y.pb.gz "
                                          "heap_dump.3.8.x.pb.gz heap_dump.4.7.x.pb.gz ");
}

static void dump_times_follow_every_snapshot(void **state)
{
    uint64_t stack = add_stack("f");
    add_snapshot(CLOCK_ID_MONOTONIC_COARSE, 1000, 5000);
    add_dump(900, 7, MALLOC, heap_sample(stack, 10, 0));
    add_dump(1999, 7, MALLOC, heap_sample(stack, 20, 0));
    add_dump(2000, 7, MALLOC, heap_sample(stack, 30, 0));
    add_snapshot(CLOCK_ID_MONOTONIC_COARSE, 2000, 6100);
    assert_mentions(FOLD(.timestamps_ns = (int64_t[]){1}, .timestamp_count = 1).said,
                    "4900, 5999, 6100");
}

static void each_health_flag_is_told_once_with_its_pid(void **state)
{
    const struct {
        struct span flag;
        const char *warning;
    } cases[] = {
        {NUMBER(ProcessHeapSamples, buffer_overran, 1), "overrun"},
        {NUMBER(ProcessHeapSamples, client_error, 1), "overrun"},
        {NUMBER(ProcessHeapSamples, buffer_corrupted, 1), "corrupted"},
        {NUMBER(ProcessHeapSamples, rejected_concurrent, 1), "concurrent"},
        {NUMBER(ProcessHeapSamples, hit_guardrail, 1), "guardrail"},
        {NUMBER(ProcessHeapSamples, client_error, 2), "stack bounds"},
        {heap_sample(999, 10, 0), "callstacks are not in the trace"},
        {NESTED(ProcessHeapSamples, stats, NUMBER(ProcessStats, unwinding_errors, 11),
                NUMBER(ProcessStats, heap_samples, 100)),
         "unwinding failed for 11 of 100"},
    };
    for (uint32_t pid = 1; pid <= COUNT_OF(cases); pid++) {
        add_dump(100, pid, MALLOC, cases[pid - 1].flag);
        add_dump(200, pid, MALLOC, cases[pid - 1].flag);
    }
    add_dump(300, 99, MALLOC, heap_sample(add_stack("f"), 10, 0));

    const char *line = FOLD(0).said;
    for (uint32_t pid = 1; pid <= COUNT_OF(cases); pid++, line = strchr(line, '\n') + 1) {
        assert_int_equal(strtol(line + strlen("pid "), NULL, 10), pid);
        assert_in_range(strstr(line, cases[pid - 1].warning), line, strchr(line, '\n'));
    }
    assert_string_equal(line, "");
    assert_string_equal(FOLD(.pids = (uint32_t[]){99}, .pid_count = 1).said, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(a_callstack_keeps_its_values_when_a_dump_leaves_it_out),
        MADE_TEST(dumps_are_chosen_by_number_peak_and_time),
        MADE_TEST(an_empty_selection_lists_what_there_is),
        MADE_TEST(dumps_of_equal_time_merge_unless_one_is_asked_for),
        MADE_TEST(an_unchanged_dump_is_written_only_when_asked_for),
        MADE_TEST(intervals_hold_what_each_dump_added),
        MADE_TEST(each_dump_at_max_stands_alone),
        MADE_TEST(a_peak_replaces_that_of_an_earlier_session),
        MADE_TEST(sessions_are_told_only_if_they_overlap),
        MADE_TEST(a_malformed_sample_is_told_with_its_packet),
        MADE_TEST(idle_bytes_hold_for_one_dump),
        MADE_TEST(heaps_and_processes_count_apart),
        MADE_TEST(dump_times_follow_every_snapshot),
        MADE_TEST(each_health_flag_is_told_once_with_its_pid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
