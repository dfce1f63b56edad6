#include "support/elf_fixture.h"

#include <inttypes.h>
#include <stdio.h>

void elf_build(struct naming *naming, const char *compiler, const char *link_flags)
{
    naming_run(
        naming,
        "mkdir -p source && cp \"$testdata\"/sample-source/library.cc source && "
        "for part in 1 2; do (set -- %s; compiler=$1; shift; $compiler -DPART=$part -O2 "
        "-fno-exceptions -ffunction-sections -fvisibility=hidden \"$@\" -c source/library.cc "
        "-o $part.o) || exit; done && "
        "%s -O2 -nostdlib -Wl,--gc-sections,--build-id=0x" SAMPLE_BUILD_ID " 1.o 2.o -o full %s",
        compiler, compiler, link_flags);
}

static uint64_t next_hex(char **text)
{
    return strtoull(*text, text, 16);
}

struct mapping *elf_map(struct naming *naming)
{
    frame_table_free(&naming->table);
    warnings_free(&naming->warnings);
    naming_add_mapping(naming, "/data/app/libshop.so", SAMPLE_BUILD_ID);
    struct mapping *mapping = &naming->table.mappings.items[0].row;
    char *segment = naming_run(naming, "readelf -lW full | awk '/LOAD.* R E / { print $2, $3 }'");
    uint64_t offset = next_hex(&segment);
    mapping->load_bias = next_hex(&segment) - offset;
    mapping->exact_offset = offset - offset % 4096;
    mapping->has_exact_offset = true;

    char *functions = naming_run(naming, "llvm-nm -S full | awk '$3 ~ /[tTW]/ { print $1, $2 }'");
    for (uint64_t start; (start = next_hex(&functions) & ~(uint64_t)1) != 0;)
        for (uint64_t size = next_hex(&functions), i = 0; i < size; i++)
            naming_add_frame(naming, 0, start + i, "", 0);
    assert_true(naming->table.frames.count > 100);
    return mapping;
}

void elf_search(struct naming *naming, const char *where)
{
    const char *path = naming_path(naming, where);
    naming->options = (struct t2p_options){.symbol_dirs = &path, .symbol_dir_count = 1};
    assert_true(naming_symbolize(naming));
    naming->options = (struct t2p_options){0};
}

/* Makes one line of each answer, in the form of naming_shown. A place with no line number comes
 * from a file symbol or from code that belongs to no line, and says nothing. */
#define AS_SHOWN                                                                   \
    "awk 'BEGIN { RS = \"\"; FS = \"\\n\" } { for (i = 1; i < NF; i += 2) {"       \
    " place = $(i + 1); sub(/:[0-9]+$/, \"\", place);"                             \
    " printf \"%%s%%s%%s\", (i > 1 ? \" < \" : \"\"), ($i == \"??\" ? \"\" : $i)," \
    " (place ~ /^[^\\/]*:0$/ ? \"\" : \" \" place) } print \"\" }'"

uint32_t elf_compare_with_llvm(struct naming *naming, const char *file, uint64_t shift)
{
    const struct frame_table *table = &naming->table;
    struct buffer addresses = {0};
    for (size_t i = 0; i < table->frames.count; i++)
        buffer_printf(&addresses, "0x%" PRIx64 "\n", table->frames.items[i].row.rel_pc + shift);
    naming_write(naming, "addresses", buffer_text(&addresses));
    buffer_free(&addresses);

    char *answers = naming_run(
        naming, "DEBUGINFOD_URLS= llvm-symbolizer --no-demangle -e %s <addresses | " AS_SHOWN,
        file);
    uint32_t most = 0;
    for (uint32_t i = 0; i < table->frames.count; i++) {
        char *end = strchr(answers, '\n');
        assert_non_null(end);
        *end = '\0';
        assert_string_equal(naming_shown(naming, i), answers);
        answers = end + 1;
        if (table->frames.items[i].line_count > most)
            most = table->frames.items[i].line_count;
    }
    return most;
}

void elf_assert_reads_as_full(struct naming *naming, const char *where, uint64_t shift)
{
    elf_search(naming, where);
    assert_int_equal(elf_compare_with_llvm(naming, "full", shift), ELF_LONGEST_CHAIN);
    assert_int_equal(naming->table.mappings.items[0].search, SYMBOLS_FOUND);
    assert_null(warnings_at(&naming->warnings, 0));
}
