/* What pprof's readers need of our files. */
#include <stdio.h>
#include <zlib.h>

#include "base/wire.h"
#include "pprof.pb.h"
#include "support/made_trace.h"
#include "support/reading.h"

static size_t count_of(struct span message, uint32_t field_number)
{
    size_t count = 0;
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, field_number, &bytes);)
        count++;
    assert_true(cursor_at_end(&cursor));
    return count;
}

static struct span entry_of(struct span message, uint32_t field_number, size_t index)
{
    struct span bytes;
    struct cursor cursor = cursor_over(message);
    do
        assert_true(cursor_find(&cursor, field_number, &bytes));
    while (index-- > 0);
    return bytes;
}

static uint64_t number_of(struct span message, uint32_t field_number)
{
    uint64_t value = 0;
    struct wire_numbers numbers = wire_numbers_of(message, field_number);
    wire_next_number(&numbers, &value);
    return value;
}

static const char *string_of(struct span profile, uint64_t index)
{
    static char text[512];
    struct span bytes = entry_of(profile, pprof_Profile_string_table_tag, index);
    snprintf(text, sizeof text, "%.*s", (int)bytes.size, (const char *)bytes.data);
    return text;
}

/* Returns how many there are. */
static size_t assert_ids_count_from_one(struct span profile, uint32_t field_number)
{
    size_t count = 0;
    struct cursor cursor = cursor_over(profile);
    for (struct span bytes; cursor_find(&cursor, field_number, &bytes);)
        assert_int_equal(number_of(bytes, pprof_Location_id_tag), ++count);
    return count;
}

/* Returns the number of frames in all stacks. */
static size_t assert_sound(struct span profile)
{
    assert_string_equal(string_of(profile, 0), "");
    size_t mappings = assert_ids_count_from_one(profile, pprof_Profile_mapping_tag);
    size_t locations = assert_ids_count_from_one(profile, pprof_Profile_location_tag);
    size_t functions = assert_ids_count_from_one(profile, pprof_Profile_function_tag);
    size_t strings = count_of(profile, pprof_Profile_string_table_tag), frames = 0;
    struct cursor cursor = cursor_over(profile);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        struct wire_numbers ids = wire_numbers_of(field.bytes, pprof_Sample_location_id_tag);
        for (uint64_t id;
             field.tag == BYTES_TAG(pprof_Profile_sample_tag) && wire_next_number(&ids, &id);
             frames++)
            assert_in_range(id, 1, locations);
        if (field.tag == BYTES_TAG(pprof_Profile_function_tag))
            assert_in_range(number_of(field.bytes, pprof_Function_name_tag), 1, strings - 1);
        if (field.tag != BYTES_TAG(pprof_Profile_location_tag))
            continue;
        assert_in_range(number_of(field.bytes, pprof_Location_mapping_id_tag), 1, mappings);
        struct span line = entry_of(field.bytes, pprof_Location_line_tag, 0);
        assert_in_range(number_of(line, pprof_Line_function_id_tag), 1, functions);
    }
    return frames;
}

static void a_file_holds_only_what_it_uses_and_says_what_it_is(void **state)
{
    add_process(8, "game\x1b[2J");
    add_dump(100, 7, "libc.malloc", heap_sample(add_stack("other@/other"), 10, 0));
    add_dump(200, 8, "libc.malloc", heap_sample(add_stack("_Z1fv@/game"), 30, 10));
    struct span profile = CONVERT(.flags = T2P_NO_GZIP | T2P_GO_SAMPLE_NAMES).last;
    assert_int_equal(assert_sound(profile), 1);
    assert_int_equal(count_of(profile, pprof_Profile_mapping_tag), 1);

    struct span mapping = entry_of(profile, pprof_Profile_mapping_tag, 0);
    assert_string_equal(string_of(profile, number_of(mapping, pprof_Mapping_filename_tag)),
                        "/game");
    assert_int_equal(number_of(mapping, pprof_Mapping_has_functions_tag), 1);
    struct span location = entry_of(profile, pprof_Profile_location_tag, 0);
    assert_int_equal(number_of(location, pprof_Location_address_tag), 0x10100);
    struct span function = entry_of(profile, pprof_Profile_function_tag, 0);
    assert_string_equal(string_of(profile, number_of(function, pprof_Function_name_tag)), "f()");
    assert_string_equal(string_of(profile, number_of(function, pprof_Function_system_name_tag)),
                        "_Z1fv");
    assert_string_equal(
        string_of(profile, number_of(profile, pprof_Profile_default_sample_type_tag)),
        "inuse_space");
    assert_string_equal(string_of(profile, number_of(profile, pprof_Profile_comment_tag)),
                        "process: pid 8 (game\\x1b[2J)");
}

/* Enough for several blocks and for ids of three bytes, with one stack that is very deep. */
static size_t add_large_profile(void)
{
    enum {
        STACKS = 400,
        DEEPEST = 9000
    };
    uint64_t seed = 3;
    size_t frames = 0;
    for (size_t i = 0; i < STACKS; i++) {
        struct buffer names = {0};
        for (size_t depth = i == 7 ? DEEPEST : 1 + random_below(&seed, 60); depth > 0; depth--)
            buffer_printf(&names, "function_%zu;", frames++);
        add_perf_sample(1, 7, 7, add_stack(buffer_text(&names)));
        buffer_free(&names);
    }
    return frames;
}

static void assert_gunzips_to(struct span gzipped, struct span plain)
{
    uint8_t *unpacked = malloc(plain.size);
    z_stream stream = {.next_in = (uint8_t *)gzipped.data,
                       .avail_in = gzipped.size,
                       .next_out = unpacked,
                       .avail_out = plain.size};
    assert_int_equal(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(stream.avail_in, 0);
    assert_true(span_equals((struct span){unpacked, stream.total_out}, plain));
    inflateEnd(&stream);
    free(unpacked);
}

static void blocks_make_one_gzip_member_whatever_the_jobs(void **state)
{
    size_t frames = add_large_profile();
    struct span plain = CONVERT(.flags = T2P_NO_GZIP).last;
    assert_int_equal(assert_sound(plain), frames);
    struct span gzipped = CONVERT(.jobs = 1).last;
    assert_gunzips_to(gzipped, plain);
    assert_true(span_equals(CONVERT(.jobs = 2).last, gzipped));
    assert_true(span_equals(CONVERT(.jobs = 7).last, gzipped));
}

/* Each dump brings enough new names to fill blocks of the dictionary, which the next one reuses. */
static void a_dump_has_the_same_bytes_alone_as_after_others(void **state)
{
    size_t frames = 0;
    for (int64_t dump = 1; dump <= 3; dump++) {
        struct buffer names = {0};
        for (size_t depth = 0; depth < 4000; depth++)
            buffer_printf(&names, "function_%zu;", frames++);
        add_dump(100 * dump, 7, "libc.malloc", heap_sample(add_stack(buffer_text(&names)), 10, 0));
        buffer_free(&names);
    }
    struct span plain = CONVERT(.flags = T2P_NO_GZIP).last;
    assert_int_equal(assert_sound(plain), frames);
    struct span gzipped = CONVERT().last;
    assert_gunzips_to(gzipped, plain);
    assert_true(span_equals(CONVERT(.dump = T2P_DUMP_LAST).last, gzipped));
}

/* pprof finds an address in the file as address - memory_start + file_offset. */
static void a_library_inside_an_apk_has_its_own_offsets(void **state)
{
    const uint64_t start = 0x70005000, in_apk = 0x340000, code_offset = 0x5000, bias = 0x1000;
    const uint64_t pc_offset = 0x5234;
    struct span iid = NUMBER(InternedString, iid, 1);
    add_packet(
        0,
        NESTED(
            TracePacket, interned_data,
            NESTED(InternedData, mapping_paths, iid, TEXT(InternedString, str, "base.apk!libx.so")),
            NESTED(InternedData, mappings, iid, NUMBER(Mapping, start, start),
                   NUMBER(Mapping, end, start + 0x1000), NUMBER(Mapping, start_offset, in_apk),
                   NUMBER(Mapping, exact_offset, in_apk + code_offset),
                   NUMBER(Mapping, load_bias, bias), NUMBER(Mapping, path_string_ids, 1)),
            NESTED(InternedData, frames, iid, NUMBER(Frame, mapping_id, 1),
                   NUMBER(Frame, rel_pc, pc_offset + bias)),
            NESTED(InternedData, callstacks, iid, NUMBER(Callstack, frame_ids, 1))));
    add_dump(100, 7, "libc.malloc", heap_sample(1, 10, 0));
    struct span profile = CONVERT(.flags = T2P_NO_GZIP).last;
    struct span mapping = entry_of(profile, pprof_Profile_mapping_tag, 0);
    uint64_t address =
        number_of(entry_of(profile, pprof_Profile_location_tag, 0), pprof_Location_address_tag);
    assert_int_equal(number_of(mapping, pprof_Mapping_file_offset_tag), code_offset);
    assert_int_equal(address - number_of(mapping, pprof_Mapping_memory_start_tag) + code_offset,
                     pc_offset);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(a_file_holds_only_what_it_uses_and_says_what_it_is),
        MADE_TEST(a_library_inside_an_apk_has_its_own_offsets),
        MADE_TEST(a_dump_has_the_same_bytes_alone_as_after_others),
        MADE_TEST(blocks_make_one_gzip_member_whatever_the_jobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
