/* perf.data, as Linux perf writes it. test/cli/formats.bats has real recordings. */
#include <zstd.h>

#include "import/perf_data/address_space.h"
#include "support/imported.h"
#include "support/made_perf_data.h"

#define KERNEL_START UINT64_C(0xffffffff81000000)
#define NO_SECTIONS (&(struct made_section){0})
#define FILE_OF(records) perf_file(&CPU_CLOCK, 1, records, NO_SECTIONS)
#define IN_USER(...) U64(CONTEXT_USER, __VA_ARGS__)
#define ROUND perf_record(RECORD_FINISHED_ROUND, 0, span_of_text(""))

static struct span app(void)
{
    return FIELDS(perf_comm(1, 7, 7, "app", 0), perf_mmap(2, 7, 0x5000, 0x1000, 0x2000, "/app"));
}

static struct span two_samples(void)
{
    return FIELDS(app(), perf_sample(10, 7, 7, IN_USER(0x5010, 0x5021)),
                  perf_sample(11, 7, 7, IN_USER(0x5030)));
}

#define TWO_STACKS "@/app+2020;@/app+2010\n@/app+2030\n"

static void a_file_and_a_pipe_give_the_same(void **state)
{
    const struct span inputs[] = {FILE_OF(two_samples()), perf_pipe(CPU_CLOCK, two_samples())};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct imported imported = imported_from(inputs[i]);
        assert_string_equal(imported.stacks, TWO_STACKS);
        assert_string_equal(imported.tasks, "7 app/7 app\n7 app/7 app\n");
        assert_string_equal(imported.weights,
                            "cpu-clock 1 1000 nanoseconds\ncpu-clock 1 1000 nanoseconds\n");
        assert_string_equal(imported.said, "");
    }
}

static void a_mapping_with_no_build_id_keeps_its_inode(void **state)
{
    struct span mmap = perf_change(RECORD_MMAP2, MISC_USER, 2, 7,
                                   FIELDS(U32(7, 7), U64(0x5000, 0x1000, 0), U32(254, 1),
                                          U64(1234, 56), U32(5, 0), made_text("/app")));
    struct imported imported =
        imported_from(FILE_OF(FIELDS(mmap, perf_sample(10, 7, 7, IN_USER(0x5010)))));
    const struct file_identity expected = {254, 1, 1234, 56, 10};
    assert_memory_equal(&imported.first_identity, &expected, sizeof expected);
}

static void kernel_frames_keep_their_addresses_and_junk_is_one_frame(void **state)
{
    struct span program = FIELDS(U64(KERNEL_START + 0x9000), U32(0x10, 1), made_text("bpf_prog"));
    struct imported imported = imported_from(FILE_OF(FIELDS(
        app(),
        perf_mmap(0, UINT32_MAX, KERNEL_START, 0x1000, KERNEL_START, "[kernel.kallsyms]_text"),
        perf_change(RECORD_KSYMBOL, 0, 3, 0, program),
        perf_sample(10, 7, 7,
                    U64(CONTEXT_KERNEL, KERNEL_START + 0x9001, KERNEL_START + 8, CONTEXT_USER,
                        0x5010, 0x123456)))));
    assert_string_equal(imported.stacks, ";@/app+2010;@[kernel.kallsyms]+ffffffff81000008;"
                                         "bpf_prog@[kernel.kallsyms]+ffffffff81009001\n");
}

static void records_apply_in_order_of_time_across_rounds(void **state)
{
    struct span chain = IN_USER(0x5010);
    struct imported imported = imported_from(
        FILE_OF(FIELDS(app(), perf_sample(30, 7, 7, chain), perf_sample(10, 7, 7, chain), ROUND,
                       perf_mmap(20, 7, 0x5000, 0x100, 0, "/later"),
                       perf_sample(40, 7, 7, IN_USER(0x5200)), ROUND)));
    assert_string_equal(imported.stacks, "@/app+2010\n@/later+10\n@/app+2200\n");
}

static void a_fork_inherits_and_an_exec_or_a_reused_pid_is_another_process(void **state)
{
    struct span chain = IN_USER(0x5010);
    struct imported imported = imported_from(FILE_OF(FIELDS(
        app(), perf_fork(10, 7, 8, 8), perf_sample(11, 8, 8, chain),
        perf_comm(12, 8, 8, "ls", MISC_COMM_EXEC), perf_mmap(13, 8, 0x5000, 0x100, 0, "/ls"),
        perf_sample(14, 8, 8, chain), perf_fork(15, 7, 7, 9), perf_comm(16, 7, 9, "worker", 0),
        perf_sample(17, 7, 9, chain), perf_fork(18, 7, 8, 8), perf_sample(19, 8, 8, chain))));
    assert_string_equal(imported.stacks, "@/app+2010\n@/ls+10\n@/app+2010\n@/app+2010\n");
    assert_string_equal(imported.tasks, "8 app/8 app\n8 ls/8 ls\n7 app/9 worker\n8 app/8 app\n");
}

static void each_event_has_its_own_layout_name_and_weight(void **state)
{
    const struct made_event events[] = {
        {TYPE_HARDWARE, 0, 99, SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_PERIOD,
         .flags = ATTR_FREQUENCY, .id = 5},
        {TYPE_SOFTWARE, 2, 20, SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_ADDR, .id = 6}};
    struct span names = FIELDS(U32(1, 0, 1, 9), made_text("cycles:u"), U64(5));
    struct imported imported =
        imported_from(perf_file(events, 2,
                                FIELDS(perf_record(RECORD_SAMPLE, MISC_USER, U64(6, 0x10, 0xdead)),
                                       perf_record(RECORD_SAMPLE, MISC_USER, U64(5, 0x20, 777)),
                                       perf_record(RECORD_SAMPLE, MISC_USER, U64(4, 0x20, 777)),
                                       perf_record(RECORD_LOST, 0, U64(5, 3))),
                                (struct made_section[]){{FEATURE_EVENT_DESC, names}, {0}}));
    assert_string_equal(imported.weights, "page-faults 1 20 count\ncycles:u 1 777 count\n");
    assert_mentions(imported.said, "skipped 1 sample that fit none");
    assert_mentions(imported.said, "3 samples were lost");
}

static void a_group_sample_weighs_what_each_counter_gained(void **state)
{
    struct made_event leader = {TYPE_HARDWARE,        0,      100, SAMPLE_ID | SAMPLE_READ,
                                READ_GROUP | READ_ID, .id = 1};
    struct made_event member = leader;
    member.config = 1;
    member.id = 2;
    struct imported imported = imported_from(
        perf_pipe(leader, FIELDS(perf_attr_record(member),
                                 perf_record(RECORD_SAMPLE, 0, U64(1, 2, 100, 1, 40, 2)),
                                 perf_record(RECORD_SAMPLE, 0, U64(1, 2, 210, 1, 40, 2)))));
    assert_string_equal(imported.weights,
                        "cycles 1 100 count\ninstructions 1 40 count\ncycles 1 110 count\n");
}

static struct imported sample_with_more(uint64_t field, uint64_t branch_fields, struct span chain,
                                        struct span more)
{
    struct made_event event = CPU_CLOCK;
    event.sample_fields |= field;
    event.branch_fields = branch_fields;
    struct span body = FIELDS(U64(0x5010), U32(7, 7), U64(9, 1, chain.size / 8), chain, more);
    return imported_from(
        perf_pipe(event, FIELDS(app(), perf_record(RECORD_SAMPLE, MISC_USER, body))));
}

static void the_processors_record_of_calls_gives_the_callers(void **state)
{
    assert_string_equal(sample_with_more(SAMPLE_BRANCH_STACK, BRANCH_CALL_STACK | BRANCH_HW_INDEX,
                                         IN_USER(0x5010, 0x999),
                                         U64(2, 0, 0x5100, 0, 0, 0x5200, 0, 0))
                            .stacks,
                        "@/app+2200;@/app+2100;@/app+2010\n");
}

static void stacks_that_are_not_whole_say_how_to_get_the_rest(void **state)
{
    struct imported raw = sample_with_more(SAMPLE_STACK_USER, 0, span_of_text(""), U64(8, 0, 8));
    assert_string_equal(raw.stacks, "@/app+2010\n");
    assert_mentions(raw.said, "DWARF");
    assert_mentions(raw.said, "perf script");
    struct imported deferred =
        sample_with_more(0, 0, U64(CONTEXT_USER_DEFERRED, 0x5050), span_of_text(""));
    assert_string_equal(deferred.stacks, "@/app+2010\n");
    assert_mentions(deferred.said, "deferred");
}

static void a_bpf_programs_off_cpu_sample_is_read_from_its_raw_data(void **state)
{
    struct made_event event = {TYPE_SOFTWARE, SOFTWARE_BPF_OUTPUT, 1, SAMPLE_TID | SAMPLE_RAW,
                               .id = 3};
    struct span wait = FIELDS(U32(7, 7), U64(5000, 2, CONTEXT_USER, 0x5010, 0));
    struct imported imported = imported_from(perf_pipe(
        event,
        FIELDS(perf_record(RECORD_EVENT_UPDATE, 0, FIELDS(U64(2, 3), made_text("offcpu-time"))),
               app(),
               perf_record(RECORD_SAMPLE, MISC_KERNEL, FIELDS(U32(1, 1, wait.size), wait)))));
    assert_string_equal(imported.stacks, "@/app+2010\n");
    assert_string_equal(imported.weights, "offcpu-time 1 5000 nanoseconds\n");
}

static void compressed_records_are_one_stream_wherever_it_is_split(void **state)
{
    struct span records = two_samples();
    uint8_t packed[1024];
    size_t size = ZSTD_compress(packed, sizeof packed, records.data, records.size, 1);
    for (size_t at = 0; at <= size; at += 7) {
        struct span second = FIELDS(U64(size - at), (struct span){packed + at, size - at}, U32(0));
        struct imported imported = imported_from(
            FILE_OF(FIELDS(perf_record(RECORD_COMPRESSED, 0, (struct span){packed, at}), ROUND,
                           perf_record(RECORD_COMPRESSED2, 0, second))));
        assert_string_equal(imported.stacks, TWO_STACKS);
        assert_string_equal(imported.said, "");
    }
    assert_mentions(imported_from(FILE_OF(perf_record(RECORD_COMPRESSED, 0, U64(1, 2)))).said,
                    "compressed record is damaged");
}

static void payloads_that_follow_their_records_are_skipped(void **state)
{
    struct imported imported = imported_from(perf_pipe(
        CPU_CLOCK, FIELDS(perf_record(RECORD_TRACING_DATA, 0, U32(8, 0)), U64(0),
                          perf_record(RECORD_AUXTRACE, 0, U64(16)), U64(0, 0), two_samples())));
    assert_string_equal(imported.stacks, TWO_STACKS);
    assert_mentions(imported.said, "hardware trace");
}

static void every_cut_of_a_file_is_told_and_keeps_the_whole_samples(void **state)
{
    struct made_section sections[] = {{FEATURE_EVENT_DESC, U32(0, 0)}, {20, U64(1)}, {0}};
    assert_int_equal(
        assert_cuts_lose_only_the_end(perf_file(&CPU_CLOCK, 1, two_samples(), sections)), 0);
    /* A pipe has no length, so it looks whole after its header and after each record. */
    assert_int_equal(assert_cuts_lose_only_the_end(perf_pipe(CPU_CLOCK, two_samples())), 5);
}

static void damage_costs_the_records_after_it(void **state)
{
    struct imported imported = imported_from(FILE_OF(FIELDS(two_samples(), U64(0), two_samples())));
    assert_string_equal(imported.stacks, TWO_STACKS);
    assert_mentions(imported.said, "no record starts here");

    imported = imported_from(FIELDS(FILE_OF(span_of_text("")), two_samples()));
    assert_string_equal(imported.stacks, TWO_STACKS);
    assert_mentions(imported.said, "never finished");
}

static void layouts_that_are_not_read_are_refused_with_the_remedy(void **state)
{
    struct made_section folder[] = {{FEATURE_DIR_FORMAT, U64(1)}, {0}};
    assert_mentions(imported_from(perf_file(&CPU_CLOCK, 1, app(), folder)).said, "--threads");
    assert_mentions(imported_from(FIELDS(span_of_text("2ELIFREP"), U64(0))).said, "big-endian");
    assert_mentions(imported_from(FIELDS(span_of_text("PERFILE2"), U64(17))).said,
                    "header is damaged");
}

static void samples_keep_their_order_through_many_batches(void **state)
{
    struct buffer records = {0}, expected = {0};
    struct span sample = perf_sample(5, 7, 7, IN_USER(0x5000, 0x5001));
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t offset = random_below(&seed, 500);
        buffer_append(&records, sample.data, sample.size);
        store_u64(records.data + records.size - 8, 0x5001 + offset);
        buffer_printf(&expected, "@/app+%x;@/app+2000\n", 0x2000 + (unsigned)offset);
    }
    assert_string_equal(imported_from(FILE_OF(FIELDS(app(), buffer_span(&records)))).stacks,
                        buffer_text(&expected));
    buffer_free(&records);
    buffer_free(&expected);
}

static void address_spaces_agree_with_a_flat_array(void **state)
{
    enum {
        SPACES = 4,
        ADDRESSES = 64
    };
    struct range_pool pool = {0};
    struct address_space spaces[SPACES] = {0};
    uint32_t flat[SPACES][ADDRESSES];
    memset(flat, 0xff, sizeof flat);
    uint64_t seed = 1;
    for (uint32_t step = 0; step < 2000; step++) {
        size_t one = random_below(&seed, SPACES), other = random_below(&seed, SPACES);
        uint64_t start = random_below(&seed, ADDRESSES);
        uint64_t end = start + 1 + random_below(&seed, ADDRESSES - start) / 4;
        if (step % 10 == 0) {
            spaces[other] = address_space_fork(&spaces[one]);
            memmove(flat[other], flat[one], sizeof flat[one]);
        }
        assert_true(address_space_map(&spaces[one], &pool, start, end, step));
        for (uint64_t address = start; address < end; address++)
            flat[one][address] = step;
        for (uint64_t address = 0; address < ADDRESSES; address++)
            assert_int_equal(address_space_find(&spaces[other], address), flat[other][address]);
    }
    arena_free(&pool.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(a_file_and_a_pipe_give_the_same),
        MADE_TEST(a_mapping_with_no_build_id_keeps_its_inode),
        MADE_TEST(kernel_frames_keep_their_addresses_and_junk_is_one_frame),
        MADE_TEST(records_apply_in_order_of_time_across_rounds),
        MADE_TEST(a_fork_inherits_and_an_exec_or_a_reused_pid_is_another_process),
        MADE_TEST(each_event_has_its_own_layout_name_and_weight),
        MADE_TEST(a_group_sample_weighs_what_each_counter_gained),
        MADE_TEST(the_processors_record_of_calls_gives_the_callers),
        MADE_TEST(stacks_that_are_not_whole_say_how_to_get_the_rest),
        MADE_TEST(a_bpf_programs_off_cpu_sample_is_read_from_its_raw_data),
        MADE_TEST(compressed_records_are_one_stream_wherever_it_is_split),
        MADE_TEST(payloads_that_follow_their_records_are_skipped),
        MADE_TEST(every_cut_of_a_file_is_told_and_keeps_the_whole_samples),
        MADE_TEST(damage_costs_the_records_after_it),
        MADE_TEST(layouts_that_are_not_read_are_refused_with_the_remedy),
        MADE_TEST(samples_keep_their_order_through_many_batches),
        MADE_TEST(address_spaces_agree_with_a_flat_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
