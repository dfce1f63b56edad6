/* What include/trace_to_text.h promises. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "support/conversion_fixture.h"

struct fixture {
    struct inputs *inputs;
    struct naming *scratch;
    struct span trace; /* several dumps, and perf samples */
    struct t2p_converter *converter;
    struct buffer right, got;
};

static int set_up(void **state)
{
    struct fixture *f = *state = calloc(1, sizeof *f);
    if (!f || inputs_set_up((void **)&f->inputs) != 0 || naming_set_up((void **)&f->scratch) != 0)
        return -1;
    f->trace = input_testdata(f->inputs, "mixed-heap-perf.pftrace");
    return (int)conversion_run(f->trace, NULL, &f->right);
}

static int tear_down(void **state)
{
    struct fixture *f = *state;
    t2p_converter_destroy(f->converter);
    buffer_free(&f->right);
    buffer_free(&f->got);
    int status = inputs_tear_down((void **)&f->inputs) | naming_tear_down((void **)&f->scratch);
    free(f);
    return status;
}

static struct t2p_converter *create(struct fixture *f, const struct t2p_options *options)
{
    t2p_converter_destroy(f->converter);
    f->converter = t2p_converter_create(options);
    assert_non_null(f->converter);
    return f->converter;
}

static struct t2p_converter *loaded(struct fixture *f, const struct t2p_options *options)
{
    assert_int_equal(conversion_load(create(f, options), f->trace), T2P_OK);
    return f->converter;
}

static void assert_failed(struct fixture *f, enum t2p_status got, enum t2p_status wanted,
                          const char *message)
{
    assert_int_equal(got, wanted);
    assert_mentions(t2p_converter_error(f->converter), message);
}

static void assert_writes_right(struct fixture *f)
{
    f->got.size = 0;
    assert_int_equal(conversion_append(f->converter, &f->got), T2P_OK);
    assert_string_equal(t2p_converter_error(f->converter), "");
    assert_true(span_equals(buffer_span(&f->got), buffer_span(&f->right)));
}

static void assert_options_refused(struct fixture *f, const struct t2p_options *options,
                                   const char *message)
{
    assert_failed(f, conversion_load(create(f, options), f->trace), T2P_ERROR_USAGE, message);
    assert_int_equal(t2p_converter_profile_count(f->converter), 0);
}

static void versions_agree(void **state)
{
    struct fixture *f = *state;
    buffer_printf(&f->got, "%d.%d.%d", T2P_VERSION_NUMBER / 10000, T2P_VERSION_NUMBER / 100 % 100,
                  T2P_VERSION_NUMBER % 100);
    assert_string_equal(buffer_text(&f->got), T2P_VERSION);
    assert_string_equal(t2p_version(), T2P_VERSION);
}

/* Programs that were built against the first release have these numbers in them. */
static void layout_is_that_of_the_first_release(void **state)
{
    (void)state;
    if (sizeof(void *) != 8)
        skip();
    assert_int_equal(offsetof(struct t2p_options, pids), 16);
    assert_int_equal(offsetof(struct t2p_options, dump), 64);
    assert_int_equal(offsetof(struct t2p_options, symbol_dirs), 120);
    assert_int_equal(offsetof(struct t2p_options, progress_context), 208);
    assert_int_equal(offsetof(struct t2p_profile, dump), 40);
    assert_int_equal(sizeof(struct t2p_proguard_map), 16);
}

static void calls_before_the_load_do_no_harm(void **state)
{
    struct fixture *f = *state;
    struct t2p_converter *converter = create(f, NULL);
    assert_string_equal(t2p_converter_error(converter), "");
    assert_int_equal(t2p_converter_profile_count(converter), 0);
    assert_null(t2p_converter_profile(converter, 0));
    assert_null(t2p_converter_warning(converter, 0));
    assert_failed(f, t2p_converter_write(converter, 0, conversion_collect, &f->got),
                  T2P_ERROR_USAGE, "no trace is loaded");
    assert_failed(f, t2p_converter_write_files(converter, f->scratch->folder), T2P_ERROR_USAGE,
                  "no trace is loaded");
    assert_int_equal(conversion_load(converter, f->trace), T2P_OK);
    assert_writes_right(f);
    t2p_converter_destroy(NULL);
}

static void an_early_write_does_not_hide_a_wrong_option(void **state)
{
    struct fixture *f = *state;
    struct t2p_converter *converter = create(f, OPTIONS(.pid_count = 1));
    assert_int_equal(t2p_converter_write_files(converter, "."), T2P_ERROR_USAGE);
    assert_failed(f, conversion_load(converter, f->trace), T2P_ERROR_USAGE, "is NULL");
}

static void a_converter_loads_once(void **state)
{
    struct fixture *f = *state;
    assert_failed(f, conversion_load(loaded(f, NULL), f->trace), T2P_ERROR_USAGE, "only once");
    assert_failed(f, t2p_converter_load_database(f->converter, "x"), T2P_ERROR_USAGE, "only once");
    assert_writes_right(f);

    assert_int_equal(conversion_load(create(f, NULL), LITERAL("text\n")), T2P_ERROR_BAD_INPUT);
    assert_failed(f, conversion_load(f->converter, f->trace), T2P_ERROR_USAGE, "only once");
    assert_int_equal(t2p_converter_profile_count(f->converter), 0);
    assert_int_equal(t2p_converter_write_files(f->converter, "."), T2P_ERROR_USAGE);
}

static void wrong_arguments_are_refused(void **state)
{
    struct fixture *f = *state;
    assert_failed(f, t2p_converter_load(create(f, NULL), NULL, NULL), T2P_ERROR_USAGE, "NULL");
    assert_failed(f, t2p_converter_load_database(create(f, NULL), NULL), T2P_ERROR_USAGE, "NULL");
    assert_int_equal(t2p_converter_load_database(create(f, NULL), "testdata/deflate.pftrace"),
                     T2P_ERROR_BAD_INPUT);

    struct t2p_converter *converter = loaded(f, NULL);
    size_t count = t2p_converter_profile_count(converter);
    assert_null(t2p_converter_profile(converter, count));
    assert_null(t2p_converter_warning(converter, SIZE_MAX));
    assert_failed(f, t2p_converter_write(converter, count, conversion_collect, &f->got),
                  T2P_ERROR_USAGE, "there is no profile");
    assert_failed(f, t2p_converter_write(converter, 0, NULL, NULL), T2P_ERROR_USAGE, "NULL");
    assert_failed(f, t2p_converter_write_files(converter, NULL), T2P_ERROR_USAGE, "folder");
    assert_failed(f, t2p_converter_write_files(converter, ""), T2P_ERROR_USAGE, "folder");
    assert_failed(f, t2p_converter_write_files(converter, naming_path(f->scratch, "absent")),
                  T2P_ERROR_IO, "No such file");
    assert_writes_right(f);
}

static void options_of_a_later_release_work_until_they_are_set(void **state)
{
    struct fixture *f = *state;
    struct {
        struct t2p_options known;
        uint64_t later;
    } options = {.known.struct_size = sizeof options};
    loaded(f, &options.known);
    assert_writes_right(f);

    options.later = UINT64_C(1) << 63;
    assert_options_refused(f, &options.known, "does not know");
    assert_options_refused(f, OPTIONS(.flags = UINT32_C(1) << 31), "does not know");
    assert_options_refused(f, OPTIONS(.kinds = 1 << 20), "does not know");
    assert_options_refused(f, OPTIONS(.dump = -100), "does not know");
}

static void options_smaller_than_any_release_are_refused(void **state)
{
    struct fixture *f = *state;
    assert_options_refused(f, &(struct t2p_options){0}, "struct_size");
    size_t *only_a_size = arena_allocate(&f->inputs->bytes, sizeof *only_a_size);
    *only_a_size = sizeof(struct t2p_options *);
    assert_options_refused(f, (const struct t2p_options *)only_a_size, "struct_size");
}

static void null_in_a_list_is_refused(void **state)
{
    struct fixture *f = *state;
    const char *dirs[] = {".", NULL};
    struct t2p_proguard_map map = {.package = "com.example"};
    assert_options_refused(f, OPTIONS(.tid_count = 1), "NULL");
    assert_options_refused(f, OPTIONS(.symbol_dirs = dirs, .symbol_dir_count = 2), "NULL");
    assert_options_refused(f, OPTIONS(.symbol_roots = dirs, .symbol_root_count = 2), "NULL");
    assert_options_refused(f, OPTIONS(.breakpad_dirs = dirs, .breakpad_dir_count = 2), "NULL");
    assert_options_refused(f, OPTIONS(.proguard_maps = &map, .proguard_map_count = 1), "NULL");
}

static void the_options_are_copied(void **state)
{
    struct fixture *f = *state;
    struct t2p_options *options = OPTIONS(.kinds = T2P_KIND_PERF);
    create(f, options);
    memset(options, 0xff, sizeof *options);
    assert_int_equal(conversion_load(f->converter, f->trace), T2P_OK);
    const struct t2p_profile *profile = t2p_converter_profile(f->converter, 0);
    assert_int_equal(profile->kind, T2P_KIND_PERF);
    assert_string_equal(profile->heap, "");
    assert_int_equal(profile->dump, 0);
}

static void options_that_select_nothing_fail_the_load(void **state)
{
    struct fixture *f = *state;
    assert_failed(f, conversion_load(create(f, OPTIONS(.process = "nobody")), f->trace),
                  T2P_ERROR_NO_PROFILE, "no profile");
}

static void reads_can_have_any_size(void **state)
{
    struct fixture *f = *state;
    for (size_t largest = 1; largest < 10000; largest *= 9) {
        struct byte_source source = {.left = f->trace, .seed = largest, .largest_read = largest};
        assert_int_equal(t2p_converter_load(create(f, NULL), byte_source_read, &source), T2P_OK);
        assert_writes_right(f);
    }
}

static void a_failed_read_is_not_taken_for_the_end(void **state)
{
    struct fixture *f = *state;
    struct span forms[] = {f->trace, input_gzip(f->inputs, f->trace),
                           input_zstd(f->inputs, f->trace),
                           ARCHIVE(f->inputs, "zip", {"trace", f->trace})};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (size_t eighths = 0; eighths < 8; eighths++) {
            struct byte_source source = {bytes_before(forms[i], forms[i].size * eighths / 8),
                                         .errno_at_end = eighths % 2 ? EIO : ECANCELED};
            assert_failed(f, t2p_converter_load(create(f, NULL), byte_source_read, &source),
                          eighths % 2 ? T2P_ERROR_IO : T2P_ERROR_CANCELLED,
                          strerror(source.errno_at_end));
            assert_int_equal(t2p_converter_profile_count(f->converter), 0);
        }
    }
}

static ptrdiff_t claim_too_much(void *context, void *buffer, size_t size)
{
    (void)context;
    memset(buffer, 0, size);
    return (ptrdiff_t)size + 1;
}

static void a_read_of_more_than_was_asked_is_refused(void **state)
{
    struct fixture *f = *state;
    assert_failed(f, t2p_converter_load(create(f, NULL), claim_too_much, NULL), T2P_ERROR_USAGE,
                  "more bytes than");
}

struct failing_writer {
    long calls_left; /* negative once it has failed */
    int errno_value;
};

static int write_until_failure(void *context, const void *data, size_t size)
{
    (void)data, (void)size;
    struct failing_writer *writer = context;
    errno = writer->errno_value;
    return writer->calls_left-- > 0 ? 0 : -1;
}

static void a_failed_write_ends_the_profile_and_can_be_tried_again(void **state)
{
    struct fixture *f = *state;
    const uint32_t formats[] = {0, T2P_NO_GZIP, T2P_FOLDED};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        f->right.size = 0;
        struct t2p_converter *converter = loaded(f, OPTIONS(.flags = formats[i]));
        assert_int_equal(conversion_append(converter, &f->right), T2P_OK);
        for (long calls = 0;; calls++) {
            struct failing_writer writer = {calls, ENOSPC};
            enum t2p_status status =
                t2p_converter_write(converter, 0, write_until_failure, &writer);
            if (calls > 0 && writer.calls_left >= 0)
                break;
            assert_failed(f, status, T2P_ERROR_IO, strerror(ENOSPC));
            assert_int_equal(writer.calls_left, -1);
            assert_writes_right(f);
        }
        struct failing_writer canceller = {0, ECANCELED};
        assert_int_equal(t2p_converter_write(converter, 0, write_until_failure, &canceller),
                         T2P_ERROR_CANCELLED);
    }
}

static int go_on_for_a_while(void *context, size_t done, size_t total)
{
    long *calls_left = context;
    assert_in_range(done, 0, total);
    return (*calls_left)-- <= 0;
}

static void cancelling_at_any_moment_leaves_the_folder_as_it_was(void **state)
{
    struct fixture *f = *state;
    long calls_left;
    struct t2p_converter *converter = loaded(
        f, OPTIONS(.jobs = 1, .progress = go_on_for_a_while, .progress_context = &calls_left));
    const char *name = t2p_converter_profile(converter, 0)->file_name;
    naming_write(f->scratch, name, "earlier");
    const char *before = naming_run(f->scratch, "cksum $(ls -A)");

    long calls = 0;
    for (;; calls++) {
        calls_left = calls;
        enum t2p_status status = t2p_converter_write_files(converter, f->scratch->folder);
        if (calls_left >= 0)
            break;
        assert_failed(f, status, T2P_ERROR_CANCELLED, "cancelled");
        assert_string_equal(naming_run(f->scratch, "cksum $(ls -A)"), before);
    }
    assert_true(calls > (long)t2p_converter_profile_count(converter));

    for (size_t i = 0; i < t2p_converter_profile_count(converter); i++) {
        f->got.size = 0;
        assert_int_equal(t2p_converter_write(converter, i, conversion_collect, &f->got), T2P_OK);
        naming_run(f->scratch, "cmp '%s' '%s'", t2p_converter_profile(converter, i)->file_name,
                   naming_write_bytes(f->scratch, "streamed", buffer_span(&f->got)));
    }
}

static void any_order_of_writes_gives_the_same_bytes(void **state)
{
    struct fixture *f = *state;
    f->trace = input_testdata(f->inputs, "two-processes.pftrace");
    for (uint32_t flags = 0; flags <= T2P_PER_INTERVAL; flags += T2P_PER_INTERVAL) {
        struct t2p_converter *converter = loaded(f, OPTIONS(.flags = flags));
        struct buffer rising[64] = {0};
        size_t count = t2p_converter_profile_count(converter);
        assert_in_range(count, 4, 64);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(t2p_converter_write(converter, i, conversion_collect, &rising[i]), 0);

        converter = loaded(f, OPTIONS(.flags = flags));
        uint64_t seed = 1;
        for (int step = 0; step < 300; step++) {
            size_t i = random_below(&seed, count);
            f->got.size = 0;
            assert_int_equal(t2p_converter_write(converter, i, conversion_collect, &f->got), 0);
            assert_true(span_equals(buffer_span(&f->got), buffer_span(&rising[i])));
        }
        for (size_t i = 0; i < count; i++)
            buffer_free(&rising[i]);
    }
}

static void nothing_is_printed(void **state)
{
    struct fixture *f = *state;
    struct span stripped = input_testdata(f->inputs, "demo-stripped.pftrace");
    struct span zip = ARCHIVE(f->inputs, "zip", {"trace", stripped});
    struct span inputs[] = {stripped,
                            bytes_before(zip, zip.size / 2),
                            input_with_byte(f->inputs, input_gzip(f->inputs, stripped), 900, 0),
                            input_testdata(f->inputs, "buffer-overrun.pftrace"),
                            LITERAL("{\"traceEvents\":[]}"),
                            LITERAL("")};
    naming_run(f->scratch, "head -c 30000 \"$testdata\"/symbols/demo.debug >cut.debug");
    const char *dirs[] = {f->scratch->folder, "testdata/stripped"};

    int said = open(naming_path(f->scratch, "said"), O_WRONLY | O_CREAT, 0600);
    int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    fflush(NULL);
    assert_true(dup2(said, STDOUT_FILENO) >= 0 && dup2(said, STDERR_FILENO) >= 0);
    size_t failures = 0;
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        failures += conversion_run(inputs[i], OPTIONS(.symbol_dirs = dirs, .symbol_dir_count = 2),
                                   &f->got) != T2P_OK;
    fflush(NULL);
    assert_true(dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);
    assert_int_equal(close(said) | close(out) | close(err), 0);

    assert_in_range(failures, 2, 5);
    assert_string_equal(naming_run(f->scratch, "cat said"), "");
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(versions_agree),
        cmocka_unit_test(layout_is_that_of_the_first_release),
        TEST(calls_before_the_load_do_no_harm),
        TEST(an_early_write_does_not_hide_a_wrong_option),
        TEST(a_converter_loads_once),
        TEST(wrong_arguments_are_refused),
        TEST(options_of_a_later_release_work_until_they_are_set),
        TEST(options_smaller_than_any_release_are_refused),
        TEST(null_in_a_list_is_refused),
        TEST(the_options_are_copied),
        TEST(options_that_select_nothing_fail_the_load),
        TEST(reads_can_have_any_size),
        TEST(a_failed_read_is_not_taken_for_the_end),
        TEST(a_read_of_more_than_was_asked_is_refused),
        TEST(a_failed_write_ends_the_profile_and_can_be_tried_again),
        TEST(cancelling_at_any_moment_leaves_the_folder_as_it_was),
        TEST(any_order_of_writes_gives_the_same_bytes),
        TEST(nothing_is_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
