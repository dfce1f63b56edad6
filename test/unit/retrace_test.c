/* Callstacks against the rules of R8's doc/retrace.md. Each map is applied as a file and as a
 * packet. */
#include "symbols/java_stacks.h"
#include "symbols/r8_map.h"

#include "support/naming_fixture.h"

#define VERSION(number) "# {\"id\":\"com.android.tools.r8.mapping\",\"version\":\"" number "\"}\n"
#define SYNTHESIZED "      # {\"id\":\"com.android.tools.r8.synthesized\"}\n"

/* Both are root first, with ';' between frames. A recorded frame is "name" or "name:line". */
struct retracing {
    const char *recorded, *restored;
};

static void apply_map(struct naming *naming, const char *text, bool as_packet)
{
    struct t2p_proguard_map map = {NULL, naming_write(naming, "mapping.txt", text)};
    struct t2p_options options = {.proguard_maps = &map, .proguard_map_count = !as_packet};
    struct buffer message = {0};
    if (as_packet)
        assert_true(r8_encode_file(&message, map.path, &naming->warnings, &naming->error));
    assert_true(deobfuscate_frames(&naming->table,
                                   &(struct deobfuscation_packet){buffer_span(&message)}, as_packet,
                                   &options, &naming->warnings, &naming->error));
    buffer_free(&message);
}

static const char *retrace(struct naming *naming, const char *map, const char *recorded,
                           bool as_packet)
{
    frame_table_free(&naming->table);
    uint32_t apk = naming_add_mapping(naming, "/data/app/com.shop-1/base.apk", "");
    index_array frames = {0}, scratch = {0};
    char *text = arena_copy(&naming->text, span_of_text(recorded));
    for (char *name = strtok(text, ";"); name; name = strtok(NULL, ";")) {
        char *colon = strchr(name, ':');
        if (colon)
            *colon = '\0';
        uint32_t frame =
            naming_add_frame(naming, apk, 0, name, colon ? (uint32_t)atoi(colon + 1) : 0);
        assert_true(array_append(&frames, frame));
    }
    apply_map(naming, map, as_packet);

    struct callstack stack = {{(const uint8_t *)frames.items, frames.count * sizeof(uint32_t)}};
    if (java_stacks_need_preparing(&naming->table))
        assert_true(java_stack_prepare(&naming->table, &stack));
    assert_true(java_stack_restore(&naming->table, &stack, &scratch));
    const char *shown = "";
    for (size_t i = 0; i < callstack_depth(&stack); i++)
        shown = arena_printf(&naming->text, "%s%s%s", shown, i > 0 ? ";" : "",
                             naming_shown(naming, callstack_frame(&stack, i)));
    free(frames.items);
    free(scratch.items);
    return shown;
}

static void check(struct naming *naming, const char *map, const struct retracing *cases,
                  size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(retrace(naming, map, cases[i].recorded, false), cases[i].restored);
        assert_string_equal(retrace(naming, map, cases[i].recorded, true), cases[i].restored);
    }
}

static void a_frame_is_the_method_that_is_in_the_program(void **state)
{
    static const char map[] = "Cart -> a:\n"
                              "    1:2:int List.size():7:8 -> a\n"
                              "    1:2:void add():50 -> a\n"
                              "    3:3:void add():51:51 -> a\n"
                              "    10:20:void pay() -> b\n"
                              "    15:16:void refund() -> b\n"
                              "    30:30:void open() -> c\n"
                              "    30:30:void close() -> c\n"
                              "    1:5:void weigh():60:64 -> d\n"
                              "    void wrap():70 -> d\n"
                              "    0:65535:int Price.net():33:33 -> e\n"
                              "    0:65535:int total():80 -> e\n"
                              "    0:3:int Price.tax():35:35 -> f\n"
                              "    0:3:int gross():90 -> f\n";
    static const struct retracing cases[] = {
        {"a.a", "Cart.add"},
        {"a.a:2", "List.size :8 < Cart.add :50"},
        {"a.b:12", "Cart.pay :12"},
        {"a.b:15", "Cart.pay | Cart.refund :15"},
        {"a.c:30", "Cart.close | Cart.open :30"},
        {"a.d:9", "Cart.wrap :70"},
        {"a.d", "Cart.weigh | Cart.wrap"},
        {"a.e", "Price.net :33 < Cart.total :80"},
        {"a.f", "Cart.gross"},
        {"a.<init>;a.run:4;z.run", "Cart.<init>;Cart.run :4;z.run"},
    };
    check(*state, map, cases, COUNT_OF(cases));
}

#define LAMBDA_MAP                                                                                \
    "Cart -> a:\n"                                                                                \
    "    1:1:Item get():5:5 -> a\n"                                                               \
    "    2:2:java.lang.Object get():1:1 -> a\n" SYNTHESIZED                                       \
    "    void access$000() -> b\n" SYNTHESIZED "    int count -> c\n" SYNTHESIZED                 \
    "    void clear() -> d\n"                                                                     \
    "Cart$$Lambda0 -> b:\n" SYNTHESIZED "    1:1:void Log.note():9:9 -> run\n"                    \
    "    1:1:void Cart.lambda$pay$0():20 -> run\n"                                                \
    "    1:1:void run():0 -> run\n" SYNTHESIZED "    2:2:void Cart.lambda$pay$0():21:21 -> run\n" \
    "    2:2:void run():0 -> run\n"                                                               \
    "    3:3:void run():0:0 -> run\n"

static void synthesized_methods_are_left_out(void **state)
{
    static const struct retracing cases[] = {
        {"main;a.b;a.d", "main;Cart.clear"},
        {"main;a.a:2;a.a:1", "main;Cart.get :5"},
        {"main;a.a", "main;Cart.get"},
        {"b.run:1", "Log.note :9 < Cart.lambda$pay$0 :20"},
        {"b.run:2", "Cart.lambda$pay$0 :21"},
        {"main;b.run:3", "main"},
        {"main;b.run", "main;Cart.lambda$pay$0"},
        {"a.b", "Cart.access$000"},
    };
    check(*state, VERSION("1.0") LAMBDA_MAP, cases, COUNT_OF(cases));
}

static void notes_need_their_version(void **state)
{
    struct naming *naming = *state;
    static const struct retracing kept = {"main;a.b", "main;Cart.access$000"};
    check(naming, LAMBDA_MAP, &kept, 1);
    assert_null(warnings_at(&naming->warnings, 0));
    check(naming, VERSION("3.0") LAMBDA_MAP, &(struct retracing){"main;a.b", "main"}, 1);
    assert_mentions(warnings_at(&naming->warnings, 0), "newer than 2.2");
}

static void an_outline_gives_its_caller_the_line(void **state)
{
    static const char map[] =
        "# { id: 'com.android.tools.r8.mapping', version: '2.0' }\n"
        "Cart -> b:\n"
        "    4:4:int total(int):98:98 -> s\n"
        "    5:5:int Price.net():12:12 -> s\n"
        "    5:5:int total(int):100 -> s\n"
        "    6:6:int total(int):110:110 -> s\n"
        "    27:27:int total(int):0:0 -> s\n"
        "# { 'id':'com.android.tools.r8.outlineCallsite', 'positions': "
        "{ '1': 4, '2': 5 }, 'outline':'La;a()I' }\n"
        "    28:28:int total(int):0:0 -> s\n"
        "# {\"positions\":{\"1\":6},\"id\":\"com.android.tools.r8.outlineCallsite\"}\n"
        "Outline0 -> a:\n"
        "    1:1:int compute():0:0 -> a\n"
        "# { 'id':'com.android.tools.r8.outline' }\n"
        "    2:3:int compute():1:2 -> a\n";
    static const struct retracing cases[] = {
        {"b.s:27;a.a:1", "Cart.total :98"},
        {"b.s:27;a.a:2;append", "Price.net :12 < Cart.total :100;append"},
        {"b.s:28;nterp_helper;a.a:1", "Cart.total :110;nterp_helper"},
        {"b.s:27;a.a:1;b.s:28;a.a:1", "Cart.total :98;Cart.total :110"},
        {"b.s:27;a.a:3", "Cart.total"},
        {"b.s;a.a;append", "Cart.total;append"},
    };
    check(*state, map, cases, COUNT_OF(cases));
}

static void an_inlined_method_has_the_source_file_of_its_own_class(void **state)
{
    static const char map[] = "Cart -> a:\n"
                              "# {\"id\":\"sourceFile\",\"fileName\":\"My Cart.kt\"}\n"
                              "    1:1:int Other.f():3:3 -> a\n"
                              "    1:1:int PricesKt.net():7 -> a\n"
                              "    1:1:void add():50 -> a\n"
                              "PricesKt -> R8$$REMOVED$$CLASS$$0:\n"
                              "# {\"id\":\"sourceFile\",\"fileName\":\"Prices.kt\"}\n";
    static const struct retracing chain = {
        "a.a:1", "Other.f :3 < PricesKt.net Prices.kt:7 < Cart.add My Cart.kt:50"};
    check(*state, map, &chain, 1);
}

static void kotlin_names_hold_spaces_and_parentheses(void **state)
{
    static const char map[] = "Cart$try again$1 -> a:\n"
                              "    1:1:void pay (twice)(int,Cart$try again$1):4:4 -> a\n"
                              "    Cart$try again$1 create now(int) -> b\n"
                              "    void Cart$try again$2.invoke() -> c\n"
                              "    void kept as is() -> kept as is\n";
    static const struct retracing cases[] = {
        {"a.a:1", "Cart$try again$1.pay (twice) :4"},
        {"a.b", "Cart$try again$1.create now"},
        {"a.c", "Cart$try again$2.invoke"},
        {"a.kept as is", "Cart$try again$1.kept as is"},
    };
    check(*state, map, cases, COUNT_OF(cases));
}

static void fields_get_their_class_and_name(void **state)
{
    static const char map[] = "Cart -> a:\n"
                              "    java.util.List items -> b\n"
                              "    Cart$try again$1 this$0 -> a\n"
                              "    int Basket.size -> c\n"
                              "    int low -> d\n"
                              "    long high -> d\n";
    static const char *const cases[][4] = {
        {"a", "a", "Cart", "this$0"},     {"a", "b", "Cart", "items"}, {"a", "c", "Basket", "size"},
        {"a", "d", "Cart", "high | low"}, {"a", "kept", "Cart", ""},   {"z", "a", "", ""},
    };
    struct naming *naming = *state;
    for (int as_packet = 0; as_packet <= 1; as_packet++) {
        frame_table_free(&naming->table);
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            assert_true(array_append(&naming->table.fields,
                                     (struct named_field){cases[i][0], cases[i][1], "", "", ""}));
        apply_map(naming, map, as_packet);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            assert_string_equal(naming->table.fields.items[i].original_owner, cases[i][2]);
            assert_string_equal(naming->table.fields.items[i].original_name, cases[i][3]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(a_frame_is_the_method_that_is_in_the_program),
        NAMING_TEST(synthesized_methods_are_left_out),
        NAMING_TEST(notes_need_their_version),
        NAMING_TEST(an_outline_gives_its_caller_the_line),
        NAMING_TEST(an_inlined_method_has_the_source_file_of_its_own_class),
        NAMING_TEST(kotlin_names_hold_spaces_and_parentheses),
        NAMING_TEST(fields_get_their_class_and_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
