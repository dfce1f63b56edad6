/* Each kind of Perfetto's stack samples, what a sample weighs, and events that stay apart. */
#include "support/made_trace.h"

enum {
    CPU_CLOCK = 1,
    PAGE_FAULTS = 2,
    NANOSECONDS = 1,
    BYTES = 4,
};

static void add_timebase(struct span fields)
{
    add_packet(0, NESTED(TracePacket, trace_packet_defaults,
                         NESTED(TracePacketDefaults, perf_sample_defaults,
                                NESTED(PerfSampleDefaults, timebase, fields))));
}

static void add_counted(int64_t time_ns, uint32_t cpu, uint64_t counter, struct span fields)
{
    add_packet(time_ns, NESTED(TracePacket, perf_sample, NUMBER(PerfSample, pid, 9),
                               NUMBER(PerfSample, cpu, cpu),
                               NUMBER(PerfSample, timebase_count, counter), fields));
}

static struct span on_stack(const char *frames)
{
    return NUMBER(PerfSample, callstack_iid, add_stack(frames));
}

static void add_stack_sample(const char *function, struct span fields)
{
    add_packet(1000, NESTED(TracePacket, stack_sample,
                            NESTED(StackSample, callstack,
                                   NESTED(InlineCallstack, frames,
                                          TEXT(InlineFrame, function_name, function))),
                            fields));
}

static struct span in_process(uint32_t pid)
{
    return NESTED(StackSample, task_context, NUMBER(TaskContext, pid, pid));
}

static void a_clock_keeps_its_count_and_weighs_its_period(void **state)
{
    add_timebase(FIELDS(NUMBER(Timebase, counter, CPU_CLOCK), NUMBER(Timebase, frequency, 100)));
    struct span f = on_stack("f");
    add_counted(10, 0, 10000000, f);
    add_counted(20, 0, 900000000, f); /* the CPU was idle */
    assert_string_equal(FOLD(0).text, "f 2\n|");
    assert_string_equal(FOLD(.flags = T2P_WEIGHTS).text, "f 20000000\n|");
    assert_string_equal(FOLD(.value = "cpu").text, "f 20000000\n|");
}

static void a_clock_at_two_rates_is_one_event_that_needs_its_weight(void **state)
{
    add_timebase(NUMBER(Timebase, frequency, 100));
    add_counted(10, 0, 1, on_stack("slow"));
    add_timebase(NUMBER(Timebase, frequency, 1000));
    add_counted(20, 0, 1, on_stack("fast"));
    assert_string_equal(FOLD(0).text, "slow 10000000\nfast 1000000\n|");
}

static void at_a_frequency_a_sample_weighs_the_rise_on_its_cpu(void **state)
{
    add_timebase(FIELDS(NUMBER(Timebase, counter, PAGE_FAULTS), NUMBER(Timebase, frequency, 100)));
    add_counted(10, 0, 3, on_stack("first"));
    add_counted(40, 0, 10050, on_stack("written_early"));
    add_counted(20, 1, 7, on_stack("other_cpu"));
    add_counted(30, 0, 50, NUMBER(PerfSample, sample_skipped_reason, 1));
    assert_string_equal(FOLD(0).text, "first 3\nother_cpu 7\nwritten_early 10000\n|");
    assert_string_equal(FOLD(.value = "samples").text, "first 1\nother_cpu 1\nwritten_early 1\n|");
}

static void the_first_sample_does_not_weigh_all_that_was_overwritten(void **state)
{
    add_timebase(FIELDS(NUMBER(Timebase, counter, PAGE_FAULTS), NUMBER(Timebase, frequency, 100)));
    add_counted(10, 0, 5000000, on_stack("first"));
    add_counted(20, 0, 5000020, on_stack("second"));
    add_packet(
        0, NESTED(TracePacket, trace_stats,
                  NESTED(TraceStats, buffer_stats, NUMBER(BufferStats, chunks_overwritten, 3))));
    assert_string_equal(FOLD(0).text, "second 20\n|");
}

static void each_event_has_its_own_profile(void **state)
{
    add_timebase(NUMBER(Timebase, frequency, 100));
    add_counted(10, 0, 1, on_stack("busy"));
    add_timebase(FIELDS(NUMBER(Timebase, period, 1),
                        NESTED(Timebase, tracepoint, TEXT(Tracepoint, name, "sched:switch/../x"))));
    add_counted(20, 0, 1, on_stack("waits"));
    struct outcome all = FOLD(0);
    assert_string_equal(
        all.names, "profile.1.pid.9.cpu-clock.folded profile.2.pid.9.sched_switch_.._x.folded ");
    assert_string_equal(all.text, "busy 1\n|waits 1\n|");
    assert_string_equal(all.said, "");
    assert_string_equal(FOLD(.flags = T2P_MERGE).text,
                        "process (pid 9);busy 1\n|process (pid 9);waits 1\n|");
    assert_string_equal(FOLD(.event = "sched").text, "waits 1\n|");
    assert_string_equal(FOLD(.event = "cpu-*").names, "profile.1.pid.9.folded ");
    assert_mentions(FOLD(.event = "cpu").said, "the trace has the events cpu-clock, sched:switch");
    assert_int_equal(FOLD(.event = "sched", .kinds = T2P_KIND_HEAP).status, T2P_ERROR_USAGE);
}

static void weights_that_are_not_known_are_not_made_up(void **state)
{
    add_perf_sample(10, 9, 9, add_stack("f"));
    assert_mentions(FOLD(.flags = T2P_WEIGHTS).said, "--weights has no effect");
    assert_int_equal(FOLD(.value = "weight").status, T2P_ERROR_NO_PROFILE);
}

static void a_stack_sample_needs_no_source_and_no_thread(void **state)
{
    add_stack_sample("pid_only", in_process(4));
    add_stack_sample("tid_only", NESTED(StackSample, task_context, NUMBER(TaskContext, tid, 5)));
    add_stack_sample("neither", FIELDS(span_of_text("")));
    add_thread(4, 5, "named_later");
    struct outcome all = FOLD(0);
    assert_string_equal(all.text, "neither 1\n|pid_only 1\ntid_only 1\n|");
    assert_string_equal(all.said, "");
}

static void a_stack_samples_counter_is_inline_or_interned_or_the_default(void **state)
{
    struct span memory =
        FIELDS(TEXT(SampleCounter, name, "alloc"), NUMBER(SampleCounter, unit, BYTES));
    add_packet(0, NESTED(TracePacket, trace_packet_defaults,
                         NESTED(TracePacketDefaults, stack_sample_defaults,
                                NESTED(StackSampleDefaults, primary_descriptor,
                                       TEXT(SampleCounter, name, "wall-time"),
                                       NUMBER(SampleCounter, unit, NANOSECONDS)))));
    add_stack_sample("by_default",
                     FIELDS(in_process(4), NUMBER(StackSample, primary_weight, 5000000000)));
    add_stack_sample("by_default", FIELDS(in_process(4), NUMBER(StackSample, primary_weight, 1)));
    add_stack_sample("inline",
                     FIELDS(in_process(4), NESTED(StackSample, primary_descriptor, memory),
                            NUMBER(StackSample, primary_weight, 3)));
    add_stack_sample("interned",
                     FIELDS(in_process(4), NUMBER(StackSample, primary_descriptor_iid, 8),
                            NUMBER(StackSample, primary_weight, 2)));
    add_packet(0, NESTED(TracePacket, interned_data,
                         NESTED(InternedData, stack_sample_counter_descriptors,
                                NUMBER(SampleCounter, iid, 8), memory,
                                NUMBER(SampleCounter, unit_multiplier, 1024))));
    assert_string_equal(FOLD(0).text, "by_default 5000000001\n|inline 3\ninterned 2048\n|");
    assert_mentions(FOLD(0).said, "wall-time, not CPU time");
}

static void a_weight_that_overflows_is_dropped_and_told(void **state)
{
    add_stack_sample("kept", NUMBER(StackSample, primary_weight, 1));
    add_stack_sample("dropped", NUMBER(StackSample, primary_weight, UINT64_MAX));
    assert_string_equal(FOLD(0).text, "kept 1\n|");
    assert_mentions(FOLD(0).said, "1 malformed message");
    add_stack_sample("too_much", NUMBER(StackSample, primary_weight, INT64_MAX));
    assert_int_equal(FOLD(0).status, T2P_ERROR_LIMIT);
}

static void chromes_samples_follow_their_thread_descriptor(void **state)
{
    enum {
        MONOTONIC = 3
    };
    add_snapshot(MONOTONIC, 1000, 501000);
    add_packet(0, NESTED(TracePacket, track_descriptor,
                         NESTED(TrackDescriptor, process, NUMBER(ProcessDescriptor, pid, 7),
                                TEXT(ProcessDescriptor, process_name, "Renderer"))));
    add_packet(0, NESTED(TracePacket, thread_descriptor, NUMBER(ThreadDescriptor, pid, 7),
                         NUMBER(ThreadDescriptor, tid, 8),
                         TEXT(ThreadDescriptor, thread_name, "Compositor"),
                         NUMBER(ThreadDescriptor, reference_timestamp_us, 100)));
    uint64_t f = add_stack("f"), g = add_stack("g");
    add_packet(0, NESTED(TracePacket, streaming_profile_packet,
                         NUMBER(StreamingProfilePacket, callstack_iid, f),
                         NUMBER(StreamingProfilePacket, callstack_iid, f),
                         NUMBER(StreamingProfilePacket, timestamp_delta_us, 10),
                         NUMBER(StreamingProfilePacket, timestamp_delta_us, 50)));
    add_packet(0, NESTED(TracePacket, streaming_profile_packet,
                         NUMBER(StreamingProfilePacket, callstack_iid, g),
                         NUMBER(StreamingProfilePacket, timestamp_delta_us, (uint64_t)-20)));
    assert_string_equal(
        FOLD(.flags = T2P_MERGE | T2P_THREAD_LABELS).text,
        "Renderer (pid 7);thread Compositor;f 2\nRenderer (pid 7);thread Compositor;g 1\n|");
    assert_string_equal(FOLD(.from_ns = &(int64_t){640000}, .to_ns = &(int64_t){640001}).text,
                        "g 1\n|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(a_clock_keeps_its_count_and_weighs_its_period),
        MADE_TEST(a_clock_at_two_rates_is_one_event_that_needs_its_weight),
        MADE_TEST(at_a_frequency_a_sample_weighs_the_rise_on_its_cpu),
        MADE_TEST(the_first_sample_does_not_weigh_all_that_was_overwritten),
        MADE_TEST(each_event_has_its_own_profile),
        MADE_TEST(weights_that_are_not_known_are_not_made_up),
        MADE_TEST(a_stack_sample_needs_no_source_and_no_thread),
        MADE_TEST(a_stack_samples_counter_is_inline_or_interned_or_the_default),
        MADE_TEST(a_weight_that_overflows_is_dropped_and_told),
        MADE_TEST(chromes_samples_follow_their_thread_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
