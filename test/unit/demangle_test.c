#include "symbols/demangle.h"

#include "support/naming_fixture.h"

static const char *demangled(struct naming *naming, const char *name)
{
    struct buffer out = {0};
    demangle_append(&out, name);
    assert_false(out.failed);
    const char *text = arena_copy(&naming->text, buffer_span(&out));
    buffer_free(&out);
    return text;
}

static const char *repeated(struct naming *naming, const char *text, size_t count)
{
    size_t size = strlen(text);
    char *all = arena_allocate(&naming->text, size * count + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(all + i * size, text, size);
    all[size * count] = '\0';
    return all;
}

/* Clang 22 made the names. A libiberty that knows them shows more, so only a part is asked for. */
static void constraints_and_parameter_kinds_do_not_hide_a_name(void **state)
{
    static const char *const cases[][2] = {
        {"_ZN3app4PoolIiE4growEiQsr3stdE15signed_integralIT_E", "app::Pool<int>::grow(int)"},
        {"_ZN3app4PoolIiE4growEiQ5SmallIT_E.cold", "app::Pool<int>::grow(int)"},
        {"_ZThn8_N3app4PoolIiED1EvQ5SmallIT_E", "thunk to app::Pool<int>::~Pool()"},
        {"_ZN3app3lamITkNS_5SmallEiEEiT_", "app::lam<int>("},
        {"_ZN3app4PoolIiE3getITnDaLi3EEEiv", "int app::Pool<int>::get<3>()"},
        {"_ZN3app4PoolIiEF4pokeERS1_Q5SmallIT_E", "app::Pool<int>::poke"},
        {"_ZN3app4PoolIiEC2ITkSt8integraliQgtstTL0__Li1EEET_", "app::Pool<int>::Pool<int>("},
        {"_ZN3app4PoolIiE2mkITtTpTyESt6vectorTpTkNS_5SmallEJilEEEDaDpT0_",
         "app::Pool<int>::mk<std::vector, int, long>("},
        {"_ZN3app4PoolIiEpLIiTnNSt9enable_ifIXsr3stdE13is_integral_vIT_EEiE4typeELi0EEERS1_S4_",
         "app::Pool<int>::operator+=<int, 0>("},
        {"_ZZN3app3lamITkNS_5SmallEiEEiT_ENKUlTkNS1_5SmallES2_E_clIiEEDaS2_QltstTL0__Li9E",
         ")#1}::operator()<int>("},
        {"_ZSt12construct_atImJRKmEQaant20is_unbounded_array_vIT_ErqXgsnwcvPvLi0E_S2_pispclsr3stdE7"
         "declvalIT0_EEEEEPS2_S5_DpOS4_",
         "std::construct_at<unsigned long, unsigned long const&>("},
        {"_ZNH3app4Pool4takeERS0_", "app::Pool::take("},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_mentions(demangled(*state, cases[i][0]), cases[i][1]);
}

/* S1_ is the third type that the name mentions, and the second is in the part that is left out. */
static void no_back_reference_is_shown_as_another_type(void **state)
{
    const char *shown = demangled(*state, "_Z1fITk5Small1A1BS1_Evv");
    assert_true(strstr(shown, "f<A, B, ...>()") || strstr(shown, "f<A, B, A>()"));
}

static void what_is_not_mangled_stays(void **state)
{
    static const char *const names[] = {
        "f",           "_Z",     "_Zebra",
        "_ZN3app9cut", "_Reset", "_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f" /* binds 62^10 lifetimes */};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangled(*state, names[i]), names[i]);
}

static void letters_that_look_like_a_binder_do_no_harm(void **state)
{
    assert_string_equal(demangled(*state, "_RNvCsaDGx12abc_3app8CFGbuild"), "app::CFGbuild");
}

static void long_names_read_as_in_llvm(void **state)
{
    struct naming *naming = *state;
    const char *names[] = {
        arena_printf(&naming->text, "_ZN%s3runEi", repeated(naming, "20namespace_of_a_thing", 400)),
        arena_printf(&naming->text, "_Z1fIiEv%s", repeated(naming, "1AIRT_E", 900)),
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangled(naming, names[i]),
                            naming_run(naming, "llvm-cxxfilt %s | tr -d '\\n'", names[i]));
}

/* Each type is the template S_ or S0_ of the one before, twice. */
static const char *doubling_types(struct naming *naming, const char *template, unsigned first)
{
    const char *text = "";
    for (const char *at = &"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[first]; *at; at++)
        text = arena_printf(&naming->text, "%s%sIS%c_S%c_E", text, template, *at, *at);
    return text;
}

static void a_name_past_the_limits_is_shown_short(void **state)
{
    struct naming *naming = *state;
    struct arena *text = &naming->text;
    const char *cases[][2] = {
        {arena_printf(text, "_Z1f1AIiiE%s", doubling_types(naming, "S_", 0)), "f(...)"},
        {arena_printf(text, "_ZN1AIS_IiiE%sE3runEv", doubling_types(naming, "S_", 0)),
         "A<...>::run(...)"},
        {arena_printf(text, "_Z1fDp1BI1AIiiE%sE", doubling_types(naming, "S0_", 1)), "f(...)"},
        {arena_printf(text, "_Z1f%si", repeated(naming, "P", 15000)), "f(...)"},
        {arena_printf(text, "_Z1f%si", repeated(naming, "P", 1000000)), "f(...)"},
        {arena_printf(text, "_ZN1A1fI%si%sEEvv", repeated(naming, "1BI", 3000),
                      repeated(naming, "E", 3000)),
         "A::f<...>::...(...)"},
        {arena_printf(text, "_ZN1Acv%si%sEv", repeated(naming, "T_I", 60),
                      repeated(naming, "E", 60)),
         "A::operator ...(...)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(demangled(naming, cases[i][0]), cases[i][1]);
}

/* In Rust a back-reference is an offset after "_R", less one, in base 62. */
static void a_rust_name_past_the_limit_keeps_its_path(void **state)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct naming *naming = *state;
    const char *name = "_RINvC3app3runTuuE";
    for (size_t i = 0, last = strlen("INvC3app3run") - 1; i < 50; i++) {
        const char *reference =
            arena_printf(&naming->text, "B%c%c_", digits[last / 62], digits[last % 62]);
        last = strlen(name) - strlen("_R") - 1;
        name = arena_printf(&naming->text, "%sT%s%sE", name, reference, reference);
    }
    assert_string_equal(demangled(naming, arena_printf(&naming->text, "%sE", name)),
                        "app::run::<...>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(constraints_and_parameter_kinds_do_not_hide_a_name),
        NAMING_TEST(no_back_reference_is_shown_as_another_type),
        NAMING_TEST(what_is_not_mangled_stays),
        NAMING_TEST(letters_that_look_like_a_binder_do_no_harm),
        NAMING_TEST(long_names_read_as_in_llvm),
        NAMING_TEST(a_name_past_the_limits_is_shown_short),
        NAMING_TEST(a_rust_name_past_the_limit_keeps_its_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
