/* Units, tables, sparklines and JSON. */
#include <math.h>

#include "base/units.h"
#include "output/json.h"
#include "output/sparkline.h"
#include "output/table.h"
#include "support/naming_fixture.h"

static void units_round_at_their_edges(void **state)
{
    assert_string_equal(units_bytes(1023).text, "1023 B");
    assert_string_equal(units_bytes(1024).text, "1.00 KiB");
    assert_string_equal(units_bytes(10239).text, "10.0 KiB");
    assert_string_equal(units_bytes(1024 * 1024 - 1).text, "1.00 MiB");
    assert_string_equal(units_bytes(INT64_MIN).text, "-8.00 EiB");
    assert_string_equal(units_count(-100).text, "-100");
    assert_string_equal(units_count(INT64_MIN).text, "-9,223,372,036,854,775,808");
    assert_string_equal(units_duration(90000000000).text, "1.50 min");
    assert_string_equal(units_change(units_bytes(5)).text, "+5 B");
    assert_string_equal(units_change(units_bytes(0)).text, "0 B");
}

static void a_share_never_rounds_to_nothing_or_to_all(void **state)
{
    assert_string_equal(units_share(1, 100000).text, "<0.1%");
    assert_string_equal(units_share(99999, 100000).text, ">99.9%");
    assert_string_equal(units_share(3803, 3835).text, "99.2%");
    assert_string_equal(units_share(0, 0).text, "0%");
}

static void columns_align_by_what_a_terminal_shows(void **state)
{
    static const char *const cells[] = {
        "\xe5\xa0\x86\xe5\xa0\x86", "1", "e\xcc\x81", "22", "\x1b[2J", ""};
    struct text_table table = {0};
    text_table_add_column(&table, "NAME", ALIGN_LEFT);
    text_table_add_column(&table, "N", ALIGN_RIGHT);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        text_table_add(&table, cells[i]);
    struct buffer out = {0};
    text_table_finish(&table, &out);
    assert_string_equal(buffer_text(&out), "NAME      N\n"
                                           "\xe5\xa0\x86\xe5\xa0\x86      1\n"
                                           "e\xcc\x81        22\n"
                                           "\\x1b[2J\n");
    buffer_free(&out);
}

static void json_keeps_numbers_exact_and_text_harmless(void **state)
{
    struct buffer out = {0};
    struct json json = {.out = &out, .is_in_html = true};
    json_begin_array(&json, NULL);
    json_integer(&json, NULL, INT64_MIN);
    json_timestamp(&json, NULL, INT64_MAX);
    json_real(&json, NULL, 0.1);
    json_real(&json, NULL, NAN);
    json_begin_object(&json, NULL);
    json_text(&json, "\"", "\\\n\x1b\xc2\x9b\xff</script>");
    json_end_object(&json);
    json_end_array(&json);
    assert_string_equal(buffer_text(&out),
                        "[-9223372036854775808,\"9223372036854775807\",0.1,null,"
                        "{\"\\\"\":\"\\\\\\n\\u001b\\u009b\xef\xbf\xbd\\u003c/script>\"}]\n");
    buffer_free(&out);
}

static void a_sparkline_loses_no_peak(void **state)
{
    assert_string_equal(sparkline_of((int64_t[]){10, 11, 12, 13, 14, 15, 16, 17}, 8).text,
                        "▁▂▃▄▅▆▇█");
    assert_string_equal(sparkline_of((int64_t[]){5, 5}, 2).text, "▁▁");
    int64_t spike[160] = {[21] = INT64_MAX};
    assert_string_equal(sparkline_of(spike, COUNT_OF(spike)).text, "▁▁█▁▁▁▁▁▁▁▁▁▁▁▁▁");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_round_at_their_edges),
        cmocka_unit_test(a_share_never_rounds_to_nothing_or_to_all),
        cmocka_unit_test(columns_align_by_what_a_terminal_shows),
        cmocka_unit_test(json_keeps_numbers_exact_and_text_harmless),
        cmocka_unit_test(a_sparkline_loses_no_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
