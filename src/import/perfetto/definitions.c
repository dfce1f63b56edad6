#include "import/perfetto/definitions.h"

#include "import/perfetto/importer.h"
#include "trace.pb.h"

/* An iid maps to an id, or to UNRESOLVED plus an index into `unresolved`, or to BROKEN. */
#define UNRESOLVED (UINT32_C(1) << 31)
#define BROKEN (NO_INDEX - 1)

static const uint32_t interned_data_fields[DEFINITION_KINDS] = {
    [DEFINED_FUNCTION_NAME] = InternedData_function_names_tag,
    [DEFINED_BUILD_ID] = InternedData_build_ids_tag,
    [DEFINED_MAPPING_PATH] = InternedData_mapping_paths_tag,
    [DEFINED_SOURCE_PATH] = InternedData_source_paths_tag,
    [DEFINED_TASK] = InternedData_stack_sample_task_contexts_tag,
    [DEFINED_EXECUTION] = InternedData_stack_sample_execution_contexts_tag,
    [DEFINED_COUNTER] = InternedData_stack_sample_counter_descriptors_tag,
    [DEFINED_MAPPING] = InternedData_mappings_tag,
    [DEFINED_FRAME] = InternedData_frames_tag,
    [DEFINED_CALLSTACK] = InternedData_callstacks_tag,
};

static const uint32_t android_10_fields[DEFINITION_KINDS] = {
    [DEFINED_FUNCTION_NAME] = ProfilePacket_strings_tag,
    [DEFINED_MAPPING] = ProfilePacket_mappings_tag,
    [DEFINED_FRAME] = ProfilePacket_frames_tag,
    [DEFINED_CALLSTACK] = ProfilePacket_callstacks_tag,
};

struct resolver {
    struct importer *importer;
    struct definitions *definitions;
    bool is_final; /* no more definitions will come */
};

struct entry {
    bool has_iid; /* false too if the message is malformed */
    uint64_t iid;
    uint32_t id; /* NO_INDEX if it refers to something unknown */
};

void definitions_clear(struct definitions *definitions)
{
    for (size_t kind = 0; definitions->ids && kind < DEFINITION_KINDS; kind++)
        id_map_free(&definitions->ids[kind]);
    free(definitions->ids);
    free(definitions->unresolved.items);
    arena_free(&definitions->unresolved_bytes);
    *definitions = (struct definitions){.is_android_10 = definitions->is_android_10};
}

static uint32_t find_string(const struct definitions *definitions, enum definition_kind kind,
                            uint64_t iid)
{
    if (iid == 0 && (definitions->is_android_10 || kind <= DEFINED_BUILD_ID))
        return EMPTY_STRING;
    return id_map_get(&definitions->ids[definitions->is_android_10 ? DEFINED_FUNCTION_NAME : kind],
                      iid);
}

typedef bool resolve_fn(const struct resolver *resolver, struct span message, struct entry *entry);

static bool resolve_late(const struct resolver *resolver, struct id_map *ids, uint64_t iid,
                         resolve_fn *resolve, uint32_t *id)
{
    uint32_t value = *id;
    *id = NO_INDEX;
    if (value >= BROKEN || !resolver->is_final)
        return true;
    struct entry entry = {.id = NO_INDEX};
    if (!resolve(resolver, resolver->definitions->unresolved.items[value - UNRESOLVED], &entry))
        return false;
    *id = entry.id;
    return id_map_set(ids, iid, entry.id == NO_INDEX ? BROKEN : entry.id);
}

/* Gives NO_INDEX for an iid that cannot be resolved, yet or at all. */
static inline bool find_entry(const struct resolver *resolver, enum definition_kind kind,
                              uint64_t iid, resolve_fn *resolve, uint32_t *id)
{
    struct id_map *ids = &resolver->definitions->ids[kind];
    *id = id_map_get(ids, iid);
    return *id < UNRESOLVED || resolve_late(resolver, ids, iid, resolve, id);
}

static bool resolve_string(const struct resolver *resolver, struct span message,
                           struct entry *entry)
{
    struct cursor cursor = cursor_over(message);
    struct span text = {0};
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(InternedString_iid_tag))
            *entry = (struct entry){true, field.number, NO_INDEX};
        else if (field.tag == BYTES_TAG(InternedString_str_tag))
            text = field.bytes;
    }
    entry->has_iid &= importer_was_whole(resolver->importer, &cursor);
    return recorder_string(resolver->importer->recorder, text, &entry->id);
}

/* Keeps the message as it is. In each kind of them, the iid is the first field. */
static bool resolve_message(const struct resolver *resolver, struct span message,
                            struct entry *entry)
{
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(TaskContext_iid_tag))
            *entry = (struct entry){true, field.number, NO_INDEX};
    }
    entry->has_iid &= importer_was_whole(resolver->importer, &cursor);
    return recorder_string(resolver->importer->recorder, message, &entry->id);
}

/* An unknown part ends the path, but until the epoch is over it may still be defined. */
static bool join_path(const struct resolver *resolver, struct span mapping, uint32_t *path)
{
    enum {
        MAX_PATH_BYTES = 1 << 16
    };
    struct buffer joined = {0};
    struct wire_numbers parts = wire_numbers_of(mapping, Mapping_path_string_ids_tag);
    uint32_t part = EMPTY_STRING;
    for (uint64_t iid; joined.size <= MAX_PATH_BYTES && wire_next_number(&parts, &iid);) {
        part = find_string(resolver->definitions, DEFINED_MAPPING_PATH, iid);
        if (part == NO_INDEX)
            break;
        struct span text = string_pool_span(&resolver->importer->recorder->strings, part);
        buffer_append_text(&joined, "/");
        buffer_append(&joined, text.data, text.size);
    }
    struct span text = buffer_span(&joined);
    if (span_starts_with(text, "//"))
        text = (struct span){text.data + 1, text.size - 1};

    *path = NO_INDEX;
    bool ok = !joined.failed;
    if (joined.size > MAX_PATH_BYTES)
        ok = fail(resolver->importer->recorder->error, T2P_ERROR_LIMIT,
                  "a mapping's path is longer than the limit of %d bytes", MAX_PATH_BYTES);
    else if (ok && (part != NO_INDEX || resolver->is_final))
        ok = recorder_string(resolver->importer->recorder, text, path);
    buffer_free(&joined);
    return ok;
}

static bool resolve_mapping(const struct resolver *resolver, struct span message,
                            struct entry *entry)
{
    Mapping mapping = {0};
    if (!importer_decode(resolver->importer, message, Mapping_fields, &mapping) || !mapping.has_iid)
        return true;
    if (mapping.start > mapping.end) {
        importer_count_malformed(resolver->importer);
        return true;
    }
    *entry = (struct entry){true, mapping.iid, NO_INDEX};
    struct mapping_key key = {
        .start = mapping.start,
        .end = mapping.end,
        .start_offset = mapping.start_offset,
        .exact_offset = mapping.exact_offset,
        .load_bias = mapping.load_bias,
        .flags = mapping.has_exact_offset ? MAPPING_HAS_EXACT_OFFSET : 0,
        .build_id = find_string(resolver->definitions, DEFINED_BUILD_ID, mapping.build_id),
    };
    if (!join_path(resolver, message, &key.path))
        return false;
    if (key.path == NO_INDEX || key.build_id == NO_INDEX)
        return true;
    struct recorder *recorder = resolver->importer->recorder;
    return importer_build_id(resolver->importer, string_pool_span(&recorder->strings, key.build_id),
                             &key.build_id) &&
           recorder_mapping(recorder, &key, &entry->id);
}

static bool resolve_frame(const struct resolver *resolver, struct span message, struct entry *entry)
{
    const struct definitions *definitions = resolver->definitions;
    struct frame_key key = {0};
    uint64_t mapping_iid = 0;
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        switch (field.tag) {
        case NUMBER_TAG(Frame_iid_tag):
            *entry = (struct entry){true, field.number, NO_INDEX};
            break;
        case NUMBER_TAG(Frame_function_name_id_tag):
            key.name = find_string(definitions, DEFINED_FUNCTION_NAME, field.number);
            break;
        case NUMBER_TAG(Frame_mapping_id_tag):
            mapping_iid = field.number;
            break;
        case NUMBER_TAG(Frame_rel_pc_tag):
            key.rel_pc = field.number;
            break;
        case NUMBER_TAG(Frame_source_path_iid_tag):
            key.source_path = find_string(definitions, DEFINED_SOURCE_PATH, field.number);
            break;
        case NUMBER_TAG(Frame_line_number_tag):
            key.line = (uint32_t)field.number;
            break;
        default:
            break;
        }
    }
    entry->has_iid &= importer_was_whole(resolver->importer, &cursor);
    if (definitions->is_android_10)
        key.source_path = key.line = 0;
    if (!entry->has_iid || key.name == NO_INDEX || key.source_path == NO_INDEX)
        return true;

    if (mapping_iid == 0 && !definitions->is_android_10) {
        key.rel_pc = 0;
        if (!recorder_placeholder_mapping(resolver->importer->recorder, span_of_text(""),
                                          &key.mapping))
            return false;
    } else if (!find_entry(resolver, DEFINED_MAPPING, mapping_iid, resolve_mapping, &key.mapping)) {
        return false;
    }
    return key.mapping == NO_INDEX ||
           recorder_frame(resolver->importer->recorder, &key, &entry->id);
}

/* Turns iids into frames, in place. This is the hottest loop of reading. */
static bool find_frames(const struct resolver *resolver, uint32_t *items, size_t count,
                        bool *has_all_frames)
{
    const struct id_map *ids = &resolver->definitions->ids[DEFINED_FRAME];
    for (size_t i = 0; (i += id_map_replace_known(ids, items + i, count - i, UNRESOLVED)) < count;
         i++) {
        if (!find_entry(resolver, DEFINED_FRAME, items[i], resolve_frame, &items[i]))
            return false;
        *has_all_frames &= items[i] != NO_INDEX;
    }
    return true;
}

/* Leaves `frames` empty unless all of them are known. */
static bool read_callstack(const struct resolver *resolver, struct span message,
                           index_array *frames, struct entry *entry)
{
    /* A frame takes two bytes at least. */
    frames->count = 0;
    if (!array_reserve(frames, message.size / 2))
        return false;

    size_t depth = 0;
    bool has_all_frames = true;
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(Callstack_frame_ids_tag)) {
            uint32_t *frame = &frames->items[depth];
            size_t more = cursor_small_numbers(&cursor, (uint8_t)field.tag, frame + 1);
            if (!find_entry(resolver, DEFINED_FRAME, field.number, resolve_frame, frame) ||
                !find_frames(resolver, frame + 1, more, &has_all_frames))
                return false;
            has_all_frames &= *frame != NO_INDEX;
            depth += 1 + more;
        } else if (field.tag == NUMBER_TAG(Callstack_iid_tag)) {
            *entry = (struct entry){true, field.number, NO_INDEX};
        }
    }
    entry->has_iid &= importer_was_whole(resolver->importer, &cursor);
    frames->count = entry->has_iid && has_all_frames ? depth : 0;
    if (entry->has_iid && depth == 0)
        entry->id = EMPTY_CALLSTACK;
    return true;
}

static bool resolve_callstack(const struct resolver *resolver, struct span message,
                              struct entry *entry)
{
    return read_callstack(resolver, message, &resolver->importer->frame_ids, entry) &&
           importer_callstack(resolver->importer, &entry->id);
}

static bool resolve_entry(const struct resolver *resolver, enum definition_kind kind,
                          struct span message, struct entry *entry)
{
    *entry = (struct entry){.id = NO_INDEX};
    switch (kind) {
    case DEFINED_CALLSTACK:
        return resolve_callstack(resolver, message, entry);
    case DEFINED_FRAME:
        return resolve_frame(resolver, message, entry);
    case DEFINED_MAPPING:
        return resolve_mapping(resolver, message, entry);
    case DEFINED_TASK:
    case DEFINED_EXECUTION:
    case DEFINED_COUNTER:
        return resolve_message(resolver, message, entry);
    default:
        return resolve_string(resolver, message, entry);
    }
}

static bool define(const struct resolver *resolver, enum definition_kind kind, struct span message,
                   struct entry entry)
{
    struct definitions *definitions = resolver->definitions;
    if (!entry.has_iid || id_map_get(&definitions->ids[kind], entry.iid) != NO_INDEX)
        return true;
    if (entry.id == NO_INDEX) {
        if (resolver->is_final)
            return true;
        message.data = (const uint8_t *)arena_copy(&definitions->unresolved_bytes, message);
        entry.id = UNRESOLVED + (uint32_t)definitions->unresolved.count;
        if (!message.data || !array_append(&definitions->unresolved, message))
            return false;
    }
    return id_map_set(&definitions->ids[kind], entry.iid, entry.id);
}

static bool define_all(const struct resolver *resolver, enum definition_kind kind,
                       struct cursor cursor, uint32_t field_number)
{
    for (struct span message; cursor_find(&cursor, field_number, &message);) {
        struct entry entry;
        if (!resolve_entry(resolver, kind, message, &entry) ||
            !define(resolver, kind, message, entry))
            return false;
    }
    return true;
}

/* The recorder's table of callstacks is too large for the cache. So each callstack is announced,
 * and recorded only after the next one has been read. */
static bool define_callstacks(const struct resolver *resolver, struct cursor cursor,
                              uint32_t field_number)
{
    struct importer *importer = resolver->importer;
    struct span message = {0}, next_message = {0};
    struct entry entry = {0};
    for (bool has_next = true; has_next; message = next_message) {
        struct entry next = {.id = NO_INDEX};
        index_array *frames = &importer->next_frame_ids;
        has_next = cursor_find(&cursor, field_number, &next_message);
        if (has_next && !read_callstack(resolver, next_message, frames, &next))
            return false;
        if (has_next && !cursor_at_end(&cursor))
            recorder_expect_callstack(importer->recorder, frames->items, frames->count);
        if (entry.has_iid && (!importer_callstack(importer, &entry.id) ||
                              !define(resolver, DEFINED_CALLSTACK, message, entry)))
            return false;
        index_array recorded = importer->frame_ids;
        importer->frame_ids = *frames;
        *frames = recorded;
        entry = next;
    }
    return true;
}

bool definitions_add(struct importer *importer, struct definitions *definitions,
                     struct span message)
{
    /* Android 10's entries can refer only to those before them. */
    struct resolver resolver = {importer, definitions, definitions->is_android_10};
    const uint32_t *fields = definitions->is_android_10 ? android_10_fields : interned_data_fields;

    /* Where each kind's entries begin and end, so that the kinds can be read in order. */
    struct cursor extents[DEFINITION_KINDS] = {0};
    struct cursor cursor = cursor_over(message);
    const uint8_t *start = cursor.at;
    for (struct wire_field field; cursor_field(&cursor, &field); start = cursor.at) {
        for (size_t kind = 0; kind < DEFINITION_KINDS; kind++) {
            if (field.tag == BYTES_TAG(fields[kind]))
                cursor_widen(&extents[kind], start, cursor.at);
        }
    }
    if (!definitions->is_android_10)
        importer_was_whole(importer, &cursor);

    for (enum definition_kind kind = 0; kind < DEFINITION_KINDS; kind++) {
        if (!extents[kind].at)
            continue;
        if (!definitions->ids)
            definitions->ids = calloc(DEFINITION_KINDS, sizeof *definitions->ids);
        if (!definitions->ids ||
            !(kind == DEFINED_CALLSTACK ? define_callstacks(&resolver, extents[kind], fields[kind])
                                        : define_all(&resolver, kind, extents[kind], fields[kind])))
            return false;
    }
    return true;
}

bool definitions_contradicted(struct importer *importer, struct definitions *definitions,
                              struct span message, bool *contradicted)
{
    struct resolver resolver = {importer, definitions, false};
    *contradicted = false;
    for (enum definition_kind kind = 0; definitions->ids && kind < DEFINITION_KINDS; kind++) {
        struct cursor cursor = cursor_over(message);
        for (struct span bytes; cursor_find(&cursor, interned_data_fields[kind], &bytes);) {
            struct entry entry;
            if (!resolve_entry(&resolver, kind, bytes, &entry))
                return false;
            uint32_t known = id_map_get(&definitions->ids[kind], entry.iid);
            *contradicted |= entry.has_iid && known < UNRESOLVED && known != entry.id;
        }
    }
    return true;
}

static uint32_t look_up(const struct definitions *definitions, enum definition_kind kind,
                        uint64_t iid)
{
    return definitions->ids ? id_map_get(&definitions->ids[kind], iid) : NO_INDEX;
}

uint32_t definitions_callstack(const struct definitions *definitions, uint64_t iid)
{
    uint32_t id = look_up(definitions, DEFINED_CALLSTACK, iid);
    return id < UNRESOLVED ? id : NO_INDEX;
}

bool definitions_final_callstack(struct importer *importer, struct definitions *definitions,
                                 uint64_t iid, uint32_t *id)
{
    struct resolver resolver = {importer, definitions, true};
    *id = NO_INDEX;
    return !definitions->ids ||
           find_entry(&resolver, DEFINED_CALLSTACK, iid, resolve_callstack, id);
}

struct span definitions_message(const struct importer *importer,
                                const struct definitions *definitions, enum definition_kind kind,
                                uint64_t iid)
{
    uint32_t message = look_up(definitions, kind, iid);
    return message == NO_INDEX ? (struct span){0}
                               : string_pool_span(&importer->recorder->strings, message);
}
