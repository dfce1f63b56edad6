/* HPROF files, read and written. */
#include "analysis/root_paths.h"
#include "output/hprof_records.h"
#include "support/java_fixture.h"
#include "support/made_trace.h"

static struct buffer file, heap;
static unsigned id_size;

/* Each letter of the format takes a number: b is 1 byte, s 2, i 4, l 8, and p an id. */
#define PUT(out, format, ...) put(out, format, (const uint64_t[]){__VA_ARGS__})

static void put(struct buffer *out, const char *format, const uint64_t *values)
{
    for (; *format; format++) {
        static const char sizes[] = "bsil";
        unsigned size = *format == 'p' ? id_size : 1U << (strchr(sizes, *format) - sizes);
        hprof_append(out, *values++, size);
    }
}

enum name {
    SIZE = 1,
    REFERENT,
    THUNK,
    OUTER,
    PIXELS,
    SHOWN,
    /* A class's id is that of its name. */
    CLASS,
    REFERENCE,
    PHANTOM,
    CLEANER,
    CLEANER_THUNK,
    REGISTRY,
    BITMAP,
    BITMAPS,
    FINALIZER,
    LOADER,
    PLUGIN,
    NAME_END
};

static void add_names(void)
{
    static const char *const names[NAME_END] = {
        [SIZE] = "size",
        [REFERENT] = "referent",
        [THUNK] = "thunk",
        [OUTER] = "this$0",
        [PIXELS] = "pixels",
        [SHOWN] = "shown",
        [CLASS] = "java.lang.Class",
        [REFERENCE] = "java.lang.ref.Reference",
        [PHANTOM] = "java.lang.ref.PhantomReference",
        [CLEANER] = "sun.misc.Cleaner",
        [CLEANER_THUNK] = "libcore.util.NativeAllocationRegistry$CleanerThunk",
        [REGISTRY] = "libcore.util.NativeAllocationRegistry",
        [BITMAP] = "a/Bitmap",
        [BITMAPS] = "[La/Bitmap;",
        [FINALIZER] = "java/lang/ref/Finalizer",
        [LOADER] = "a/Loader",
        [PLUGIN] = "a/Plugin\xed\xa0\xb5\xed\xb2\xb3",
    };
    for (unsigned id = 1; id < NAME_END; id++) {
        PUT(&file, "biip", HPROF_STRING, 0, id_size + strlen(names[id]), id);
        buffer_append_text(&file, names[id]);
        if (id >= CLASS)
            PUT(&file, "biiipip", HPROF_LOAD_CLASS, 0, 8 + 2 * id_size, id, id, 0, id);
    }
}

static void start_class(enum name id, enum name superclass, uint32_t size)
{
    PUT(&heap, "bpippppppi", HPROF_CLASS, id, 0, superclass, 0, 0, 0, 0, 0, size);
}

static void add_class(enum name id, enum name superclass, enum name field, unsigned type)
{
    start_class(id, superclass, 20);
    PUT(&heap, field ? "ssspb" : "sss", 0, 0, field != 0, field, type);
}

static void start_instance(uint64_t id, enum name class, uint32_t value_bytes)
{
    PUT(&heap, "bpipi", HPROF_INSTANCE, id, 0, class, value_bytes);
}

static void end_segment(void)
{
    PUT(&file, "bii", HPROF_HEAP_DUMP_SEGMENT, 0, heap.size);
    buffer_append(&file, heap.data, heap.size);
    heap.size = 0;
}

/* As on Android, instances come before their classes. A static holds an array of two bitmaps, one
 * of which has 100 bytes of pixels and 4,096 of native memory. A third is held by its cleaner. */
static void add_objects(void)
{
    PUT(&heap, "bip", HPROF_HEAP_NAME, 'A', SIZE);
    for (uint64_t id = 100; id <= 102; id++) {
        start_instance(id, BITMAP, 4 + id_size);
        PUT(&heap, "ip", 7, id == 100 ? 110 : id == 101 ? 111 : 0);
    }
    PUT(&heap, "bpiib", HPROF_PRIMITIVE_ARRAY, 110, 0, 25, HPROF_INT);
    for (int i = 0; i < 25; i++)
        PUT(&heap, "i", HPROF_CLASS);
    PUT(&heap, "bpiib", HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA, 111, 0, 5, HPROF_CHAR);
    PUT(&heap, "bpiipppp", HPROF_OBJECT_ARRAY, 120, 0, 3, BITMAPS, 100, 0, 101);
    start_instance(130, CLEANER, 2 * id_size);
    PUT(&heap, "pp", 140, 100);
    start_instance(131, CLEANER, 2 * id_size);
    PUT(&heap, "pp", 0, 102);
    start_instance(140, CLEANER_THUNK, id_size);
    PUT(&heap, "p", 150);
    start_instance(150, REGISTRY, 8);
    PUT(&heap, "l", 4097);
    end_segment();
}

static void add_classes(void)
{
    add_class(CLEANER, PHANTOM, THUNK, HPROF_OBJECT);
    add_class(PHANTOM, REFERENCE, 0, 0);
    add_class(REFERENCE, 0, REFERENT, HPROF_OBJECT);
    add_class(CLEANER_THUNK, 0, OUTER, HPROF_OBJECT);
    add_class(REGISTRY, 0, SIZE, HPROF_LONG);
    start_class(BITMAPS, 0, 0);
    PUT(&heap, "sss", 0, 0, 0);
    start_class(BITMAP, 0, 16);
    PUT(&heap, "ssbl", 1, 9, HPROF_LONG, 5);
    PUT(&heap, "spbspbp", 2, SIZE, HPROF_SHORT, 3, SHOWN, HPROF_OBJECT, 120);
    PUT(&heap, "spbpb", 2, SIZE, HPROF_INT, PIXELS, HPROF_OBJECT);
    add_class(CLASS, 0, 0, 0);
    end_segment();
}

static void add_roots(void)
{
    PUT(&heap, "bpp", HPROF_ROOT_JNI_GLOBAL, 130, 1);
    PUT(&heap, "bpii", HPROF_ROOT_JNI_MONITOR, 131, 1, 1);
    PUT(&heap, "bpii", HPROF_ROOT_JAVA_FRAME, BITMAP, 1, 1);
    PUT(&heap, "bp", HPROF_ROOT_STICKY_CLASS, BITMAP);
    PUT(&heap, "bp", HPROF_UNREACHABLE, 102);
    /* Every other kind, of an object that is not there. */
    static const uint8_t bare[] = {0xff, 0x07, 0x89, 0x8a, 0x8b, 0x8c, 0x8d};
    for (size_t i = 0; i < COUNT_OF(bare); i++)
        PUT(&heap, "bp", bare[i], 999);
    PUT(&heap, "bpibpibpiibpii", 0x04, 999, 1, 0x06, 999, 1, 0x02, 999, 1, 1, 0x08, 999, 1, 1);
}

static void start_file(unsigned size_of_id, uint64_t time_ms)
{
    id_size = size_of_id;
    buffer_append(&file, "JAVA PROFILE 1.0.3", 19);
    PUT(&file, "il", id_size, time_ms);
    add_names();
    PUT(&file, "biii", 0x42, 0, 4, 0); /* a record that nobody knows */
}

static void end_file(void)
{
    end_segment();
    PUT(&file, "bii", HPROF_HEAP_DUMP_END, 0, 0);
}

static void add_file(unsigned size_of_id, uint64_t time_ms)
{
    start_file(size_of_id, time_ms);
    add_objects();
    add_classes();
    add_roots();
    end_file();
}

static int tear_down(void **state)
{
    buffer_free(&file);
    buffer_free(&heap);
    return made_tear_down(state);
}

#define FOLD_FILE(size, ...) \
    FOLD_FROM(((struct byte_source){.left = {file.data, size}}), __VA_ARGS__)

static void every_record_is_read_with_ids_of_either_size(void **state)
{
    for (unsigned size = 4; size <= 8; size += 4) {
        file.size = 0;
        add_file(size, 0);
        struct outcome tree = FOLD_FILE(file.size, 0);
        assert_string_equal(tree.said, "");
        assert_mentions(tree.text, size == 4 ? "Class<a.Bitmap> [ROOT_STICKY_CLASS] 26\n"
                                             : "Class<a.Bitmap> [ROOT_STICKY_CLASS] 30\n");
        assert_mentions(tree.text, size == 4 ? ";a.Bitmap[] 12\n" : ";a.Bitmap[] 24\n");
        assert_mentions(tree.text, ";a.Bitmap[];a.Bitmap 32\n");
        assert_mentions(tree.text, ";a.Bitmap;int[] 100\n");
        assert_mentions(tree.text, ";a.Bitmap;char[] 10\n");
        assert_mentions(tree.text, ";a.Bitmap;[native] a.Bitmap 4096\n");
        assert_mentions(tree.text, "sun.misc.Cleaner [ROOT_JNI_MONITOR] 20\n");
        assert_null(strstr(tree.text, "];a.Bitmap 16"));
    }
}

static void native_memory_is_retained_with_its_owner(void **state)
{
    add_file(4, 0);
    struct loaded_heap loaded;
    loaded_heap_read(&loaded, buffer_span(&file));
    struct retention retention = {0};
    assert_true(loaded.ok && retention_add(&retention, &loaded.heap, false));
    struct class_sizes array = retention_of_class(&retention, "a.Bitmap[]");
    assert_memory_equal(&array, (&(struct class_sizes){1, 12, 154, 0, 4096}), sizeof array);
    assert_int_equal(retention_of_class(&retention, "a.Bitmap").native_bytes, 4096);
    retention_free(&retention);
    loaded_heap_free(&loaded);
}

#define PLUGIN_NAME "a.Plugin𝒳"

/* The class's static holds 100 bytes, and its loader 10. */
static void add_file_with_plugin(uint64_t root, uint64_t second_root)
{
    file.size = 0;
    start_file(8, 0);
    add_class(LOADER, 0, PIXELS, HPROF_OBJECT);
    PUT(&heap, "bpippppppi", HPROF_CLASS, PLUGIN, 0, 0, 200, 0, 0, 0, 0, 8);
    PUT(&heap, "sspbpspb", 0, 1, SHOWN, HPROF_OBJECT, 110, 1, OUTER, HPROF_OBJECT);
    start_instance(100, PLUGIN, id_size);
    PUT(&heap, "p", 112);
    start_instance(200, LOADER, id_size);
    PUT(&heap, "p", 111);
    PUT(&heap, "bpiib", HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA, 110, 0, 25, HPROF_INT);
    PUT(&heap, "bpiib", HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA, 111, 0, 5, HPROF_CHAR);
    PUT(&heap, "bpiib", HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA, 112, 0, 7, HPROF_BYTE);
    PUT(&heap, "bpbp", HPROF_ROOT_UNKNOWN, root, HPROF_ROOT_UNKNOWN, second_root);
    end_file();
}

static void assert_short_path(const char *class_name, const char *expected)
{
    struct loaded_heap loaded;
    loaded_heap_read(&loaded, buffer_span(&file));
    struct string_pool names = {0};
    struct root_paths paths = {0};
    assert_true(loaded.ok && string_pool_copy(&names, span_of_text(class_name)) &&
                root_paths_of_classes(&paths, &loaded.heap, &names, 0));
    struct buffer text = {0};
    root_path_append(&text, paths.paths.items);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    root_paths_free(&paths);
    string_pool_free(&names);
    loaded_heap_free(&loaded);
}

static void an_instance_keeps_alive_a_loader_that_no_field_holds(void **state)
{
    add_file_with_plugin(100, 0);
    const char *tree = FOLD_FILE(file.size, 0).text;
    assert_mentions(tree, PLUGIN_NAME " [ROOT_UNKNOWN];byte[] 7\n");
    assert_mentions(tree, "];java.lang.Class<" PLUGIN_NAME ">;int[] 100\n");
    assert_mentions(tree, "];java.lang.Class<" PLUGIN_NAME ">;a.Loader;char[] 10\n");
    assert_short_path("int[]", "ROOT_UNKNOWN → Plugin𝒳.<class> → static Plugin𝒳.shown → int[]");
    add_file_with_plugin(112, 0);
    assert_string_equal(FOLD_FILE(file.size, 0).text, "byte[] [ROOT_UNKNOWN] 7\n|");
    add_file_with_plugin(100, 200);
    assert_null(strstr(FOLD_FILE(file.size, 0).text, "java.lang.Class<"));
}

/* One finalizer is nearer to the first array than its holder is. The other's array has none. */
static void a_finalizer_does_not_hide_the_real_holder(void **state)
{
    start_file(8, 0);
    add_class(REFERENCE, 0, REFERENT, HPROF_OBJECT);
    add_class(FINALIZER, REFERENCE, 0, 0);
    add_class(LOADER, 0, PIXELS, HPROF_OBJECT);
    const uint64_t objects[][3] = {
        {100, FINALIZER, 110}, {101, FINALIZER, 111}, {102, LOADER, 103}, {103, LOADER, 110}};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        start_instance(objects[i][0], objects[i][1], id_size);
        PUT(&heap, "p", objects[i][2]);
    }
    PUT(&heap, "bpiib", HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA, 110, 0, 1, HPROF_INT);
    PUT(&heap, "bpiib", HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA, 111, 0, 1, HPROF_CHAR);
    for (uint64_t id = 100; id <= 102; id++)
        PUT(&heap, "bp", HPROF_ROOT_UNKNOWN, id);
    end_file();
    struct loaded_heap loaded;
    loaded_heap_read(&loaded, buffer_span(&file));
    assert_true(loaded.ok && java_heap_find_paths(&loaded.heap));
    const uint64_t *ids = loaded.heap.graph.ids.items;
    uint64_t holders[2] = {0};
    for (size_t i = 0; i < loaded.heap.graph.objects.count; i++) {
        if (ids[i] >= 110 && loaded.heap.paths.strengths[i] == JAVA_HELD_STRONGLY)
            holders[ids[i] - 110] = ids[loaded.heap.paths.steps[i].holder];
    }
    assert_int_equal(holders[0], 103);
    assert_int_equal(holders[1], 101);
    loaded_heap_free(&loaded);
}

static void a_file_cut_anywhere_gives_what_is_whole_and_says_so(void **state)
{
    start_file(4, 0);
    size_t heap_start = file.size;
    add_objects();
    size_t objects_end = file.size;
    add_classes();
    add_roots();
    end_file();
    for (size_t size = heap_start + 1; size < file.size; size += 3) {
        struct outcome tree = FOLD_FILE(size, 0);
        assert_mentions(tree.said, "cut off");
        if (size >= objects_end) {
            assert_mentions(tree.text, "int[]");
            assert_mentions(tree.said, "incomplete");
        }
    }
    assert_int_equal(FOLD_FILE(file.size - 1, .flags = T2P_STRICT).status, T2P_ERROR_BAD_INPUT);
}

static void an_unknown_sub_record_costs_only_the_rest_of_its_segment(void **state)
{
    start_file(8, 0);
    PUT(&heap, "bi", 0x55, 0);
    end_segment();
    add_objects();
    add_classes();
    add_roots();
    end_file();
    struct outcome tree = FOLD_FILE(file.size, 0);
    assert_mentions(tree.said, "skipped 5 bytes");
    assert_mentions(tree.text, ";a.Bitmap;int[] 100\n");
}

static void joined_files_are_a_series_of_dumps(void **state)
{
    add_file(4, 1000);
    add_file(8, 1000);
    add_file(4, 3000);
    struct outcome trees = FOLD_FILE(file.size, 0);
    assert_string_equal(trees.said, "");
    assert_mentions(trees.names, "java_heap_dump.3.");
    assert_mentions(FOLD_FILE(file.size, .dump = 2).text, ";a.Bitmap[] 24\n");
}

static void a_bad_header_and_a_record_past_the_limit_are_refused(void **state)
{
    start_file(2, 0);
    assert_mentions(FOLD_FILE(file.size, 0).said, "header of the HPROF file is damaged");
    file.size = 0;
    start_file(4, 0);
    PUT(&file, "biibpipi", HPROF_HEAP_DUMP, 0, UINT32_MAX, HPROF_INSTANCE, 1, 0, BITMAP, 1 << 30);
    assert_int_equal(FOLD_FILE(file.size, 0).status, T2P_ERROR_LIMIT);
    file.size = 0;
    start_file(4, 0);
    add_class(BITMAP, BITMAP, 0, 0);
    start_instance(100, BITMAP, 0);
    end_file();
    assert_mentions(FOLD_FILE(file.size, 0).said, "its own superclass");
}

static void a_graph_written_and_read_back_gives_the_same_answers(void **state)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct buffer input = {0}, answers[3] = {0};
        java_fixture_append_trace(&input, seed, 1 + seed * 5);
        for (size_t round = 0; round < COUNT_OF(answers); round++) {
            struct loaded_heap loaded;
            loaded_heap_read(&loaded, buffer_span(&input));
            assert_true(loaded.ok);
            assert_null(t2p_converter_warning(loaded.converter, 0));
            assert_true(java_fixture_describe(&answers[round], &loaded.heap));
            assert_string_equal(buffer_text(&answers[round]), buffer_text(&answers[0]));
            input.size = 0;
            assert_true(java_fixture_write_hprof(&input, &loaded.heap, &(struct error){0}));
            loaded_heap_free(&loaded);
        }
        buffer_free(&input);
        for (size_t round = 0; round < COUNT_OF(answers); round++)
            buffer_free(&answers[round]);
    }
}

#define HPROF_TEST(test) cmocka_unit_test_setup_teardown(test, made_set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        HPROF_TEST(every_record_is_read_with_ids_of_either_size),
        HPROF_TEST(native_memory_is_retained_with_its_owner),
        HPROF_TEST(an_instance_keeps_alive_a_loader_that_no_field_holds),
        HPROF_TEST(a_finalizer_does_not_hide_the_real_holder),
        HPROF_TEST(a_file_cut_anywhere_gives_what_is_whole_and_says_so),
        HPROF_TEST(an_unknown_sub_record_costs_only_the_rest_of_its_segment),
        HPROF_TEST(joined_files_are_a_series_of_dumps),
        HPROF_TEST(a_bad_header_and_a_record_past_the_limit_are_refused),
        HPROF_TEST(a_graph_written_and_read_back_gives_the_same_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
