/* Which file is chosen for a build id, and what is said when none will do. */
#include "support/elf_fixture.h"

#define OTHER_BUILD_ID "0599d818f7afb438ce8cfaca6150f7871ed8ffcf" /* of testdata's libsearch.so */

static int set_up(void **state)
{
    if (naming_set_up(state) != 0)
        return -1;
    elf_build(*state, "g++ -fPIC -g", "-shared");
    naming_run(*state, "mkdir tree && objcopy --strip-all full stripped");
    return 0;
}

static const struct named_mapping *search_tree(struct naming *naming)
{
    elf_map(naming);
    elf_search(naming, "tree");
    return &naming->table.mappings.items[0];
}

static void assert_has_debug_data(struct naming *naming)
{
    assert_int_equal(naming->table.mappings.items[0].search, SYMBOLS_FOUND);
    assert_true(elf_compare_with_llvm(naming, "full", 0) > 1);
}

static void the_copy_with_debug_data_wins(void **state)
{
    struct naming *naming = *state;
    naming_run(naming, "mkdir -p tree/b/deep && cp stripped tree/a && cp stripped tree/libshop.so "
                       "&& head -c 5000 full >tree/cut && objcopy --strip-debug full tree/c && "
                       "objcopy --only-keep-debug full 'tree/b/deep/any name'");
    search_tree(naming);
    assert_has_debug_data(naming);
}

static void links_are_followed_and_odd_files_passed_over(void **state)
{
    struct naming *naming = *state;
    naming_run(naming, "mkdir away && cp full away && cd tree && ln -s ../away link && "
                       "ln -s . loop && ln -s nowhere dangling && mkfifo fifo && : >empty && "
                       "echo PK >fake.apk && printf '\\177ELF' >short && cp ../1.o .");
    search_tree(naming);
    assert_has_debug_data(naming);
    assert_null(warnings_at(&naming->warnings, 0));
}

static void a_library_is_found_inside_an_apk(void **state)
{
    static const char *const methods[] = {"-0", "-9"};
    struct naming *naming = *state;
    naming_run(naming, "mkdir -p lib/a lib/b && cp stripped lib/a/libshop.so && "
                       "cp full lib/b/libshop.so");
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        naming_run(naming, "rm -f tree/* && zip -qr %s tree/app.apk source lib", methods[i]);
        search_tree(naming);
        assert_has_debug_data(naming);
    }
}

static void find_mode_tries_only_the_paths_that_a_mapping_suggests(void **state)
{
    static const struct {
        const char *path;
        bool is_tried;
    } cases[] = {
        {"a/b/base.apk!x.so", true},
        {"a/b/x.so", true},
        {"base.apk!x.so", true},
        {"x.so", true},
        {".build-id/00/112233445566778899aabbccddeeff01234567.debug", true},
        {"a/x.so", false},
    };
    struct naming *naming = *state;
    const char *root = naming_path(naming, "tree");
    naming->options = (struct t2p_options){.symbol_roots = &root, .symbol_root_count = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        naming_run(naming, "rm -r tree && install -D full 'tree/%s'", cases[i].path);
        elf_map(naming)->path = "/a/b/base.apk!x.so";
        assert_true(naming_symbolize(naming));
        assert_int_equal(naming->table.mappings.items[0].search,
                         cases[i].is_tried ? SYMBOLS_FOUND : SYMBOLS_NOT_FOUND);
    }
}

static void two_builds_of_one_path_get_their_own_files(void **state)
{
    struct naming *naming = *state;
    naming_run(naming, "cp full \"$testdata\"/symbols/libsearch.so.debug tree");
    char *address = naming_run(naming, "nm tree/libsearch.so.debug | grep grow_index");
    const char *path = elf_map(naming)->path;
    uint32_t other = naming_add_frame(naming, naming_add_mapping(naming, path, OTHER_BUILD_ID),
                                      strtoull(address, NULL, 16), "", 0);
    elf_search(naming, "tree");
    assert_mentions(naming_shown(naming, 0), "library.cc");
    assert_mentions(naming_shown(naming, other), "grow_index");
}

static void a_miss_is_explained_and_erases_no_name(void **state)
{
    static const struct {
        const char *command;
        enum symbol_search search;
        const char *problem;
    } cases[] = {
        {"true", SYMBOLS_NOT_FOUND, "not found"},
        {"printf 'PK\\3\\4' >tree/app.apk", SYMBOLS_NOT_FOUND, "app.apk is cut short"},
        {"ln -s gone tree/libshop.so", SYMBOLS_UNREADABLE, "libshop.so: No such file"},
        {"rm tree/libshop.so && : >tree/libshop.so", SYMBOLS_UNREADABLE, "libshop.so is empty"},
        {"gzip <full >tree/libshop.so", SYMBOLS_UNREADABLE, "libshop.so is not an ELF file"},
        {"cp 1.o tree/libshop.so", SYMBOLS_UNREADABLE, "neither a program nor"},
        {"head -c 100 full >tree/libshop.so", SYMBOLS_UNREADABLE, "libshop.so is cut short"},
        {"cp \"$testdata\"/stripped/libsearch.so tree/libshop.so", SYMBOLS_OTHER_BUILD,
         "libshop.so has build id " OTHER_BUILD_ID},
        {"head -c 5000 full >tree/cut", SYMBOLS_UNREADABLE, "cut: it is cut short"},
        {"cp stripped tree", SYMBOLS_NO_DEBUG_DATA, "no debug data"},
    };
    struct naming *naming = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        naming_run(naming, "%s", cases[i].command);
        elf_map(naming);
        uint32_t frame = naming_add_frame(naming, 0, 0x999999, "recorded", 0);
        elf_search(naming, "tree");
        assert_int_equal(naming->table.mappings.items[0].search, cases[i].search);
        assert_mentions(naming->table.mappings.items[0].problem, cases[i].problem);
        assert_string_equal(naming_shown(naming, frame), "recorded");
    }
}

static void a_missing_folder_is_named(void **state)
{
    struct naming *naming = *state;
    elf_map(naming);
    elf_search(naming, "typo");
    assert_mentions(warnings_at(&naming->warnings, 0), "typo for symbols: No such file");
}

#define SEARCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, naming_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SEARCH_TEST(the_copy_with_debug_data_wins),
        SEARCH_TEST(links_are_followed_and_odd_files_passed_over),
        SEARCH_TEST(a_library_is_found_inside_an_apk),
        SEARCH_TEST(find_mode_tries_only_the_paths_that_a_mapping_suggests),
        SEARCH_TEST(two_builds_of_one_path_get_their_own_files),
        SEARCH_TEST(a_miss_is_explained_and_erases_no_name),
        SEARCH_TEST(a_missing_folder_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
