/* Sizes, times, rates and shares, as people type them. */
#include <math.h>

#include "base/quantity.h"
#include "support/made_trace.h"

enum {
    BYTES = DIMENSION_BYTES,
    TIME = DIMENSION_NANOSECONDS,
    RATE = DIMENSION_BYTES_PER_SECOND,
    ANY = DIMENSION_NONE | BYTES | TIME | RATE | DIMENSION_SHARE
};

static void ordinary_spellings_are_read(void **state)
{
    static const struct {
        const char *text;
        unsigned dimension;
        double amount;
    } cases[] = {
        {"1000", DIMENSION_NONE, 1000},
        {"1e6", DIMENSION_NONE, 1e6},
        {"2MiB", BYTES, 2 << 20},
        {" 1.5 mb\r\n", BYTES, 1.5e6},
        {"64K", BYTES, 65536},
        {"+12 bytes", BYTES, 12},
        {"2.5 s", TIME, 2.5e9},
        {".5s", TIME, 5e8},
        {"1min", TIME, 6e10},
        {"300\u00b5s", TIME, 3e5},
        {"1 h 30 min", TIME, 5.4e12},
        {"1m30s", TIME, 9e10},
        {"1MB/sec", RATE, 1e6},
        {"36MB/hour", RATE, 1e4},
        {"6 MB per minute", RATE, 1e5},
        {"3MB / 5min", RATE, 1e4},
        {"120/min", RATE, 2},
        {"5%", DIMENSION_SHARE, 0.05},
        {"2.5 %", DIMENSION_SHARE, 0.025},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct quantity got;
        if (!quantity_parse(cases[i].text, ANY, &got) || got.dimension != cases[i].dimension ||
            fabs(got.amount / cases[i].amount - 1) > 1e-12)
            fail_msg("%s", cases[i].text);
    }
}

static void the_allowed_dimensions_decide_what_m_is(void **state)
{
    struct quantity got;
    assert_true(quantity_parse("5m", BYTES | TIME, &got) && got.amount == 5 << 20);
    assert_true(quantity_parse("5m", TIME, &got) && got.amount == 3e11);
    assert_false(quantity_parse("5", TIME, &got));
    assert_false(quantity_parse("5MB/s", BYTES, &got));
}

static void the_rest_is_refused(void **state)
{
    static const char *const texts[] = {"",         "MB",    "-1",    "nan",   "inf",   "0x10",
                                        "1e999",    "1,5MB", "1,000", "1 000", "5MB/",  "5MB/0s",
                                        "5MB/week", "1m30",  "5%%",   "1.2.3", "5 s s", "."};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (quantity_parse(texts[i], ANY, &(struct quantity){0}))
            fail_msg("%s", texts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_spellings_are_read),
        cmocka_unit_test(the_allowed_dimensions_decide_what_m_is),
        cmocka_unit_test(the_rest_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
