#include "output/pprof.h"

#include "base/wire.h"
#include "pprof.pb.h"

/* The strings that are not the dictionary's end the string table, in this order. */
enum own_string {
    OWN_THREAD_KEY,
    OWN_TID_KEY,
    OWN_SAMPLE_TYPES, /* a name and a unit for each, then the comments, then mapping_string's */
};

struct encoder {
    const struct profile *profile;
    const struct pprof_plan *plan;
};

static uint32_t own_string(const struct encoder *encoder, size_t place)
{
    return (uint32_t)(1 + encoder->plan->strings.used.count + place);
}

static uint32_t string_id(const struct encoder *encoder, uint32_t index)
{
    return encoder->plan->strings.ids.items[index];
}

/* Each mapping's path and build id come after the comments. */
static uint32_t mapping_string(const struct encoder *encoder, size_t place)
{
    const struct profile *profile = encoder->profile;
    return own_string(encoder, OWN_SAMPLE_TYPES + 2 * profile->types.count +
                                   string_pool_count(&profile->comments) + 2 * place);
}

static const struct mapped_file *mapping_at(const struct encoder *encoder, size_t place)
{
    return &encoder->profile->dictionary->mappings.items[encoder->plan->mappings.used.items[place]];
}

static void encode_header(const struct encoder *encoder, struct buffer *out)
{
    const struct sample_types *types = &encoder->profile->types;
    pprof_ValueType period_type = {0};
    for (size_t i = 0; i < types->count; i++) {
        uint32_t name = own_string(encoder, OWN_SAMPLE_TYPES + 2 * i);
        pprof_ValueType type = {.has_type = true, .type = name, .has_unit = true, .unit = name + 1};
        wire_append_message(out, pprof_Profile_sample_type_tag, pprof_ValueType_fields, &type);
        if (encoder->profile->period > 0 && types->items[i].value == VALUE_WEIGHT)
            period_type = type;
    }
    if (period_type.has_type) {
        wire_append_message(out, pprof_Profile_period_type_tag, pprof_ValueType_fields,
                            &period_type);
        wire_append_number(out, pprof_Profile_period_tag, (uint64_t)encoder->profile->period);
    }
    wire_append_number(out, pprof_Profile_default_sample_type_tag,
                       own_string(encoder, OWN_SAMPLE_TYPES + 2 * types->shown));
    for (size_t i = 0; i < string_pool_count(&encoder->profile->comments); i++)
        wire_append_number(out, pprof_Profile_comment_tag,
                           own_string(encoder, OWN_SAMPLE_TYPES + 2 * types->count + i));
    wire_append_bytes(out, pprof_Profile_string_table_tag, span_of_text(""));
}

static void encode_own_strings(const struct encoder *encoder, struct buffer *out)
{
    const struct profile *profile = encoder->profile;
    const uint32_t tag = pprof_Profile_string_table_tag;
    wire_append_bytes(out, tag, span_of_text("thread"));
    wire_append_bytes(out, tag, span_of_text("tid"));
    for (size_t i = 0; i < profile->types.count; i++) {
        wire_append_bytes(out, tag, span_of_text(profile->types.items[i].name));
        wire_append_bytes(out, tag, span_of_text(profile->types.items[i].unit));
    }
    for (uint32_t i = 0; i < string_pool_count(&profile->comments); i++)
        wire_append_bytes(out, tag, string_pool_span(&profile->comments, i));
    for (size_t i = 0; i < encoder->plan->mappings.used.count; i++) {
        const struct mapped_file *file = mapping_at(encoder, i);
        wire_append_bytes(out, tag, string_pool_span(&profile->dictionary->strings, file->path));
        wire_append_bytes(out, tag,
                          string_pool_span(&profile->dictionary->strings, file->build_id));
    }
}

/* The put_ functions write to room that is known to be there, and return the end. Every field
 * number here is below 16, so a tag is one byte. */
static inline uint8_t *put_number(uint8_t *out, uint32_t field_number, uint64_t value)
{
    if (value == 0)
        return out;
    *out = (uint8_t)NUMBER_TAG(field_number);
    return wire_put_varint(out + 1, value);
}

/* Fills in the two bytes that were left free before contents of under 128 bytes. */
static inline uint8_t *put_short_head(uint8_t *head, uint32_t field_number, uint8_t *end)
{
    head[0] = (uint8_t)BYTES_TAG(field_number);
    head[1] = (uint8_t)(end - head - 2);
    return end;
}

static uint8_t *put_label(uint8_t *out, uint32_t key, uint32_t value_field, uint64_t value)
{
    uint8_t *end = put_number(put_number(out + 2, pprof_Label_key_tag, key), value_field, value);
    return put_short_head(out, pprof_Sample_label_tag, end);
}

static uint8_t *put_values_and_labels(const struct encoder *encoder, const struct sample *sample,
                                      uint8_t *out)
{
    const struct profile *profile = encoder->profile;
    uint8_t *end = out + 2;
    for (size_t i = 0; i < profile->types.count; i++)
        end = wire_put_varint(end, (uint64_t)sample->values[profile->types.items[i].value]);
    out = put_short_head(out, pprof_Sample_value_tag, end);
    if (!profile->has_thread_labels)
        return out;
    const struct trace_thread *thread = &profile->trace->threads.items[sample->thread];
    out = put_label(out, own_string(encoder, OWN_THREAD_KEY), pprof_Label_str_tag,
                    string_id(encoder, thread->label));
    return put_label(out, own_string(encoder, OWN_TID_KEY), pprof_Label_num_tag, thread->row.tid);
}

/* The hottest loop of all. The lengths of ids follow no pattern, so it does not branch on them. */
static uint8_t *put_location_ids(const struct pprof_plan *plan, struct stack stack, uint8_t *out)
{
    if (plan->locations.used.count > MOST_SHORT_VARINT) {
        for (size_t at = stack.depth; at-- > 0;)
            out = wire_put_varint(out, plan->locations.ids.items[stack.locations[at]]);
        return out;
    }
    const struct short_varint *encoded = plan->encoded_locations.items;
#pragma GCC unroll 4
    for (size_t at = stack.depth; at > 0; at--) {
        const struct short_varint *id = &encoded[stack.locations[at - 1]];
        size_t size = id->size;
        memcpy(out, id, sizeof *id);
        out += size;
    }
    return out;
}

/* Fills in a tag and a length of a fixed width. A varint may be longer than it has to be. */
static inline void put_padded_head(uint8_t *head, size_t head_size, uint32_t field_number,
                                   const uint8_t *end)
{
    size_t size = (size_t)(end - head) - head_size;
    head[0] = (uint8_t)BYTES_TAG(field_number);
    for (size_t at = 1; at < head_size; at++, size >>= 7)
        head[at] = (uint8_t)(at + 1 < head_size ? size | 0x80 : size);
}

static uint8_t *put_sample(const struct encoder *encoder, const struct sample *sample,
                           struct stack stack, uint8_t *out)
{
    size_t head_size = pprof_most_sample_bytes(stack.depth) < 1 << 14 ? 3 : 5;
    uint8_t *ids_end = put_location_ids(encoder->plan, stack, out + 2 * head_size);
    uint8_t *end = put_values_and_labels(encoder, sample, ids_end);
    put_padded_head(out, head_size, pprof_Profile_sample_tag, end);
    put_padded_head(out + head_size, head_size, pprof_Sample_location_id_tag, ids_end);
    return end;
}

static bool encode_samples(const struct encoder *encoder, const struct pprof_block *block,
                           struct buffer *out)
{
    const struct profile *profile = encoder->profile;
    uint8_t *end = buffer_room(out, block->most_sample_bytes);
    struct stack_scratch scratch = {0};
    for (size_t i = block->first[PPROF_SAMPLES]; end && i < block->end[PPROF_SAMPLES]; i++) {
        const struct sample *sample = &profile->samples.items[i];
        profile_prefetch_stacks(profile, i);
        struct stack stack;
        end = profile_stack(profile, sample, &scratch, &stack)
                  ? put_sample(encoder, sample, stack, end)
                  : NULL;
    }
    stack_scratch_free(&scratch);
    if (end)
        out->size = (size_t)(end - out->data);
    return end != NULL;
}

static void encode_mapping(const struct encoder *encoder, size_t place, struct buffer *out)
{
    const struct mapped_file *file = mapping_at(encoder, place);
    size_t start = wire_begin(out, pprof_Profile_mapping_tag);
    wire_append_number(out, pprof_Mapping_id_tag, place + 1);
    wire_append_number(out, pprof_Mapping_memory_start_tag, file->start);
    wire_append_number(out, pprof_Mapping_memory_limit_tag, file->end);
    wire_append_number(out, pprof_Mapping_file_offset_tag, file->file_offset);
    wire_append_number(out, pprof_Mapping_filename_tag,
                       file->path ? mapping_string(encoder, place) : 0);
    wire_append_number(out, pprof_Mapping_build_id_tag,
                       file->build_id ? mapping_string(encoder, place) + 1 : 0);
    /* Otherwise pprof would look for a phone's libraries on this machine. */
    wire_append_number(out, pprof_Mapping_has_functions_tag, true);
    wire_append_number(out, pprof_Mapping_has_filenames_tag, file->has_lines);
    wire_append_number(out, pprof_Mapping_has_line_numbers_tag, file->has_lines);
    wire_append_number(out, pprof_Mapping_has_inline_frames_tag, file->has_lines);
    wire_end(out, start);
}

enum {
    MOST_SHORT_MESSAGE_BYTES = 48 /* four numbers and a head */
};

static void encode_location(const struct encoder *encoder, size_t place, struct buffer *out)
{
    pprof_prefetch_entries(encoder->plan, encoder->profile->dictionary, PPROF_LOCATIONS, place);
    const struct dictionary *dictionary = encoder->profile->dictionary;
    const struct pprof_plan *plan = encoder->plan;
    const struct location *location =
        &dictionary->locations.items[plan->locations.used.items[place]];
    size_t start = wire_begin(out, pprof_Profile_location_tag);
    uint8_t *end = buffer_room(out, (location->line_count + (size_t)1) * MOST_SHORT_MESSAGE_BYTES);
    if (!end)
        return;
    end = put_number(end, pprof_Location_id_tag, place + 1);
    if (location->mapping != NO_INDEX)
        end = put_number(end, pprof_Location_mapping_id_tag,
                         plan->mappings.ids.items[location->mapping]);
    end = put_number(end, pprof_Location_address_tag, location->address);
    for (uint32_t i = 0; i < location->line_count; i++) {
        struct line line = dictionary_lines(dictionary, location)[i];
        uint8_t *head = end;
        end = put_number(head + 2, pprof_Line_function_id_tag,
                         plan->functions.ids.items[line.function]);
        end = put_short_head(head, pprof_Location_line_tag,
                             put_number(end, pprof_Line_line_tag, line.number));
    }
    out->size = (size_t)(end - out->data);
    wire_end(out, start);
}

static void encode_function(const struct encoder *encoder, size_t place, struct buffer *out)
{
    pprof_prefetch_entries(encoder->plan, encoder->profile->dictionary, PPROF_FUNCTIONS, place);
    struct function_key key = dictionary_function(encoder->profile->dictionary,
                                                  encoder->plan->functions.used.items[place])
                                  ->key;
    uint8_t *head = buffer_room(out, MOST_SHORT_MESSAGE_BYTES);
    if (!head)
        return;
    uint8_t *end = put_number(head + 2, pprof_Function_id_tag, place + 1);
    end = put_number(end, pprof_Function_name_tag, string_id(encoder, key.name));
    end = put_number(end, pprof_Function_system_name_tag, string_id(encoder, key.system_name));
    end = put_number(end, pprof_Function_filename_tag, string_id(encoder, key.file));
    out->size += (size_t)(put_short_head(head, pprof_Profile_function_tag, end) - head);
}

static void encode_string(const struct encoder *encoder, size_t place, struct buffer *out)
{
    pprof_prefetch_entries(encoder->plan, encoder->profile->dictionary, PPROF_STRINGS, place);
    wire_append_bytes(out, pprof_Profile_string_table_tag,
                      string_pool_span(&encoder->profile->dictionary->strings,
                                       encoder->plan->strings.used.items[place]));
}

static bool encode_block(const void *context, size_t index, struct buffer *out)
{
    const struct encoder *encoder = context;
    const struct pprof_block *block = &encoder->plan->blocks.items[index];
    if (index == 0)
        encode_header(encoder, out);
    if (!encode_samples(encoder, block, out))
        return false;
    for (size_t i = block->first[PPROF_MAPPINGS]; i < block->end[PPROF_MAPPINGS]; i++)
        encode_mapping(encoder, i, out);
    for (size_t i = block->first[PPROF_LOCATIONS]; i < block->end[PPROF_LOCATIONS]; i++)
        encode_location(encoder, i, out);
    for (size_t i = block->first[PPROF_FUNCTIONS]; i < block->end[PPROF_FUNCTIONS]; i++)
        encode_function(encoder, i, out);
    for (size_t i = block->first[PPROF_STRINGS]; i < block->end[PPROF_STRINGS]; i++)
        encode_string(encoder, i, out);
    if (index + 1 == encoder->plan->blocks.count)
        encode_own_strings(encoder, out);
    return true;
}

static struct packed_block *kept_block(const void *context, size_t index)
{
    const struct encoder *encoder = context;
    return encoder->plan->blocks.items[index].kept;
}

void pprof_writer_free(struct pprof_writer *writer)
{
    pprof_plan_free(&writer->plan);
    block_writer_free(&writer->blocks);
}

bool pprof_write(struct pprof_writer *writer, const struct profile *profile, bool gzip,
                 const struct sink *sink, struct workers *workers, struct error *error)
{
    if (!pprof_plan_make(&writer->plan, profile))
        return false;
    struct encoder encoder = {profile, &writer->plan};
    struct block_source source = {writer->plan.blocks.count, encode_block, kept_block, &encoder};
    return block_writer_write(&writer->blocks, source, gzip, sink, workers, error);
}
