#include "trace/format.h"

#include <unistr.h>

#include "base/text.h"
#include "base/wire.h"
#include "pprof.pb.h"
#include "trace/decoder.h"
#include "trace/foreign.h"

enum {
    TAR_MAGIC_AT = 257,
    MAX_QUOTED_BYTES = 160,
    MAX_UTF8_SEQUENCE = 4,
    MAX_PREAMBLE_AND_TAG = 8, /* so few bytes of a packet can pass for text */
    LAST_PPROF_FIELD = 15
};

bool format_is_foreign(struct span head)
{
    return foreign_by_magic(head) != NULL;
}

bool format_starts_with_zeros(struct span head)
{
    static const uint8_t zeros[16];
    return head.size >= sizeof zeros && memcmp(head.data, zeros, sizeof zeros) == 0;
}

static bool is_text_byte(uint8_t byte)
{
    return byte >= ' ' || byte == '\n' || byte == '\r' || byte == '\t' || byte == '\033';
}

size_t format_text_size(struct span head)
{
    size_t size = 0;
    while (size < head.size && is_text_byte(head.data[size]))
        size++;
    return size;
}

bool format_is_text(struct span head)
{
    return format_text_size(head) == head.size;
}

/* A header starts with the member's name, which has no line break. */
static bool starts_tar(struct span bytes)
{
    static const char posix[] = "ustar", gnu[] = "ustar  ";
    if (bytes.size < TAR_MAGIC_AT + sizeof gnu)
        return false;
    const uint8_t *magic = bytes.data + TAR_MAGIC_AT;
    return (memcmp(magic, posix, sizeof posix) == 0 || memcmp(magic, gnu, sizeof gnu) == 0) &&
           !memchr(bytes.data, '\n', strnlen((const char *)bytes.data, TAR_MAGIC_AT));
}

static enum container container_at(struct span bytes)
{
    if (starts_gzip_member(bytes))
        return CONTAINER_GZIP;
    if (starts_zstd_frame(bytes))
        return CONTAINER_ZSTD;
    if (span_starts_with(bytes, "PK\3\4"))
        return CONTAINER_ZIP;
    return starts_tar(bytes) ? CONTAINER_TAR : CONTAINER_NONE;
}

enum container format_container(struct span head, size_t *start)
{
    for (*start = 0; *start < head.size; ++*start) {
        enum container container = container_at(span_after(head, *start));
        if (container != CONTAINER_NONE || !is_text_byte(head.data[*start]))
            return container;
    }
    return CONTAINER_NONE;
}

static bool is_utf16(struct span head)
{
    enum {
        UNITS = 8
    };
    if (span_starts_with(head, "\xff\xfe") || span_starts_with(head, "\xfe\xff"))
        return true;
    /* With no byte order mark, a trace starts with a line break and is mostly one-byte codes. */
    if (head.size / 2 < UNITS || (head.data[0] != '\n' && head.data[0] != '\r'))
        return false;
    size_t narrow = 0;
    for (size_t i = 0; i < UNITS; i++)
        narrow += head.data[2 * i + 1] == 0;
    return head.data[1] == 0 && head.data[2] != 0 && narrow > UNITS / 2;
}

static struct span without_utf8_mark(struct span head)
{
    return span_starts_with(head, "\xef\xbb\xbf") ? span_after(head, 3) : head;
}

/* Varints are almost never valid UTF-8, unless something has made them so. */
static bool is_recoded_as_utf8(struct span head)
{
    head = without_utf8_mark(head);
    if (!(span_starts_with(head, "\n") || span_starts_with(head, "\r\n")) || format_is_text(head))
        return false;
    const uint8_t *invalid = u8_check(head.data, head.size);
    size_t valid = invalid ? (size_t)(invalid - head.data) : head.size;
    size_t characters = u8_mbsnlen(head.data, valid);
    return head.size - valid < MAX_UTF8_SEQUENCE && valid - characters >= 8;
}

/* Whether binary data has a CR before its first LFs. Chance does that to two in 65,536 cases.
 * Text may come first whose lines were left alone, such as adb's own. */
static bool has_only_crlf(struct span head)
{
    size_t text_size = format_text_size(head);
    size_t line_count = 0;
    for (size_t at = 0; at < head.size; at++) {
        if (head.data[at] != '\n')
            continue;
        if (at > 0 && head.data[at - 1] == '\r')
            line_count++;
        else if (at < text_size)
            line_count = 0;
        else
            break;
    }
    return line_count >= 2 && text_size < head.size;
}

enum mangling format_mangling(struct span head)
{
    if (is_utf16(head))
        return MANGLING_UTF16;
    if (has_only_crlf(head))
        return MANGLING_CRLF;
    return is_recoded_as_utf8(head) ? MANGLING_UTF8 : MANGLING_NONE;
}

void format_describe_mangling(struct buffer *out, enum mangling mangling)
{
    static const char *const causes[] = {
        [MANGLING_CRLF] =
            "had each LF turned into CRLF, as `adb shell cat` or Windows text mode does",
        [MANGLING_UTF16] = "was turned into UTF-16 text, as `>` does in Windows PowerShell",
        [MANGLING_UTF8] = "was turned into UTF-8 text, as `>` does in PowerShell before 7.4",
    };
    buffer_printf(out,
                  "%s; copy it again in binary form: use `adb pull`, or name the output file "
                  "instead of redirecting to it",
                  causes[mangling]);
}

static bool is_value_type(struct span bytes)
{
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag != NUMBER_TAG(pprof_ValueType_type_tag) &&
            field.tag != NUMBER_TAG(pprof_ValueType_unit_tag))
            return false;
    }
    return bytes.size > 0 && cursor_at_end(&cursor);
}

static bool is_pprof(struct span head)
{
    struct cursor cursor = cursor_over(head);
    for (struct wire_field field;
         cursor_field(&cursor, &field) && field.tag >> 3 <= LAST_PPROF_FIELD;) {
        if (field.tag == BYTES_TAG(pprof_Profile_sample_type_tag))
            return is_value_type(field.bytes);
    }
    /* Some writers start with the strings, of which the first is empty. */
    return head.size > 2 && head.data[0] == BYTES_TAG(pprof_Profile_string_table_tag) &&
           head.data[1] == 0;
}

static struct span without_leading_space(struct span text)
{
    while (text.size > 0 && text.data[0] <= ' ')
        text = span_after(text, 1);
    return text;
}

static bool is_json(struct span text)
{
    if (!span_starts_with(text, "["))
        return span_starts_with(text, "{");
    struct span rest = without_leading_space(span_after(text, 1));
    return span_starts_with(rest, "{") || span_starts_with(rest, "]");
}

/* Often it is the message of the command that should have written the trace. */
static void quote_first_line(struct buffer *out, struct span text)
{
    size_t size = 0;
    while (size < text.size && size < MAX_QUOTED_BYTES && text.data[size] >= ' ')
        size++;
    buffer_append_text(out, "is text of no kind that this command reads; it begins \"");
    text_append_repaired(out, (struct span){text.data, size});
    buffer_append_text(out, "\"");
}

static void describe_text(struct buffer *out, struct span text)
{
    text = without_leading_space(without_utf8_mark(text));
    const char *foreign = foreign_text(text);
    if (foreign)
        buffer_append_text(out, foreign);
    else if (is_json(text))
        buffer_append_text(out,
                           "is JSON, not a Perfetto protobuf trace; no JSON format is read, so "
                           "give the original recording");
    else if (text.size == 0)
        buffer_append_text(out, "is empty but for white space");
    else
        quote_first_line(out, text);
}

void format_describe(struct buffer *out, struct span head, bool is_cut)
{
    const char *foreign = foreign_by_magic(head);
    enum mangling mangling = format_mangling(head);
    if (head.size == 0 && !is_cut)
        buffer_append_text(out,
                           "is empty; check that the recording had ended before it was copied");
    else if (foreign)
        buffer_append_text(out, foreign);
    else if (mangling != MANGLING_NONE)
        format_describe_mangling(out, mangling);
    else if (is_cut && (head.size <= MAX_PREAMBLE_AND_TAG || !format_is_text(head)))
        buffer_append_text(out, "is cut off before the end of its first packet; copy it again");
    else if (format_is_text(head))
        describe_text(out, head);
    else if (format_starts_with_zeros(head))
        buffer_append_text(out, "starts with zeros and holds no packet, as when a device goes down "
                                "before the file is written out; record it again");
    else if (is_pprof(head))
        buffer_append_text(out, "is a pprof profile, not a Perfetto trace");
    else
        buffer_append_text(out, "is not a Perfetto trace: it holds no whole packet");
}
