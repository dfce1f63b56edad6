/* What leaks makes of a series of Java heap graphs. */
#include "support/leak_fixture.h"

static struct span rooted_object(uint64_t id, const char *class_name, uint64_t bytes)
{
    return FIELDS(NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, id),
                         NUMBER(HeapGraphObject, type_id, id),
                         NUMBER(HeapGraphObject, self_size, bytes)),
                  NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, id),
                         TEXT(HeapGraphType, class_name, class_name)),
                  NESTED(HeapGraph, roots, NUMBER(HeapGraphRoot, object_ids, id),
                         NUMBER(HeapGraphRoot, root_type, 1)));
}

static void add_graph(int64_t second, struct span objects)
{
    add_packet(second * SECOND_NS,
               NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, PID), objects));
}

static void add_graphs(const int64_t *live_kib, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_graph((int64_t)i + 1, rooted_object(1, "Kept", (uint64_t)live_kib[i] * KIB));
}

static void a_few_java_dumps_clear_no_heap_that_grew(void **state)
{
    add_graphs(KIBS(10, 9000, 8990, 30000));
    assert_verdict(T2P_UNDECIDED, "4 dumps are too few");
    add_graphs(KIBS(10, 9000, 9000));
    assert_verdict(T2P_UNDECIDED, "3 dumps are too few");
    add_graphs(KIBS(9000, 9050, 9020));
    assert_verdict(T2P_PASSED, "");
    add_graphs(KIBS(10, 9000));
    assert_verdict(T2P_TRIPPED, "leaks");
}

static void java_dumps_that_a_full_buffer_cut_off_clear_nothing(void **state)
{
    add_graphs(KIBS(10, 10, 10));
    add_packet(4 * SECOND_NS,
               NESTED(TracePacket, trace_stats,
                      NESTED(TraceStats, buffer_stats, NUMBER(BufferStats, chunks_discarded, 3))));
    assert_verdict(T2P_UNDECIDED, "a trace buffer filled up");
}

static void a_java_dump_with_no_roots_clears_nothing(void **state)
{
    add_graphs(KIBS(9000));
    add_graph(2, FIELDS(NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, 1),
                               NUMBER(HeapGraphObject, type_id, 1),
                               NUMBER(HeapGraphObject, self_size, MIB)),
                        NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, 1),
                               TEXT(HeapGraphType, class_name, "Kept"))));
    add_graph(3, rooted_object(1, "Kept", MIB));
    assert_verdict(T2P_UNDECIDED, "has no roots");
}

static void a_java_class_can_leak_and_another_can_vanish(void **state)
{
    for (uint64_t dump = 1; dump <= 5; dump++) {
        struct span kept = rooted_object(1, "Kept", dump * MIB);
        add_graph((int64_t)dump,
                  dump < 3 ? FIELDS(kept, rooted_object(2, "Dropped", dump * MIB)) : kept);
    }
    struct result result = {0};
    assert_int_equal(judge(&result), T2P_TRIPPED);
    const struct finding *found = result.heap->findings.items;
    assert_int_equal(result.heap->findings.count, 2);
    assert_string_equal(function_of(&result, found[0].site), "Kept");
    assert_int_equal(found[0].bytes_per_second, MIB);
    assert_int_equal(found[1].behavior, BEHAVIOR_TRANSIENT);
    assert_int_equal(found[1].last_bytes, 0);
    forget(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(a_few_java_dumps_clear_no_heap_that_grew),
        MADE_TEST(java_dumps_that_a_full_buffer_cut_off_clear_nothing),
        MADE_TEST(a_java_dump_with_no_roots_clears_nothing),
        MADE_TEST(a_java_class_can_leak_and_another_can_vanish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
