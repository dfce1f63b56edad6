#include "import/pprof/pprof_file.h"

#include "import/sampling.h"
#include "pprof.pb.h"

/* A mapping, a location or a function. */
struct part {
    uint64_t key;
    struct span message;
    /* What has been worked out from it, since many others can refer to it. */
    uint32_t recorded;     /* the recorder's mapping, frame or function name; else NO_INDEX */
    uint32_t source_path;  /* of a function */
    struct span bare_name; /* of a location */
};

static bool add_part(struct pprof_file *file, struct table *parts, struct span message)
{
    /* The three have their ids in the same field. */
    struct wire_numbers ids = wire_numbers_of(message, pprof_Location_id_tag);
    uint64_t id;
    if (!wire_next_number(&ids, &id) || id == 0)
        return true;
    bool is_new;
    struct part *part = table_intern(parts, &id, &is_new);
    if (!part)
        return false;
    file->repeats_ids |= !is_new;
    *part = (struct part){id, message, .recorded = NO_INDEX};
    return true;
}

static struct part *find_part(struct pprof_file *file, const struct table *parts, uint64_t id)
{
    /* Nearly every writer numbers them in order. */
    struct part *part = id - 1 < parts->count ? table_at(parts, (size_t)(id - 1)) : NULL;
    if (!part || part->key != id)
        part = table_find(parts, &id);
    file->has_gaps |= !part && id != 0;
    return part;
}

struct span pprof_file_string(struct pprof_file *file, uint64_t index)
{
    file->has_gaps |= index >= file->strings.count && index != 0;
    return index < file->strings.count ? file->strings.items[index] : span_of_text("");
}

static struct pprof_value_type decode_type(struct pprof_file *file, struct span bytes)
{
    pprof_ValueType type = {0};
    file->has_gaps |= !wire_decode(bytes, pprof_ValueType_fields, &type);
    return (struct pprof_value_type){pprof_file_string(file, (uint64_t)type.type),
                                     pprof_file_string(file, (uint64_t)type.unit)};
}

static bool index_field(struct pprof_file *file, const struct wire_field *field)
{
    switch (field->tag) {
    case BYTES_TAG(pprof_Profile_string_table_tag):
        return array_append(&file->strings, field->bytes);
    case BYTES_TAG(pprof_Profile_mapping_tag):
        return add_part(file, &file->mappings, field->bytes);
    case BYTES_TAG(pprof_Profile_location_tag):
        return add_part(file, &file->locations, field->bytes);
    case BYTES_TAG(pprof_Profile_function_tag):
        return add_part(file, &file->functions, field->bytes);
    case NUMBER_TAG(pprof_Profile_period_tag):
        file->period = field->number <= INT64_MAX ? field->number : 0;
        return true;
    case NUMBER_TAG(pprof_Profile_time_nanos_tag):
        file->time_ns = field->number <= INT64_MAX ? (int64_t)field->number : 0;
        return true;
    default:
        return true;
    }
}

bool pprof_file_open(struct pprof_file *file, struct span bytes, struct recorder *recorder)
{
    *file = (struct pprof_file){.recorder = recorder,
                                .mappings = TABLE_OF(struct part),
                                .locations = TABLE_OF(struct part),
                                .functions = TABLE_OF(struct part)};
    struct cursor cursor = cursor_over(bytes);
    struct wire_field field;
    bool ok = true;
    while (ok && cursor_field(&cursor, &field))
        ok = index_field(file, &field);
    file->bytes = (struct span){bytes.data, bytes.size - cursor_left(&cursor)};

    for (cursor = cursor_over(file->bytes); ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(pprof_Profile_sample_type_tag))
            ok = array_append(&file->types, decode_type(file, field.bytes));
        else if (field.tag == BYTES_TAG(pprof_Profile_period_type_tag))
            file->period_type = decode_type(file, field.bytes);
    }
    struct wire_numbers comments = wire_numbers_of(file->bytes, pprof_Profile_comment_tag);
    for (uint64_t index; ok && wire_next_number(&comments, &index);)
        ok = array_append(&file->comments, pprof_file_string(file, index));
    return ok;
}

void pprof_file_close(struct pprof_file *file)
{
    free(file->strings.items);
    free(file->types.items);
    free(file->comments.items);
    table_free(&file->mappings);
    table_free(&file->locations);
    table_free(&file->functions);
}

struct span pprof_file_comment(const struct pprof_file *file, const char *prefix)
{
    for (size_t i = 0; i < file->comments.count; i++) {
        if (span_starts_with(file->comments.items[i], prefix))
            return span_after(file->comments.items[i], strlen(prefix));
    }
    return (struct span){0};
}

/* Gives `key` its mapping, and turns its address into what that mapping counts. */
static bool record_mapping(struct pprof_file *file, uint64_t id, struct frame_key *key)
{
    struct recorder *recorder = file->recorder;
    struct part *part = find_part(file, &file->mappings, id);
    pprof_Mapping message = {0};
    if (!part || !wire_decode(part->message, pprof_Mapping_fields, &message))
        return recorder_placeholder_mapping(recorder, span_of_text(""), &key->mapping);
    struct span path = pprof_file_string(file, (uint64_t)message.filename);
    struct mapping_key mapping = {.start = message.memory_start,
                                  .end = message.memory_limit,
                                  .exact_offset = message.file_offset};
    if (mapping.start > INT64_MAX || span_starts_with(path, KERNEL_PATH) ||
        span_equals(path, span_of_text("/kernel"))) {
        mapping.load_bias = mapping.start;
    } else {
        mapping.flags = MAPPING_HAS_EXACT_OFFSET | MAPPING_HAS_FILE_OFFSETS;
        key->rel_pc += mapping.exact_offset - mapping.start;
    }
    bool ok = part->recorded != NO_INDEX ||
              (recorder_string(recorder, path, &mapping.path) &&
               recorder_string(recorder, pprof_file_string(file, (uint64_t)message.build_id),
                               &mapping.build_id) &&
               recorder_mapping(recorder, &mapping, &part->recorded));
    key->mapping = part->recorded;
    return ok;
}

/* A mangled name is demangled again, in our own way, so that it matches other inputs' names. */
static struct span function_name(struct pprof_file *file, const pprof_Function *function)
{
    struct span name = pprof_file_string(file, (uint64_t)function->name);
    struct span system_name = pprof_file_string(file, (uint64_t)function->system_name);
    if (name.size == 0 || span_starts_with(system_name, "_Z") ||
        span_starts_with(system_name, "_R"))
        return system_name;
    return sampling_untagged_name(name);
}

static struct part *decode_line(struct pprof_file *file, struct span bytes, pprof_Line *line)
{
    file->has_gaps |= !wire_decode(bytes, pprof_Line_fields, line);
    return find_part(file, &file->functions, line->function_id);
}

static pprof_Function decode_function(struct pprof_file *file, const struct part *part)
{
    pprof_Function function = {0};
    file->has_gaps |= !wire_decode(part->message, pprof_Function_fields, &function);
    return function;
}

static bool record_line(struct pprof_file *file, struct span bytes, struct frame_line *recorded)
{
    pprof_Line line = {0};
    struct part *part = decode_line(file, bytes, &line);
    if (part && part->recorded == NO_INDEX) {
        pprof_Function function = decode_function(file, part);
        if (!recorder_string(file->recorder, function_name(file, &function), &part->recorded) ||
            !recorder_string(file->recorder, pprof_file_string(file, (uint64_t)function.filename),
                             &part->source_path))
            return false;
    }
    *recorded = (struct frame_line){
        part ? part->recorded : EMPTY_STRING, part ? part->source_path : EMPTY_STRING,
        line.line > 0 && line.line <= UINT32_MAX ? (uint32_t)line.line : 0};
    return true;
}

static bool record_location(struct pprof_file *file, struct span message, uint32_t *frame)
{
    pprof_Location location = {0};
    file->has_gaps |= !wire_decode(message, pprof_Location_fields, &location);
    struct frame_key key = {.rel_pc = location.address};
    ARRAY(struct frame_line) lines = {0};
    bool ok = record_mapping(file, location.mapping_id, &key);
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; ok && cursor_find(&cursor, pprof_Location_line_tag, &bytes);) {
        struct frame_line line;
        ok = record_line(file, bytes, &line) && array_append(&lines, line);
    }
    if (ok && lines.count > 0) {
        struct frame_line outermost = lines.items[lines.count - 1];
        key.name = outermost.function;
        key.source_path = outermost.source_path;
        key.line = outermost.line;
    }
    ok = ok && (lines.count > 1
                    ? recorder_inlined_frame(file->recorder, &key, lines.items, lines.count, frame)
                    : recorder_frame(file->recorder, &key, frame));
    free(lines.items);
    return ok;
}

bool pprof_file_frame(struct pprof_file *file, uint64_t location, uint32_t *frame)
{
    struct part *part = find_part(file, &file->locations, location);
    if (!part)
        return record_location(file, span_of_text(""), frame);
    bool ok = part->recorded != NO_INDEX || record_location(file, part->message, &part->recorded);
    *frame = part->recorded;
    return ok;
}

static struct span find_bare_name(struct pprof_file *file, struct span message)
{
    pprof_Location location = {0};
    pprof_Line line = {0};
    struct cursor cursor = cursor_over(message);
    struct span bytes;
    if (!wire_decode(message, pprof_Location_fields, &location) || location.mapping_id != 0 ||
        location.address != 0 || !cursor_find(&cursor, pprof_Location_line_tag, &bytes))
        return span_of_text("");
    const struct part *function = decode_line(file, bytes, &line);
    return pprof_file_string(file, function ? (uint64_t)decode_function(file, function).name : 0);
}

struct span pprof_file_bare_name(struct pprof_file *file, uint64_t location)
{
    struct part *part = find_part(file, &file->locations, location);
    if (part && !part->bare_name.data)
        part->bare_name = find_bare_name(file, part->message);
    return part ? part->bare_name : span_of_text("");
}
