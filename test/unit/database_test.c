/* t2p_converter_load_database, on whole files and on damaged ones. */
#include <sys/stat.h>

#include "support/conversion_fixture.h"

struct fixture {
    struct inputs *inputs;
    struct naming *scratch;
    struct span database;
    struct t2p_converter *converter;
    struct buffer profiles;
};

static int set_up(void **state)
{
    struct fixture *f = *state = calloc(1, sizeof *f);
    if (!f || inputs_set_up((void **)&f->inputs) != 0 || naming_set_up((void **)&f->scratch) != 0)
        return -1;
    f->database = input_testdata(f->inputs, "export-version-1.db");
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *f = *state;
    t2p_converter_destroy(f->converter);
    buffer_free(&f->profiles);
    int status = inputs_tear_down((void **)&f->inputs) | naming_tear_down((void **)&f->scratch);
    free(f);
    return status;
}

static enum t2p_status load(struct fixture *f, const char *path)
{
    t2p_converter_destroy(f->converter);
    f->converter = t2p_converter_create(OPTIONS(.flags = T2P_NO_GZIP, .jobs = 1));
    assert_non_null(f->converter);
    return t2p_converter_load_database(f->converter, path);
}

static void a_database_loads_once(void **state)
{
    struct fixture *f = *state;
    const char *path = naming_write_bytes(f->scratch, "a.db", f->database);
    assert_int_equal(load(f, path), T2P_OK);
    assert_int_equal(t2p_converter_profile_count(f->converter), 14);
    assert_string_equal(t2p_converter_profile(f->converter, 13)->process, "com.example.app");
    assert_mentions(t2p_converter_warning(f->converter, 0), "buffer overrun");
    assert_int_equal(t2p_converter_load_database(f->converter, path), T2P_ERROR_USAGE);
}

static void other_paths_are_refused(void **state)
{
    struct fixture *f = *state;
    const char *fifo = naming_path(f->scratch, "fifo");
    assert_int_equal(mkfifo(fifo, 0600), 0);
    assert_int_equal(load(f, NULL), T2P_ERROR_USAGE);
    assert_int_equal(load(f, naming_path(f->scratch, "missing")), T2P_ERROR_IO);
    assert_int_equal(load(f, f->scratch->folder), T2P_ERROR_BAD_INPUT);
    assert_int_equal(load(f, fifo), T2P_ERROR_BAD_INPUT);
    assert_int_equal(load(f, naming_write(f->scratch, "empty", "")), T2P_ERROR_BAD_INPUT);
    assert_mentions(t2p_converter_error(f->converter), "not a database");
    assert_int_equal(t2p_converter_profile_count(f->converter), 0);
}

static void changed_bytes_are_refused_or_converted(void **state)
{
    enum {
        ROUNDS = 300,
        CHANGES = 4
    };
    struct fixture *f = *state;
    unsigned seed = 7, refusals = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct buffer bytes = {0};
        buffer_append(&bytes, f->database.data, f->database.size);
        for (int i = 0; i < CHANGES; i++) {
            size_t at = (size_t)rand_r(&seed) % bytes.size;
            bytes.data[at] ^= (uint8_t)(1 << rand_r(&seed) % 8);
        }
        enum t2p_status status =
            load(f, naming_write_bytes(f->scratch, "a.db", buffer_span(&bytes)));
        buffer_free(&bytes);
        f->profiles.size = 0;
        if (status == T2P_OK)
            assert_int_equal(conversion_append(f->converter, &f->profiles), T2P_OK);
        else
            assert_int_equal(status, T2P_ERROR_BAD_INPUT);
        refusals += status != T2P_OK;
    }
    assert_in_range(refusals, 1, ROUNDS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_database_loads_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(other_paths_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(changed_bytes_are_refused_or_converted, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
