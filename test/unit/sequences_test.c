/* The state of a packet sequence through clears, losses and joined recordings. */
#include "support/made_trace.h"

enum {
    MONOTONIC_RAW = 5,
    NEEDS_STATE = 2,
};

#define CLEAR NUMBER(TracePacket, incremental_state_cleared, 1)
#define LOSS NUMBER(TracePacket, previous_packet_dropped, 1)
#define RAW_CLOCK_DEFAULTS                     \
    NESTED(TracePacket, trace_packet_defaults, \
           NUMBER(TracePacketDefaults, timestamp_clock_id, MONOTONIC_RAW))

static void add_config(void)
{
    add_bytes(NESTED(Trace, packet, TEXT(TracePacket, trace_config, "")));
}

static void add_recording(uint64_t raw_ns, uint64_t boot_ns, const char *stack)
{
    add_snapshot(MONOTONIC_RAW, raw_ns, boot_ns);
    add_config();
    add_packet(0, FIELDS(CLEAR, LOSS, RAW_CLOCK_DEFAULTS));
    add_perf_sample((int64_t)raw_ns + 5, 9, 9, add_stack(stack));
}

static void recordings_can_be_joined_in_any_order(void **state)
{
    add_recording(8000, 9000, "later");
    add_recording(1000, 3000, "earlier");
    struct outcome both = FOLD(0);
    assert_string_equal(both.text, "later 1\nearlier 1\n|");
    assert_string_equal(both.said, "");
    assert_mentions(FOLD(.to_ns = &(int64_t){1}).said, "from 3005 to 9005 ns");
}

static void a_clock_that_falls_by_itself_is_no_longer_read(void **state)
{
    add_recording(8000, 9000, "before");
    add_recording(1000, 9500, "after");
    struct outcome first = FOLD(0);
    assert_string_equal(first.text, "before 1\n|");
    assert_mentions(first.said, "dropped 1 profile packet with a time");
}

static void the_flag_on_a_recordings_first_packet_is_no_loss(void **state)
{
    uint64_t stack = add_stack("f");
    add_config();
    add_packet(0, LOSS);
    add_perf_sample(1, 9, 9, stack);
    assert_string_equal(FOLD(0).said, "");
    add_packet(0, LOSS);
    add_perf_sample(2, 9, 9, stack);
    assert_mentions(FOLD(0).said, "lost in 1 place");
}

static void a_loss_just_before_a_clear_is_told(void **state)
{
    add_recording(1000, 1000, "f");
    add_packet(0, FIELDS(CLEAR, LOSS));
    add_perf_sample(2000, 9, 9, add_stack("g"));
    struct outcome both = FOLD(0);
    assert_string_equal(both.text, "f 1\ng 1\n|");
    assert_mentions(both.said, "lost in 1 place");
}

static void add_indexed_dump(uint64_t index)
{
    add_packet(100 + (int64_t)index,
               NESTED(TracePacket, profile_packet, NUMBER(ProfilePacket, index, index),
                      NESTED(ProfilePacket, process_dumps, heap_sample(add_stack("f"), 10, 0))));
}

static void missing_first_heap_packets_are_told(void **state)
{
    add_indexed_dump(2);
    assert_mentions(FOLD(0).said, "lost in 1 place");
}

static void heap_packets_may_count_on_past_a_clear(void **state)
{
    add_indexed_dump(0);
    add_packet(0, CLEAR);
    add_packet(0, CLEAR);
    add_indexed_dump(1);
    assert_string_equal(FOLD(0).said, "");
}

static struct span definitions_of(const char *function)
{
    struct span iid = NUMBER(InternedString, iid, 1);
    return NESTED(TracePacket, interned_data,
                  NESTED(InternedData, function_names, iid, TEXT(InternedString, str, function)),
                  NESTED(InternedData, frames, iid, NUMBER(Frame, function_name_id, 1)),
                  NESTED(InternedData, callstacks, iid, NUMBER(Callstack, frame_ids, 1)));
}

static void defaults_outlive_a_clear_that_damage_took(void **state)
{
    add_snapshot(MONOTONIC_RAW, 0, 5000);
    add_packet(0, FIELDS(RAW_CLOCK_DEFAULTS, definitions_of("old")));
    add_perf_sample(1, 9, 9, 1);
    add_bytes(span_of_text("junk in place of a clear"));
    add_packet(0, definitions_of("new"));
    add_perf_sample(2, 9, 9, 1);
    add_perf_sample(3, 9, 9, 1);
    assert_string_equal(FOLD(.from_ns = &(int64_t){5000}).text, "old 1\nnew 2\n|");
}

static void sequence_0_has_state_only_where_it_is_named(void **state)
{
    struct span sample = NESTED(TracePacket, perf_sample, NUMBER(PerfSample, callstack_iid, 1));
    add_bytes(NESTED(Trace, packet, CLEAR, definitions_of("unnamed"), sample));
    add_bytes(NESTED(Trace, packet, CLEAR, definitions_of("named"), sample,
                     NUMBER(TracePacket, trusted_packet_sequence_id, 0)));
    assert_string_equal(FOLD(0).text, "named 1\n|");
}

static void stack_samples_whose_defaults_were_overwritten_are_told(void **state)
{
    add_bytes(NESTED(Trace, packet, TEXT(TracePacket, stack_sample, ""),
                     NUMBER(TracePacket, sequence_flags, NEEDS_STATE),
                     NUMBER(TracePacket, trusted_packet_sequence_id, 3)));
    assert_mentions(FOLD(0).said, "ring buffer");
    assert_mentions(FOLD(0).said, "the warnings say why");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(recordings_can_be_joined_in_any_order),
        MADE_TEST(a_clock_that_falls_by_itself_is_no_longer_read),
        MADE_TEST(the_flag_on_a_recordings_first_packet_is_no_loss),
        MADE_TEST(a_loss_just_before_a_clear_is_told),
        MADE_TEST(missing_first_heap_packets_are_told),
        MADE_TEST(heap_packets_may_count_on_past_a_clear),
        MADE_TEST(defaults_outlive_a_clear_that_damage_took),
        MADE_TEST(sequence_0_has_state_only_where_it_is_named),
        MADE_TEST(stack_samples_whose_defaults_were_overwritten_are_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
