#include <inttypes.h>

#include "support/naming_fixture.h"

#define MODULE "MODULE Linux arm64 0000CDAB0000000000000000000000000 libx.so\n"

/* Out of order, as dump_syms may write them. */
static const char symbols[] = MODULE "INFO CODE_ID ABCD\n"
                                     "FILE 0 src/my file.cc\n"
                                     "FILE 7 util.h\n"
                                     "INLINE_ORIGIN 0 middle(int, char)\n"
                                     "INLINE_ORIGIN 1 inner()\n"
                                     "FUNC m 2000 40 0 outer(int, char)\n"
                                     "INLINE 0 21 0 0 2010 10 2030 4\n"
                                     "INLINE 1 8 7 1 2018 8\n"
                                     "2000 10 20 0\n"
                                     "2010 8 7 7\n"
                                     "2018 8 3 7\n"
                                     "2030 4 9 7\n"
                                     "FUNC a00 10 0 early\n"
                                     "A00 10 5 0\n"
                                     "PUBLIC 30000 0 last\n"
                                     "PUBLIC m 3000 0 exported\n"
                                     "STACK CFI INIT 2000 40 .cfa: sp 0 +";

static const struct named_mapping *symbolize_with(struct naming *naming, const char *text)
{
    naming_write(naming, "abcd.breakpad", text);
    naming->options.breakpad_dirs = &naming->folder;
    naming->options.breakpad_dir_count = 1;
    assert_true(naming_symbolize(naming));
    return &naming->table.mappings.items[0];
}

static void records_give_names_lines_and_inline_chains(void **state)
{
    static const struct {
        uint64_t address;
        const char *shown;
    } cases[] = {
        {0x9ff, "recorded"},
        {0xa0f, "early src/my file.cc:5"},
        {0xa10, "recorded"},
        {0x2000, "outer(int, char) src/my file.cc:20"},
        {0x2017, "middle(int, char) util.h:7 < outer(int, char) src/my file.cc:21"},
        {0x2018,
         "inner() util.h:3 < middle(int, char) util.h:8 < outer(int, char) src/my file.cc:21"},
        {0x2020, "outer(int, char)"},
        {0x2033, "middle(int, char) util.h:9 < outer(int, char) src/my file.cc:21"},
        {0x3000 + 0xfffe, "recorded"},
    };
    struct naming *naming = *state;
    uint32_t mapping = naming_add_mapping(naming, "/lib/libx.so", "abcd");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        naming_add_frame(naming, mapping, cases[i].address, "recorded", 0);
    assert_int_equal(symbolize_with(naming, symbols)->search, SYMBOLS_FOUND);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(naming_shown(naming, i), cases[i].shown);
}

struct lookup_case {
    uint64_t address;
    const char *shown;
};

static void check_unnamed_frames(struct naming *naming, const char *text,
                                 const struct lookup_case *cases, size_t count)
{
    frame_table_free(&naming->table);
    uint32_t mapping = naming_add_mapping(naming, "/lib/libx.so", "abcd");
    for (size_t i = 0; i < count; i++)
        naming_add_frame(naming, mapping, cases[i].address, "", 0);
    symbolize_with(naming, text);
    for (uint32_t i = 0; i < count; i++)
        assert_string_equal(naming_shown(naming, i), cases[i].shown);
}

static void a_public_record_ends_at_the_next_function(void **state)
{
    static const struct lookup_case cases[] = {
        {0x1fff, "_init"}, {0x2000, "sized"},         {0x2020, ""},          {0x2830, ""},
        {0x3000, "last"},  {0x3000 + 0xfffe, "last"}, {0x3000 + 0xffff, ""},
    };
    check_unnamed_frames(*state,
                         MODULE "FUNC 2000 20 0 sized\nFUNC 2800 20 0 both\nPUBLIC 1000 0 _init\n"
                                "PUBLIC 2800 0 both\nPUBLIC 3000 0 last\n",
                         cases, COUNT_OF(cases));
}

static void an_inlined_call_need_not_have_a_file(void **state)
{
    static const struct lookup_case inlined = {0x14, "inner() a.c:5 < outer"};
    check_unnamed_frames(*state,
                         MODULE "FILE 0 a.c\nINLINE_ORIGIN 0 inner()\nFUNC 10 20 0 outer\n"
                                "INLINE 0 0 -1 0 10 8\n10 20 5 0\n",
                         &inlined, 1);
    check_unnamed_frames(*state,
                         MODULE "FILE 0 a.c\nINLINE_ORIGIN 0 -1 inner()\nFUNC 10 20 0 outer\n"
                                "INLINE 0 7 0 10 8\n10 20 5 0\n",
                         &inlined, 1);
}

/* The format counts addresses from the first segment, which readelf gives. */
static void addresses_count_from_where_each_linker_loads_a_program(void **state)
{
    static const char *const builds[][2] = {
        {"x86_64", "-no-pie"},
        {"x86_64", "-no-pie -fuse-ld=lld"},
        {"x86_64", "-no-pie -fuse-ld=lld -Wl,--image-base=0x7300000"},
        {"x86_64", "-pie -fuse-ld=lld"},
        {"i386", "-no-pie"},
        {"aarch64", "-no-pie -fuse-ld=lld"},
        {"aarch64", "-shared -fuse-ld=lld"},
        {"armv7a", "-no-pie -fuse-ld=lld"},
    };
    struct naming *naming = *state;
    naming_write(naming, "start.c", "void _start(void) {}\n");
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        char *numbers = naming_run(
            naming,
            "clang --target=%s-linux-gnu%s -fPIC -nostdlib %s start.c && readelf -lW a.out | "
            "awk '$1 == \"LOAD\" { if (!n++) print $3; if (/ R E /) print $2, $3 }'",
            builds[i][0], strstr(builds[i][0], "arm") ? "eabihf" : "", builds[i][1]);
        uint64_t first = strtoull(numbers, &numbers, 16), offset = strtoull(numbers, &numbers, 16);
        uint64_t code = strtoull(numbers, &numbers, 16);
        frame_table_free(&naming->table);
        naming_add_frame(naming, naming_add_mapping(naming, "/libx.so", "abcd"), code, "", 0);
        struct mapping *mapping = &naming->table.mappings.items[0].row;
        mapping->start = (first > 0 ? 0 : 0x7f1200000000) + code - code % 4096;
        mapping->exact_offset = offset - offset % 4096;
        mapping->has_exact_offset = true;
        mapping->load_bias = code - offset;
        symbolize_with(naming, arena_printf(&naming->text, MODULE "FUNC %" PRIx64 " 1 0 _start\n",
                                            code - first));
        assert_string_equal(naming_shown(naming, 0), "_start");
    }
}

static void a_file_that_cannot_be_used_is_not_called_missing(void **state)
{
    static const struct {
        struct span bytes;
        const char *reason;
    } cases[] = {
        {{(const uint8_t *)"", 0}, "libx.so.sym is empty"},
        {{(const uint8_t *)"\xff\xfeM\0O\0\n\0", 8}, "UTF-16"},
        {{(const uint8_t *)"<html>\n", 7}, "must start with MODULE"},
        {{(const uint8_t *)"\177ELF\2\1", 6}, "give it to --symbols"},
    };
    struct naming *naming = *state;
    naming_add_frame(naming, naming_add_mapping(naming, "/libx.so", "abcd"), 0x10, "", 0);
    naming->options.breakpad_dirs = &naming->folder;
    naming->options.breakpad_dir_count = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        naming_write_bytes(naming, "libx.so.sym", cases[i].bytes);
        assert_true(naming_symbolize(naming));
        assert_mentions(naming->table.mappings.items[0].problem, cases[i].reason);
    }
}

static void a_bad_line_rejects_the_whole_file_and_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"FUNC 10 4 0 f\n", "line 1: a Breakpad file must start with MODULE"},
        {MODULE "FUNC 10 4 0 f\n\nFUNC 2g 4 0 g\n", "line 4: expected \"FUNC"},
        {MODULE "FUNC 10 4 0 f\n10 4 1a 0\n", "line 3: expected a hex address"},
        {MODULE "FUNC 10 4 0 f\nINLINE 0 1 0 0 10\n", "line 3: expected \"INLINE"},
        {MODULE "FUNC 10 4 0 f\nPUBLIC 10\n", "line 3: expected \"PUBLIC"},
        {MODULE "FUNC 10 4 0 f\nFILE x y\n", "line 3: expected a decimal"},
    };
    struct naming *naming = *state;
    naming_add_frame(naming, naming_add_mapping(naming, "/libx.so", "abcd"), 0x10, "recorded", 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(symbolize_with(naming, cases[i][0])->search, SYMBOLS_UNREADABLE);
        assert_mentions(warnings_at(&naming->warnings, i), cases[i][1]);
        assert_string_equal(naming_shown(naming, 0), "recorded");
    }
}

static void a_build_id_cannot_name_another_file(void **state)
{
    struct naming *naming = *state;
    naming_add_frame(naming, naming_add_mapping(naming, "/libx.so", "./abcd"), 0xa00, "", 0);
    assert_int_equal(symbolize_with(naming, symbols)->search, SYMBOLS_NO_BUILD_ID);
    assert_string_equal(naming_shown(naming, 0), "");
}

static void a_file_named_after_its_library_must_be_of_its_build(void **state)
{
    struct naming *naming = *state;
    naming_add_frame(naming, naming_add_mapping(naming, "/a/libx.so", "abcd"), 0xa00, "", 0);
    naming_add_frame(naming, naming_add_mapping(naming, "/b/libx.so", "abce"), 0xa00, "", 0);
    naming_add_frame(naming, naming_add_mapping(naming, "/liby.so", "abcf"), 0xa00, "", 0);
    const char *places[] = {naming->folder, naming_write(naming, "libx.so.sym", symbols)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        naming->table.frames.items[0].line_count = 0;
        naming->options.breakpad_dirs = &places[i];
        naming->options.breakpad_dir_count = 1;
        assert_true(naming_symbolize(naming));
        assert_string_equal(naming_shown(naming, 0), "early src/my file.cc:5");
        assert_string_equal(naming_shown(naming, 1), "");
        assert_int_equal(naming->table.mappings.items[1].search, SYMBOLS_OTHER_BUILD);
        assert_int_equal(naming->table.mappings.items[2].search, SYMBOLS_NOT_FOUND);
    }
}

static void a_symbol_store_has_a_folder_for_each_build(void **state)
{
    struct naming *naming = *state;
    naming_add_frame(naming, naming_add_mapping(naming, "/a/libx.so", "abcd"), 0xa00, "", 0);
    naming_add_frame(naming, naming_add_mapping(naming, "/b/libx.so", "abce"), 0xa00, "", 0);
    naming_run(naming, "mkdir -p libx.so/0000CDAB0000000000000000000000000");
    naming_write(naming, "libx.so/0000CDAB0000000000000000000000000/libx.so.sym", symbols);
    naming->options.breakpad_dirs = &naming->folder;
    naming->options.breakpad_dir_count = 1;
    assert_true(naming_symbolize(naming));
    assert_string_equal(naming_shown(naming, 0), "early src/my file.cc:5");
    assert_int_equal(naming->table.mappings.items[1].search, SYMBOLS_OTHER_BUILD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(records_give_names_lines_and_inline_chains),
        NAMING_TEST(a_public_record_ends_at_the_next_function),
        NAMING_TEST(an_inlined_call_need_not_have_a_file),
        NAMING_TEST(addresses_count_from_where_each_linker_loads_a_program),
        NAMING_TEST(a_file_that_cannot_be_used_is_not_called_missing),
        NAMING_TEST(a_bad_line_rejects_the_whole_file_and_is_named),
        NAMING_TEST(a_symbol_store_has_a_folder_for_each_build),
        NAMING_TEST(a_build_id_cannot_name_another_file),
        NAMING_TEST(a_file_named_after_its_library_must_be_of_its_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
