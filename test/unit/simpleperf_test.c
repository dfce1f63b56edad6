/* simpleperf's perf.data, and its protobuf report. */
#include "simpleperf.pb.h"
#include "support/imported.h"
#include "support/made_perf_data.h"

#define WITH_LENGTH(...) with_length(FIELDS(__VA_ARGS__))
#define RECORD(kind, ...) WITH_LENGTH(NESTED(simpleperf_Record, kind, __VA_ARGS__))
#define REPORT(...) FIELDS(span_of_text("SIMPLEPERF"), U16(1), __VA_ARGS__, U32(0))

static struct span with_length(struct span bytes)
{
    return FIELDS(U32(bytes.size), bytes);
}

static struct span file_with_symbol(const char *path, uint32_t kind, uint64_t first_address,
                                    uint64_t address, const char *name, struct span tail)
{
    return WITH_LENGTH(made_text(path), U32(kind), U64(first_address), U32(1), U64(address),
                       U32(0x10), made_text(name), tail);
}

static void embedded_symbols_follow_the_rule_of_their_kind_of_file(void **state)
{
    struct span jit =
        FIELDS(U32(7, 7), U64(0x9000, 0x100, 0, 0, 0, 0), U32(0x4004, 0), made_text("/jit:1-2"));
    struct span records =
        FIELDS(perf_mmap(1, 7, 0x5000, 0x1000, 0x2000, "/new.so"),
               perf_mmap(1, 7, 0x6000, 0x1000, 0x2000, "/old.so"),
               perf_mmap(1, 7, 0x7000, 0x1000, 0x3000, "/base.apk"),
               perf_change(RECORD_MMAP2, MISC_USER, 1, 7, jit),
               perf_sample(5, 7, 7, U64(CONTEXT_USER, 0x5010, 0x6010, 0x7010, 0x9010, 0x5020)));
    struct span files =
        FIELDS(file_with_symbol("/new.so", 2, 0x3008, 0x3010, "__dl_new", U64(0x2008)),
               file_with_symbol("/old.so", 2, 0x800, 0x810, "old", span_of_text("")),
               file_with_symbol("/base.apk", 3, 0, 0x3010, "A.run", U32(0)),
               file_with_symbol("/jit:1-2", 2, 0, 0x9010, "A.hot", U64(0)));
    assert_string_equal(
        imported_from(
            perf_file(&CPU_CLOCK, 1, records, (struct made_section[]){{FEATURE_FILE, files}, {0}}))
            .stacks,
        "@/new.so+3020;A.hot@[JIT app "
        "cache]+9010;A.run@/base.apk+3010;old@/old.so+2010;new@/new.so+3010\n");

    files = WITH_LENGTH(
        TEXT(simpleperf_FileFeature, path, "/new.so"), NUMBER(simpleperf_FileFeature, type, 2),
        NUMBER(simpleperf_FileFeature, min_vaddr, 0x3008),
        NESTED(simpleperf_FileFeature, symbol, NUMBER(simpleperf_Symbol, vaddr, 0x3010),
               NUMBER(simpleperf_Symbol, len, 1), TEXT(simpleperf_Symbol, name, "new")),
        NESTED(simpleperf_FileFeature, elf_file,
               NUMBER(simpleperf_Placement, offset_of_min_vaddr, 0x2008)));
    assert_mentions(imported_from(perf_file(&CPU_CLOCK, 1, records,
                                            (struct made_section[]){{FEATURE_FILE2, files}, {0}}))
                        .stacks,
                    ";new@/new.so+3010\n");
}

static void kallsyms_in_split_records_name_the_kernel(void **state)
{
    struct span text = span_of_text("c0001000 T read\nc0001100 D data\nc0002000 t write\n");
    struct span whole = perf_record(RECORD_KALLSYMS, 0, with_length(text));
    struct span records = FIELDS(perf_record(RECORD_SPLIT, 0, (struct span){whole.data, 20}),
                                 perf_record(RECORD_SPLIT, 0, span_after(whole, 20)),
                                 perf_record(RECORD_SPLIT_END, 0, span_of_text("")),
                                 perf_mmap(0, UINT32_MAX, 0, UINT64_MAX, 0, "[kernel.kallsyms]"),
                                 perf_sample(5, 7, 7, U64(CONTEXT_KERNEL, 0xc0001200)));
    assert_string_equal(imported_from(perf_pipe(CPU_CLOCK, records)).stacks,
                        "read@[kernel.kallsyms]+c0001200\n");
}

static void time_off_the_cpu_runs_from_a_switch_out_to_the_next_sign_of_life(void **state)
{
    struct made_event event = CPU_CLOCK;
    event.type = TYPE_TRACEPOINT;
    struct span chain = U64(CONTEXT_USER, 0x10), none = span_of_text("");
    struct span records = FIELDS(
        perf_sample(100, 7, 7, chain), perf_change(RECORD_SWITCH, MISC_SWITCH_OUT, 101, 7, none),
        perf_change(RECORD_SWITCH, 0, 120, 8, none), perf_change(RECORD_SWITCH, 0, 150, 7, none),
        perf_sample(200, 7, 7, chain));
    struct span meta = FIELDS(made_text("trace_offcpu"), made_text("true"),
                              made_text("event_type_info"), made_text("sched:sched_switch,2,0"));
    assert_string_equal(
        imported_from(
            perf_file(&event, 1, records, (struct made_section[]){{FEATURE_META_INFO, meta}, {0}}))
            .weights,
        "sched:sched_switch 1 1000 count\noff-cpu 1 50 nanoseconds\nsched:sched_switch 1 1000 "
        "count\n");
}

static struct span sample(uint64_t time, uint32_t event, uint64_t count)
{
    return RECORD(
        sample, NUMBER(simpleperf_Sample, time, time), NUMBER(simpleperf_Sample, thread_id, 8),
        NESTED(simpleperf_Sample, callchain, NUMBER(simpleperf_Frame, vaddr_in_file, 0x10),
               NUMBER(simpleperf_Frame, file_id, 3),
               NUMBER(simpleperf_Frame, symbol_id, UINT64_MAX)),
        NESTED(simpleperf_Sample, callchain, NUMBER(simpleperf_Frame, file_id, 3),
               NUMBER(simpleperf_Frame, symbol_id, 1)),
        NUMBER(simpleperf_Sample, event_count, count),
        NUMBER(simpleperf_Sample, event_type_id, event));
}

static struct span report(void)
{
    return REPORT(RECORD(meta_info, TEXT(simpleperf_MetaInfo, event_type, "cpu-clock"),
                         TEXT(simpleperf_MetaInfo, event_type, "sched:sched_switch"),
                         TEXT(simpleperf_MetaInfo, app_package_name, "com.app"),
                         NUMBER(simpleperf_MetaInfo, trace_offcpu, 1)),
                  sample(10, 0, 250), sample(20, 1, 1),
                  RECORD(context_switch, NUMBER(simpleperf_ContextSwitch, switch_on, 1),
                         NUMBER(simpleperf_ContextSwitch, time, 90),
                         NUMBER(simpleperf_ContextSwitch, thread_id, 8)),
                  RECORD(file, NUMBER(simpleperf_File, id, 3), TEXT(simpleperf_File, path, "/a.so"),
                         TEXT(simpleperf_File, symbol, "unused"),
                         TEXT(simpleperf_File, symbol, "main")),
                  RECORD(thread, NUMBER(simpleperf_Thread, thread_id, 8),
                         NUMBER(simpleperf_Thread, process_id, 7),
                         TEXT(simpleperf_Thread, thread_name, "worker")));
}

static void a_report_names_its_samples_after_them(void **state)
{
    struct imported imported = imported_from(report());
    assert_mentions(imported.stacks, "main@/a.so;@/a.so+10\n");
    assert_mentions(imported.tasks, "7 com.app/8 worker\n");
    assert_string_equal(imported.weights,
                        "cpu-clock 1 250 nanoseconds\nsched:sched_switch 1 1 count\n"
                        "off-cpu 1 70 nanoseconds\n");
    assert_string_equal(imported.said, "");
}

static void absent_names_are_empty(void **state)
{
    struct imported imported =
        imported_from(REPORT(RECORD(meta_info, TEXT(simpleperf_MetaInfo, event_type, "cycles")),
                             sample(1, 0, 1), RECORD(file, NUMBER(simpleperf_File, id, 3)),
                             RECORD(thread, NUMBER(simpleperf_Thread, thread_id, 8),
                                    NUMBER(simpleperf_Thread, process_id, 7))));
    assert_string_equal(imported.stacks, ";+10\n");
    assert_string_equal(imported.tasks, "7 /8 \n");
}

static void every_cut_of_a_report_is_told(void **state)
{
    assert_int_equal(assert_cuts_lose_only_the_end(report()), 0);
}

static void a_second_report_is_not_dropped_in_silence(void **state)
{
    assert_mentions(imported_from(FIELDS(report(), report())).said, "another recording starts");
}

static void a_bad_record_costs_only_itself_and_a_bad_length_is_refused(void **state)
{
    struct imported imported = imported_from(REPORT(WITH_LENGTH(U16(0x090a)), sample(1, 0, 1)));
    assert_int_equal(imported.sample_count, 1);
    assert_mentions(imported.said, "skipped 6 bytes at byte 12");
    assert_int_equal(imported_from(REPORT(U32(UINT32_MAX))).status, T2P_ERROR_LIMIT);
    assert_mentions(imported_from(FIELDS(span_of_text("SIMPLEPERF"), U16(2))).said, "version 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(embedded_symbols_follow_the_rule_of_their_kind_of_file),
        MADE_TEST(kallsyms_in_split_records_name_the_kernel),
        MADE_TEST(time_off_the_cpu_runs_from_a_switch_out_to_the_next_sign_of_life),
        MADE_TEST(a_report_names_its_samples_after_them),
        MADE_TEST(absent_names_are_empty),
        MADE_TEST(a_second_report_is_not_dropped_in_silence),
        MADE_TEST(every_cut_of_a_report_is_told),
        MADE_TEST(a_bad_record_costs_only_itself_and_a_bad_length_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
