/* diff's gate on pairs of simulated recordings, whose truth is known. */
#include <stdio.h>

#include "support/asking.h"

enum {
    INTERVAL = 4096,
    SITES = 60,
    ROUNDS = 20
};

/* Loads the trace so far, and starts the next one. */
static struct t2p_converter *end_recording(void)
{
    struct t2p_converter *converter = asking_load();
    made_tear_down(NULL);
    made_set_up(NULL);
    return converter;
}

static uint64_t stack_of_site(int site)
{
    char frames[32];
    (void)snprintf(frames, sizeof frames, "main;site%d", site);
    return add_stack(frames);
}

/* Each of many small things is sampled by chance. */
static uint64_t draw_samples(uint64_t *seed, uint64_t expected)
{
    uint64_t samples = 0;
    for (uint64_t i = 0; i < 32 * expected; i++)
        samples += random_below(seed, 32) == 0;
    return samples;
}

static struct span allocations(uint64_t stack, uint64_t count, uint64_t bytes_each)
{
    return NESTED(ProcessHeapSamples, samples, NUMBER(HeapSample, callstack_id, stack),
                  NUMBER(HeapSample, self_allocated, count * bytes_each),
                  NUMBER(HeapSample, alloc_count, count));
}

#define SAMPLED NUMBER(ProcessHeapSamples, sampling_interval_bytes, INTERVAL)

/* Every site is worth 100 samples, and the first one `extra` more. */
static struct t2p_converter *record_heap(uint64_t *seed, uint64_t extra)
{
    struct span fields = SAMPLED;
    for (int site = 0; site < SITES; site++)
        fields = FIELDS(fields,
                        allocations(stack_of_site(site),
                                    draw_samples(seed, 100 + (site == 0 ? extra : 0)), INTERVAL));
    add_dump(1, 7, "libc.malloc", fields);
    return end_recording();
}

static struct t2p_converter *record_cpu(const int *samples, int sites)
{
    for (int site = 0; site < sites; site++) {
        uint64_t stack = stack_of_site(site);
        for (int i = 0; i < samples[site]; i++)
            add_perf_sample(1 + i, 7, 7, stack);
    }
    return end_recording();
}

#define RECORD_CPU(...) \
    record_cpu((const int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))

/* Destroys the converter after. */
static uint32_t verdict_of(struct t2p_converter *after, const struct t2p_question *question)
{
    uint32_t verdict = asking_verdict(after, question);
    t2p_converter_destroy(after);
    return verdict;
}

static void chance_does_not_trip_it_and_a_real_change_does(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        struct t2p_converter *before = record_heap(&seed, 0);
        const struct t2p_question *any_growth =
            QUESTION("diff", .before = before, .fail_above = "0");
        assert_int_equal(verdict_of(record_heap(&seed, 0), any_growth), T2P_PASSED);
        assert_int_equal(verdict_of(record_heap(&seed, 150), any_growth), T2P_TRIPPED);
        t2p_converter_destroy(before);
    }
}

static void noise_is_marked_and_a_large_allocation_is_none(void **state)
{
    struct t2p_converter *sides[2];
    for (uint64_t side = 0; side < 2; side++) {
        add_dump(1, 7, "libc.malloc",
                 FIELDS(SAMPLED, allocations(stack_of_site(0), 100 + 25 * side, INTERVAL),
                        allocations(stack_of_site(1), 1, 400000 + 90000 * side)));
        sides[side] = end_recording();
    }
    struct t2p_answer *answer =
        t2p_converter_ask(sides[1], QUESTION("diff", .before = sides[0], .fail_above = "100kB"));
    assert_string_equal(asking_value(answer, "tables/0/rows/0/function")->text, "site0");
    assert_true(asking_value(answer, "tables/0/rows/0/within_noise")->integer);
    assert_false(asking_value(answer, "tables/0/rows/1/within_noise")->integer);
    t2p_answer_destroy(answer);
    assert_int_equal(
        verdict_of(sides[1], QUESTION("diff", .before = sides[0], .fail_above = "80kB")),
        T2P_TRIPPED);
    t2p_converter_destroy(sides[0]);
}

static void in_one_run_what_was_there_before_adds_no_noise(void **state)
{
    uint64_t stack = stack_of_site(0);
    add_dump(1, 7, "libc.malloc", FIELDS(SAMPLED, allocations(stack, 100000, INTERVAL)));
    add_dump(2, 7, "libc.malloc", FIELDS(SAMPLED, allocations(stack, 100050, INTERVAL)));
    assert_int_equal(verdict_of(asking_load(), QUESTION("diff", .fail_above = "100kB")),
                     T2P_TRIPPED);
}

static void normalizing_compares_shares(void **state)
{
    struct t2p_converter *before = RECORD_CPU(300, 100);
    assert_int_equal(
        verdict_of(RECORD_CPU(900, 300), QUESTION("diff", .before = before, .fail_above = "5%")),
        T2P_TRIPPED);
    const struct t2p_question *shares =
        QUESTION("diff", T2P_NORMALIZE, .before = before, .fail_above = "5%");
    assert_int_equal(verdict_of(RECORD_CPU(900, 300), shares), T2P_PASSED);
    assert_int_equal(verdict_of(RECORD_CPU(100, 100), shares), T2P_TRIPPED);
    t2p_converter_destroy(before);
}

static void a_function_that_one_trace_lacks_grew_from_nothing(void **state)
{
    struct t2p_converter *before = RECORD_CPU(100);
    assert_int_equal(
        verdict_of(RECORD_CPU(100, 50), QUESTION("diff", .filters = OPTIONS(.focus = "site1"),
                                                 .before = before, .fail_above = "10")),
        T2P_TRIPPED);
    t2p_converter_destroy(before);
}

static void what_was_not_recorded_or_compared_does_not_pass(void **state)
{
    add_dump(1, 7, "libc.malloc", FIELDS(SAMPLED, allocations(stack_of_site(0), 10, INTERVAL)));
    struct t2p_converter *before = end_recording();
    const struct t2p_question *gate = QUESTION("diff", .before = before, .fail_above = "1MB");

    add_dump(1, 7, "libc.malloc",
             FIELDS(SAMPLED, allocations(stack_of_site(0), 10, INTERVAL),
                    NUMBER(ProcessHeapSamples, buffer_overran, 1)));
    struct t2p_converter *cut_off = end_recording();
    assert_int_equal(asking_verdict(cut_off, QUESTION("top", .fail_above = "1MB")), T2P_UNDECIDED);
    assert_int_equal(asking_verdict(cut_off, QUESTION("top", .fail_above = "1kB")), T2P_TRIPPED);
    assert_int_equal(verdict_of(cut_off, gate), T2P_UNDECIDED);

    for (uint64_t samples = 10; samples <= 1000; samples *= 100) {
        add_dump(1, 7, "libc.malloc", FIELDS(SAMPLED, allocations(stack_of_site(0), 10, INTERVAL)));
        add_dump(1, 7, "new heap",
                 FIELDS(SAMPLED, allocations(stack_of_site(1), samples, INTERVAL)));
        assert_int_equal(verdict_of(end_recording(), gate),
                         samples == 10 ? T2P_PASSED : T2P_UNDECIDED);
    }
    t2p_converter_destroy(before);
}

static void add_heap(int64_t time_ns, uint32_t pid, const char *name, uint64_t samples)
{
    add_dump(time_ns, pid, name, FIELDS(SAMPLED, allocations(stack_of_site(0), samples, INTERVAL)));
}

static uint32_t diff_verdict(struct t2p_converter *before, struct t2p_converter *after,
                             const char *limit)
{
    return asking_verdict(after, QUESTION("diff", .before = before, .fail_above = limit));
}

static void what_either_trace_lacks_does_not_pass(void **state)
{
    add_heap(1, 7, "libc.malloc", 10);
    struct t2p_converter *plain = end_recording();
    add_heap(1, 7, "libc.malloc", 10);
    add_heap(1, 7, "arena", 200);
    add_heap(1, 8, "arena", 200);
    struct t2p_converter *with_arenas = end_recording();
    add_heap(1, 7, "libc.malloc", 10);
    struct t2p_converter *with_cpu = RECORD_CPU(300), *only_cpu = RECORD_CPU(300);

    assert_int_equal(diff_verdict(with_arenas, plain, "1MB"), T2P_UNDECIDED);
    assert_int_equal(diff_verdict(with_arenas, plain, "2MB"), T2P_PASSED);
    assert_int_equal(diff_verdict(with_cpu, plain, "5%"), T2P_UNDECIDED);
    assert_int_equal(diff_verdict(with_cpu, plain, "1kB"), T2P_PASSED);
    assert_int_equal(diff_verdict(only_cpu, with_cpu, "5%"), T2P_UNDECIDED);
    t2p_converter_destroy(plain);
    t2p_converter_destroy(with_arenas);
    t2p_converter_destroy(with_cpu);
    t2p_converter_destroy(only_cpu);
}

static void a_process_with_one_dump_grew_by_all_that_it_holds(void **state)
{
    add_heap(1, 7, "libc.malloc", 10);
    add_heap(2, 7, "libc.malloc", 11);
    add_heap(2, 8, "libc.malloc", 400);
    struct t2p_converter *trace = end_recording();
    assert_int_equal(diff_verdict(NULL, trace, "1MB"), T2P_UNDECIDED);
    assert_int_equal(diff_verdict(NULL, trace, "2MB"), T2P_PASSED);
    t2p_converter_destroy(trace);
}

static void lost_samples_spoil_amounts_but_not_shares(void **state)
{
    struct t2p_converter *before = RECORD_CPU(300, 100);
    add_packet(1, NESTED(TracePacket, perf_sample, NUMBER(PerfSample, kernel_records_lost, 400)));
    struct t2p_converter *lossy = RECORD_CPU(300, 100);
    assert_int_equal(asking_verdict(lossy, QUESTION("diff", .before = before, .fail_above = "5%")),
                     T2P_UNDECIDED);
    assert_int_equal(asking_verdict(lossy, QUESTION("diff", .before = lossy, .fail_above = "5%")),
                     T2P_PASSED);
    assert_int_equal(
        verdict_of(lossy, QUESTION("diff", T2P_NORMALIZE, .before = before, .fail_above = "5%")),
        T2P_PASSED);
    t2p_converter_destroy(before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(chance_does_not_trip_it_and_a_real_change_does),
        MADE_TEST(noise_is_marked_and_a_large_allocation_is_none),
        MADE_TEST(in_one_run_what_was_there_before_adds_no_noise),
        MADE_TEST(normalizing_compares_shares),
        MADE_TEST(lost_samples_spoil_amounts_but_not_shares),
        MADE_TEST(a_function_that_one_trace_lacks_grew_from_nothing),
        MADE_TEST(what_was_not_recorded_or_compared_does_not_pass),
        MADE_TEST(what_either_trace_lacks_does_not_pass),
        MADE_TEST(a_process_with_one_dump_grew_by_all_that_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
