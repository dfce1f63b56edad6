/* The names of threads and processes, and pids that are used twice. */
#include "import/perfetto/ftrace.h"
#include "support/made_trace.h"

static void add_event(int64_t time_ns, struct span fields)
{
    add_packet(0, NESTED(TracePacket, ftrace_events,
                         NESTED(FtraceEventBundle, event, NUMBER(FtraceEvent, timestamp, time_ns),
                                fields)));
}

static void add_switch(int64_t time_ns, uint32_t tid, const char *name)
{
    add_event(time_ns,
              NESTED(FtraceEvent, sched_switch, TEXT(SchedSwitch, prev_comm, "swapper/0"),
                     TEXT(SchedSwitch, next_comm, name), NUMBER(SchedSwitch, next_pid, tid)));
}

static void add_start(int64_t time_ns, uint32_t tid, const char *name)
{
    add_event(time_ns, NESTED(FtraceEvent, task_newtask, NUMBER(TaskNewtask, pid, tid),
                              TEXT(TaskNewtask, comm, name)));
}

static void add_end(int64_t time_ns, uint32_t tid)
{
    add_event(time_ns, NESTED(FtraceEvent, sched_process_free, NUMBER(SchedTask, pid, tid)));
}

static void the_latest_name_wins_in_whatever_order_it_comes(void **state)
{
    add_switch(30, 10, "render");
    add_switch(20, 10, "Thread-2");
    add_event(25, NESTED(FtraceEvent, sched_waking, TEXT(SchedTask, comm, "game"),
                         NUMBER(SchedTask, pid, 9)));
    add_event(40, FIELDS(NUMBER(FtraceEvent, pid, 11),
                         NESTED(FtraceEvent, task_rename, TEXT(TaskRename, newcomm, "audio"))));
    add_thread(9, 11, "Thread-3");
    add_perf_sample(10, 9, 10, add_stack("f"));
    add_perf_sample(10, 9, 11, add_stack("g"));
    assert_string_equal(FOLD(.flags = T2P_MERGE | T2P_THREAD_LABELS).text,
                        "game (pid 9);thread render;f 1\ngame (pid 9);thread audio;g 1\n|");
}

static void compact_events_name_threads_too(void **state)
{
    add_packet(
        0, NESTED(TracePacket, ftrace_events,
                  NESTED(FtraceEventBundle, compact_sched, TEXT(CompactSched, intern_table, "old"),
                         TEXT(CompactSched, intern_table, "new"),
                         TEXT(CompactSched, switch_timestamp, "\x09\x01"),
                         TEXT(CompactSched, switch_next_pid, "\x0a\x0a"),
                         NUMBER(CompactSched, switch_next_comm_index, 0),
                         NUMBER(CompactSched, switch_next_comm_index, 1),
                         TEXT(CompactSched, waking_timestamp, "\x05\x01"),
                         TEXT(CompactSched, waking_pid, "\x0b\x0b"),
                         TEXT(CompactSched, waking_comm_index, "\x01\x07"))));
    add_perf_sample(10, 9, 10, add_stack("f"));
    add_perf_sample(10, 9, 11, add_stack("g"));
    assert_string_equal(FOLD(.thread = "new").text, "f 1\ng 1\n|");
}

static void a_name_that_the_kernel_cut_short_does_not_replace_the_whole_one(void **state)
{
    add_process(9, "com.example.longer.name");
    add_thread(9, 10, "CompositorTileWorker");
    add_switch(5, 9, "ple.longer.name");
    add_switch(5, 10, "CompositorTileW");
    add_perf_sample(10, 9, 9, add_stack("f"));
    add_perf_sample(10, 9, 10, add_stack("g"));
    assert_string_equal(FOLD(.thread = "com.example.longer.name").text, "f 1\n|");
    assert_string_equal(FOLD(.thread = "CompositorTileWorker").text, "g 1\n|");
}

static void a_reused_pid_is_a_process_for_each_use(void **state)
{
    add_perf_sample(500, 9, 9, add_stack("third"));
    add_perf_sample(100, 9, 9, add_stack("first"));
    add_perf_sample(300, 9, 9, add_stack("second"));
    add_perf_sample(310, 9, 10, add_stack("helper"));
    add_perf_sample(320, 4, 4, add_stack("other"));
    add_start(400, 9, "c");
    add_switch(50, 9, "a");
    add_end(150, 9);
    add_start(200, 9, "b");
    assert_string_equal(FOLD(.process = "a").text, "first 1\n|");
    assert_string_equal(FOLD(.process = "b").text, "second 1\nhelper 1\n|");
    assert_string_equal(FOLD(.process = "c").text, "third 1\n|");
    assert_string_equal(FOLD(.pids = (uint32_t[]){4}, .pid_count = 1).text, "other 1\n|");
}

static void an_end_alone_shows_that_a_pid_was_reused(void **state)
{
    uint64_t stack = add_stack("f");
    add_perf_sample(100, 9, 9, stack);
    add_end(150, 9);
    add_perf_sample(300, 9, 9, stack);
    assert_string_equal(FOLD(0).text, "f 1\n|f 1\n|");
}

static void a_sample_just_before_its_process_starts_is_drift_between_clocks(void **state)
{
    uint64_t stack = add_stack("f");
    add_start(60000000000, 9, "a");
    add_perf_sample(59999900000, 9, 9, stack);
    add_perf_sample(60000100000, 9, 9, stack);
    assert_string_equal(FOLD(.process = "a").text, "f 2\n|");
}

static void heaps_of_a_reused_pid_count_apart(void **state)
{
    uint64_t stack = add_stack("f");
    add_dump(100, 9, "libc.malloc", heap_sample(stack, 500, 0));
    add_dump(160, 9, "libc.malloc", heap_sample(stack, 700, 0)); /* written after its end */
    add_dump(300, 9, "libc.malloc", heap_sample(stack, 20, 0));
    add_switch(50, 9, "a");
    add_end(150, 9);
    add_start(200, 9, "b");
    assert_string_equal(FOLD(.process = "a").text, "f 500\n|f 700\n|");
    struct outcome second = FOLD(.process = "b");
    assert_string_equal(second.text, "f 20\n|");
    assert_string_equal(second.said, "");
}

static void add_much_ftrace(void)
{
    static const uint8_t filler[FTRACE_START_BYTES];
    add_packet(0, made_bytes(TracePacket_ftrace_events_tag, (struct span){filler, sizeof filler}));
}

static void all_of_ftrace_is_read_if_the_config_has_callstack_samples(void **state)
{
    add_packet(
        0, NESTED(TracePacket, trace_config,
                  NESTED(TraceConfig, data_sources,
                         NESTED(DataSource, config, TEXT(DataSourceConfig, name, "linux.perf")))));
    add_much_ftrace();
    add_switch(5, 10, "render");
    add_perf_sample(10, 9, 10, add_stack("f"));
    assert_string_equal(FOLD(.thread = "render").text, "f 1\n|");
}

static void all_of_ftrace_is_read_after_a_callstack_sample(void **state)
{
    add_much_ftrace();
    add_perf_sample(10, 9, 10, add_stack("f"));
    add_switch(5, 10, "render");
    assert_string_equal(FOLD(.thread = "render").text, "f 1\n|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(the_latest_name_wins_in_whatever_order_it_comes),
        MADE_TEST(compact_events_name_threads_too),
        MADE_TEST(a_name_that_the_kernel_cut_short_does_not_replace_the_whole_one),
        MADE_TEST(a_reused_pid_is_a_process_for_each_use),
        MADE_TEST(an_end_alone_shows_that_a_pid_was_reused),
        MADE_TEST(a_sample_just_before_its_process_starts_is_drift_between_clocks),
        MADE_TEST(heaps_of_a_reused_pid_count_apart),
        MADE_TEST(all_of_ftrace_is_read_if_the_config_has_callstack_samples),
        MADE_TEST(all_of_ftrace_is_read_after_a_callstack_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
