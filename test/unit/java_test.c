/* From Java heap graphs to the tree of shortest paths. */
#include "base/wire.h"
#include "support/made_trace.h"
#include "support/reading.h"

enum {
    JNI_GLOBAL = 1,
    WEAK_REFERENCE = 9,
};

#define OBJECT(number, type, bytes, ...)                                                      \
    NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, number),                           \
           NUMBER(HeapGraphObject, type_id, type), NUMBER(HeapGraphObject, self_size, bytes), \
           __VA_ARGS__)
#define REFERS_TO(number) NUMBER(HeapGraphObject, reference_object_id, number)
#define NULL_REFERENCE REFERS_TO(0)
#define TYPE(number, name)                                      \
    NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, number), \
           TEXT(HeapGraphType, class_name, name))
#define ROOT(number)                                                    \
    NESTED(HeapGraph, roots, NUMBER(HeapGraphRoot, object_ids, number), \
           NUMBER(HeapGraphRoot, root_type, JNI_GLOBAL))
#define ADD_GRAPH(...) \
    add_packet(100, NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, 7), __VA_ARGS__))

static void the_shortest_path_owns_an_object(void **state)
{
    ADD_GRAPH(OBJECT(1, 1, 10, REFERS_TO(2), REFERS_TO(3)), OBJECT(2, 2, 20, REFERS_TO(3)),
              OBJECT(3, 3, 30, REFERS_TO(1), REFERS_TO(99)), OBJECT(4, 3, 40, NULL_REFERENCE),
              TYPE(1, "A"), TYPE(2, "B"), TYPE(3, "C"), ROOT(1));
    struct outcome tree = FOLD(0);
    assert_string_equal(tree.names, "java_heap_dump.1.7.folded ");
    assert_string_equal(tree.text, "A [ROOT_JNI_GLOBAL] 10\nA [ROOT_JNI_GLOBAL];B 20\n"
                                   "A [ROOT_JNI_GLOBAL];C 30\n|");
    assert_string_equal(tree.said, "");
}

static void near_unaligned_and_far_addresses_stay_apart(void **state)
{
    static const uint64_t addresses[] = {8, 9, 15, 16, 128, 136, 8 + (1ULL << 32), UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        ADD_GRAPH(NUMBER(HeapGraph, index, i), NUMBER(HeapGraph, continued, 1), ROOT(addresses[i]),
                  OBJECT(addresses[i], 1, 1U << i, NULL_REFERENCE));
    }
    /* A root beside known addresses, at which there is no object. */
    ADD_GRAPH(NUMBER(HeapGraph, index, 8), TYPE(1, "A"), ROOT(24));
    assert_string_equal(FOLD(0).text, "A [ROOT_JNI_GLOBAL] 255\n|");
}

static void a_weak_referent_is_not_followed_even_if_its_name_came_first(void **state)
{
    ADD_GRAPH(NESTED(HeapGraph, field_names, NUMBER(InternedString, iid, 5),
                     TEXT(InternedString, str, "java.lang.ref.Reference.referent")),
              NUMBER(HeapGraph, continued, 1));
    ADD_GRAPH(NUMBER(HeapGraph, index, 1),
              OBJECT(1, 1, 10, REFERS_TO(2), NUMBER(HeapGraphObject, reference_field_id, 5)),
              OBJECT(2, 2, 20, NULL_REFERENCE), TYPE(2, "B"), ROOT(1),
              NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, 1),
                     TEXT(HeapGraphType, class_name, "W"),
                     NUMBER(HeapGraphType, kind, WEAK_REFERENCE)));
    assert_string_equal(FOLD(0).text, "W [ROOT_JNI_GLOBAL] 10\n|");
}

static void rootless_and_incomplete_graphs_are_told(void **state)
{
    ADD_GRAPH(NUMBER(HeapGraph, index, 3), OBJECT(1, 1, 10, NULL_REFERENCE), TYPE(1, "A"));
    struct outcome tree = FOLD(0);
    assert_mentions(tree.said, "no roots");
    assert_mentions(tree.said, "incomplete");
    assert_mentions(tree.text, "INCOMPLETE GRAPH");
}

static void a_graph_that_lost_its_end_does_not_swallow_the_next(void **state)
{
    ADD_GRAPH(OBJECT(1, 1, 10, NULL_REFERENCE), TYPE(1, "A"), ROOT(1),
              NUMBER(HeapGraph, continued, 1));
    add_packet(200, NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, 7),
                           OBJECT(1, 1, 20, NULL_REFERENCE), TYPE(1, "B"), ROOT(1)));
    assert_string_equal(FOLD(.dump = 2).text, "B [ROOT_JNI_GLOBAL] 20\n|");
    assert_string_equal(FOLD(.dump = 1).text, "A [ROOT_JNI_GLOBAL] 10\n|");
    assert_mentions(FOLD(0).said, "1 Java heap graph is incomplete (packets were lost)");
}

static void a_graph_that_lost_every_object_is_told(void **state)
{
    ADD_GRAPH(NUMBER(HeapGraph, index, 5), TYPE(1, "A"));
    assert_int_equal(FOLD(0).status, T2P_ERROR_NO_PROFILE);
    assert_mentions(FOLD(0).said, "all the objects of 1 Java heap graph were lost");
}

/* Objects of one byte, numbered from 1, whose classes are named "0" and "1". */
static void append_object(struct buffer *graph, uint64_t id, unsigned type, const uint64_t *targets,
                          size_t target_count)
{
    size_t start = wire_begin(graph, HeapGraph_objects_tag);
    wire_append_number(graph, HeapGraphObject_id_tag, id);
    wire_append_number(graph, HeapGraphObject_type_id_tag, type + 1);
    wire_append_number(graph, HeapGraphObject_self_size_tag, 1);
    for (size_t i = 0; i < target_count; i++)
        wire_append_number(graph, HeapGraphObject_reference_object_id_tag, targets[i]);
    wire_end(graph, start);
}

/* The sum of the values, or of each value times the depth of its stack. */
static uint64_t sum_of_lines(const char *text, bool times_depth)
{
    uint64_t sum = 0, depth = 1;
    for (const char *at = text, *space = text; *at; at++) {
        depth += *at == ';';
        space = *at == ' ' ? at : space;
        if (*at == '\n') {
            sum += strtoull(space, NULL, 10) * (times_depth ? depth : 1);
            depth = 1;
        }
    }
    return sum;
}

static void a_chain_of_a_million_objects_is_folded_with_its_total(void **state)
{
    enum {
        COUNT = 1000000
    };
    struct buffer graph = {0};
    for (uint64_t id = 1; id <= COUNT; id++)
        append_object(&graph, id, 0, &(uint64_t){id + 1}, id < COUNT);
    ADD_GRAPH(buffer_span(&graph), TYPE(1, "0"), ROOT(1));
    buffer_free(&graph);
    struct outcome tree = FOLD(0);
    assert_int_equal(sum_of_lines(tree.text, false), COUNT);
    assert_mentions(tree.said, "995904 Java objects are more than 4096 references");
}

static void depths_equal_those_of_a_plain_search(void **state)
{
    enum {
        COUNT = 60000 /* enough for several batches */
    };
    static uint64_t targets[COUNT + 1][2], depths[COUNT + 1], queue[COUNT];
    uint64_t seed = 5, wanted = 0;
    struct buffer graph = {0};
    for (uint64_t id = 1; id <= COUNT; id++) {
        targets[id][0] = 1 + random_below(&seed, COUNT);
        targets[id][1] = random_below(&seed, COUNT);
        append_object(&graph, id, random_below(&seed, 2), targets[id], 2);
    }
    queue[0] = depths[1] = 1;
    for (size_t at = 0, end = 1; at < end; at++) {
        wanted += depths[queue[at]];
        for (size_t i = 0; i < 2; i++) {
            uint64_t target = targets[queue[at]][i];
            if (target != 0 && depths[target] == 0)
                depths[queue[end++] = target] = depths[queue[at]] + 1;
        }
    }
    ADD_GRAPH(buffer_span(&graph), TYPE(1, "0"), TYPE(2, "1"), ROOT(1));
    buffer_free(&graph);
    struct outcome alone = FOLD(.jobs = 1);
    assert_int_equal(sum_of_lines(alone.text, true), wanted);
    assert_true(span_equals(FOLD(.jobs = 4).last, alone.last));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(the_shortest_path_owns_an_object),
        MADE_TEST(near_unaligned_and_far_addresses_stay_apart),
        MADE_TEST(a_weak_referent_is_not_followed_even_if_its_name_came_first),
        MADE_TEST(rootless_and_incomplete_graphs_are_told),
        MADE_TEST(a_graph_that_lost_its_end_does_not_swallow_the_next),
        MADE_TEST(a_graph_that_lost_every_object_is_told),
        MADE_TEST(a_chain_of_a_million_objects_is_folded_with_its_total),
        MADE_TEST(depths_equal_those_of_a_plain_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
