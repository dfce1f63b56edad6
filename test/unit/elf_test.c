/* Files from real compilers and linkers, against llvm-symbolizer. */
#include "support/elf_fixture.h"

#define GCC "g++ -fPIC "
#define CLANG "clang++ -fPIC "
#define LLD "-fuse-ld=lld "

enum {
    LONGEST_CHAIN = 3 /* innermost, in middle, in a function */
};

static void assert_reads_as_full(struct naming *naming, const char *where, uint64_t shift)
{
    elf_search(naming, where);
    assert_int_equal(elf_compare_with_llvm(naming, "full", shift), LONGEST_CHAIN);
    assert_int_equal(naming->table.mappings.items[0].search, SYMBOLS_FOUND);
    assert_null(warnings_at(&naming->warnings, 0));
}

/* Android 10 records no offset, and no load bias unless the code is in the first segment. Its
 * rel_pc is then an offset in the file. */
static uint64_t map_as_android_10(struct naming *naming)
{
    struct mapping *mapping = elf_map(naming);
    uint64_t bias = mapping->load_bias;
    *mapping = (struct mapping){.path = mapping->path, .build_id = mapping->build_id};
    for (size_t i = 0; i < naming->table.frames.count; i++)
        naming->table.frames.items[i].row.rel_pc -= bias;
    return bias;
}

static const struct build {
    const char *compiler, *link_flags;
} builds[] = {
    {GCC "-gdwarf-4", "-shared"},
    {GCC "-gdwarf-5", "-pie " LLD},
    {GCC "-gdwarf-5", "-no-pie"},
    {GCC "-g -flto", "-shared"},
    {CLANG "-gdwarf-4", "-no-pie " LLD},
    {CLANG "-gdwarf-5", "-pie"},
    {CLANG "-gdwarf-5", "-shared " LLD},
    {CLANG "-gline-tables-only", "-shared " LLD},
    {CLANG "-g -gsplit-dwarf", "-shared " LLD},
    {CLANG "-g --target=aarch64-linux-gnu", "-shared -Wl,-z,max-page-size=16384 " LLD},
    {CLANG "-g --target=armv7a-linux-gnueabihf -mthumb", "-shared " LLD},
    {CLANG "-gdwarf-4 --target=armv7a-linux-gnueabihf -marm", "-no-pie " LLD},
};

static void every_toolchain_reads_as_in_llvm(void **state)
{
    struct naming *naming = *state;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        print_message("%s %s\n", builds[i].compiler, builds[i].link_flags);
        elf_build(naming, builds[i].compiler, builds[i].link_flags);
        elf_map(naming);
        assert_reads_as_full(naming, "full", 0);
        assert_reads_as_full(naming, "full", map_as_android_10(naming));
        naming_run(naming, "llvm-objcopy --only-keep-debug full debug");
        assert_reads_as_full(naming, "debug", map_as_android_10(naming));
    }
}

static void binutils_debug_files_read_as_the_full_ones(void **state)
{
    static const char *const link_flags[] = {"-shared", "-no-pie", ("-shared " LLD)};
    struct naming *naming = *state;
    for (size_t i = 0; i < COUNT_OF(link_flags); i++) {
        elf_build(naming, GCC "-g", link_flags[i]);
        naming_run(naming, "objcopy --only-keep-debug full debug");
        assert_reads_as_full(naming, "debug", map_as_android_10(naming));
    }
}

static void a_missing_load_bias_is_worked_out_from_the_offsets(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, CLANG "-g", "-shared " LLD);
    struct mapping recorded = *elf_map(naming);
    uint64_t bias = map_as_android_10(naming);
    assert_true(bias > 0);
    struct mapping *mapping = &naming->table.mappings.items[0].row;
    mapping->has_exact_offset = true;
    mapping->start_offset = 0x73000; /* as inside an APK */
    mapping->exact_offset = mapping->start_offset + recorded.exact_offset;
    assert_reads_as_full(naming, "full", bias);
}

static void a_mapping_that_starts_inside_the_code_is_not_shifted(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    elf_map(naming)->exact_offset += 0x2000;
    assert_reads_as_full(naming, "full", 0);
}

/* LLVM is misled by such code, so it is asked about a build that never had it. */
static void discarded_code_does_not_hide_live_code(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g -DWITH_DISCARDED_CODE", "-shared");
    naming_run(naming, "mv full with-discarded");
    elf_build(naming, GCC "-g", "-shared");
    elf_map(naming);
    assert_reads_as_full(naming, "with-discarded", 0);
}

static void assert_names_only(struct naming *naming, const char *where)
{
    naming_run(naming, "llvm-objcopy --strip-debug full symbols-only");
    elf_search(naming, where);
    assert_int_equal(elf_compare_with_llvm(naming, "symbols-only", 0), 1);
}

static void compressed_sections_are_read(void **state)
{
    static const char *const kinds[] = {"zlib-gabi", "zlib-gnu"};
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        naming_run(naming, "objcopy --compress-debug-sections=%s full small", kinds[i]);
        elf_map(naming);
        assert_reads_as_full(naming, "small", 0);
    }
}

/* Whether libelf can read zstd depends on its version. */
static void zstd_is_read_or_named(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    naming_run(naming, "objcopy --compress-debug-sections=zstd full small");
    elf_map(naming);
    elf_search(naming, "small");
    const char *warning = warnings_at(&naming->warnings, 0);
    if (warning)
        assert_mentions(warning, "compressed with zstd");
    elf_map(naming);
    if (warning)
        assert_names_only(naming, "small");
    else
        assert_reads_as_full(naming, "small", 0);
}

static void mini_debug_data_names_what_is_not_exported(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, CLANG "-g --target=armv7a-linux-gnueabihf -mthumb", "-shared " LLD);
    naming_run(naming, "llvm-objcopy --only-keep-debug full mini && "
                       "llvm-objcopy --strip-debug -N _start -N _ZN4shop7restockEi mini && "
                       "xz mini && llvm-objcopy --strip-all full stripped && "
                       "llvm-objcopy --add-section .gnu_debugdata=mini.xz stripped");
    elf_map(naming);
    assert_names_only(naming, "stripped");
}

static void lost_split_dwarf_is_reported(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g -gsplit-dwarf", "-shared");
    naming_run(naming, "rm *.dwo");
    elf_map(naming);
    elf_search(naming, "full");
    assert_int_equal(elf_compare_with_llvm(naming, "full", 0), 1);
    assert_mentions(warnings_at(&naming->warnings, 0), ".dwo files");
}

static void the_supplement_of_dwz_is_found_in_an_unpacked_package(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    naming_run(naming, "mkdir -p root/debug/.dwz && cp full root/debug/a && cp full root/debug/b "
                       "&& dwz -m root/debug/.dwz/shop -M /debug/.dwz/shop root/debug/[ab]");
    elf_map(naming);
    assert_reads_as_full(naming, "root", 0);

    naming_run(naming, "cp full root/debug/.dwz/shop");
    elf_map(naming);
    assert_names_only(naming, "root/debug/a");
    assert_mentions(warnings_at(&naming->warnings, 0), "/debug/.dwz/shop, which is missing or");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(every_toolchain_reads_as_in_llvm),
        NAMING_TEST(binutils_debug_files_read_as_the_full_ones),
        NAMING_TEST(a_missing_load_bias_is_worked_out_from_the_offsets),
        NAMING_TEST(a_mapping_that_starts_inside_the_code_is_not_shifted),
        NAMING_TEST(discarded_code_does_not_hide_live_code),
        NAMING_TEST(compressed_sections_are_read),
        NAMING_TEST(zstd_is_read_or_named),
        NAMING_TEST(mini_debug_data_names_what_is_not_exported),
        NAMING_TEST(lost_split_dwarf_is_reported),
        NAMING_TEST(the_supplement_of_dwz_is_found_in_an_unpacked_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
