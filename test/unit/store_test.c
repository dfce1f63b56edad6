/* Rows come back as they went in, from memory and from the temporary file. */
#include "store/store.h"
#include "support/made_trace.h"

enum {
    KEYS = 3,
    ROWS = 600,
    LARGEST_ROW_BYTES = 5 << 20,
};

static uint8_t noise[LARGEST_ROW_BYTES + ROWS];

/* Key 0 comes in order, and the others do not. A row's offset is its number. */
static void add_rows(struct store *store, struct deferred_packet *rows, struct error *error)
{
    uint64_t seed = 7;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_below(&seed, 256);
    for (size_t i = 0; i < ROWS; i++) {
        uint32_t key = (uint32_t)random_below(&seed, KEYS);
        size_t size = i == ROWS / 2 ? LARGEST_ROW_BYTES : i % 7 * random_below(&seed, 9000);
        rows[i] =
            (struct deferred_packet){.epoch = key,
                                     .order = (int64_t)(key == 0 ? i : random_below(&seed, 50)),
                                     .payload = {noise + i, size},
                                     .offset = (int64_t)i};
        assert_true(store_insert(store, STORE_DEFERRED_PACKETS, &rows[i], error));
    }
}

static void assert_rows(struct store *store, const struct deferred_packet *rows,
                        struct error *error)
{
    size_t count = 0;
    for (uint32_t key = 0; key <= KEYS; key++) {
        struct scan scan = store_scan_key(store, STORE_DEFERRED_PACKETS, key, error);
        struct deferred_packet row, before = {.order = -1};
        for (; scan_next(&scan, &row); before = row, count++) {
            assert_int_equal(rows[row.offset].epoch, key);
            assert_true(span_equals(row.payload, rows[row.offset].payload));
            assert_true(row.order > before.order ||
                        (row.order == before.order && row.offset > before.offset));
        }
        assert_true(scan_end(&scan));
    }
    assert_int_equal(count, ROWS);
}

static void spilled_rows_come_back_by_key_and_order(void **state)
{
    for (size_t jobs = 1; jobs <= 2; jobs++) {
        static struct deferred_packet rows[ROWS];
        struct error error = {0};
        struct workers workers;
        workers_init(&workers, jobs);
        struct store *store = store_create(&workers);
        add_rows(store, rows, &error);
        assert_rows(store, rows, &error);
        assert_true(store_flush(store, &error));
        assert_rows(store, rows, &error);
        store_destroy(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(spilled_rows_come_back_by_key_and_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
