#include "import/pprof/pprof_import.h"

#include "import/pprof/pprof_events.h"
#include "import/pprof/pprof_heap.h"
#include "import/sampling.h"
#include "pprof.pb.h"
#include "trace/damage.h"
#include "trace/format.h"

#define BIT(field_number) (1U << (field_number))

enum {
    LAST_FIELD = 15,
    /* Of Profile's fields, those that can be numbers, and those that can be bytes. */
    NUMBER_FIELDS = BIT(7) | BIT(8) | BIT(9) | BIT(10) | BIT(12) | BIT(13) | BIT(14) | BIT(15),
    BYTES_FIELDS = BIT(1) | BIT(2) | BIT(3) | BIT(4) | BIT(5) | BIT(6) | BIT(11) | BIT(13),
    CONVINCING_FIELD_COUNT = 8
};

static bool has_only(struct span message, uint32_t number_fields, uint32_t bytes_fields)
{
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        uint32_t type = field.tag & 7, number = field.tag >> 3;
        uint32_t allowed = type == PB_WT_VARINT   ? number_fields
                           : type == PB_WT_STRING ? bytes_fields
                                                  : 0;
        if (number > LAST_FIELD || !(allowed & BIT(number)))
            return false;
    }
    return cursor_at_end(&cursor);
}

/* The format has no magic number, and its first field can look like a Perfetto trace's. So the
 * fields must be those of a Profile, and its types and samples must be such too. */
bool pprof_recognize(struct span head)
{
    struct cursor cursor = cursor_over(head);
    size_t types = 0, fields = 0, strings = 0;
    for (struct wire_field field; cursor_field(&cursor, &field); fields++) {
        bool fits = true;
        if (field.tag == BYTES_TAG(pprof_Profile_sample_type_tag)) {
            types += field.bytes.size > 0;
            fits = has_only(field.bytes, BIT(1) | BIT(2), 0);
        } else if (field.tag == BYTES_TAG(pprof_Profile_sample_tag)) {
            fits = has_only(field.bytes, BIT(1) | BIT(2), BIT(1) | BIT(2) | BIT(3));
        } else if (field.tag == BYTES_TAG(pprof_Profile_string_table_tag)) {
            fits = strings++ > 0 || field.bytes.size == 0;
        }
        if (!fits)
            return false;
    }
    head.size -= cursor_left(&cursor);
    return has_only(head, NUMBER_FIELDS, BYTES_FIELDS) && !format_is_text(head) &&
           (types > 0 || (fields >= CONVINCING_FIELD_COUNT && head.size > IMPORT_HEAD_BYTES / 2));
}

/* Our profiles repeat what was wrong with the recording that they were made from. */
static bool repeat_warnings(struct pprof_file *file)
{
    static const char prefix[] = "warning: ";
    for (size_t i = 0; i < file->comments.count; i++) {
        struct span comment = file->comments.items[i];
        if (span_starts_with(comment, prefix) &&
            !recorder_warn(
                file->recorder, (struct warning){.process = NO_INDEX, .kinds = ALL_KINDS}, "%.*s",
                (int)(comment.size - strlen(prefix)), (const char *)comment.data + strlen(prefix)))
            return false;
    }
    return true;
}

static bool report_damage(const struct input_file *input, const struct pprof_file *file,
                          struct span bytes)
{
    size_t whole = file->bytes.size;
    if (input->stream->state == STREAM_CUT)
        return sampling_cut(input);
    if (whole < bytes.size)
        return damage_skipped(input->damage, input->place, whole, bytes.size - whole,
                              "the profile is cut off or damaged there; any samples or names after "
                              "it are missing");
    if (!file->has_gaps)
        return true;
    struct buffer warning = {0};
    place_describe(&warning, input->place);
    buffer_append_text(&warning, " is cut off or damaged: some of its samples lack their values, "
                                 "their frames or their names");
    return damage_tell(input->damage, &warning);
}

static bool record_profile(const struct input_file *input, struct pprof_file *file)
{
    if (file->repeats_ids)
        return sampling_refuse(input, file->recorder, T2P_ERROR_BAD_INPUT,
                               "is a pprof profile that uses an id twice, as profiles do that were "
                               "joined with cat; put them in a tar or zip archive instead");
    /* Most writers put the strings last, and without them the values mean nothing. */
    if (file->types.count == 0 || file->types.items[0].name.size == 0 ||
        (file->has_gaps && file->types.items[file->types.count - 1].name.size == 0))
        return sampling_refuse(input, file->recorder, T2P_ERROR_BAD_INPUT,
                               "is a pprof profile that is cut off or damaged before it says what "
                               "its values are; copy it again");
    if (file->types.count > MAX_EVENTS || file->comments.count > MAX_EVENTS)
        return sampling_refuse(input, file->recorder, T2P_ERROR_LIMIT,
                               "has more sample types or comments than the limit of %d",
                               MAX_EVENTS);
    struct pprof_samples samples = {input, file, .failed = false};
    bool ok = pprof_is_heap(file) ? pprof_record_heap(&samples) : pprof_record_events(&samples);
    return pprof_samples_end(&samples) && ok && repeat_warnings(file);
}

/* A sample refers to what follows it, so the whole message is read first. It holds each stack once
 * already. */
bool pprof_import(const struct input_file *input, struct recorder *recorder)
{
    struct span bytes = stream_peek(input->stream, (size_t)MAX_SECTION_BYTES + 1);
    if (stream_has_fault(input->stream))
        return true;
    if (bytes.size > MAX_SECTION_BYTES)
        return sampling_refuse(input, recorder, T2P_ERROR_LIMIT,
                               "is a pprof profile that is larger than the limit of %d MiB",
                               MAX_SECTION_BYTES >> 20);
    struct pprof_file file;
    bool ok = pprof_file_open(&file, bytes, recorder) && record_profile(input, &file) &&
              report_damage(input, &file, bytes);
    pprof_file_close(&file);
    return ok;
}
