/* A program that knows only the first release's header gets what that header promises. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "../../testdata/release-1.0/trace_to_text.h"

static ptrdiff_t read_files(void *context, void *buffer, size_t size)
{
    size_t count = 0;
    for (FILE **file = context; count == 0 && *file; file++)
        count = fread(buffer, 1, size, *file);
    return (ptrdiff_t)count;
}

/* The options are followed by bytes that are no zeroes, where later releases have members. */
static struct t2p_converter *load_heap_and_perf(struct t2p_options options)
{
    struct {
        struct t2p_options options;
        char beyond[256];
    } given;
    memset(&given, 0xff, sizeof given);
    given.options = options;
    given.options.struct_size = sizeof options;
    struct t2p_converter *converter = t2p_converter_create(&given.options);
    FILE *files[] = {fopen("testdata/demo-continuous.pftrace", "rb"),
                     fopen("testdata/perf-demo.pftrace", "rb"), NULL};
    assert_true(files[0] && files[1]);
    assert_int_equal(t2p_converter_load(converter, read_files, files), T2P_OK);
    assert_int_equal(fclose(files[0]) | fclose(files[1]), 0);
    return converter;
}

static int count_bytes(void *total, const void *data, size_t size)
{
    *(size_t *)total += size;
    return 0;
}

static void options_and_profiles_have_their_layout(void **state)
{
    struct t2p_converter *converter =
        load_heap_and_perf((struct t2p_options){.flags = T2P_FOLDED,
                                                .heap = "libc.malloc",
                                                .dump = T2P_DUMP_LAST,
                                                .value = "alloc_space",
                                                .jobs = 1});
    assert_int_equal(t2p_converter_profile_count(converter), 1);
    const struct t2p_profile *profile = t2p_converter_profile(converter, 0);
    assert_int_equal(profile->kind, T2P_KIND_HEAP);
    assert_int_equal(profile->dump, 11);
    assert_string_equal(profile->file_name, "heap_dump.1.23501.libc.malloc.folded");
    size_t total = 0;
    assert_int_equal(t2p_converter_write(converter, 0, count_bytes, &total), T2P_OK);
    assert_true(total > 0);
    t2p_converter_destroy(converter);
}

static void times_select_perf_samples_only(void **state)
{
    int64_t start_ns = 0;
    struct t2p_converter *converter =
        load_heap_and_perf((struct t2p_options){.from_ns = &start_ns});
    assert_int_equal(t2p_converter_profile_count(converter), 1);
    assert_int_equal(t2p_converter_profile(converter, 0)->kind, T2P_KIND_PERF);
    t2p_converter_destroy(converter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_and_profiles_have_their_layout),
        cmocka_unit_test(times_select_perf_samples_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
