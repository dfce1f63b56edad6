/* Files from real compilers and linkers, against llvm-symbolizer. */
#include "symbols/binary.h"

#include "support/elf_fixture.h"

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
    {CLANG "-g --target=aarch64_be-linux-gnu", "-shared " LLD},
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
        elf_assert_reads_as_full(naming, "full", 0);
        elf_assert_reads_as_full(naming, "full", map_as_android_10(naming));
        naming_run(naming, "llvm-objcopy --only-keep-debug full debug");
        elf_assert_reads_as_full(naming, "debug", map_as_android_10(naming));
    }
}

static void binutils_debug_files_read_as_the_full_ones(void **state)
{
    static const char *const link_flags[] = {"-shared", "-no-pie", ("-shared " LLD)};
    struct naming *naming = *state;
    for (size_t i = 0; i < COUNT_OF(link_flags); i++) {
        elf_build(naming, GCC "-g", link_flags[i]);
        naming_run(naming, "objcopy --only-keep-debug full debug");
        elf_assert_reads_as_full(naming, "debug", map_as_android_10(naming));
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
    elf_assert_reads_as_full(naming, "full", bias);
}

static void a_mapping_that_starts_inside_the_code_is_not_shifted(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    elf_map(naming)->exact_offset += 0x2000;
    elf_assert_reads_as_full(naming, "full", 0);
}

/* LLVM is misled by such code, so it is asked about a build that never had it. */
static void discarded_code_does_not_hide_live_code(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g -DWITH_DISCARDED_CODE", "-shared");
    naming_run(naming, "mv full with-discarded");
    elf_build(naming, GCC "-g", "-shared");
    elf_map(naming);
    elf_assert_reads_as_full(naming, "with-discarded", 0);
}

static void assert_names_only(struct naming *naming, const char *where)
{
    naming_run(naming, "llvm-objcopy --strip-debug full symbols-only");
    elf_search(naming, where);
    assert_int_equal(elf_compare_with_llvm(naming, "symbols-only", 0), 1);
}

static void compressed_sections_are_read(void **state)
{
    static const char *const kinds[] = {"zlib-gabi", "zlib-gnu", "zstd"};
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        naming_run(naming, "objcopy --compress-debug-sections=%s full small", kinds[i]);
        elf_map(naming);
        elf_assert_reads_as_full(naming, "small", 0);
    }
}

struct section_edit {
    const char *name;
    const char *filter; /* a command that compresses it */
    uint32_t compression;
};

/* Copies "full" as "edited", with compressed sections at its end. */
static void edit_sections(struct naming *naming, const struct section_edit *edits, size_t count)
{
    struct binary binary;
    elf_version(EV_CURRENT);
    assert_true(binary_open(&binary, naming_path(naming, "full")));
    naming_run(naming, "cp full edited");
    for (size_t i = 0; i < count; i++) {
        Elf_Scn *section = binary_section(binary.elf, edits[i].name);
        Elf64_Shdr header = *elf64_getshdr(section);
        Elf64_Chdr compression = {edits[i].compression, 0, header.sh_size, header.sh_addralign};
        const Elf_Data *data = elf_rawdata(section, NULL);
        naming_write_bytes(naming, "plain", (struct span){data->d_buf, data->d_size});
        naming_write_bytes(naming, "header",
                           (struct span){(uint8_t *)&compression, sizeof compression});
        char *sizes = naming_run(naming,
                                 "truncate -s %%8 edited && wc -c <edited && "
                                 "%s <plain | cat header - | tee -a edited | wc -c",
                                 edits[i].filter);
        header.sh_offset = strtoull(sizes, &sizes, 10);
        header.sh_size = strtoull(sizes, &sizes, 10);
        header.sh_flags |= SHF_COMPRESSED;
        header.sh_addralign = 8;
        naming_write_bytes(naming, "header", (struct span){(uint8_t *)&header, sizeof header});
        naming_run(naming, "dd if=header of=edited bs=1 conv=notrunc status=none seek=%zu",
                   (size_t)elf64_getehdr(binary.elf)->e_shoff +
                       elf_ndxscn(section) * sizeof header);
    }
    binary_close(&binary);
}

#define ZLIB_FILTER                  \
    "python3 -c 'import sys, zlib; " \
    "sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read()))'"

static void compressed_symbol_tables_are_read(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC, "-shared");
    const struct section_edit kinds[] = {{"", ZLIB_FILTER, 1}, {"", "zstd -q", 2}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct section_edit edits[] = {kinds[i], kinds[i], kinds[i]};
        edits[0].name = ".symtab";
        edits[1].name = ".strtab";
        edits[2].name = ".shstrtab";
        edit_sections(naming, edits, COUNT_OF(edits));
        elf_map(naming);
        assert_names_only(naming, "edited");
    }
}

static void a_section_that_cannot_be_decompressed_says_why(void **state)
{
    static const struct {
        struct section_edit edit;
        const char *reason;
    } cases[] = {
        {{".debug_info", "cat", 1}, "is damaged"},
        {{".debug_line", "(head -c 99 | zstd -q)", 2}, "is damaged"},
        {{".debug_info", "cat", 9}, "neither zlib nor zstd"},
    };
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        edit_sections(naming, &cases[i].edit, 1);
        elf_map(naming);
        assert_names_only(naming, "edited");
        assert_mentions(warnings_at(&naming->warnings, 0), cases[i].reason);
    }
}

/* Dart's --split-debug-info writes such a file. */
static void a_debug_file_can_give_its_code_no_size(void **state)
{
    struct naming *naming = *state;
    elf_build(naming, GCC "-g", "-shared");
    naming_run(naming, "objcopy --only-keep-debug full debug");
    struct binary binary;
    elf_version(EV_CURRENT);
    assert_true(binary_open(&binary, naming_path(naming, "debug")));
    size_t at = elf64_getehdr(binary.elf)->e_shoff + offsetof(Elf64_Shdr, sh_size);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary.elf, section));)
        if (elf64_getshdr(section)->sh_flags & SHF_EXECINSTR)
            naming_run(naming,
                       "dd if=/dev/zero of=debug bs=1 count=8 conv=notrunc status=none seek=%zu",
                       at + elf_ndxscn(section) * sizeof(Elf64_Shdr));
    binary_close(&binary);
    elf_map(naming);
    elf_assert_reads_as_full(naming, "debug", 0);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(every_toolchain_reads_as_in_llvm),
        NAMING_TEST(binutils_debug_files_read_as_the_full_ones),
        NAMING_TEST(a_missing_load_bias_is_worked_out_from_the_offsets),
        NAMING_TEST(a_mapping_that_starts_inside_the_code_is_not_shifted),
        NAMING_TEST(discarded_code_does_not_hide_live_code),
        NAMING_TEST(compressed_sections_are_read),
        NAMING_TEST(compressed_symbol_tables_are_read),
        NAMING_TEST(a_section_that_cannot_be_decompressed_says_why),
        NAMING_TEST(a_debug_file_can_give_its_code_no_size),
        NAMING_TEST(mini_debug_data_names_what_is_not_exported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
