#include "import/perf_data/features.h"

#include "base/words.h"
#include "import/sampling.h"
#include "simpleperf.pb.h"

enum {
    BUILD_ID_BYTES = 20,
    BUILD_ID_FIELD_BYTES = 24,
    FARTHEST_KERNEL_OFFSET = 1 << 20
};

/* Old files do not give the length, and pad the ids of 8 and 16 bytes with zeros. */
static size_t build_id_size(const struct record *record, const uint8_t *id)
{
    if ((record->misc & MISC_BUILD_ID_SIZE) && id[BUILD_ID_BYTES] <= BUILD_ID_BYTES)
        return id[BUILD_ID_BYTES];
    size_t size = BUILD_ID_BYTES;
    while (size > 0 && load_u32(id + size - sizeof(uint32_t)) == 0)
        size -= sizeof(uint32_t);
    return size;
}

bool feature_read_build_id(struct recording *recording, const struct record *record)
{
    struct fields fields = {.rest = record->body};
    fields_u32(&fields);
    struct span id = fields_bytes(&fields, BUILD_ID_FIELD_BYTES);
    if (fields.is_short || (record->misc & MISC_MODE_MASK) > MISC_USER)
        return true;
    id.size = build_id_size(record, id.data);
    struct span path = before_nul(fields.rest);
    /* perf names the kernel after its image if it found one. */
    struct span unused = path;
    if ((record->misc & MISC_MODE_MASK) == MISC_KERNEL && drop_ending(&unused, "/vmlinux"))
        path = span_of_text(KERNEL_PATH);
    struct known_file *file = mapped_files_intern(&recording->files, path);
    return file && recorder_build_id(recording->recorder, id, &file->build_id);
}

static bool read_build_ids(struct recording *recording, struct fields fields)
{
    for (;;) {
        struct span header = fields_bytes(&fields, RECORD_HEADER_BYTES);
        if (fields.is_short || load_u16(header.data + 6) < RECORD_HEADER_BYTES)
            return true;
        struct record record = {RECORD_BUILD_ID, load_u16(header.data + 4),
                                fields_bytes(&fields, load_u16(header.data + 6) - header.size)};
        if (!feature_read_build_id(recording, &record))
            return false;
    }
}

static bool read_event_names(struct recording *recording, struct fields fields)
{
    uint32_t count = fields_u32(&fields);
    uint32_t attr_bytes = fields_u32(&fields);
    for (uint32_t i = 0; i < count; i++) {
        fields_bytes(&fields, attr_bytes);
        uint32_t id_count = fields_u32(&fields);
        struct span name = before_nul(fields_bytes(&fields, fields_u32(&fields)));
        struct span ids = fields_array(&fields, id_count, sizeof(uint64_t));
        if (fields.is_short)
            break;
        const struct event_id *known =
            ids.size > 0 ? table_find(&recording->events.ids, &(uint64_t){load_u64(ids.data)})
                         : NULL;
        if (!events_name(&recording->events, known ? known->event : i, name))
            return false;
    }
    return true;
}

/* A line of "name,type,config" for each event. */
static bool read_event_types(struct recording *recording, struct span text)
{
    for (size_t count = 0; text.size > 0 && count < MAX_EVENTS; count++) {
        struct span line = text, name, type_text;
        if (!take_until(&text, '\n', &line))
            text.size = 0;
        uint64_t type, config;
        if (take_until(&line, ',', &name) && take_until(&line, ',', &type_text) &&
            parse_number(type_text, 10, &type) && parse_number(line, 10, &config) &&
            !events_name_by_config(&recording->events, type, config, name))
            return false;
    }
    return true;
}

static bool read_meta_info(struct recording *recording, struct fields fields)
{
    struct span event_types = {0};
    for (;;) {
        struct span key = fields_text(&fields);
        struct span value = fields_text(&fields);
        if (fields.is_short)
            return read_event_types(recording, event_types);
        if (word_is(key, "event_type_info"))
            event_types = value;
        else if (word_is(key, "trace_offcpu"))
            recording->traces_off_cpu = word_is(value, "true");
        else if (word_is(key, "app_package_name") &&
                 !recorder_string(recording->recorder, value, &recording->tasks.package))
            return false;
    }
}

static bool read_file(struct recording *recording, struct span bytes)
{
    struct fields fields = {.rest = bytes};
    struct known_file *file = mapped_files_intern(&recording->files, fields_text(&fields));
    if (!file)
        return false;
    file->kind = fields_u32(&fields);
    file->first_address = fields_u64(&fields);
    for (uint32_t count = fields_u32(&fields); count > 0 && !fields.is_short; count--) {
        uint64_t address = fields_u64(&fields);
        uint32_t size = fields_u32(&fields);
        if (!mapped_files_add_symbol(&recording->files, file, address, size, fields_text(&fields)))
            return false;
    }
    file->first_offset = fields.rest.size > 0 ? fields_u64(&fields) : UINT64_MAX;
    return true;
}

static bool read_file_message(struct recording *recording, struct span bytes)
{
    simpleperf_FileFeature message = {0};
    if (!wire_decode(bytes, simpleperf_FileFeature_fields, &message))
        return true;
    struct known_file *file = mapped_files_intern(&recording->files, message.path);
    if (!file)
        return false;
    file->kind = message.type;
    file->first_address = message.min_vaddr;
    file->first_offset = file->kind == FILE_MODULE ? message.kernel_module.offset_of_min_vaddr
                                                   : message.elf_file.offset_of_min_vaddr;
    struct cursor cursor = cursor_over(bytes);
    for (struct span entry; cursor_find(&cursor, simpleperf_FileFeature_symbol_tag, &entry);) {
        simpleperf_Symbol symbol = {0};
        if (wire_decode(entry, simpleperf_Symbol_fields, &symbol) &&
            !mapped_files_add_symbol(&recording->files, file, symbol.vaddr, symbol.len,
                                     symbol.name))
            return false;
    }
    return true;
}

static bool read_files(struct recording *recording, struct fields fields,
                       bool (*read_one)(struct recording *recording, struct span bytes))
{
    for (;;) {
        struct span bytes = fields_bytes(&fields, fields_u32(&fields));
        if (fields.is_short)
            return true;
        if (!read_one(recording, bytes))
            return false;
    }
}

bool feature_is_wanted(uint64_t feature)
{
    return feature == FEATURE_BUILD_ID || feature == FEATURE_EVENT_DESC ||
           feature == FEATURE_META_INFO || feature == FEATURE_FILE || feature == FEATURE_FILE2;
}

bool feature_read(struct recording *recording, uint64_t feature, struct span bytes)
{
    struct fields fields = {.rest = bytes};
    switch (feature) {
    case FEATURE_BUILD_ID:
        return read_build_ids(recording, fields);
    case FEATURE_EVENT_DESC:
        return read_event_names(recording, fields);
    case FEATURE_META_INFO:
        return read_meta_info(recording, fields);
    case FEATURE_FILE:
        return read_files(recording, fields, read_file);
    case FEATURE_FILE2:
        return read_files(recording, fields, read_file_message);
    default:
        return true;
    }
}

bool feature_read_kallsyms(struct recording *recording, struct span text)
{
    struct known_file *kernel = mapped_files_intern(&recording->files, span_of_text(KERNEL_PATH));
    for (struct span line; kernel && take_until(&text, '\n', &line);) {
        uint64_t address;
        bool has_address = parse_number(take_word(&line), 16, &address) && address != 0;
        struct span type = take_word(&line);
        if (has_address && type.size == 1 && strchr("TtWw", type.data[0]) &&
            !mapped_files_add_symbol(&recording->files, kernel, address, FARTHEST_KERNEL_OFFSET,
                                     take_word(&line)))
            return false;
    }
    return kernel != NULL;
}
