/* Whole conversions of made-up traces: against a simple model, and at the edges of each number. */
#include <stdio.h>
#include <stdlib.h>

#include "store/rows.h"
#include "support/input_fixture.h"
#include "support/made_trace.h"
#include "trace/clocks.h"

enum {
    PID = 42,
    STACK_COUNT = 12,
    DUMP_COUNT = 4
};

static struct span repeated(struct span bytes, size_t count)
{
    struct span all = bytes;
    while (all.size < count * bytes.size)
        all = FIELDS(all, all);
    return bytes_before(all, count * bytes.size);
}

/* Defines, all under one iid, a callstack that is `depth` times the function `name`. */
static void define_stack(uint64_t iid, const char *name, size_t depth)
{
    add_packet(0, NESTED(TracePacket, interned_data,
                         NESTED(InternedData, function_names, NUMBER(InternedString, iid, iid),
                                TEXT(InternedString, str, name)),
                         NESTED(InternedData, frames, NUMBER(Frame, iid, iid),
                                NUMBER(Frame, function_name_id, iid)),
                         NESTED(InternedData, callstacks, NUMBER(Callstack, iid, iid),
                                repeated(NUMBER(Callstack, frame_ids, iid), depth))));
}

/* `index` counts the trace's profile packets, and `time_ns` is the same for those of one dump. */
static void add_part_of_dump(int64_t time_ns, uint64_t index, bool continued, struct span sample)
{
    add_packet(time_ns,
               NESTED(TracePacket, profile_packet,
                      NESTED(ProfilePacket, process_dumps, NUMBER(ProcessHeapSamples, pid, PID),
                             NUMBER(ProcessHeapSamples, timestamp, time_ns), sample),
                      NUMBER(ProfilePacket, index, index),
                      NUMBER(ProfilePacket, continued, continued)));
}

struct model {
    char names[STACK_COUNT][8];
    int64_t live_bytes[DUMP_COUNT][STACK_COUNT];
};

/* Its ids are spread over all 64 bits. A dump mentions only the stacks that changed. */
static struct model add_model(uint64_t seed)
{
    struct model model;
    uint64_t iids[STACK_COUNT], allocated[STACK_COUNT] = {0}, freed[STACK_COUNT] = {0}, index = 0;
    for (size_t i = 0; i < STACK_COUNT; i++) {
        iids[i] = i == 0 ? UINT64_MAX : i | UINT64_C(16) << random_below(&seed, 60);
        snprintf(model.names[i], sizeof model.names[i], "f%zu", i);
        define_stack(iids[i], model.names[i], 1);
    }
    for (int64_t dump = 0; dump < DUMP_COUNT; dump++) {
        for (size_t i = 0; i < STACK_COUNT; i++) {
            bool is_last = i == STACK_COUNT - 1;
            if (is_last || random_below(&seed, 2)) {
                allocated[i] += 1 + random_below(&seed, UINT64_C(1) << 36);
                freed[i] += random_below(&seed, allocated[i] - freed[i] + 1);
                add_part_of_dump(1000 * (dump + 1), index++, !is_last,
                                 heap_sample(iids[i], allocated[i], freed[i]));
            }
            model.live_bytes[dump][i] = (int64_t)(allocated[i] - freed[i]);
        }
    }
    return model;
}

/* The value on the line of one of the model's stacks, or 0 if it has none. */
static int64_t folded_value(const char *text, const char *name)
{
    char start[16];
    snprintf(start, sizeof start, "%s ", name);
    const char *line = strstr(text, start);
    return line ? strtoll(line + strlen(start), NULL, 10) : 0;
}

static void live_bytes_equal_the_models_at_any_split(void **state)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        made_tear_down(state);
        made_set_up(state);
        struct model model = add_model(seed);
        for (int dump = 0; dump < DUMP_COUNT; dump++) {
            struct byte_source source = {made_trace(), seed, .largest_read = seed};
            struct outcome result = FOLD_FROM(source, .flags = T2P_STRICT, .dump = dump + 1);
            assert_int_equal(result.status, T2P_OK);
            for (size_t i = 0; i < STACK_COUNT; i++)
                assert_int_equal(folded_value(result.text, model.names[i]),
                                 model.live_bytes[dump][i]);
        }
    }
}

static struct outcome fold_start(size_t size, uint32_t flags)
{
    struct byte_source source = {.left = bytes_before(made_trace(), size)};
    return FOLD_FROM(source, .flags = flags);
}

static void a_cut_gives_the_finished_dumps_and_fails_strict(void **state)
{
    add_model(1);
    struct span trace = made_trace(), whole = span_of_text(FOLD(0).text);
    for (size_t size = trace.size / 2; size < trace.size; size += 13) {
        size_t boundary = packet_boundary(trace, size);
        struct outcome cut = fold_start(size, 0);
        assert_string_equal(cut.text, fold_start(boundary, 0).text);
        assert_true(span_starts_with(whole, cut.text));
        if (size == boundary)
            continue;
        assert_mentions(cut.said, "cut off");
        assert_int_equal(fold_start(size, T2P_STRICT).status, T2P_ERROR_BAD_INPUT);
    }
}

static void counters_that_would_overflow_are_dropped_with_a_warning(void **state)
{
    const uint64_t large = INT64_MAX / 4 * 3;
    struct span first = heap_sample(add_stack("large"), large, 0);
    add_dump(1000, PID, "x",
             FIELDS(first, heap_sample(add_stack("too_much_in_all"), large, 0),
                    heap_sample(add_stack("too_much_alone"), UINT64_MAX, 0),
                    heap_sample(add_stack("small"), 7, 0)));
    struct outcome result = FOLD(0);
    assert_string_equal(result.text, "large 6917529027641081853\nsmall 7\n|");
    assert_mentions(result.said, "dropped 2 of 4 heap samples");
}

static void callstack_depth_has_a_limit(void **state)
{
    define_stack(1, "f", MAX_CALLSTACK_DEPTH);
    add_dump(1000, PID, "x", heap_sample(1, 8, 0));
    assert_mentions(FOLD(0).text, ";f;f 8\n");
    define_stack(2, "g", MAX_CALLSTACK_DEPTH + 1);
    add_dump(2000, PID, "x", heap_sample(2, 8, 0));
    struct outcome deeper = FOLD(0);
    assert_int_equal(deeper.status, T2P_ERROR_LIMIT);
    assert_mentions(deeper.said, "limit is 65536");
}

static void a_mapping_path_cannot_multiply_a_string_without_limit(void **state)
{
    add_packet(0, NESTED(TracePacket, interned_data,
                         NESTED(InternedData, mapping_paths, NUMBER(InternedString, iid, 1),
                                NESTED(InternedString, str, repeated(LITERAL("x"), 50000))),
                         NESTED(InternedData, mappings, NUMBER(Mapping, iid, 1),
                                repeated(NUMBER(Mapping, path_string_ids, 1), 100000))));
    assert_int_equal(FOLD(0).status, T2P_ERROR_LIMIT);
}

/* A class and its one object, which share an id. Each has the `other` for superclass or referent.
 */
static struct span class_and_object(uint64_t id, const char *name, uint64_t size, uint64_t other)
{
    return FIELDS(
        NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, id),
               TEXT(HeapGraphType, class_name, name), NUMBER(HeapGraphType, superclass_id, other),
               NUMBER(HeapGraphType, reference_field_id, id)),
        NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, id),
               NUMBER(HeapGraphObject, type_id, id), NUMBER(HeapGraphObject, self_size, size),
               NUMBER(HeapGraphObject, reference_object_id, other)));
}

static void cyclic_superclasses_and_references_end(void **state)
{
    const uint64_t hen = UINT64_MAX, egg = UINT64_C(1) << 40;
    add_packet(1000,
               NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, PID),
                      class_and_object(hen, "Hen", 16, egg), class_and_object(egg, "Egg", 32, hen),
                      NESTED(HeapGraph, roots, NUMBER(HeapGraphRoot, object_ids, hen),
                             NUMBER(HeapGraphRoot, root_type, 1))));
    assert_string_equal(FOLD(0).text, "Hen [ROOT_JNI_GLOBAL] 16\nHen [ROOT_JNI_GLOBAL];Egg 32\n|");
}

/* Ties two clocks together, then reads the first. */
static struct moment read_tied_clock(struct clocks *clocks, uint32_t id, uint32_t neighbour)
{
    struct span snapshot =
        FIELDS(NESTED(ClockSnapshot, clocks, NUMBER(Clock, clock_id, id)),
               NESTED(ClockSnapshot, clocks, NUMBER(Clock, clock_id, neighbour)));
    struct clock_scope scope = {0};
    struct moment moment;
    assert_true(clocks_add_snapshot(clocks, scope, snapshot));
    assert_true(clocks_read(clocks, scope, id, 1, &moment));
    return moment;
}

static void many_clocks_without_a_route_take_linear_work(void **state)
{
    enum {
        HUB = 200,
        CLOCK_COUNT = 20000,
        MONOTONIC = 3
    };
    struct clocks clocks;
    clocks_init(&clocks);
    for (uint32_t i = 1; i <= CLOCK_COUNT; i++)
        assert_int_not_equal(read_tied_clock(&clocks, HUB + i, HUB).clock, NO_INDEX);
    assert_in_range(clocks.search_steps, CLOCK_COUNT, 1000 * CLOCK_COUNT);
    read_tied_clock(&clocks, MONOTONIC, CLOCK_ID_BOOTTIME);
    assert_int_equal(read_tied_clock(&clocks, HUB - 1, MONOTONIC).clock, NO_INDEX);
    clocks_free(&clocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(live_bytes_equal_the_models_at_any_split),
        MADE_TEST(a_cut_gives_the_finished_dumps_and_fails_strict),
        MADE_TEST(counters_that_would_overflow_are_dropped_with_a_warning),
        MADE_TEST(callstack_depth_has_a_limit),
        MADE_TEST(a_mapping_path_cannot_multiply_a_string_without_limit),
        MADE_TEST(cyclic_superclasses_and_references_end),
        MADE_TEST(many_clocks_without_a_route_take_linear_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
