/* Folded stacks and the text of `perf script`. */
#include "import/text_lines.h"
#include "support/imported.h"

static struct imported from_text(const char *text)
{
    return imported_from(span_of_text(text));
}

static void folded_stacks_give_names_counts_and_marks(void **state)
{
    struct imported imported = from_text("# a comment\nmain;f(int, char) const;read_[k] "
                                         "3\n\nmain;[libc.so];[unknown];A.b [jit]\t2.0\nidle 0\n");
    assert_string_equal(imported.stacks,
                        "main;f(int, char) const;read@[kernel.kallsyms]\nmain;@libc.so;;A.b\n");
    assert_string_equal(imported.weights, " 3 3 \n 2 2 \n");
    assert_string_equal(imported.said, "");
    assert_string_equal(from_text("alone 3\n").stacks, "alone\n");
}

static void folded_counts_that_are_not_plain_are_told_of(void **state)
{
    struct imported imported = from_text("a;b 1\na;c 2.5\na;d 1,234\na;e -4\na;f 1\n");
    assert_string_equal(imported.weights, " 1 1 \n 3 3 \n 1 1 \n");
    assert_mentions(imported.said, "line 2, are rounded");
    assert_mentions(imported.said, "skipped line 3 of the input and 1 more");
    assert_mentions(from_text("a;b 1 2\na;c 3 4\n").said, "two counts");
    assert_mentions(from_text("a;b 1\na;c").said, "cut off");
    assert_int_equal(from_text("a;b 9223372036854775806\na;c 9\n").status, T2P_ERROR_LIMIT);
}

static void other_text_is_not_taken_for_stacks(void **state)
{
    const char *const texts[][2] = {
        {"Killed by signal 15\n", "Killed by signal"},
        {"packet {\n  pid: 12\n}\n", "text form"},
        {"# tracer: nop\n  app-7 [001] .... 5.000001: sched_waking: pid=3\n", "systrace"},
        {"{\"nodes\":[{\"callFrame\":{\"functionName\":\"f\"}}]}", ".cpuprofile"},
        {"{\"traceEvents\":[]}", "Chrome JSON trace"},
        {"*version\n3\nclock=dual\n", "ART method trace"},
        {"heap profile: 1: 16 [1: 16] @ heap/1048576\n", "pprof -proto"},
        {"# Samples: 5\n# Overhead  Command\n 80.00%  app\n", "perf report"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_int_equal(from_text(texts[i][0]).status, T2P_ERROR_BAD_INPUT);
        assert_mentions(from_text(texts[i][0]).said, texts[i][1]);
    }
}

static void any_line_ending_and_marked_encoding_gives_the_same(void **state)
{
    const struct span inputs[] = {
        span_of_text("a;\xc3\xa9 1\r\nb 2\r\n"),
        span_of_text("a;\xc3\xa9 1\rb 2\r"),
        span_of_text("a;\xc3\xa9 1\r\r\nb 2"),
        span_of_text("\xef\xbb\xbf"
                     "a;\xc3\xa9 1 \n\xef\xbb\xbf"
                     "b 2\n"),
        {(const uint8_t *)"\xff\xfe"
                          "a\0;\0\xe9\0 \0"
                          "1\0\n\0b\0 \0"
                          "2\0",
         20},
        {(const uint8_t *)"\xfe\xff\0a\0;\0\xe9\0 \0"
                          "1\0\n\0b\0 \0"
                          "2",
         20},
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        assert_string_equal(imported_from(inputs[i]).stacks, "a;\xc3\xa9\nb\n");
        assert_string_equal(imported_from(inputs[i]).said, "");
    }
}

static void a_line_or_a_stack_past_the_limit_is_refused(void **state)
{
    struct buffer text = {0};
    for (size_t i = 0; i <= MAX_CALLSTACK_DEPTH; i++)
        buffer_append_text(&text, "f;");
    buffer_append_text(&text, "g 1\n");
    assert_mentions(imported_from(buffer_span(&text)).said, "the limit is 65536");
    text.size -= 3;
    memset(buffer_room(&text, MAX_LINE_BYTES), 'g', MAX_LINE_BYTES);
    text.size += MAX_LINE_BYTES;
    assert_mentions(imported_from(buffer_span(&text)).said, "limit of 16 MiB: line 1");
    buffer_free(&text);
}

static void a_header_may_have_any_of_its_fields(void **state)
{
    const char *const cases[][3] = {
        {"FS Broker 5906  7/8  [002] 12.000345:  250 cpu-clock:u: ",
         "7 FS Broker 5906/8 FS Broker 5906\n", "cpu-clock:u 1 250 nanoseconds\n"},
        {"pool 2 8 12.000345: cycles:ppp:", "0 /8 pool 2\n", "cycles:ppp 1 1 \n"},
        {"app\t8 [007] 12.000345:\t\t9 cpu_core/cycles/:", "0 /8 app\n",
         "cpu_core/cycles/ 1 9 count\n"},
        {"java 8 page-faults:", "0 /8 java\n", "page-faults 1 1 \n"},
        {"app 8 [000] 1.5: sched:sched_switch: prev_comm=app ==> next_pid=0", "0 /8 app\n",
         "sched:sched_switch 1 1 \n"},
        {":-1 -1/-1 1.5: 7", "0 :-1/0 :-1\n", " 1 7 count\n"},
        {"pool 2 23799 ", "0 /23799 pool 2\n", " 1 1 \n"},
        {"pool 2 8 cycles:", "0 /8 pool 2\n", "cycles 1 1 \n"},
        {"pool 2     8        250 cycles:", "0 /8 pool 2\n", "cycles 1 250 count\n"},
        {"app     250000 cycles:", "0 /0 app\n", "cycles 1 250000 count\n"},
        {"app 7/8", "7 app/8 app\n", " 1 1 \n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct imported imported =
            imported_from(FIELDS(span_of_text(cases[i][0]), span_of_text("\n\t  10 f (/app)\n")));
        assert_string_equal(imported.tasks, cases[i][1]);
        assert_string_equal(imported.weights, cases[i][2]);
    }
}

static const char script[] = "# captured on: today\n"
                             "app 7 1.000001: PERF_RECORD_COMM exec: app:7/7\n"
                             "app 7 1.000002: 5 cycles:\n"
                             "\t  10 operator()(int) const+0x1f (/tmp/a (deleted))\n"
                             "  a.cc:12\n"
                             "\t  20 inner+0x2 (inlined)\n"
                             "\t  20 outer+0x2 (/app)\n"
                             "\t  30 lib.so[+30] (/lib.so)\n"
                             "\t  40 [unknown] ([unknown])\n"
                             "\n"
                             "app 7 1.000003: 5 cycles:\n"
                             "\n"
                             "      dd 9 1.000004: 5 cycles:  50 copy+0x4 (/dd)\n"
                             "      dd 9 1.000005: 5 cycles:  60 main (/dd)\n";

static void frames_come_in_all_their_forms(void **state)
{
    struct imported imported = from_text(script);
    assert_string_equal(imported.stacks,
                        "+40;@/lib.so+30;outer@/app+20;operator()(int) const@/tmp/a (deleted)+10\n"
                        "\ncopy@/dd+50\nmain@/dd+60\n");
    assert_string_equal(imported.said, "");
    struct byte_source source = {.left = span_of_text(script)};
    assert_mentions(FOLD_FROM(source, 0).text, ";outer;inner;operator");
}

static void a_sample_that_is_cut_within_a_line_is_left_out(void **state)
{
    const char *whole = "app 7 1.1: 5 cycles:\n\t10 f (/app)\n\n";
    const char *const ends[] = {"app 7 1.", "app 7 1.2: 5 cycles:\n\t10 f (/app)\n\t20 ma"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct imported imported =
            imported_from(FIELDS(span_of_text(whole), span_of_text(ends[i])));
        assert_string_equal(imported.stacks, "f@/app+10\n");
        assert_mentions(imported.said, "cut off");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(folded_stacks_give_names_counts_and_marks),
        MADE_TEST(folded_counts_that_are_not_plain_are_told_of),
        MADE_TEST(other_text_is_not_taken_for_stacks),
        MADE_TEST(any_line_ending_and_marked_encoding_gives_the_same),
        MADE_TEST(a_line_or_a_stack_past_the_limit_is_refused),
        MADE_TEST(a_header_may_have_any_of_its_fields),
        MADE_TEST(frames_come_in_all_their_forms),
        MADE_TEST(a_sample_that_is_cut_within_a_line_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
