/* The parts of src/timeline/ that small traces do not reach: spilling, threads and limits. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/decimal.h"
#include "descriptor_set.pb.h"
#include "packet_types.pb.h"
#include "support/made_trace.h"
#include "timeline/descriptor.h"
#include "timeline/json_check.h"
#include "timeline/sorter.h"
#include "timeline/timeline.h"

static void numbers_are_printed_as_printf_does(void **state)
{
    uint64_t seed = 1, power = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t number = random_below(&seed, UINT64_MAX) >> random_below(&seed, 64);
        if (i < 40)
            number = i % 2 ? (power *= 10) / 10 : power - 1;
        else if (i < 1100)
            number = (uint64_t)i - 40;
        uint8_t got[DECIMAL_ROOM];
        char wanted[DECIMAL_ROOM];
        *decimal_put_unsigned(got, number) = '\0';
        (void)sprintf(wanted, "%" PRIu64, number);
        assert_string_equal((char *)got, wanted);
        *decimal_put_signed(got, (int64_t)~number) = '\0';
        (void)sprintf(wanted, "%" PRId64, (int64_t)~number);
        assert_string_equal((char *)got, wanted);
    }
}

/* A record is its serial number, over and over. Some are larger than a run's window. */
static void check_sort(uint64_t seed, size_t chunk_bytes, uint64_t key_bound)
{
    enum {
        COUNT = 3000,
        LARGE = 1500
    };
    struct workers workers;
    workers_init(&workers, 2);
    struct error error = {0};
    struct sorter sorter;
    sorter_init(&sorter, chunk_bytes, &workers, &error);
    static uint64_t keys[COUNT];
    static uint32_t sizes[COUNT], copies[LARGE];
    for (uint32_t i = 0; i < COUNT; i++) {
        keys[i] = random_below(&seed, key_bound);
        sizes[i] = 1 + (uint32_t)random_below(&seed, i % 50 == 0 ? LARGE : 8);
        for (uint32_t k = 0; k < sizes[i]; k++)
            copies[k] = i;
        assert_true(sorter_add(&sorter, keys[i], (struct span){(uint8_t *)copies, 4UL * sizes[i]}));
    }
    for (int pass = 0; pass < 2; pass++) {
        assert_true(sorter_rewind(&sorter));
        uint32_t count = 0, last = 0;
        for (struct sorted_record record; sorter_next(&sorter, &record); count++) {
            memcpy(copies, record.bytes.data, record.bytes.size);
            uint32_t i = copies[0];
            assert_int_equal(record.key, keys[i]);
            assert_int_equal(record.bytes.size, 4UL * sizes[i]);
            assert_int_equal(copies[sizes[i] - 1], i);
            assert_true(count == 0 || keys[last] < keys[i] || (keys[last] == keys[i] && last < i));
            last = i;
        }
        assert_false(sorter.failed);
        assert_int_equal(count, COUNT);
    }
    sorter_free(&sorter);
}

static void the_sort_is_stable_in_memory_and_on_disk(void **state)
{
    static const size_t chunks[] = {500, 20000, 1 << 20};
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        check_sort(i + 1, chunks[i], 40);
        check_sort(i + 1, chunks[i], UINT64_MAX);
    }
}

struct converted {
    bool ok;
    struct buffer text;
    size_t room; /* writes fail past it, unless it is 0 */
    struct error error;
};

static int collect(void *context, const void *data, size_t size)
{
    struct converted *converted = context;
    buffer_append(&converted->text, data, size);
    errno = ENOSPC;
    return converted->room > 0 && converted->text.size > converted->room ? -1 : 0;
}

static struct converted convert(struct timeline_job job, size_t threads, size_t room)
{
    struct converted converted = {.room = room};
    struct trace_schema schema;
    struct workers workers;
    struct warnings warnings = {0};
    workers_init(&workers, threads);
    job.input.read = byte_source_read;
    job.input.context = &MADE_SOURCE;
    job.sink = &(struct sink){collect, &converted, "the output"};
    job.schema = &schema;
    job.workers = &workers;
    job.warnings = &warnings;
    converted.ok =
        trace_schema_init(&schema, &converted.error) && timeline_convert(&job, &converted.error);
    trace_schema_free(&schema);
    warnings_free(&warnings);
    return converted;
}

/* The events of the times 1 to `count` microseconds, each CPU's in a bundle of its own. */
static void add_kernel_events(uint64_t count)
{
    for (uint64_t cpu = 0; cpu < 4; cpu++) {
        struct buffer events = {0};
        for (uint64_t us = 4 - cpu; us <= count; us += 4) {
            struct span event = NESTED(
                timeline_FtraceEventBundle, event,
                NUMBER(timeline_FtraceEvent, timestamp, us * 1000),
                NESTED(timeline_FtraceEvent, cpu_idle, NUMBER(timeline_CpuState, state, us)));
            buffer_append(&events, event.data, event.size);
        }
        add_bytes(
            NESTED(Trace, packet,
                   NESTED(TracePacket, ftrace_events, NUMBER(timeline_FtraceEventBundle, cpu, cpu),
                          buffer_span(&events))));
        buffer_free(&events);
    }
}

static void add_track_events(size_t count)
{
    uint64_t seed = 3;
    for (size_t i = 0; i < count; i++)
        add_packet((int64_t)random_below(&seed, 1000000),
                   NESTED(TracePacket, track_event,
                          NUMBER(timeline_TrackEvent, type, 1 + random_below(&seed, 3)),
                          NUMBER(timeline_TrackEvent, track_uuid, random_below(&seed, 1500))));
}

static void output_depends_on_neither_threads_nor_memory(void **state)
{
    add_kernel_events(6000);
    add_track_events(3000);
    for (enum timeline_mode mode = TIMELINE_TEXT; mode <= TIMELINE_JSON; mode++) {
        struct converted plain = convert((struct timeline_job){.mode = mode}, 1, 0);
        struct converted tight = convert((struct timeline_job){mode, .sort_bytes = 9000}, 4, 0);
        assert_true(plain.ok && tight.ok);
        assert_true(plain.text.size > 20000);
        assert_true(span_equals(buffer_span(&plain.text), buffer_span(&tight.text)));
        struct converted full =
            convert((struct timeline_job){.mode = mode}, 4, plain.text.size / 2);
        assert_false(full.ok);
        assert_non_null(strstr(full.error.message, "cannot write the output: No space"));
        buffer_free(&plain.text);
        buffer_free(&tight.text);
        buffer_free(&full.text);
    }
}

static void assert_keeps(enum timeline_keep keep, uint64_t lines, long first, long last)
{
    struct converted converted =
        convert((struct timeline_job){TIMELINE_SYSTRACE, .keep = keep, .kept_lines = lines,
                                      .sort_bytes = 200},
                1, 0);
    long next = first;
    for (const char *at = buffer_text(&converted.text); (at = strstr(at, "state=")); at++)
        assert_int_equal(strtol(at + strlen("state="), NULL, 10), next++);
    assert_int_equal(next, last + 1);
    buffer_free(&converted.text);
}

static void truncate_keeps_the_start_or_the_end(void **state)
{
    add_kernel_events(100);
    assert_keeps(KEEP_ALL, 10, 1, 100);
    assert_keeps(KEEP_START, 10, 1, 10);
    assert_keeps(KEEP_END, 10, 91, 100);
    assert_keeps(KEEP_END, 101, 1, 100);
}

static void a_large_packet_keeps_its_place_and_its_text(void **state)
{
    enum {
        SIZE = 400000
    };
    static char name[SIZE + 1];
    for (size_t i = 0; i < SIZE; i++)
        name[i] = i % 1000 ? 'a' : '\n';
    add_packet(1, NESTED(TracePacket, track_event, TEXT(timeline_TrackEvent, name, "before")));
    add_packet(2, NESTED(TracePacket, track_event, TEXT(timeline_TrackEvent, name, name)));
    add_packet(3, NESTED(TracePacket, track_event, TEXT(timeline_TrackEvent, name, "after")));
    struct converted converted = convert((struct timeline_job){.mode = TIMELINE_TEXT}, 2, 0);
    const char *text = buffer_text(&converted.text), *large = strstr(text, "\\na");
    assert_true(strstr(text, "before") < large && large < strstr(text, "after"));
    assert_int_equal(strcspn(large, "\""), SIZE + SIZE / 1000);
    buffer_free(&converted.text);
}

static void assert_descriptor_refused(struct span message, const char *reason)
{
    struct schema schema;
    schema_init(&schema);
    struct error error = {0};
    struct span set =
        NESTED(descriptor_FileSet, file, NESTED(descriptor_File, message_type, message));
    assert_false(descriptor_add_set(&schema, set, ORIGIN_USER, &error));
    assert_non_null(strstr(error.message, reason));
    schema_free(&schema);
}

static void descriptors_have_limits(void **state)
{
    struct span name = TEXT(descriptor_Message, name, "M"), nested = name;
    for (int depth = 0; depth < DESCRIPTOR_MAX_DEPTH; depth++)
        nested = FIELDS(name, NESTED(descriptor_Message, nested_type, nested));
    assert_descriptor_refused(nested, "nested more than 32 deep");

    char long_name[SCHEMA_MAX_NAME_BYTES + 2] = {0};
    memset(long_name, 'a', sizeof long_name - 1);
    assert_descriptor_refused(TEXT(descriptor_Message, name, long_name), "longer than 255");
    assert_descriptor_refused(TEXT(descriptor_Message, name, "a {\n"), "more than letters");
    assert_descriptor_refused(
        FIELDS(name,
               NESTED(descriptor_Message, field, TEXT(descriptor_Field, name, "f"),
                      NUMBER(descriptor_Field, number, 1), NUMBER(descriptor_Field, type, 19))),
        "no valid type");
}

static void a_number_in_place_of_a_string_is_no_string(void **state)
{
    timeline_SystemInfo info = {0};
    assert_true(
        wire_decode(NESTED(timeline_SystemInfo, utsname, NUMBER(timeline_Utsname, sysname, 'a'),
                           TEXT(timeline_Utsname, release, "6.1")),
                    timeline_SystemInfo_fields, &info));
    assert_null(info.utsname.sysname.data);
    assert_true(span_equals(info.utsname.release, span_of_text("6.1")));
}

static bool is_taken_as_json(const char *text)
{
    struct buffer out = {0};
    json_foreign_value(&(struct json){.out = &out, .depth = 1}, NULL, span_of_text(text));
    bool is_taken = strcmp(buffer_text(&out), text) == 0;
    buffer_free(&out);
    return is_taken;
}

static void only_sound_json_goes_in_as_it_is(void **state)
{
    static const char *const sound[] = {"-0.5e+10", " [ ] ", "{\"a\": [true, null, {}]}",
                                        "\"\\ud83d\\ude00\\u00e9\\n\""};
    static const char *const unsound[] = {
        "",    "01",      "1.",          "-",   "1 2",      "[1,]",   "{\"a\"}", "{1:2}",
        "NaN", "\"\\x\"", "\"\\ud83d\"", "\"a", "\"\xff\"", "\"\t\"", "[[]"};
    for (size_t i = 0; i < COUNT_OF(sound); i++)
        assert_true(is_taken_as_json(sound[i]));
    for (size_t i = 0; i < COUNT_OF(unsound); i++)
        assert_false(is_taken_as_json(unsound[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_printed_as_printf_does),
        cmocka_unit_test(the_sort_is_stable_in_memory_and_on_disk),
        MADE_TEST(output_depends_on_neither_threads_nor_memory),
        MADE_TEST(truncate_keeps_the_start_or_the_end),
        MADE_TEST(a_large_packet_keeps_its_place_and_its_text),
        MADE_TEST(descriptors_have_limits),
        MADE_TEST(a_number_in_place_of_a_string_is_no_string),
        cmocka_unit_test(only_sound_json_goes_in_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
