/* Debug data that -gsplit-dwarf or dwz put into other files, against llvm-symbolizer. */
#include "support/elf_fixture.h"

#define SPLIT " -gsplit-dwarf "
/* With all code in one section, a unit has an address that its ranges count from. */
#define ONE_SECTION " -fno-function-sections -DWITH_ONE_SECTION "

/* Builds "split", and for LLVM the same code as "full", with all its debug data. */
static void build_both(struct naming *naming, const char *compiler, const char *split_flag)
{
    print_message("%s%s\n", compiler, split_flag);
    elf_build(naming, compiler, "-shared " LLD);
    naming_run(naming, "mv full whole");
    elf_build(naming, arena_printf(&naming->text, "%s%s", compiler, split_flag), "-shared " LLD);
    naming_run(naming, "mv full split && mv whole full");
    elf_map(naming);
    elf_assert_reads_as_full(naming, "split", 0);
}

/* The compiler's own files are out of reach meanwhile. */
static void assert_reads_when_moved(struct naming *naming, const char *pack_command)
{
    naming_run(naming,
               "rm -rf moved hidden && mkdir -p moved/deep hidden && cp split moved && %s && "
               "mv [12].* hidden",
               pack_command);
    elf_map(naming);
    elf_assert_reads_as_full(naming, "moved", 0);
    naming_run(naming, "mv hidden/* .");
}

static void dwo_files_and_packages_are_read(void **state)
{
    static const char *const builds[][2] = {
        {GCC "-gdwarf-4", "dwp -o moved/split.dwp [12].dwo"},
        {GCC "-gdwarf-5 -fdebug-types-section" ONE_SECTION, "cp [12].dwo moved/deep"},
        {CLANG "-gdwarf-4" ONE_SECTION, "llvm-dwp -o moved/deep/any-name.dwp [12].dwo"},
        {CLANG "-gdwarf-4 -fsplit-dwarf-inlining", "llvm-dwp -o moved/split.dwp [12].dwo"},
        {CLANG "-gdwarf-5" ONE_SECTION, "llvm-dwp -o moved/split.dwp [12].dwo"},
        {CLANG "-gdwarf-5 --target=armv7a-linux-gnueabihf", "llvm-dwp -o moved/split.dwp [12].dwo"},
    };
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        build_both(*state, builds[i][0], SPLIT);
        assert_reads_when_moved(*state, builds[i][1]);
    }
}

static void entries_can_stay_in_the_object_files(void **state)
{
    build_both(*state, CLANG "-g", " -gsplit-dwarf=single");
    assert_reads_when_moved(*state, "cp [12].o moved/deep");
}

static void assert_warns(struct naming *naming, const char *where, const char *reason)
{
    elf_map(naming);
    elf_search(naming, where);
    assert_mentions(warnings_at(&naming->warnings, 0), reason);
}

static void lost_entries_leave_the_lines_and_a_reason(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-gdwarf-4" SPLIT, "-shared");
    naming_run(naming, "llvm-dwp -o old.dwp 1.dwo && mv 1.dwo old.dwo");
    elf_build(naming, CLANG "-g" SPLIT, "-shared");
    naming_run(naming, "rm [12].dwo");
    assert_warns(naming, "full", "in 1.dwo, which was not found");
    assert_int_equal(elf_compare_with_llvm(naming, "full", 0), 1);

    naming_run(naming, "cp old.dwo 1.dwo");
    assert_warns(naming, "full", "1.dwo: it is of another build");
    naming_run(naming, "cp old.dwp full.dwp");
    assert_warns(naming, "full", "full.dwp: it is of another build");
    naming_run(naming, "truncate -s 500 full.dwp");
    assert_warns(naming, "full", "full.dwp: it is cut short");
}

static void the_file_that_dwz_shares_is_found(void **state)
{
    static const char *const flags[] = {"", "--dwarf-5"};
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        naming_run(naming,
                   "rm -rf root && mkdir -p root/debug/.dwz root/elsewhere && cd root/debug && "
                   "cp ../../full a && cp a b && dwz %s -m .dwz/shop -M /debug/.dwz/shop a b",
                   flags[i]);
        elf_map(naming);
        elf_assert_reads_as_full(naming, "root/debug/a", 0);
        naming_run(naming, "mv root/debug/.dwz/shop root/elsewhere");
        elf_map(naming);
        elf_assert_reads_as_full(naming, "root", 0);

        assert_warns(naming, "root/debug/a", "/debug/.dwz/shop, which was not found");
        naming_run(naming, "cp full root/debug/.dwz/shop");
        assert_warns(naming, "root/debug/a", "/debug/.dwz/shop, which is of another build");
        /* Without its entries, a build tells LLVM what the line table alone does. */
        naming_run(naming, "cp full with-entries");
        elf_build(naming, GCC "-g" SPLIT, "-shared");
        naming_run(naming, "rm [12].dwo");
        assert_int_equal(elf_compare_with_llvm(naming, "full", 0), 1);
        naming_run(naming, "mv with-entries full");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(dwo_files_and_packages_are_read),
        NAMING_TEST(entries_can_stay_in_the_object_files),
        NAMING_TEST(lost_entries_leave_the_lines_and_a_reason),
        NAMING_TEST(the_file_that_dwz_shares_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
