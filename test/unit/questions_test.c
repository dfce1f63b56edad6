/* Asking a loaded trace through the public header, and reading the answers. */
#include "support/asking.h"

enum {
    SECOND = 1000000000,
    MEBIBYTE = 1 << 20
};

static void add_leaking_heap(void)
{
    add_process(7, "/bin/com.example.app");
    uint64_t leak = add_stack("main;serve;leak"), cache = add_stack("main;start;cache");
    for (uint64_t dump = 1; dump <= 8; dump++)
        add_dump((int64_t)dump * SECOND, 7, "libc.malloc",
                 FIELDS(heap_sample(leak, dump * MEBIBYTE, 0), heap_sample(cache, 5000, 0)));
}

static void assert_answers(struct t2p_converter *converter, const struct t2p_question *question,
                           const char *path, const char *text)
{
    struct t2p_answer *answer = t2p_converter_ask(converter, question);
    assert_string_equal(asking_value(answer, path)->text, text);
    t2p_answer_destroy(answer);
}

/* The rows of the first table, as "depth name amount|". */
static void assert_tree(struct t2p_converter *converter, const struct t2p_question *question,
                        const char *amount, const char *expected)
{
    struct t2p_answer *answer = t2p_converter_ask(converter, question);
    const struct t2p_value *rows = asking_value(answer, "tables/0/rows");
    struct buffer text = {0};
    for (const struct t2p_value *row = rows->items; row < rows->items + rows->count; row++)
        buffer_printf(&text, "%s %s %s|", t2p_value_find(row, "depth")->text,
                      t2p_value_find(row, "function")->text, t2p_value_find(row, amount)->text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    t2p_answer_destroy(answer);
}

static void one_trace_answers_many_questions(void **state)
{
    add_leaking_heap();
    struct t2p_converter *converter = asking_load();
    for (int round = 0; round < 2; round++) {
        assert_answers(converter, QUESTION("top", .filters = OPTIONS(.dump = 2, .ignore = "cache")),
                       "tables/0/total/live_bytes", "2097152");
        assert_answers(converter, QUESTION("top"), "tables/0/total/live_bytes", "8393608");
        assert_answers(converter, QUESTION("leaks"), "heaps/0/leaks/0/function", "leak");
        assert_answers(converter, QUESTION("diff", .base = 6), "tables/0/rows/0/live_bytes/change",
                       "2097152");
        assert_answers(converter, QUESTION("info"), "heaps/0/dumps/7/timestamp_ns", "8000000000");
    }
    assert_int_equal(asking_verdict(converter, QUESTION("leaks")), T2P_NO_VERDICT);
    assert_int_equal(asking_verdict(converter, QUESTION("leaks", .fail_above = "1MB/sec")),
                     T2P_TRIPPED);
    assert_int_equal(asking_verdict(converter, QUESTION("leaks", .fail_above = "4 GB per hour")),
                     T2P_PASSED);
    t2p_converter_destroy(converter);
}

static void a_question_leaves_the_profiles_as_they_were(void **state)
{
    add_leaking_heap();
    struct t2p_converter *converter = t2p_converter_create(OPTIONS(.dump = 3, .flags = T2P_FOLDED));
    assert_int_equal(conversion_load(converter, made_trace()), T2P_OK);
    assert_answers(converter, QUESTION("top"), "tables/0/profiles/0/dump", "3");
    assert_answers(converter, QUESTION("top", .filters = OPTIONS(.focus = "cache")),
                   "tables/0/total/live_bytes", "5000");
    struct buffer folded = {0};
    assert_int_equal(t2p_converter_write(converter, 0, conversion_collect, &folded), T2P_OK);
    assert_string_equal(buffer_text(&folded), "main;serve;leak 3145728\nmain;start;cache 5000\n");
    buffer_free(&folded);
    t2p_converter_destroy(converter);
}

static void an_answer_outlives_its_converter_in_each_form(void **state)
{
    add_leaking_heap();
    struct t2p_converter *converter = asking_load();
    struct t2p_answer *values = t2p_converter_ask(converter, QUESTION("top", .fail_above = "1MB"));
    struct t2p_answer *json = t2p_converter_ask(converter, QUESTION("top", T2P_AS_JSON));
    struct t2p_answer *tables = t2p_converter_ask(converter, QUESTION("top", T2P_AS_TABLES));
    t2p_converter_destroy(converter);
    assert_non_null(strstr(json->text, "\"live_bytes\": 8388608"));
    assert_non_null(strstr(tables->text, "8.00 MiB"));
    assert_null(json->value);
    assert_non_null(strstr(values->reason, "over --fail-above 1MB"));
    assert_int_equal(asking_value(values, "failed")->integer, 1);
    assert_int_equal(asking_value(values, "/tables/0/rows/")->count, 2);
    assert_int_equal(asking_value(values, "tables/0/profiles/0/timestamp_ns")->integer,
                     8LL * SECOND);
    assert_null(asking_value(values, "tables/0/rows/0/line")->text);
    assert_null(t2p_value_find(values->value, "tables/1"));
    assert_null(t2p_value_find(values->value, "tables/0/kind/more"));
    assert_null(t2p_value_find(NULL, "tables"));
    t2p_answer_destroy(values);
    t2p_answer_destroy(json);
    t2p_answer_destroy(tables);
}

static void assert_unanswered(struct t2p_converter *converter, const struct t2p_question *question,
                              enum t2p_status status)
{
    struct t2p_answer *answer = t2p_converter_ask(converter, question);
    assert_int_equal(answer->status, status);
    assert_int_equal(answer->verdict, T2P_UNDECIDED);
    assert_true(answer->reason[0] && !answer->value);
    t2p_answer_destroy(answer);
}

static void a_wrong_question_is_refused_and_never_passes(void **state)
{
    struct t2p_converter *empty = asking_load(), *unloaded = t2p_converter_create(NULL);
    struct {
        struct t2p_question question;
        uint64_t later_member;
    } of_later_release = {{sizeof of_later_release, "info"}, 1};
    const struct t2p_question *wrong[] = {
        NULL,
        &(struct t2p_question){0, "top"},
        &of_later_release.question,
        QUESTION(NULL),
        QUESTION("profile"),
        QUESTION("top", 1U << 31),
        QUESTION("top", T2P_AS_JSON | T2P_AS_TABLES),
        QUESTION("top", .by = "colour"),
        QUESTION("top", .callers = "("),
        QUESTION("top", .skip_count = 1),
        QUESTION("top", .before = empty),
        QUESTION("info", .fail_above = "1"),
        QUESTION("leaks", .fail_above = "5%"),
        QUESTION("diff", .before = unloaded),
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_unanswered(empty, wrong[i], T2P_ERROR_USAGE);
    assert_unanswered(unloaded, QUESTION("info"), T2P_ERROR_USAGE);
    assert_unanswered(empty, QUESTION("leaks", .fail_above = "0"), T2P_ERROR_NO_PROFILE);
    of_later_release.later_member = 0;
    assert_int_equal(asking_verdict(empty, &of_later_release.question), T2P_NO_VERDICT);
    t2p_converter_destroy(empty);
    t2p_converter_destroy(unloaded);
}

static void a_process_is_found_by_a_glob_or_by_a_name_that_looks_like_one(void **state)
{
    add_process(7, "/bin/com.example.app");
    add_process(8, "com.example.app:remote");
    add_process(9, "[kworker]");
    for (uint32_t pid = 7; pid <= 9; pid++)
        add_perf_sample(1, pid, pid, add_stack("main"));
    struct t2p_converter *converter = asking_load();
    assert_answers(converter, QUESTION("top", .filters = OPTIONS(.process = "com.example.*")),
                   "tables/0/total/samples", "2");
    assert_answers(converter, QUESTION("top", .filters = OPTIONS(.process = "*:r?mote")),
                   "tables/0/profiles/0/pid", "8");
    assert_answers(converter, QUESTION("top", .filters = OPTIONS(.process = "[kworker]")),
                   "tables/0/profiles/0/pid", "9");
    t2p_converter_destroy(converter);
}

static void callers_start_at_the_innermost_match(void **state)
{
    add_dump(1, 7, "libc.malloc",
             FIELDS(heap_sample(add_stack("main;walk;visit;walk;copy"), 600, 0),
                    heap_sample(add_stack("main;walk;walk"), 300, 0),
                    heap_sample(add_stack("main;other"), 100, 0)));
    struct t2p_converter *converter = asking_load();
    assert_tree(converter, QUESTION("top", .callers = "^walk$"), "live_bytes",
                "0 walk 900|1 visit 600|2 walk 600|3 main 600|1 main 300|");
    t2p_converter_destroy(converter);
}

static void changes_that_cancel_out_stay_in_a_tree(void **state)
{
    uint64_t left = add_stack("main;left"), right = add_stack("main;right"),
             still = add_stack("main;still");
    add_dump(1, 7, "libc.malloc", FIELDS(heap_sample(left, 500, 0), heap_sample(still, 90000, 0)));
    add_dump(2, 7, "libc.malloc",
             FIELDS(heap_sample(left, 500, 500), heap_sample(right, 500, 0),
                    heap_sample(still, 90000, 0)));
    struct t2p_converter *converter = asking_load();
    assert_tree(converter, QUESTION("diff", T2P_TREE), "live_bytes/change",
                "0 main 0|1 left -500|1 right 500|");
    t2p_converter_destroy(converter);
}

/* An object of the class of its own number, which refers to one other. */
#define JAVA_OBJECT(number, name, bytes, next)                          \
    NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, number),         \
           TEXT(HeapGraphType, class_name, name)),                      \
        NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, number), \
               NUMBER(HeapGraphObject, type_id, number),                \
               NUMBER(HeapGraphObject, self_size, bytes),               \
               NUMBER(HeapGraphObject, reference_object_id, next))

static void the_frames_of_a_java_heap_are_classes(void **state)
{
    for (uint64_t dump = 1; dump <= 2; dump++)
        add_packet((int64_t)dump,
                   NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, 7),
                          JAVA_OBJECT(1, "Bus", 16, 2), JAVA_OBJECT(2, "Screen", 32, 3),
                          JAVA_OBJECT(3, "Bitmap", 1000 * dump, 0),
                          NESTED(HeapGraph, roots, NUMBER(HeapGraphRoot, object_ids, 1),
                                 NUMBER(HeapGraphRoot, root_type, 1))));
    struct t2p_converter *converter = asking_load();
    assert_answers(converter, QUESTION("top", .filters = OPTIONS(.focus = "Screen")),
                   "tables/0/total/live_bytes", "2032");
    assert_answers(converter, QUESTION("top", .filters = OPTIONS(.ignore = "Screen")),
                   "tables/0/total/live_bytes", "16");
    assert_tree(converter, QUESTION("top", .callers = "Screen"), "live_bytes",
                "0 Screen 2032|1 Bus [ROOT_JNI_GLOBAL] 2032|");
    assert_tree(converter, QUESTION("diff", T2P_TREE), "live_bytes/change",
                "0 Bus [ROOT_JNI_GLOBAL] 1000|1 Screen 1000|2 Bitmap 1000|");
    assert_int_equal(asking_verdict(converter, QUESTION("diff", .fail_above = "999")), T2P_TRIPPED);
    t2p_converter_destroy(converter);
}

static void symbols_are_advised_only_for_files(void **state)
{
    add_perf_sample(1, 7, 7, add_stack("main;@/[anon:scudo:primary]"));
    add_perf_sample(1, 8, 8, add_stack("main;@/system/libz.so"));
    struct t2p_converter *converter = asking_load();
    for (uint32_t pid = 7; pid <= 8; pid++) {
        const struct t2p_options *filters = OPTIONS(.pids = &pid, .pid_count = 1);
        struct t2p_answer *info =
            t2p_converter_ask(converter, QUESTION("info", T2P_AS_TABLES, filters));
        struct t2p_answer *top =
            t2p_converter_ask(converter, QUESTION("top", T2P_AS_TABLES, filters));
        assert_int_equal(strstr(info->text, "--symbols") != NULL, pid == 8);
        assert_int_equal(strstr(info->text, "[anon:scudo:primary]") != NULL, pid == 7);
        assert_int_equal(strstr(top->hint, "--symbols") != NULL, pid == 8);
        t2p_answer_destroy(info);
        t2p_answer_destroy(top);
    }
    t2p_converter_destroy(converter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(one_trace_answers_many_questions),
        MADE_TEST(a_question_leaves_the_profiles_as_they_were),
        MADE_TEST(an_answer_outlives_its_converter_in_each_form),
        MADE_TEST(a_wrong_question_is_refused_and_never_passes),
        MADE_TEST(a_process_is_found_by_a_glob_or_by_a_name_that_looks_like_one),
        MADE_TEST(callers_start_at_the_innermost_match),
        MADE_TEST(changes_that_cancel_out_stay_in_a_tree),
        MADE_TEST(the_frames_of_a_java_heap_are_classes),
        MADE_TEST(symbols_are_advised_only_for_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
