#include "support/naming_fixture.h"

#define TEXT 0xffffffc010000000

static bool symbolize_with(struct naming *naming, const char *text)
{
    naming->options.kallsyms = naming_write(naming, "kallsyms", text);
    return naming_symbolize(naming);
}

static void kernel_frames_take_the_nearest_function(void **state)
{
    static const struct {
        uint64_t address;
        const char *recorded, *shown;
    } cases[] = {
        {TEXT - 1, "", ""},
        {TEXT, "", "_stext"},
        {TEXT + 0x1ff, "", "vfs_read"},
        {TEXT + 0x100, "named_on_device", "named_on_device"},
        {TEXT + 0x200, "", "arch_idle"},
        {TEXT + 0x1000 + (1 << 20), "", "wifi_poll"},
        {TEXT + 0x1001 + (1 << 20), "", ""},
        {0x1010, "", ""},
    };
    struct naming *naming = *state;
    uint32_t mapping = naming_add_mapping(naming, "", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        naming_add_frame(naming, mapping, cases[i].address, cases[i].recorded, 0);
    assert_true(symbolize_with(naming, "\xef\xbb\xbf"
                                       "ffffffc010001000 t wifi_poll.cfi_jt\t[wifi]\r\n"
                                       "0000000000001000 t low\r\n"
                                       "ffffffc010000000 T _stext\r\n"
                                       "ffffffc010000000 T alias\r\n\r\n"
                                       "ffffffc010000100 T vfs_read.cfi\r\n"
                                       "ffffffc010000110 t $x\r\n"
                                       "ffffffc010000120 d some_data\r\n"
                                       "ffffffc010000200 W arch_idle"));
    for (uint32_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(naming_shown(naming, i), cases[i].shown);
    assert_null(warnings_at(&naming->warnings, 0));
}

static void a_32_bit_kernel_is_told_by_its_mapping(void **state)
{
    struct naming *naming = *state;
    naming_add_frame(naming, naming_add_mapping(naming, "/kernel", ""), 0xc0008004, "", 0);
    naming_add_frame(naming, naming_add_mapping(naming, "/libx.so", ""), 0xc0008004, "", 0);
    assert_true(symbolize_with(naming, "c0008000 T stext\n"));
    assert_string_equal(naming_shown(naming, 0), "stext");
    assert_string_equal(naming_shown(naming, 1), "");
}

static void hidden_addresses_get_advice(void **state)
{
    struct naming *naming = *state;
    assert_true(symbolize_with(naming, "0000000000000000 T _stext\n0000000000000000 t f\n"));
    assert_mentions(warnings_at(&naming->warnings, 0), "kptr_restrict");
}

static void a_bad_line_is_named_by_its_number(void **state)
{
    struct naming *naming = *state;
    assert_false(symbolize_with(naming, "ffffffc010000000 T _stext\n\nPermission denied\n"));
    assert_mentions(naming->error.message, "kallsyms, line 3");
}

static void a_file_that_names_nothing_says_why(void **state)
{
    struct naming *naming = *state;
    assert_true(symbolize_with(naming, "ffffffd000000000 T _stext\n"));
    assert_mentions(warnings_at(&naming->warnings, 0), "no kernel frame");
    naming_add_frame(naming, naming_add_mapping(naming, "/kernel", ""), TEXT, "", 0);
    assert_true(symbolize_with(naming, "ffffffd000000000 T _stext\n"));
    assert_mentions(warnings_at(&naming->warnings, 1), "change at each boot");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(kernel_frames_take_the_nearest_function),
        NAMING_TEST(a_32_bit_kernel_is_told_by_its_mapping),
        NAMING_TEST(hidden_addresses_get_advice),
        NAMING_TEST(a_bad_line_is_named_by_its_number),
        NAMING_TEST(a_file_that_names_nothing_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
