#include "timeline/sequence.h"

#include "packet_types.pb.h"

struct interned_entry {
    struct interned_key {
        uint64_t table;
        uint64_t iid;
    } key;
    struct span bytes;
};

struct counter_total {
    uint64_t key;
    double value;
};

struct sequence *sequence_table_find(struct table *sequences, struct sequence_key key)
{
    bool added;
    struct sequence *sequence = table_intern(sequences, &key, &added);
    if (sequence && added) {
        sequence->interned = TABLE_OF(struct interned_entry);
        sequence->counters = TABLE_OF(struct counter_total);
    }
    return sequence;
}

/* The thread stays: a writer never moves to another. */
static void clear_state(struct sequence *sequence)
{
    table_free(&sequence->interned);
    table_free(&sequence->counters);
    arena_free(&sequence->copies);
    buffer_free(&sequence->track_defaults);
    sequence->default_clock_id = 0;
}

void sequence_table_free(struct table *sequences)
{
    for (size_t i = 0; i < sequences->count; i++)
        clear_state(table_at(sequences, i));
    table_free(sequences);
}

static bool is_kept(uint32_t tag, bool keeps_track_data)
{
    switch (tag) {
    case BYTES_TAG(timeline_InternedData_kernel_symbols_tag):
        return true;
    case BYTES_TAG(timeline_InternedData_event_categories_tag):
    case BYTES_TAG(timeline_InternedData_event_names_tag):
    case BYTES_TAG(timeline_InternedData_debug_annotation_names_tag):
    case BYTES_TAG(timeline_InternedData_debug_annotation_string_values_tag):
    case BYTES_TAG(timeline_InternedData_debug_annotation_value_type_names_tag):
    case BYTES_TAG(timeline_InternedData_source_locations_tag):
    case BYTES_TAG(timeline_InternedData_log_message_body_tag):
    case BYTES_TAG(timeline_InternedData_histogram_names_tag):
    case BYTES_TAG(timeline_InternedData_correlation_id_str_tag):
        return keeps_track_data;
    default:
        return false;
    }
}

/* A later entry wins: an id is given again only after a clear, which may have been lost. */
static bool intern(struct sequence *sequence, uint32_t table, struct span bytes)
{
    struct interned_key key = {table, 0};
    struct wire_numbers iids = wire_numbers_of(bytes, InternedString_iid_tag);
    if (!wire_next_number(&iids, &key.iid))
        return true;
    struct interned_entry *entry = table_intern(&sequence->interned, &key, NULL);
    if (!entry)
        return false;
    if (!span_equals(entry->bytes, bytes))
        entry->bytes = (struct span){(uint8_t *)arena_copy(&sequence->copies, bytes), bytes.size};
    return entry->bytes.data != NULL;
}

static bool set_defaults(struct sequence *sequence, struct span defaults)
{
    sequence->default_clock_id = 0;
    sequence->track_defaults.size = 0;
    struct cursor cursor = cursor_over(defaults);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(TracePacketDefaults_timestamp_clock_id_tag))
            sequence->default_clock_id = (uint32_t)field.number;
        else if (field.tag == BYTES_TAG(timeline_TracePacketDefaults_track_event_defaults_tag))
            buffer_append(&sequence->track_defaults, field.bytes.data, field.bytes.size);
    }
    return !sequence->track_defaults.failed;
}

bool sequence_update(struct sequence *sequence, const struct packet *packet, bool keeps_track_data)
{
    if (packet->clears_state) {
        clear_state(sequence);
        sequence->is_valid = true;
    } else if (packet->follows_loss) {
        sequence->is_valid = sequence->clocks.is_valid = false;
    }
    if (packet->defaults.data && !set_defaults(sequence, packet->defaults))
        return false;
    struct cursor cursor = cursor_over(packet->interned_data);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (is_kept(field.tag, keeps_track_data) && !intern(sequence, field.tag >> 3, field.bytes))
            return false;
    }
    return true;
}

struct span sequence_entry(const struct sequence *sequence, uint32_t table, uint64_t iid)
{
    const struct interned_entry *entry =
        table_find(&sequence->interned, &(struct interned_key){table, iid});
    return entry ? entry->bytes : (struct span){0};
}

struct span sequence_text(const struct sequence *sequence, uint32_t table, uint64_t iid)
{
    struct cursor cursor = cursor_over(sequence_entry(sequence, table, iid));
    struct span text = {cursor.at, 0};
    cursor_find(&cursor, InternedString_str_tag, &text);
    return text;
}

bool sequence_add_to_counter(struct sequence *sequence, uint64_t track_uuid, double *value)
{
    struct counter_total *total = table_intern(&sequence->counters, &track_uuid, NULL);
    if (total)
        *value = total->value += *value;
    return total != NULL;
}
