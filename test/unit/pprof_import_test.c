/* The pprof profiles of other writers. test/cli/formats.bats reads our own back. */
#include "pprof.pb.h"
#include "support/imported.h"

#define STRING(text) TEXT(pprof_Profile, string_table, text)
#define TYPE(field, at)                                             \
    NESTED(pprof_Profile, field, NUMBER(pprof_ValueType, type, at), \
           NUMBER(pprof_ValueType, unit, (at) + 1))
#define VALUE(number) NUMBER(pprof_Sample, value, number)
#define SAMPLE(...)                                                      \
    NESTED(pprof_Profile, sample, NUMBER(pprof_Sample, location_id, 70), \
           NUMBER(pprof_Sample, location_id, 9), __VA_ARGS__)

enum {
    FIRST_TYPE_STRING = 5
};

/* `names` holds the name and the unit of each type, and ends with NULL. Ids are in no order. */
static struct span profile(const char *const *names, struct span more)
{
    struct span types = span_of_text(""),
                strings = FIELDS(STRING(""), STRING("outer"), STRING("inner"), STRING("/app"),
                                 STRING("tid"));
    for (size_t i = 0; names[i]; i += 2) {
        types = FIELDS(types, TYPE(sample_type, FIRST_TYPE_STRING + i));
        strings = FIELDS(strings, STRING(names[i]), STRING(names[i + 1]));
    }
    return FIELDS(
        types, strings,
        NESTED(pprof_Profile, mapping, NUMBER(pprof_Mapping, id, 4),
               NUMBER(pprof_Mapping, memory_start, 0x5000),
               NUMBER(pprof_Mapping, file_offset, 0x1000), NUMBER(pprof_Mapping, filename, 3)),
        NESTED(pprof_Profile, function, NUMBER(pprof_Function, id, 2),
               NUMBER(pprof_Function, name, 1)),
        NESTED(pprof_Profile, function, NUMBER(pprof_Function, id, 1),
               NUMBER(pprof_Function, system_name, 2)),
        NESTED(pprof_Profile, location, NUMBER(pprof_Location, id, 70),
               NUMBER(pprof_Location, mapping_id, 4), NUMBER(pprof_Location, address, 0x5010)),
        NESTED(pprof_Profile, location, NUMBER(pprof_Location, id, 9),
               NESTED(pprof_Location, line, NUMBER(pprof_Line, function_id, 1)),
               NESTED(pprof_Location, line, NUMBER(pprof_Line, function_id, 2))),
        more);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CPU NAMES("samples", "count", "cpu", "nanoseconds")

static const char *folded(struct span bytes, const char *value)
{
    struct byte_source source = {.left = bytes};
    return FOLD_FROM(source, .value = value).text;
}

static void a_sample_stands_for_many_and_keeps_its_inlined_functions(void **state)
{
    struct span label =
        NESTED(pprof_Sample, label, NUMBER(pprof_Label, key, 4), NUMBER(pprof_Label, num, 8));
    struct span bytes = profile(CPU, SAMPLE(VALUE(3), VALUE(30), label));
    struct imported imported = imported_from(bytes);
    assert_string_equal(imported.stacks, "outer;@/app+1010\n");
    assert_string_equal(imported.weights, "cpu 3 30 nanoseconds\n");
    assert_string_equal(imported.tasks, "0 /8 \n");
    assert_string_equal(imported.said, "");
    assert_mentions(folded(bytes, NULL), "outer;inner;[app] ");
}

static void a_profile_of_goroutines_gets_no_advice_on_cpu_time(void **state)
{
    struct byte_source source = {.left = profile(NAMES("goroutine", "count"), SAMPLE(VALUE(4)))};
    assert_string_equal(FOLD_FROM(source, 0).said, "");
}

static void sample_types_pair_up_into_events(void **state)
{
    struct span two = SAMPLE(VALUE(2), VALUE(6)),
                four = SAMPLE(VALUE(2), VALUE(6), VALUE(1), VALUE(9));
    assert_string_equal(
        imported_from(profile(NAMES("contentions", "count", "delay", "microseconds"), two)).weights,
        "delay 2 6000 nanoseconds\n");
    assert_string_equal(
        imported_from(profile(NAMES("alloc_objects", "count", "alloc_space", "bytes"), two))
            .weights,
        "alloc_space 2 6 bytes\n");
    assert_string_equal(
        imported_from(profile(NAMES("cycles_sample", "count", "cycles_event", "count",
                                    "faults_sample", "count", "faults_event", "count"),
                              four))
            .weights,
        "cycles 2 6 count\nfaults 1 9 count\n");
    assert_string_equal(
        imported_from(profile(NAMES("goroutine", "count"), SAMPLE(VALUE(4)))).weights,
        "goroutine 4 4 \n");
    struct span period =
        FIELDS(TYPE(period_type, FIRST_TYPE_STRING), NUMBER(pprof_Profile, period, 10));
    assert_string_equal(
        imported_from(profile(NAMES("wall", "nanoseconds"), FIELDS(period, SAMPLE(VALUE(50)))))
            .weights,
        "wall 5 50 nanoseconds\n");
}

static void a_heap_keeps_what_was_allocated_and_what_is_live(void **state)
{
    struct span go = profile(NAMES("alloc_objects", "count", "alloc_space", "bytes",
                                   "inuse_objects", "count", "inuse_space", "bytes"),
                             SAMPLE(VALUE(5), VALUE(500), VALUE(2), VALUE(200)));
    assert_string_equal(folded(go, "alloc_space"), "outer;inner;[app] 500\n|");
    assert_string_equal(folded(go, "inuse_objects"), "outer;inner;[app] 2\n|");
    struct span in_use =
        profile(NAMES("objects", "count", "space", "bytes"), SAMPLE(VALUE(2), VALUE(200)));
    assert_string_equal(folded(in_use, NULL), "outer;inner;[app] 200\n|");
    assert_mentions(imported_from(in_use).said, "only what is in use");
}

static void a_difference_is_refused(void **state)
{
    struct imported imported = imported_from(profile(CPU, SAMPLE(VALUE(UINT64_MAX), VALUE(1))));
    assert_int_equal(imported.status, T2P_ERROR_BAD_INPUT);
    assert_mentions(imported.said, "negative values");
}

static void what_is_missing_is_told(void **state)
{
    struct span sample = SAMPLE(VALUE(1), VALUE(1));
    assert_mentions(imported_from(profile(CPU, SAMPLE(VALUE(1)))).said, "lack their values");
    assert_mentions(imported_from(profile(CPU, FIELDS(sample, (struct span){sample.data, 3}))).said,
                    "cut off or damaged there");
    assert_mentions(imported_from(FIELDS(TYPE(sample_type, 1), sample)).said,
                    "before it says what its values are");
    assert_cuts_lose_only_the_end(profile(CPU, FIELDS(sample, sample)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(a_sample_stands_for_many_and_keeps_its_inlined_functions),
        MADE_TEST(a_profile_of_goroutines_gets_no_advice_on_cpu_time),
        MADE_TEST(sample_types_pair_up_into_events),
        MADE_TEST(a_heap_keeps_what_was_allocated_and_what_is_live),
        MADE_TEST(a_difference_is_refused),
        MADE_TEST(what_is_missing_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
