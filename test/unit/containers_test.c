#include <errno.h>

#include "support/input_fixture.h"
#include "trace.pb.h"
#include "trace/limits.h"

static struct span symbols(struct inputs *in)
{
    return input_packet(in, TracePacket_module_symbols_tag, LITERAL("\n\x07libx.so\x12\x02zz"));
}

/* The recording in each kind of wrapping, with the plain one first. */
enum {
    WRAPPING_COUNT = 8
};

static struct span wrapped(struct inputs *in, int kind)
{
    struct span all[WRAPPING_COUNT] = {
        in->trace,
        input_gzip(in, in->trace),
        input_zstd(in, in->trace),
        ARCHIVE(in, "zip", {"a/trace", in->trace}),
        ARCHIVE(in, "pax", {.name = "a/"}, {"./a/trace", in->trace}),
        input_gzip(in, ARCHIVE(in, "pax", {"t.zst", input_zstd(in, in->trace)})),
        input_packet(in, TracePacket_compressed_packets_tag, input_gzip(in, in->trace)),
        input_packet(in, TracePacket_zstd_compressed_packets_tag, input_zstd(in, in->trace)),
    };
    return all[kind];
}

static void every_wrapping_gives_the_same_packets_at_any_split(void **state)
{
    struct inputs *in = *state;
    struct reading split = {0};
    for (int kind = 0; kind < WRAPPING_COUNT; kind++) {
        struct span input = wrapped(in, kind);
        assert_reads_as(in, input, in->trace, NULL);
        assert_int_equal(in->reading.trace_count, 1);
        for (size_t largest = 1; largest < 5000; largest += 1 + largest / 2) {
            reading_run(&split, (struct byte_source){input, largest, .largest_read = largest});
            assert_true(readings_agree(&split, &in->reading));
        }
    }
    reading_free(&split);
}

static void a_cut_container_gives_whole_packets_and_a_warning(void **state)
{
    struct inputs *in = *state;
    struct reading *reading = &in->reading;
    for (int kind = 0; kind < WRAPPING_COUNT; kind++) {
        struct span input = wrapped(in, kind);
        size_t saved = 0;
        for (size_t cut = 1; cut < input.size; cut += 3) {
            reading_of(reading, bytes_before(input, cut));
            size_t size = reading->packets.size;
            assert_true(size >= saved && size <= in->trace.size);
            assert_true(span_equals(buffer_span(&reading->packets), bytes_before(in->trace, size)));
            assert_int_equal(reading->ok, size > 0);
            if (reading->ok && size < in->trace.size && !(kind == 0 && size == cut)) {
                assert_mentions(buffer_text(&reading->warnings), "cut off");
                assert_int_equal(reading->damage_count, 1);
            }
            saved = size;
        }
    }
}

static void a_cut_checksum_costs_no_packet(void **state)
{
    struct inputs *in = *state;
    for (int kind = 1; kind <= 2; kind++) {
        struct span input = wrapped(in, kind);
        assert_reads_as(in, bytes_before(input, input.size - 2), in->trace, "cut off");
    }
}

static void a_tar_cut_between_members_is_noticed(void **state)
{
    struct inputs *in = *state;
    struct span bundle = ARCHIVE(in, "pax", {"trace", in->trace}, {"symbols", symbols(in)});
    size_t first_end = 512 + (in->trace.size + 511) / 512 * 512;
    assert_reads_as(in, bytes_before(bundle, first_end), in->trace, "cut off");
}

static void a_changed_byte_under_a_checksum_never_changes_the_packets(void **state)
{
    struct inputs *in = *state;
    uint64_t seed = 1;
    for (int kind = 1; kind <= 3; kind++) {
        struct span input = wrapped(in, kind);
        size_t refusals = 0;
        for (int i = 0; i < 200; i++) {
            size_t at = 64 + random_below(&seed, input.size - 64);
            reading_of(&in->reading, input_with_byte(in, input, at, input.data[at] ^ 0x10));
            refusals += !in->reading.ok;
            if (in->reading.ok && in->reading.damage_count == 0)
                assert_true(span_equals(buffer_span(&in->reading.packets), in->trace));
        }
        assert_in_range(refusals, 170, 200);
    }
}

static void a_wrong_checksum_is_refused_by_name(void **state)
{
    struct inputs *in = *state;
    struct span gzip = wrapped(in, 1), zstd = wrapped(in, 2), tar_gz = wrapped(in, 5);
    struct span bad_gzip = input_with_byte(in, gzip, gzip.size - 8, ~gzip.data[gzip.size - 8]);
    assert_refused(in, bad_gzip, T2P_ERROR_BAD_INPUT, "checksum");
    assert_refused(in, input_with_byte(in, zstd, zstd.size - 1, ~zstd.data[zstd.size - 1]),
                   T2P_ERROR_BAD_INPUT, "checksum");
    assert_refused(in, input_with_byte(in, tar_gz, tar_gz.size - 8, ~tar_gz.data[tar_gz.size - 8]),
                   T2P_ERROR_BAD_INPUT, "checksum");
    assert_refused(in, ARCHIVE(in, "zip", {"t.gz", bad_gzip}), T2P_ERROR_BAD_INPUT,
                   "member \"t.gz\" is gzip data");
    assert_refused(in, input_with_crlf(in, gzip), T2P_ERROR_BAD_INPUT, "CRLF");
}

static void containers_and_packets_may_follow_each_other(void **state)
{
    struct inputs *in = *state;
    struct span both = JOINED(in, in->trace, symbols(in));
    struct span twice = JOINED(in, in->trace, in->trace);
    for (int kind = 0; kind < WRAPPING_COUNT; kind++) {
        assert_reads_as(in, JOINED(in, wrapped(in, kind), symbols(in)), both, NULL);
        for (int next = 0; next < WRAPPING_COUNT; next++)
            assert_reads_as(in, JOINED(in, wrapped(in, kind), wrapped(in, next)), twice, NULL);
    }
    struct span halves = JOINED(in, input_gzip(in, bytes_before(in->trace, 1000)),
                                input_gzip(in, span_after(in->trace, 1000)));
    assert_reads_as(in, JOINED(in, halves, input_zstd(in, symbols(in))), both, NULL);
}

static void text_around_a_container_is_skipped(void **state)
{
    struct inputs *in = *state;
    for (int kind = 1; kind < WRAPPING_COUNT; kind++) {
        struct span input = wrapped(in, kind);
        assert_reads_as(in, JOINED(in, LITERAL("* daemon started\n"), input), in->trace,
                        "skipped 17 bytes at byte 0");
        assert_reads_as(in, JOINED(in, LITERAL("Password: "), input), in->trace,
                        "skipped 10 bytes at byte 0");
        assert_reads_as(in, JOINED(in, input, LITERAL("adb: offline\n")), in->trace,
                        "skipped 13 bytes");
        assert_reads_as(in, JOINED(in, input, input_with_crlf(in, symbols(in))), in->trace, "CRLF");
    }
}

static void a_member_whose_header_is_lost_is_missed(void **state)
{
    struct inputs *in = *state;
    struct span zip = ARCHIVE(in, "zip", {"a", in->trace}, {"b", symbols(in)});
    size_t header = 1;
    while (!span_starts_with(span_after(zip, header), "PK\3\4"))
        header++;
    assert_reads_as(in, input_with_byte(in, zip, header, 0), in->trace, "1 of its 2 files");

    struct span tar = ARCHIVE(in, "pax", {"a", in->trace}, {"b", LITERAL("not to be found")});
    header = 512 + (in->trace.size + 511) / 512 * 512;
    struct span zeros = input_repeated(in, LITERAL("\0"), 512);
    assert_reads_as(in, JOINED(in, bytes_before(tar, header), zeros, span_after(tar, header + 512)),
                    in->trace, "skipped");
}

static void each_member_is_a_trace_of_its_own(void **state)
{
    struct inputs *in = *state;
    struct span zip = ARCHIVE(in, "zip", {"a", in->trace}, {"__MACOSX/._a", LITERAL("junk")},
                              {"empty", LITERAL("")}, {"../b", symbols(in)});
    assert_reads_as(in, zip, JOINED(in, in->trace, symbols(in)), NULL);
    assert_int_equal(in->reading.trace_count, 2);
}

static void members_that_are_no_traces_are_named(void **state)
{
    struct inputs *in = *state;
    struct member notes = {"notes\n.txt", LITERAL("steps to reproduce\n")};
    struct member mangled = {"trace", input_with_crlf(in, in->trace)};
    assert_reads_as(in, ARCHIVE(in, "zip", notes, {"t", in->trace}), in->trace,
                    "member \"notes .txt\" is text");
    assert_refused(in, ARCHIVE(in, "zip", notes, mangled), T2P_ERROR_BAD_INPUT,
                   "member \"trace\" had each LF turned into CRLF");
    assert_refused(in, ARCHIVE(in, "pax", {.name = "folder/"}), T2P_ERROR_BAD_INPUT,
                   "holds no Perfetto trace");
}

static void a_member_keeps_its_utf8_name_and_an_unreadable_one_is_refused(void **state)
{
    enum {
        FLAGS_AT = 6,
        METHOD_AT = 8,
        DEFLATE64 = 9,
        ENCRYPTED = 1,
        UTF8_NAME = 8 /* in the flags' second byte */
    };
    struct inputs *in = *state;
    struct span zip = ARCHIVE(in, "zip", {"caf\xc3\xa9", LITERAL("notes")});
    zip = input_with_byte(in, zip, FLAGS_AT + 1, UTF8_NAME);
    assert_refused(in, zip, T2P_ERROR_BAD_INPUT, "member \"caf\xc3\xa9\" is text");
    assert_refused(in, input_with_byte(in, zip, FLAGS_AT, zip.data[FLAGS_AT] | ENCRYPTED),
                   T2P_ERROR_BAD_INPUT, "is encrypted");
    assert_refused(in, input_with_byte(in, zip, METHOD_AT, DEFLATE64), T2P_ERROR_BAD_INPUT,
                   "not supported; unpack it first");
}

static void nesting_has_a_limit(void **state)
{
    struct inputs *in = *state;
    struct span input = in->trace;
    for (int i = 0; i < MAX_CONTAINER_DEPTH; i++)
        input = i % 2 ? input_gzip(in, input) : ARCHIVE(in, "zip", {"inner", input});
    assert_reads_as(in, input, in->trace, NULL);
    assert_refused(in, input_zstd(in, input), T2P_ERROR_LIMIT, "limit of 8");
    assert_refused(
        in, input_packet(in, TracePacket_compressed_packets_tag, input_gzip(in, wrapped(in, 6))),
        T2P_ERROR_LIMIT, "compressed again");
}

static void a_bomb_is_refused(void **state)
{
    struct inputs *in = *state;
    struct span megabyte = input_zstd(in, input_repeated(in, LITERAL("\0\0\0\0"), 1 << 18));
    struct span bomb = input_zstd(in, input_repeated(in, megabyte, 100000));
    assert_refused(in, bomb, T2P_ERROR_LIMIT, "4096 times");
    assert_refused(in, LITERAL("\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"), T2P_ERROR_LIMIT, "window");
}

static void a_failed_read_is_not_taken_for_a_cut(void **state)
{
    struct inputs *in = *state;
    for (int kind = 0; kind < WRAPPING_COUNT; kind++) {
        struct span input = wrapped(in, kind);
        for (size_t size = 0; size <= input.size; size += 97) {
            reading_run(&in->reading,
                        (struct byte_source){bytes_before(input, size), .errno_at_end = EIO});
            assert_false(in->reading.ok);
            assert_int_equal(in->reading.error.status, T2P_ERROR_IO);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INPUT_TEST(every_wrapping_gives_the_same_packets_at_any_split),
        INPUT_TEST(a_cut_container_gives_whole_packets_and_a_warning),
        INPUT_TEST(a_cut_checksum_costs_no_packet),
        INPUT_TEST(a_tar_cut_between_members_is_noticed),
        INPUT_TEST(a_changed_byte_under_a_checksum_never_changes_the_packets),
        INPUT_TEST(a_wrong_checksum_is_refused_by_name),
        INPUT_TEST(containers_and_packets_may_follow_each_other),
        INPUT_TEST(text_around_a_container_is_skipped),
        INPUT_TEST(each_member_is_a_trace_of_its_own),
        INPUT_TEST(members_that_are_no_traces_are_named),
        INPUT_TEST(a_member_whose_header_is_lost_is_missed),
        INPUT_TEST(a_member_keeps_its_utf8_name_and_an_unreadable_one_is_refused),
        INPUT_TEST(nesting_has_a_limit),
        INPUT_TEST(a_bomb_is_refused),
        INPUT_TEST(a_failed_read_is_not_taken_for_a_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
