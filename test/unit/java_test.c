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
#define FIELD_NAME(number, name)                                        \
    NESTED(HeapGraph, field_names, NUMBER(InternedString, iid, number), \
           TEXT(InternedString, str, name))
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
    assert_mentions(FOLD(.flags = T2P_DOMINATORS).text, "INCOMPLETE GRAPH");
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

/* The answer lasts until the next call. NULL ends the last one. */
static const struct t2p_answer *ask(const char *command, const char *class_name)
{
    static struct t2p_answer *answer;
    t2p_answer_destroy(answer);
    answer = NULL;
    if (!command)
        return NULL;
    struct t2p_converter *converter = t2p_converter_create(NULL);
    assert_int_equal(t2p_converter_load(converter, byte_source_read, &MADE_SOURCE), T2P_OK);
    struct t2p_question question = {sizeof question, command, .class_name = class_name,
                                    .fail_above = class_name ? "1" : NULL};
    answer = t2p_converter_ask(converter, &question);
    t2p_converter_destroy(converter);
    assert_int_equal(answer->status, T2P_OK);
    return answer;
}

#define ASSERT_FOUND(answer, path, wanted) \
    assert_string_equal(t2p_value_find((answer)->value, path)->text, wanted)

static void art_names_the_process_and_its_package(void **state)
{
    add_packet(90, NESTED(TracePacket, art_process_metadata, NUMBER(ArtProcessMetadata, pid, 7),
                          NUMBER(ArtProcessMetadata, uid, 10001),
                          TEXT(ArtProcessMetadata, process_name, "com.app:sync"),
                          TEXT(ArtProcessMetadata, package_name, "com.app")));
    ADD_GRAPH(OBJECT(1, 1, 10, NULL_REFERENCE), TYPE(1, "A"), ROOT(1));
    const struct t2p_answer *info = ask("info", NULL);
    ASSERT_FOUND(info, "processes/0/process", "com.app:sync");
    ASSERT_FOUND(info, "processes/0/package", "com.app");
    ask(NULL, NULL);
}

static void a_graph_with_no_roots_is_no_profile(void **state)
{
    ADD_GRAPH(OBJECT(1, 1, 10, NULL_REFERENCE), TYPE(1, "A"));
    assert_int_equal(FOLD(0).status, T2P_ERROR_NO_PROFILE);
    add_packet(50, NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, 7),
                          OBJECT(1, 1, 20, NULL_REFERENCE), TYPE(1, "B"), ROOT(1)));
    assert_string_equal(FOLD(0).names, "java_heap_dump.1.7.folded ");
    assert_int_equal(FOLD(.dump = T2P_DUMP_LAST).status, T2P_ERROR_NO_PROFILE);
}

static void a_process_whose_graph_has_no_roots_keeps_the_gate_from_passing(void **state)
{
    ADD_GRAPH(OBJECT(1, 1, 10, NULL_REFERENCE), TYPE(1, "A"), ROOT(1));
    assert_int_equal(ask("why", "A")->verdict, T2P_PASSED);
    add_packet(200, NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, 8),
                           OBJECT(1, 1, 20, NULL_REFERENCE), TYPE(1, "A")));
    assert_int_equal(ask("why", "A")->verdict, T2P_UNDECIDED);
    ask(NULL, NULL);
}

/* Objects of class "0" are a chain, or else those of "0" and "1" take turns in it. Each refers to
 * one of class "2". */
static void add_chain_with_items(uint64_t count, bool takes_turns)
{
    struct buffer graph = {0};
    for (uint64_t id = 1; id <= count; id++) {
        append_object(&graph, id, takes_turns && id % 2 == 0, (uint64_t[]){count + id, id + 1},
                      id < count ? 2 : 1);
        append_object(&graph, count + id, 2, NULL, 0);
    }
    ADD_GRAPH(buffer_span(&graph), TYPE(1, "0"), TYPE(2, "1"), TYPE(3, "2"), ROOT(1));
    buffer_free(&graph);
}

static void the_items_of_a_linked_list_have_one_path(void **state)
{
    add_chain_with_items(5000, false);
    const struct t2p_answer *why = ask("why", "2");
    assert_int_equal(t2p_value_find(why->value, "paths")->count, 1);
    ASSERT_FOUND(why, "paths/0/instances", "5000");
    ASSERT_FOUND(why, "paths/0/steps/0/repeats", "5000");
    /* Each link retains all after it, and that counts once. */
    ASSERT_FOUND(ask("why", "0"), "dumps/0/retained_bytes", "10000");
    ask(NULL, NULL);
}

static void the_nodes_of_a_binary_tree_have_few_paths(void **state)
{
    struct buffer graph = {0};
    for (uint64_t id = 1; id < 1024; id++)
        append_object(&graph, id, 0, (uint64_t[]){2 * id, 2 * id + 1}, 2);
    ADD_GRAPH(buffer_span(&graph), ROOT(1),
              NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, 1),
                     TEXT(HeapGraphType, class_name, "T"),
                     NUMBER(HeapGraphType, reference_field_id, 1),
                     NUMBER(HeapGraphType, reference_field_id, 2)),
              FIELD_NAME(1, "T.left"), FIELD_NAME(2, "T.right"));
    buffer_free(&graph);
    const struct t2p_answer *why = ask("why", "T");
    /* The root, each outer edge, and the rest of each half. */
    assert_int_equal(t2p_value_find(why->value, "paths")->count, 5);
    ASSERT_FOUND(why, "paths/3/instances", "502");
    ask(NULL, NULL);
}

static void a_long_path_keeps_its_start_and_its_end(void **state)
{
    add_chain_with_items(101, true);
    const struct t2p_answer *why = ask("why", "0");
    /* The last link retains least, and has 100 holders. */
    assert_int_equal(t2p_value_find(why->value, "paths/50/steps")->count, 65);
    ASSERT_FOUND(why, "paths/50/steps/7/steps_left_out", "36");
    ASSERT_FOUND(why, "paths/50/steps/7/class", "1");
    ASSERT_FOUND(why, "paths/50/steps/8/class", "0");
    ASSERT_FOUND(why, "paths/50/holder", "ROOT_JNI_GLOBAL → 0 → 1 → 0 → … → 0 → 1 → 0 → 1 → 0");
    ask(NULL, NULL);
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
        MADE_TEST(art_names_the_process_and_its_package),
        MADE_TEST(a_graph_with_no_roots_is_no_profile),
        MADE_TEST(a_process_whose_graph_has_no_roots_keeps_the_gate_from_passing),
        MADE_TEST(the_items_of_a_linked_list_have_one_path),
        MADE_TEST(the_nodes_of_a_binary_tree_have_few_paths),
        MADE_TEST(a_long_path_keeps_its_start_and_its_end),
        MADE_TEST(depths_equal_those_of_a_plain_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
