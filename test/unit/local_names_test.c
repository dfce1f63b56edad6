/* The names of perf.data's frames: file offsets, perf maps, and the machine that recorded it. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "output/name_packets.h"
#include "support/naming_fixture.h"

#define KERNEL_ID "00112233445566778899aabbccddeeff00112233"

static struct mapping *add_local(struct naming *naming, const char *path, const char *build_id)
{
    uint32_t index = naming_add_mapping(naming, path, build_id);
    struct mapping *mapping = &naming->table.mappings.items[index].row;
    mapping->may_be_local = true;
    naming->options.build_id_cache = naming->folder;
    return mapping;
}

static void search_folder(struct naming *naming)
{
    naming->options.symbol_dirs = &naming->folder;
    naming->options.symbol_dir_count = 1;
}

static uint64_t hex_from(struct naming *naming, const char *command)
{
    return strtoull(naming_run(naming, "%s", command), NULL, 16);
}

/* lld gives code an address that is not its offset. */
static uint32_t add_frame_in_library(struct naming *naming, const char *build_id)
{
    naming_write(naming, "a.c", "int before(void) { return 1; }\nint wanted(void) { return 2; }\n");
    naming_run(naming, "gcc -g -shared -fuse-ld=lld -Wl,--build-id=0x" KERNEL_ID " a.c -o liba.so");
    uint64_t address = hex_from(naming, "nm liba.so | grep wanted");
    uint64_t offset =
        hex_from(naming, "objdump -dF liba.so | sed -n 's/.*<wanted> (.*: \\(.*\\)):/\\1/p'");
    assert_int_not_equal(address, offset);
    struct mapping *mapping = add_local(naming, naming_path(naming, "liba.so"), build_id);
    mapping->has_file_offsets = mapping->has_exact_offset = true;
    mapping->start = 0x7000;
    mapping->end = 0x8000;
    naming_run(naming,
               "mkdir breakpad && printf 'MODULE Linux x86_64 33221100554477668899AABBCCDDEEFF0 "
               "liba.so\\nFUNC %llx 8 0 from_breakpad\\n' >breakpad/liba.so.sym",
               (unsigned long long)address);
    return naming_add_frame(naming, 0, offset, "", 0);
}

static void a_binary_is_found_at_its_path_by_its_build_id(void **state)
{
    uint32_t frame = add_frame_in_library(*state, KERNEL_ID);
    assert_true(naming_symbolize(*state));
    assert_mentions(naming_shown(*state, frame), "wanted");
}

static void without_a_build_id_only_the_very_file_that_ran_is_used(void **state)
{
    struct naming *naming = *state;
    uint32_t frame = add_frame_in_library(naming, "");
    struct mapping *mapping = &naming->table.mappings.items[0].row;
    struct stat status;
    struct timespec now;
    assert_int_equal(stat(mapping->path, &status), 0);
    assert_int_equal(clock_gettime(CLOCK_MONOTONIC, &now), 0);
    const struct file_identity same = {major(status.st_dev), minor(status.st_dev), status.st_ino, 0,
                                       (now.tv_sec + 1) * 1000000000};
    struct file_identity others[] = {same, same, same, same};
    others[0].inode++;
    others[1].device_minor++;
    others[2].recorded_ns = 0;         /* the file has changed since */
    others[3].recorded_ns = INT64_MAX; /* of another boot */
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        mapping->identity = others[i];
        assert_true(naming_symbolize(naming));
        assert_string_equal(naming_shown(naming, frame), "");
    }
    mapping->identity = same;
    assert_true(naming_symbolize(naming));
    assert_mentions(naming_shown(naming, frame), "wanted");

    struct buffer packets = {0}, expected = {0};
    assert_true(name_packets_append_symbols(&packets, &naming->table));
    mapping->build_id = "";
    assert_true(name_packets_append_symbols(&expected, &naming->table));
    assert_true(packets.size > 0 && span_equals(buffer_span(&packets), buffer_span(&expected)));
    buffer_free(&packets);
    buffer_free(&expected);
}

static void another_build_at_that_path_is_not_used(void **state)
{
    struct naming *naming = *state;
    uint32_t frame = add_frame_in_library(naming, "abcdef");
    assert_true(naming_symbolize(naming));
    assert_string_equal(naming_shown(naming, frame), "");
    assert_mentions(naming->table.mappings.items[0].problem, "another build");
}

static void nor_is_a_file_whose_build_id_was_not_recorded(void **state)
{
    uint32_t frame = add_frame_in_library(*state, "");
    assert_true(naming_symbolize(*state));
    assert_string_equal(naming_shown(*state, frame), "");
}

static void a_debug_only_file_places_offsets_as_the_whole_file_does(void **state)
{
    uint32_t frame = add_frame_in_library(*state, KERNEL_ID);
    naming_run(*state, "objcopy --only-keep-debug liba.so a.debug && rm liba.so");
    search_folder(*state);
    assert_true(naming_symbolize(*state));
    assert_mentions(naming_shown(*state, frame), "wanted");
}

static void a_breakpad_file_is_shifted_to_fit_the_mapping(void **state)
{
    struct naming *naming = *state;
    uint32_t frame = add_frame_in_library(naming, KERNEL_ID);
    const char *folder = naming_path(naming, "breakpad/liba.so.sym");
    naming->options.breakpad_dirs = &folder;
    naming->options.breakpad_dir_count = 1;
    assert_true(naming_symbolize(naming));
    assert_mentions(naming_shown(naming, frame), "from_breakpad");
}

static void a_perf_map_names_jit_code_and_its_later_line_counts(void **state)
{
    struct naming *naming = *state;
    naming_write(naming, "perf-7.map",
                 "1000 20 old\n0x2000 0x10 JS:*f (a b)\nrest of a name\n1000 20 new\n30");
    naming_write(naming, "perf-8.map", "3000 20 of another process\n");
    add_local(naming, "/tmp/perf-7.map", "");
    const uint64_t addresses[] = {0x101f, 0x1020, 0x2000, 0x3000};
    const char *const names[] = {"new", "", "JS:*f (a b)", ""};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        naming_add_frame(naming, 0, addresses[i], "", 0);
    search_folder(naming);
    assert_true(naming_symbolize(naming));
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_true(names[i][0] ? strstr(naming_shown(naming, i), names[i]) != NULL
                                : !naming_shown(naming, i)[0]);
}

static void the_cached_kallsyms_of_another_boot_names_the_kernel_but_no_module(void **state)
{
    struct naming *naming = *state;
    naming_run(
        naming, "mkdir -p .build-id/00/%s && printf '%s' >.build-id/00/%s/kallsyms", &KERNEL_ID[2],
        "ffffffff81000000 T _text\\nffffffff81000100 T vfs_read\\nffffffffb7000000 t other [m]\\n",
        &KERNEL_ID[2]);
    add_local(naming, "[kernel.kallsyms]", KERNEL_ID)->exact_offset = 0xffffffff8a000000;
    add_local(naming, "/lib/modules/m.ko", "");
    uint32_t in_kernel = naming_add_frame(naming, 0, 0xffffffff8a000108, "", 0);
    uint32_t in_module = naming_add_frame(naming, 1, 0xffffffffc0000008, "", 0);
    assert_true(naming_symbolize(naming));
    assert_mentions(naming_shown(naming, in_kernel), "vfs_read");
    assert_string_equal(naming_shown(naming, in_module), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(a_binary_is_found_at_its_path_by_its_build_id),
        NAMING_TEST(without_a_build_id_only_the_very_file_that_ran_is_used),
        NAMING_TEST(another_build_at_that_path_is_not_used),
        NAMING_TEST(nor_is_a_file_whose_build_id_was_not_recorded),
        NAMING_TEST(a_debug_only_file_places_offsets_as_the_whole_file_does),
        NAMING_TEST(a_breakpad_file_is_shifted_to_fit_the_mapping),
        NAMING_TEST(a_perf_map_names_jit_code_and_its_later_line_counts),
        NAMING_TEST(the_cached_kallsyms_of_another_boot_names_the_kernel_but_no_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
