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

static void the_parts_of_a_table_give_each_row_once(void **state)
{
    const size_t counts[] = {0, 1, ROWS}, part_counts[] = {1, 3, 16};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(part_counts); i++) {
        size_t count = counts[i % COUNT_OF(counts)], part_count = part_counts[i / COUNT_OF(counts)];
        struct error error = {0};
        struct workers workers;
        workers_init(&workers, 1);
        struct store *store = store_create(&workers);
        for (size_t row = 0; row < count; row++)
            assert_true(store_insert(store, STORE_CALLSTACKS,
                                     &(struct callstack){{noise, 32 * row + 4}}, &error));
        struct row_amount seen = {0}, before;
        for (size_t part = 0; part < part_count; part++) {
            struct scan scan =
                store_scan_part(store, STORE_CALLSTACKS, part, part_count, &before, &error);
            assert_int_equal(before.rows, seen.rows);
            assert_int_equal(before.bytes, seen.bytes);
            for (struct callstack row; scan_next(&scan, &row); seen.bytes += row.frames.size)
                assert_int_equal(row.frames.size, 32 * seen.rows++ + 4);
            assert_true(scan_end(&scan));
        }
        assert_int_equal(seen.rows, count);
        assert_int_equal(store_amount(store, STORE_CALLSTACKS).bytes, seen.bytes);
        store_destroy(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spilled_rows_come_back_by_key_and_order),
        cmocka_unit_test(the_parts_of_a_table_give_each_row_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
