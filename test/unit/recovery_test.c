#include <stdio.h>

#include "base/wire.h"
#include "support/input_fixture.h"
#include "trace.pb.h"

static struct span random_bytes(struct inputs *in, uint64_t *seed, size_t size)
{
    uint8_t *bytes = arena_allocate(&in->bytes, size);
    assert_non_null(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_below(seed, 256);
    return (struct span){bytes, size};
}

static size_t next_boundary(struct span trace, size_t boundary)
{
    struct cursor cursor = cursor_over(span_after(trace, boundary));
    struct wire_field field;
    assert_true(cursor_field(&cursor, &field));
    return trace.size - cursor_left(&cursor);
}

static void a_cut_at_any_byte_gives_the_whole_packets_before_it(void **state)
{
    struct inputs *in = *state;
    struct span traces[] = {in->trace, input_testdata(in, "custom-heap.pftrace"),
                            bytes_before(input_testdata(in, "perf-demo.pftrace"), 6000)};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        for (size_t cut = 1; cut <= traces[i].size; cut++) {
            size_t whole = packet_boundary(traces[i], cut);
            char warning[64];
            snprintf(warning, sizeof warning, "cut off at byte %zu: skipped the last %zu byte", cut,
                     cut - whole);
            struct span input = bytes_before(traces[i], cut);
            if (whole == 0)
                assert_refused(in, input, T2P_ERROR_BAD_INPUT, cut > 1 ? "cut off" : "");
            else
                assert_reads_as(in, input, bytes_before(input, whole),
                                whole < cut ? warning : NULL);
        }
    }
}

static void junk_between_any_two_packets_costs_nothing(void **state)
{
    struct inputs *in = *state;
    uint64_t seed = 2;
    for (size_t at = 0;; at = next_boundary(in->trace, at)) {
        struct span junk[] = {
            LITERAL("adb: device offline\n"),
            LITERAL("\nerror: closed\r\n\r\n"),
            LITERAL("\r"),
            LITERAL("\n\x80\x80\x80\x80\x80 P\x02"),
            input_repeated(in, LITERAL("\0"), 5000),
            random_bytes(in, &seed, 1 + random_below(&seed, 20000)),
        };
        for (size_t i = 0; i < COUNT_OF(junk); i++) {
            struct span input =
                JOINED(in, bytes_before(in->trace, at), junk[i], span_after(in->trace, at));
            assert_reads_as(in, input, in->trace, "skipped");
            assert_int_equal(in->reading.damage_count, 1);
        }
        if (at == in->trace.size)
            break;
    }
}

static void the_warning_gives_offset_and_amount(void **state)
{
    struct inputs *in = *state;
    struct span input = JOINED(in, in->trace, LITERAL("garbage"), in->trace);
    struct span twice = JOINED(in, in->trace, in->trace);
    assert_reads_as(in, JOINED(in, in->trace, LITERAL("\n\x80\x80\x80\x80\x80 P\x02")), in->trace,
                    "skipped 9 bytes at byte 6277: junk or damage");
    assert_reads_as(in, input, twice, "skipped 7 bytes at byte 6277: junk");
    assert_reads_as(in, ARCHIVE(in, "zip", {"t.gz", input_gzip(in, input)}), twice,
                    "7 bytes at byte 6277 of the unpacked data of member \"t.gz\":");
}

/* Bytes that are gained or lost inside a packet shift its end, so the packet must go. */
static void a_shift_inside_a_packet_costs_that_packet_and_invents_none(void **state)
{
    struct inputs *in = *state;
    struct span perf = input_testdata(in, "perf-demo.pftrace");
    struct span traces[] = {in->trace, bytes_before(perf, packet_boundary(perf, 12000))};
    struct reading split = {0};
    uint64_t seed = 3;
    for (int round = 0; round < 1500; round++) {
        struct span trace = traces[round % 2];
        size_t at = random_below(&seed, trace.size);
        size_t start = packet_boundary(trace, at), end = next_boundary(trace, start);
        /* The first packets hold opaque bytes, and the text's LF can stand in for a lost tag. */
        if (start < 1000 || at < start + 2 || end - at < 2)
            continue;
        struct span before = bytes_before(trace, at);
        struct span input =
            round % 3 == 0 ? JOINED(in, before, span_after(trace, end))
            : round % 3 == 1
                ? JOINED(in, before, LITERAL("adb: device offline\n"), span_after(trace, at))
                : JOINED(in, before, LITERAL("\0\0\0\0\0\0\0\0\0"), span_after(trace, end));
        assert_reads_as(in, input, JOINED(in, bytes_before(trace, start), span_after(trace, end)),
                        "skipped");
        reading_run(&split, (struct byte_source){input, seed, .largest_read = 300});
        assert_true(readings_agree(&split, &in->reading));
    }
    reading_free(&split);
}

static void a_length_that_ends_at_a_later_packet_swallows_nothing(void **state)
{
    struct inputs *in = *state;
    struct span packet = LITERAL("\n\x09\x92\x04\x02\x08\x01\x18\x00P\x02");
    struct span input = input_with_byte(in, input_repeated(in, packet, 5), packet.size + 1,
                                        (uint8_t)(3 * packet.size - 2));
    assert_reads_as(in, input, input_repeated(in, packet, 4), "skipped 11 bytes at byte 11");
}

static void a_length_that_ends_inside_a_payload_makes_no_packet_of_its_parts(void **state)
{
    struct inputs *in = *state;
    struct span snapshot =
        LITERAL("\n\x10P\x01\x32\x0c\n\x04\x08\x04\x10\x01\n\x04\x08\x06\x10\x02");
    struct span cut = LITERAL("\n\x0bP\x02\xaa\x02\x06");
    assert_reads_as(in, JOINED(in, in->trace, cut, snapshot, in->trace),
                    JOINED(in, in->trace, snapshot, in->trace), "skipped 7 bytes");
}

static void a_first_packet_may_have_fields_of_any_number_and_type(void **state)
{
    struct inputs *in = *state;
    /* Field 5000 as a varint, 20 as eight bytes, 21 as four, and the sequence id. */
    struct span odd =
        LITERAL("\n\x16\xc0\xb8\x02\x01\xa1\x01\0\0\0\0\0\0\0\0\xad\x01\0\0\0\0P\x02");
    assert_reads_as(in, JOINED(in, odd, in->trace), JOINED(in, odd, in->trace), NULL);
}

static void noise_holds_no_packet(void **state)
{
    struct inputs *in = *state;
    uint64_t seed = 4;
    assert_refused(in, random_bytes(in, &seed, 8 << 20), T2P_ERROR_BAD_INPUT, "no whole packet");
}

static void many_faults_get_few_warnings(void **state)
{
    struct inputs *in = *state;
    assert_reads_as(in, input_repeated(in, JOINED(in, in->trace, LITERAL("junk")), 100),
                    input_repeated(in, in->trace, 100), "368 more bytes in 92 more damaged places");
    assert_in_range(in->reading.warnings.size, 1, 1500);
}

static void a_broken_compressed_packet_gives_none_of_its_packets(void **state)
{
    struct inputs *in = *state;
    /* The second is too large to be held while its checksum is awaited. */
    struct span contents[] = {in->trace, input_repeated(in, in->trace, 800)};
    for (size_t i = 0; i < 2; i++) {
        struct span data = input_zstd(in, contents[i]);
        struct span wrong = input_with_byte(in, data, data.size - 1, ~data.data[data.size - 1]);
        const uint32_t field = TracePacket_zstd_compressed_packets_tag;
        struct span good = input_packet(in, field, data);
        assert_reads_as(in, JOINED(in, input_packet(in, field, wrong), good), contents[i],
                        "at byte 0: a compressed packet is broken");
        assert_reads_as(in, JOINED(in, good, input_packet(in, field, bytes_before(data, 900))),
                        contents[i], "it ends too soon");
    }
}

static void damage_inside_a_compressed_packet_is_placed(void **state)
{
    struct inputs *in = *state;
    const uint32_t field = TracePacket_compressed_packets_tag;
    struct span stray = input_gzip(in, JOINED(in, in->trace, LITERAL("\0\0")));
    assert_reads_as(in, input_packet(in, field, stray), in->trace, NULL);
    assert_reads_as(in, input_packet(in, field, JOINED(in, stray, LITERAL("junk"))), in->trace,
                    "junk follows");
    struct span cut = input_gzip(in, JOINED(in, in->trace, bytes_before(in->trace, 50)));
    assert_reads_as(in, input_packet(in, field, cut), in->trace,
                    "50 bytes at byte 6277 of the compressed packet at byte 0");
}

static void damage_without_its_checksum_is_refused(void **state)
{
    struct inputs *in = *state;
    struct span gzip = input_gzip(in, JOINED(in, in->trace, LITERAL("junk"), in->trace));
    assert_refused(in, bytes_before(gzip, gzip.size - 8), T2P_ERROR_BAD_INPUT, "cannot be trusted");
}

static void a_large_packet_is_read_and_one_past_the_limit_is_refused(void **state)
{
    struct inputs *in = *state;
    struct span large = input_packet(in, TracePacket_module_symbols_tag,
                                     input_repeated(in, LITERAL("\x1a\x02\x08\x01"), 1 << 20));
    assert_reads_as(in, JOINED(in, large, in->trace, large), JOINED(in, large, in->trace, large),
                    NULL);
    assert_reads_as(in, JOINED(in, LITERAL("junk"), large), large, "skipped 4 bytes");
    struct span too_large = LITERAL("\n\x87\x80\x80\x80\x01\xaa\x02\x80\x80\x80\x80\x01\x2a\x00");
    assert_refused(in, JOINED(in, in->trace, too_large), T2P_ERROR_LIMIT,
                   "at byte 6277 is larger than the limit");
}

static struct span as_utf16(struct inputs *in, struct span mark, struct span bytes)
{
    uint8_t *units = arena_allocate(&in->bytes, 2 * bytes.size);
    assert_non_null(units);
    for (size_t i = 0; i < 2 * bytes.size; i++)
        units[i] = i % 2 ? 0 : bytes.data[i / 2];
    return JOINED(in, mark, {units, 2 * bytes.size});
}

static struct span as_utf8(struct inputs *in, struct span bytes)
{
    struct buffer out = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        struct span byte =
            bytes.data[i] < 0x80 ? (struct span){&bytes.data[i], 1} : LITERAL("\uFFFD");
        buffer_append(&out, byte.data, byte.size);
    }
    struct span kept = JOINED(in, buffer_span(&out));
    buffer_free(&out);
    return kept;
}

static void a_trace_that_was_taken_for_text_is_refused_with_the_remedy(void **state)
{
    struct inputs *in = *state;
    struct span crlf = input_with_crlf(in, in->trace);
    assert_refused(in, crlf, T2P_ERROR_BAD_INPUT, "CRLF");
    assert_mentions(in->reading.error.message, "adb pull");
    assert_refused(in, input_with_crlf(in, crlf), T2P_ERROR_BAD_INPUT, "CRLF");
    assert_refused(in, JOINED(in, LITERAL("WARNING: linker\r\n"), crlf), T2P_ERROR_BAD_INPUT,
                   "CRLF");
    assert_refused(in, JOINED(in, LITERAL("* daemon started\n"), crlf), T2P_ERROR_BAD_INPUT,
                   "CRLF");
    assert_refused(in, input_gzip(in, crlf), T2P_ERROR_BAD_INPUT, "CRLF");
    assert_refused(in, as_utf16(in, LITERAL("\xff\xfe"), crlf), T2P_ERROR_BAD_INPUT, "UTF-16");
    assert_refused(in, as_utf16(in, LITERAL(""), in->trace), T2P_ERROR_BAD_INPUT, "UTF-16");
    assert_refused(in, as_utf8(in, in->trace), T2P_ERROR_BAD_INPUT, "UTF-8");
}

static void mangled_symbols_cost_only_the_symbols(void **state)
{
    struct inputs *in = *state;
    struct span symbols =
        input_packet(in, TracePacket_module_symbols_tag, LITERAL("\n\x07libx.so\x12\x02zz"));
    struct span crlf = input_with_crlf(in, symbols);
    assert_reads_as(in, JOINED(in, in->trace, crlf), in->trace, "CRLF");
    assert_reads_as(in, JOINED(in, crlf, in->trace), in->trace, "CRLF");
    assert_reads_as(in, JOINED(in, in->trace, crlf, symbols), JOINED(in, in->trace, symbols),
                    "CRLF");
    assert_reads_as(in, ARCHIVE(in, "pax", {"trace", in->trace}, {"symbols.pb", crlf}), in->trace,
                    "CRLF");
    assert_reads_as(in, JOINED(in, in->trace, as_utf16(in, LITERAL("\xff\xfe"), crlf)), in->trace,
                    "UTF-16");
}

static void other_files_are_named(void **state)
{
    struct inputs *in = *state;
    struct span pprof =
        LITERAL("\n\x04\x08\x01\x10\x02\n\x04\x08\x03\x10\x04\x12\x05\n\x01\x01\x10\x07"
                "2\x00");
    const struct {
        struct span input;
        const char *name;
    } cases[] = {
        {LITERAL(""), "is empty"},
        {input_gzip(in, LITERAL("")), "the unpacked data is empty"},
        {LITERAL("{\"traceEvents\": []}"), "JSON"},
        {LITERAL("\xef\xbb\xbf\r\n[\r\n  {\"ph\": \"X\"}]\r\n"), "JSON"},
        {LITERAL("\n                                 A title\n"), "begins \"A title"},
        {LITERAL("packet {\n  timestamp: 1\n}\n"), "text form"},
        {LITERAL("# tracer: nop\n#\n"), "systrace"},
        {LITERAL("cat: trace: Permission denied\r\n"), "\"cat: trace: Permission denied\""},
        {pprof, "pprof"},
        {input_gzip(in, JOINED(in, LITERAL("\x48\x01"), pprof)), "pprof"},
        {JOINED(in, input_testdata(in, "stripped/demo"), in->trace), "ELF"},
        {LITERAL("SQLite format 3\0\x10\0"), "give the path"},
        {input_repeated(in, LITERAL("\0"), 4096), "starts with zeros"},
        {LITERAL("PERFILE2h\0\0\0"), "perf.data"},
        {LITERAL("\xfd"
                 "7zXZ\0\0\4"),
         "xz -dc"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(in, cases[i].input, T2P_ERROR_BAD_INPUT, cases[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INPUT_TEST(a_cut_at_any_byte_gives_the_whole_packets_before_it),
        INPUT_TEST(junk_between_any_two_packets_costs_nothing),
        INPUT_TEST(the_warning_gives_offset_and_amount),
        INPUT_TEST(a_shift_inside_a_packet_costs_that_packet_and_invents_none),
        INPUT_TEST(a_length_that_ends_at_a_later_packet_swallows_nothing),
        INPUT_TEST(a_length_that_ends_inside_a_payload_makes_no_packet_of_its_parts),
        INPUT_TEST(a_first_packet_may_have_fields_of_any_number_and_type),
        INPUT_TEST(noise_holds_no_packet),
        INPUT_TEST(many_faults_get_few_warnings),
        INPUT_TEST(a_broken_compressed_packet_gives_none_of_its_packets),
        INPUT_TEST(damage_inside_a_compressed_packet_is_placed),
        INPUT_TEST(damage_without_its_checksum_is_refused),
        INPUT_TEST(a_large_packet_is_read_and_one_past_the_limit_is_refused),
        INPUT_TEST(a_trace_that_was_taken_for_text_is_refused_with_the_remedy),
        INPUT_TEST(mangled_symbols_cost_only_the_symbols),
        INPUT_TEST(other_files_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
