/* From callstack samples to profiles, and the names that frames are shown by. */
#include "support/made_trace.h"

static void add_two_processes(void)
{
    add_process(9, "game");
    add_thread(9, 10, "render");
    uint64_t draw = add_stack("main;draw"), load = add_stack("main;load");
    add_perf_sample(1000, 9, 10, draw);
    add_perf_sample(2000, 9, 11, draw);
    add_perf_sample(3000, 9, 11, load);
    add_perf_sample(4000, 3, 3, load);
}

static void equal_stacks_are_one_sample_and_pids_rise(void **state)
{
    add_two_processes();
    struct outcome all = FOLD(0);
    assert_string_equal(all.names, "profile.1.pid.3.folded profile.2.pid.9.folded ");
    assert_string_equal(all.text, "main;load 1\n|main;draw 2\nmain;load 1\n|");
    assert_string_equal(all.said, "");
}

static void samples_are_chosen_by_thread_and_time(void **state)
{
    add_two_processes();
    assert_string_equal(FOLD(.thread = "render").text, "main;draw 1\n|");
    assert_string_equal(FOLD(.tids = (uint32_t[]){11}, .tid_count = 1).text,
                        "main;draw 1\nmain;load 1\n|");
    assert_string_equal(FOLD(.from_ns = &(int64_t){2000}, .to_ns = &(int64_t){3000}).text,
                        "main;draw 1\n|");
    assert_string_equal(FOLD(.flags = T2P_FROM_RELATIVE, .from_ns = &(int64_t){3000}).names,
                        "profile.1.pid.3.folded ");
    assert_mentions(FOLD(.thread = "audio").said, "10 (render)");
    assert_mentions(FOLD(.from_ns = &(int64_t){5000}).said, "from 1000 to 4000 ns");
}

static void merging_puts_each_process_at_a_root(void **state)
{
    add_two_processes();
    assert_string_equal(
        FOLD(.flags = T2P_MERGE | T2P_THREAD_LABELS, .to_ns = &(int64_t){3000}).text,
        "game (pid 9);thread render;main;draw 1\n"
        "game (pid 9);thread tid_11;main;draw 1\n|");
    assert_mentions(FOLD(.flags = T2P_MERGE).text, "process (pid 3);main;load 1\n");
}

static void options_for_dumps_leave_perf_out_or_are_said_to_be_ignored(void **state)
{
    add_two_processes();
    add_dump(5000, 9, "libc.malloc", heap_sample(add_stack("f"), 10, 0));
    assert_string_equal(FOLD(.dump = 1).text, "f 10\n|");
    struct outcome perf = FOLD(.dump = 1, .kinds = T2P_KIND_PERF);
    assert_string_equal(perf.names, "profile.1.pid.3.folded profile.2.pid.9.folded ");
    assert_mentions(perf.said, "ignored beside --perf");
    assert_int_equal(FOLD(.heap = "x", .thread = "y").status, T2P_ERROR_USAGE);
}

static void an_event_that_is_not_time_is_told(void **state)
{
    add_packet(0, NESTED(TracePacket, trace_packet_defaults,
                         NESTED(TracePacketDefaults, perf_sample_defaults,
                                NESTED(PerfSampleDefaults, timebase,
                                       NESTED(Timebase, tracepoint,
                                              TEXT(Tracepoint, name, "sched/sched_switch"))))));
    add_perf_sample(1000, 9, 9, add_stack("f"));
    assert_mentions(FOLD(0).said, "sched_switch, not CPU time");
}

static void losses_are_told_as_shares(void **state)
{
    add_two_processes();
    add_packet(5000, NESTED(TracePacket, perf_sample, NUMBER(PerfSample, pid, 9),
                            NUMBER(PerfSample, sample_skipped_reason, 1)));
    add_packet(6000, NESTED(TracePacket, perf_sample, NUMBER(PerfSample, kernel_records_lost, 5)));
    add_packet(7000, NESTED(TracePacket, perf_sample,
                            NESTED(PerfSample, producer_event,
                                   NUMBER(ProducerEvent, source_stop_reason, 1))));
    const char *said = FOLD(0).said;
    assert_mentions(said, "skipped 1 of 5 samples (20.0%)");
    assert_mentions(said, "lost 5 of 10 perf records (50.0%)");
    assert_mentions(said, "guardrail");
}

static void a_missing_callstack_is_blamed_on_the_buffer_or_on_damage(void **state)
{
    add_perf_sample(1000, 9, 9, add_stack("f"));
    add_perf_sample(2000, 9, 9, 77);
    assert_mentions(FOLD(0).said, "not in the trace; record with a larger buffer");
    add_bytes(span_of_text("junk"));
    assert_mentions(FOLD(0).said, "not in the trace; the damage");
}

static void a_ring_buffer_is_blamed_only_when_no_profile_is_left(void **state)
{
    add_packet(
        0, NESTED(TracePacket, trace_stats,
                  NESTED(TraceStats, buffer_stats, NUMBER(BufferStats, chunks_overwritten, 3))));
    assert_mentions(FOLD(0).said, "ring buffer");
    add_perf_sample(1000, 9, 9, add_stack("f"));
    assert_string_equal(FOLD(0).said, "");
}

static void only_mangled_names_are_demangled(void **state)
{
    add_perf_sample(1, 9, 9,
                    add_stack("f;_ZN1a1bEi;_RNvC3lib3run;_Znot;_ZN3lib4main17h0123456789abcdefE;"
                              "_Z1gv$0123456789abcdef0123456789abcdef"));
    assert_string_equal(FOLD(0).text, "f;a::b(int);lib::run;_Znot;lib::main;g() 1\n|");
}

static void art_frames_are_tagged_by_their_callers(void **state)
{
    add_perf_sample(1, 9, 9,
                    add_stack("start@/libart.so;a@/boot.oat;nterp_x@/libart.so;b@/base.apk;"
                              "c@/memfd:jit-cache;art_jni_trampoline@/boot.oat;native@/libart.so;"
                              "invoke@/libart.so;d@/base.apk!libx.so"));
    assert_string_equal(FOLD(0).text,
                        "start;a [aot];nterp_x [common-frame-interp];b [interp];c [jit];"
                        "art_jni_trampoline [common-frame];native;invoke [common-frame];d 1\n|");
    assert_string_equal(FOLD(.flags = T2P_NO_ANNOTATIONS).text,
                        "start;a;nterp_x;b;c;art_jni_trampoline;native;invoke;d 1\n|");
}

static struct span symbol_line(const char *function)
{
    return NESTED(AddressSymbols, lines, TEXT(SymbolLine, function_name, function));
}

static void add_symbols(const char *path, struct span lines)
{
    add_packet(0, NESTED(TracePacket, module_symbols, TEXT(ModuleSymbols, path, path),
                         NESTED(ModuleSymbols, address_symbols,
                                NUMBER(AddressSymbols, address, 0x100), lines)));
}

static void the_last_symbols_win_wherever_they_stand(void **state)
{
    add_symbols("/a", symbol_line("old"));
    add_symbols("/a", FIELDS(symbol_line("inner"), symbol_line("outer")));
    add_perf_sample(1, 9, 9, add_stack("x@/a;kept@/b"));
    add_symbols("/b", symbol_line(""));
    assert_string_equal(FOLD(0).text, "outer;inner;kept 1\n|");
}

static void folded_names_cannot_be_read_as_syntax(void **state)
{
    add_symbols("/a", symbol_line("# [u8; 8]\r\n\xff"));
    add_perf_sample(1, 9, 9, add_stack("@/a;@/lib/libx.so;frame 12"));
    const char *text = FOLD(0).text;
    assert_true(strncmp(text, "#_[u8: 8]\\", strlen("#_[u8: 8]\\")) == 0);
    assert_string_equal(strchr(text, ';') - strlen("\uFFFD"), "\uFFFD;[libx.so];frame_12 1\n|");
    assert_null(strchr(text, '\r'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(equal_stacks_are_one_sample_and_pids_rise),
        MADE_TEST(samples_are_chosen_by_thread_and_time),
        MADE_TEST(merging_puts_each_process_at_a_root),
        MADE_TEST(options_for_dumps_leave_perf_out_or_are_said_to_be_ignored),
        MADE_TEST(an_event_that_is_not_time_is_told),
        MADE_TEST(losses_are_told_as_shares),
        MADE_TEST(a_missing_callstack_is_blamed_on_the_buffer_or_on_damage),
        MADE_TEST(a_ring_buffer_is_blamed_only_when_no_profile_is_left),

        MADE_TEST(only_mangled_names_are_demangled),
        MADE_TEST(art_frames_are_tagged_by_their_callers),
        MADE_TEST(the_last_symbols_win_wherever_they_stand),
        MADE_TEST(folded_names_cannot_be_read_as_syntax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
