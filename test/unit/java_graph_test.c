/* The algorithms on a Java graph, each against a naive one. */
#include "analysis/root_paths.h"
#include "java/builder.h"
#include "support/java_fixture.h"
#include "support/made_trace.h"

enum {
    MOST_OBJECTS = 200
};

/* Each object's distance from the roots, from 1, over references below `least_left_out` and without
 * the object `removed`. It is 0 for those that are not reached. */
static void search(const struct java_graph *graph, uint32_t least_left_out, uint32_t removed,
                   uint32_t *distances)
{
    memset(distances, 0, graph->objects.count * sizeof *distances);
    for (size_t i = 0; i < graph->roots.count; i++)
        distances[graph->roots.items[i].object] = graph->roots.items[i].object != removed;
    for (uint32_t distance = 1, found = 1; found > 0; distance++) {
        found = 0;
        for (uint32_t at = 0; at < graph->objects.count; at++) {
            for (uint32_t i = 0;
                 distances[at] == distance && i < graph->objects.items[at].reference_count; i++) {
                uint32_t reference = java_references(graph, at)[i], target = java_target(reference);
                if (reference < least_left_out && target != removed && distances[target] == 0)
                    found = distances[target] = distance + 1;
            }
        }
    }
}

static void load_random(struct loaded_heap *loaded, uint64_t seed)
{
    struct buffer trace = {0};
    java_fixture_append_trace(&trace, seed, 1 + seed * 7 % (MOST_OBJECTS - 3));
    loaded_heap_read(loaded, buffer_span(&trace));
    buffer_free(&trace);
    assert_true(loaded->ok);
}

static void check_dominators(const struct java_graph *graph, const struct java_dominators *tree)
{
    uint32_t all[MOST_OBJECTS], without[MOST_OBJECTS];
    search(graph, JAVA_WEAK, NO_INDEX, all);
    for (uint32_t object = 0; object < graph->objects.count; object++) {
        uint32_t place = tree->places[object];
        assert_int_equal(place != NO_INDEX, all[object] != 0);
        if (place == NO_INDEX)
            continue;
        search(graph, JAVA_WEAK, object, without);
        uint64_t bytes = 0, native = 0;
        for (uint32_t other = 0; other < graph->objects.count; other++) {
            bool is_freed = all[other] && !without[other];
            assert_int_equal(is_freed, tree->places[other] >= place &&
                                           tree->places[other] < tree->order[place].end);
            bytes += is_freed ? java_shallow_size(graph, other) : 0;
            native += is_freed ? java_size_in(&graph->native_sizes, other) : 0;
        }
        assert_int_equal(java_retained_bytes(tree, place), bytes);
        assert_int_equal(java_retained_native(tree, place), native);
    }
}

static void an_object_dominates_what_its_removal_frees(void **state)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct loaded_heap loaded;
        load_random(&loaded, seed);
        assert_true(java_heap_find_dominators(&loaded.heap));
        check_dominators(&loaded.heap.graph, &loaded.heap.dominators);
        loaded_heap_free(&loaded);
    }
}

static void add_object(struct java_builder *builder, uint32_t type, const uint64_t *ids,
                       size_t count)
{
    memcpy(java_builder_room(builder, count), ids, count * sizeof *ids);
    builder->batch.ids.count += count;
    assert_true(java_builder_end_object(builder, type, 1, count - 1, NO_INDEX));
}

struct built {
    struct workers workers;
    struct error error;
    struct java_builder builder;
    uint32_t type;
    struct java_dominators tree;
};

static void start_graph(struct built *built)
{
    *built = (struct built){0};
    workers_init(&built->workers, 2);
    assert_true(java_builder_init(&built->builder, &built->workers, &built->error));
    assert_true(java_builder_add_type(&built->builder, &built->type));
    assert_true(java_builder_add_fact(&built->builder, JAVA_FACT_ROOT, 1, JAVA_ROOT_UNKNOWN));
}

static void finish_graph(struct built *built)
{
    assert_true(java_builder_finish(&built->builder, true));
    assert_true(java_dominators_find(&built->tree, &built->builder.graph));
}

static void free_graph(struct built *built)
{
    java_dominators_free(&built->tree);
    java_builder_free(&built->builder);
}

/* With one root and references to near objects, the trees are deep and the loops are tangled. */
static void dominators_are_right_in_deep_graphs(void **state)
{
    for (uint64_t round = 1, seed = 9; round <= 300; round++) {
        struct built built;
        start_graph(&built);
        uint64_t count = 2 + round % 40, reach = 2 + round % 9;
        for (uint64_t id = 1; id <= count; id++) {
            uint64_t ids[4] = {id};
            for (size_t i = 1; i < COUNT_OF(ids); i++)
                ids[i] = 1 + (id + count * reach - reach / 2 + random_below(&seed, reach)) % count;
            add_object(&built.builder, built.type, ids, 2 + random_below(&seed, 3));
        }
        finish_graph(&built);
        check_dominators(&built.builder.graph, &built.tree);
        free_graph(&built);
    }
}

/* Recursion would overflow the stack here, and Semi-NCA would take hours. */
static void a_long_list_may_share_its_items_with_an_array(void **state)
{
    enum {
        COUNT = 300000
    };
    static uint64_t array[2 + COUNT] = {1, 2};
    struct built built;
    start_graph(&built);
    for (uint64_t i = 0; i < COUNT; i++) {
        uint64_t node = 2 + 2 * i, item = array[2 + i] = node + 1;
        add_object(&built.builder, built.type, (uint64_t[]){node, node + 2, item}, 3);
        add_object(&built.builder, built.type, &item, 1);
    }
    add_object(&built.builder, built.type, array, COUNT_OF(array));
    finish_graph(&built);
    assert_int_equal(java_retained_bytes(&built.tree, 0), 1 + 2 * COUNT);
    assert_int_equal(built.builder.graph.ids.items[0], 2);
    assert_int_equal(java_retained_bytes(&built.tree, built.tree.places[0]), COUNT);
    free_graph(&built);
}

static void paths_are_the_strongest_and_then_the_shortest(void **state)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        struct loaded_heap loaded;
        load_random(&loaded, seed);
        const struct java_graph *graph = &loaded.heap.graph;
        const struct java_paths *paths = &loaded.heap.paths;
        assert_true(java_heap_find_paths(&loaded.heap));
        uint32_t strong[MOST_OBJECTS], soft[MOST_OBJECTS], weak[MOST_OBJECTS];
        search(graph, JAVA_SOFT, NO_INDEX, strong);
        search(graph, JAVA_WEAK, NO_INDEX, soft);
        search(graph, NO_INDEX, NO_INDEX, weak);
        for (uint32_t object = 0; object < graph->objects.count; object++) {
            assert_int_equal(paths->strengths[object],
                             !!strong[object] + !!soft[object] + !!weak[object]);
            struct java_step step = paths->steps[object];
            if (!weak[object] || step.holder == NO_INDEX)
                continue;
            assert_int_equal(java_target(java_references(graph, step.holder)[step.position]),
                             object);
            if (strong[object])
                assert_int_equal(strong[step.holder] + 1, strong[object]);
        }
        loaded_heap_free(&loaded);
    }
}

static void a_class_retains_what_any_one_instance_retains(void **state)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct loaded_heap loaded;
        load_random(&loaded, seed);
        const struct java_graph *graph = &loaded.heap.graph;
        uint32_t all[MOST_OBJECTS], without[MOST_OBJECTS];
        bool is_retained[MOST_OBJECTS] = {0};
        uint64_t instances = 0, bytes = 0;
        search(graph, JAVA_WEAK, NO_INDEX, all);
        for (uint32_t object = 0; object < graph->objects.count; object++) {
            if (!all[object] || strcmp(java_type_of(graph, object)->name, "a.Pair") != 0)
                continue;
            instances++;
            search(graph, JAVA_WEAK, object, without);
            for (uint32_t other = 0; other < graph->objects.count; other++)
                is_retained[other] |= all[other] && !without[other];
        }
        for (uint32_t object = 0; object < graph->objects.count; object++)
            bytes += is_retained[object] ? java_shallow_size(graph, object) : 0;
        struct retention retention = {0};
        assert_true(retention_add(&retention, &loaded.heap, false));
        assert_int_equal(retention_of_class(&retention, "a.Pair").instances, instances);
        assert_int_equal(retention_of_class(&retention, "a.Pair").retained_bytes, bytes);
        retention_free(&retention);
        loaded_heap_free(&loaded);
    }
}

static void the_largest_holders_are_the_first_of_all_holders(void **state)
{
    for (uint64_t seed = 1; seed <= 30; seed++) {
        struct loaded_heap loaded;
        load_random(&loaded, seed);
        holder_array all = {0}, few = {0};
        assert_true(retention_find_holders(&loaded.heap, false, SIZE_MAX, &all));
        assert_true(retention_find_holders(&loaded.heap, false, 3, &few));
        assert_int_equal(all.count, loaded.heap.dominators.count);
        assert_int_equal(few.count, all.count < 3 ? all.count : 3);
        for (size_t i = 0; i < few.count; i++)
            assert_int_equal(few.items[i].id, all.items[i].id);
        for (size_t i = 1; i < all.count; i++)
            assert_true(all.items[i - 1].sizes.retained_bytes >= all.items[i].sizes.retained_bytes);
        free(all.items);
        free(few.items);
        loaded_heap_free(&loaded);
    }
}

/* There are more pages than get an array, so both ways of numbering are used. */
static void ids_are_numbered_as_they_come_however_they_lie(void **state)
{
    enum {
        COUNT = 6000
    };
    static uint64_t ids[COUNT], listed[COUNT];
    static uint32_t given[COUNT];
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT; i++)
        ids[i] = i % 3 == 0 ? random_below(&seed, 50) : random_below(&seed, 3000) << 40 | i % 2;
    struct object_numbers numbers = {0};
    assert_true(object_numbers_add_all(&numbers, ids, COUNT, given));
    assert_true(numbers.scattered.count > 0);
    object_numbers_list(&numbers, listed);
    uint32_t next = 0;
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(object_numbers_find(&numbers, ids[i]), given[i]);
        assert_int_equal(given[i] == NO_INDEX, ids[i] == 0);
        if (ids[i] == 0)
            continue;
        assert_true(given[i] <= next);
        next += given[i] == next;
        assert_int_equal(listed[given[i]], ids[i]);
    }
    assert_int_equal(numbers.count, next);
    object_numbers_free(&numbers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_dominates_what_its_removal_frees),
        cmocka_unit_test(dominators_are_right_in_deep_graphs),
        cmocka_unit_test(a_long_list_may_share_its_items_with_an_array),
        cmocka_unit_test(paths_are_the_strongest_and_then_the_shortest),
        cmocka_unit_test(a_class_retains_what_any_one_instance_retains),
        cmocka_unit_test(the_largest_holders_are_the_first_of_all_holders),
        cmocka_unit_test(ids_are_numbered_as_they_come_however_they_lie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
