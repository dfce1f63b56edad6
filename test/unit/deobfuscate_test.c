#include "symbols/package.h"
#include "symbols/r8_map.h"

#include "support/naming_fixture.h"

#define GAME_APK "/data/app/~~Qx==/com.game-Zk==/base.apk"

static const char game_map[] = "# compiler: R8\n"
                               "com.game.Level -> a.b:\n"
                               "# {\"id\":\"sourceFile\",\"fileName\":\"Level.kt\"}\n"
                               "    int score -> a\n"
                               "    1:3:void load(int):10:12 -> a\n"
                               "    void spawn() -> c\n"
                               "    4:5:int com.game.Util.clamp(int,int):70:71 -> a\n"
                               "      # {\"id\":\"com.android.tools.r8.outline\"}\n"
                               "    4:5:void load(int):13 -> a\n"
                               "    6:9:void load(int):20:21 -> a\n"
                               "    30:35:void draw() -> d\n"
                               "    int respawn(long) -> c\n"
                               "    void spawn(int) -> c\n"
                               "com.game.Tile -> a:\n";

static bool apply_maps(struct naming *naming, const struct t2p_proguard_map *maps, size_t count)
{
    struct t2p_options options = {.proguard_maps = maps, .proguard_map_count = count};
    naming->error = (struct error){0};
    return deobfuscate_frames(&naming->table, NULL, 0, &options, &naming->warnings, &naming->error);
}

static bool apply_text(struct naming *naming, const char *package, const char *text)
{
    struct t2p_proguard_map map = {package, naming_write(naming, "mapping.txt", text)};
    return apply_maps(naming, &map, 1);
}

static struct span packet_of(struct naming *naming, const char *package, const char *text)
{
    struct buffer message = {0};
    wire_append_bytes(&message, DeobfuscationMapping_package_name_tag, span_of_text(package));
    const char *path = naming_write(naming, "mapping.txt", text);
    assert_true(r8_encode_file(&message, path, &naming->warnings, &naming->error));
    struct span bytes = {(uint8_t *)arena_copy(&naming->text, buffer_span(&message)), message.size};
    buffer_free(&message);
    return bytes;
}

static void apply_packet(struct naming *naming, struct span message)
{
    assert_true(deobfuscate_frames(&naming->table, &(struct deobfuscation_packet){message}, 1,
                                   &naming->options, &naming->warnings, &naming->error));
}

static const struct {
    const char *name;
    uint32_t line;
    const char *shown;
} game_frames[] = {
    {"a.b.a", 1, "com.game.Level.load Level.kt:10"},
    {"a.b.a", 3, "com.game.Level.load Level.kt:12"},
    {"a.b.a", 5, "com.game.Util.clamp :71 < com.game.Level.load Level.kt:13"},
    {"a.b.a", 8, "com.game.Level.load Level.kt:20"},
    {"a.b.a", 99, "com.game.Level.load :99"},
    {"a.b.d", 32, "com.game.Level.draw Level.kt:32"},
    {"a.b.d", 0, "com.game.Level.draw"},
    {"a.b.c", 0, "com.game.Level.respawn | com.game.Level.spawn"},
    {"a.b.c", 7, "com.game.Level.respawn | com.game.Level.spawn :7"},
    {"a.b.unlisted", 0, "com.game.Level.unlisted"},
    {"b.a", 0, "b.a"},
};

static void add_game_frames(struct naming *naming)
{
    uint32_t apk = naming_add_mapping(naming, GAME_APK, "");
    for (size_t i = 0; i < COUNT_OF(game_frames); i++)
        naming_add_frame(naming, apk, 0, game_frames[i].name, game_frames[i].line);
}

static void check_game_frames(struct naming *naming)
{
    for (uint32_t i = 0; i < COUNT_OF(game_frames); i++)
        assert_string_equal(naming_shown(naming, i), game_frames[i].shown);
    assert_null(warnings_at(&naming->warnings, 0));
}

static void a_file_gives_lines_chains_and_alternatives(void **state)
{
    add_game_frames(*state);
    assert_true(apply_text(*state, "com.game", game_map));
    check_game_frames(*state);
}

static void a_packet_gives_the_same_as_its_file(void **state)
{
    add_game_frames(*state);
    apply_packet(*state, packet_of(*state, "com.game", game_map));
    check_game_frames(*state);
}

static void a_file_saved_on_windows_gives_the_same(void **state)
{
    struct buffer text = {0};
    buffer_append_text(&text, "\xef\xbb\xbf");
    for (const char *at = game_map; at[1]; at++)
        buffer_printf(&text, *at == '\n' ? " \r\n\r\n" : "%c", *at);
    add_game_frames(*state);
    assert_true(apply_text(*state, NULL, buffer_text(&text)));
    check_game_frames(*state);
    buffer_free(&text);
}

static void a_later_map_wins_and_sees_the_recorded_line(void **state)
{
    struct naming *naming = *state;
    add_game_frames(naming);
    struct span packet = packet_of(naming, "com.game", game_map);
    struct t2p_proguard_map maps[] = {
        {NULL, naming_write(naming, "1.txt", "Old -> a.b:\n 1:1:void old():5:5 -> a\n")},
        {NULL, naming_write(naming, "2.txt", "New -> a.b:\n 1:1:void new():6:6 -> a\n")},
    };
    naming->options.proguard_maps = maps;
    naming->options.proguard_map_count = COUNT_OF(maps);
    apply_packet(naming, packet);
    assert_string_equal(naming_shown(naming, 0), "New.new :6");
    assert_string_equal(naming_shown(naming, 6), "New.d");
}

static void frames_match_by_path_then_memfd_then_process(void **state)
{
    struct naming *naming = *state;
    const char *paths[] = {"/data/app/other-1/base.apk", "/memfd:jit-cache", "/x.jar", "/y.jar"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        naming_add_frame(naming, naming_add_mapping(naming, paths[i], ""), 0, "a.b.d", 0);
    naming->table.frames.items[0].process_package = "com.game";
    naming->table.frames.items[2].process_package = "com.game";

    assert_true(apply_text(naming, "com.game", game_map));
    assert_string_equal(naming_shown(naming, 0), "a.b.d");
    assert_string_equal(naming_shown(naming, 1), "com.game.Level.draw");
    assert_string_equal(naming_shown(naming, 2), "com.game.Level.draw");
    assert_string_equal(naming_shown(naming, 3), "a.b.d");

    apply_packet(naming, packet_of(naming, "", game_map));
    assert_string_equal(naming_shown(naming, 0), "com.game.Level.draw");
    assert_string_equal(naming_shown(naming, 3), "com.game.Level.draw");
}

static void classes_keep_their_brackets_and_match_by_package(void **state)
{
    static const char *const cases[][4] = {
        /* name, location, package of the process, result */
        {"a", GAME_APK, "other", "com.game.Tile"},
        {"a[][]", "base.apk", "com.game", "com.game.Tile[][]"},
        {"java.lang.Class<a.b[]>", "", "", "java.lang.Class<com.game.Level[]>"},
        {"a", "/data/app/other-1/base.apk", "com.game", ""},
        {"a", "", "other", ""},
        {"java.lang.Class<a", "", "", ""},
    };
    struct naming *naming = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct named_class named = {{0, cases[i][0], cases[i][1], ""}, cases[i][2]};
        assert_true(array_append(&naming->table.classes, named));
    }
    assert_true(apply_text(naming, "com.game", game_map));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(naming->table.classes.items[i].row.deobfuscated_name, cases[i][3]);
}

static void a_map_for_the_wrong_package_says_which_is_right(void **state)
{
    struct naming *naming = *state;
    add_game_frames(naming);
    assert_true(apply_text(naming, "com.gaem", game_map));
    assert_mentions(warnings_at(&naming->warnings, 0), "are in com.game;");
}

static void a_bad_line_is_named_by_its_number(void **state)
{
    static const char *const cases[][2] = {
        {"\n    int x -> a\n", "line 2: an indented member"},
        {"A -> a\n", "line 1: expected"},
        {"A => a:\n", "line 1: expected"},
        {"A -> a: b\n", "line 1: expected"},
        {"A -> a:\r\n\r\nB -> a:\r\n", "line 3: an earlier class"},
        {"A -> a:\n int x -> a\n int y -> a", "line 3: an earlier field"},
        {"A -> a:\n int x ->\n", "line 2: expected"},
        {"A -> a:\n 1:void f() -> a\n", "line 2: expected"},
        {"A -> a:\n void f():x -> a\n", "line 2: expected"},
        {"A -> a:\n void f( -> a\n", "line 2: expected"},
        {"A -> a:\n 1:99999999999999999999:void f() -> a\n", "line 2: expected"},
        {"# comment\rA -> a:\r", "line 1: lines end in a bare CR"},
    };
    struct naming *naming = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(apply_text(naming, NULL, cases[i][0]));
        assert_int_equal(naming->error.status, T2P_ERROR_BAD_INPUT);
        assert_mentions(naming->error.message, cases[i][1]);
    }
}

static void utf16_and_endless_lines_are_refused_with_their_cause(void **state)
{
    struct naming *naming = *state;
    static const uint8_t utf16[] = {0xff, 0xfe, '#', 0, '\r', 0, '\n', 0};
    struct t2p_proguard_map map = {
        NULL, naming_write_bytes(naming, "wide.txt", (struct span){utf16, sizeof utf16})};
    assert_false(apply_maps(naming, &map, 1));
    assert_mentions(naming->error.message, "UTF-16");

    assert_false(apply_text(naming, NULL, arena_printf(&naming->text, "\n%*s", 1 << 20, "x")));
    assert_int_equal(naming->error.status, T2P_ERROR_LIMIT);
    assert_mentions(naming->error.message, "line 2");
}

static void lines_survive_the_seams_of_a_large_file(void **state)
{
    struct naming *naming = *state;
    uint32_t apk = naming_add_mapping(naming, GAME_APK, "");
    struct buffer text = {0};
    const uint32_t count = 60000;
    for (uint32_t i = 0; i < count; i++) {
        buffer_printf(&text, "Original%u -> c%u:\r\n    void run() -> m\r\n", i, i);
        naming_add_frame(naming, apk, 0, arena_printf(&naming->text, "c%u.m", i), 0);
    }
    assert_true(text.size > (size_t)2 * TEXT_MAX_LINE_BYTES);
    assert_true(apply_text(naming, NULL, buffer_text(&text)));
    for (uint32_t i = 0; i < count; i++)
        assert_string_equal(naming_shown(naming, i),
                            arena_printf(&naming->text, "Original%u.run", i));
    buffer_free(&text);
}

static void a_packet_sorts_classes_and_fields_but_not_methods(void **state)
{
    static const char expected[] = "\x0a\x01p"
                                   "\x1a\x06\x0a\x01"
                                   "a\x12\x01Y"
                                   "\x1a\x36\x0a\x01"
                                   "b\x12\x01X"
                                   "\x1a\x0a\x0a\x01i\x12\x05u | v"
                                   "\x1a\x06\x0a\x01j\x12\x01w"
                                   "\x22\x10\x0a\x01n\x12\x03X.g\x18\x01\x20\x02\x28\x07\x30\x07"
                                   "\x22\x08\x0a\x01m\x12\x03Z.h";
    struct span packet = packet_of(*state, "p",
                                   "X -> b:\n int w -> j\n long v -> i\n int u -> i\n int u -> i\n"
                                   " 1:2:void g():7 -> n\n void Z.h() -> m\nY -> a:\n");
    assert_int_equal(packet.size, sizeof expected - 1);
    assert_memory_equal(packet.data, expected, packet.size);
}

static void a_cut_packet_warns_and_keeps_its_whole_classes(void **state)
{
    struct naming *naming = *state;
    add_game_frames(naming);
    struct span packet = packet_of(naming, "com.game", "A -> a.b:\n void f() -> a\nZ -> z:\n");
    packet.size--;
    apply_packet(naming, packet);
    assert_string_equal(naming_shown(naming, 0), "A.f :1");
    assert_mentions(warnings_at(&naming->warnings, 0), "damaged");
}

static void paths_tell_their_package(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {GAME_APK, "com.game"},
        {"/data/app/com.old-1/oat/arm/base.odex", "com.old"},
        {"/[anon:dalvik-classes.dex extracted in memory from /data/app/a.b-x/base.apk]", "a.b"},
        {"/product/app/Maps/Maps.apk!classes2.dex", "com.google.android.apps.maps"},
        {"/data/user_de/0/com.google.android.gms/x.apk", "com.google.android.gms"},
        {"/data/app/~~Qx==", ""},
        {"/data/app/nodash/base.apk", ""},
        {"/system/framework/framework.jar", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(span_equals(package_of_path(cases[i][0]), span_of_text(cases[i][1])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(a_file_gives_lines_chains_and_alternatives),
        NAMING_TEST(a_packet_gives_the_same_as_its_file),
        NAMING_TEST(a_file_saved_on_windows_gives_the_same),
        NAMING_TEST(a_later_map_wins_and_sees_the_recorded_line),
        NAMING_TEST(frames_match_by_path_then_memfd_then_process),
        NAMING_TEST(classes_keep_their_brackets_and_match_by_package),
        NAMING_TEST(a_map_for_the_wrong_package_says_which_is_right),
        NAMING_TEST(a_bad_line_is_named_by_its_number),
        NAMING_TEST(utf16_and_endless_lines_are_refused_with_their_cause),
        NAMING_TEST(lines_survive_the_seams_of_a_large_file),
        NAMING_TEST(a_packet_sorts_classes_and_fields_but_not_methods),
        NAMING_TEST(a_cut_packet_warns_and_keeps_its_whole_classes),
        cmocka_unit_test(paths_tell_their_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
