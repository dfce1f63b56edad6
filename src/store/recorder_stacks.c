/* Mappings, frames and callstacks. Each gets its row when it is first seen. */
#include "store/recorder_parts.h"

bool recorder_mapping(struct recorder *recorder, const struct mapping_key *key, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&recorder->mappings, key, id, &added))
        return false;
    if (!added)
        return true;
    struct mapping row = {
        .path = recorder_text(recorder, key->path),
        .build_id = recorder_text(recorder, key->build_id),
        .start = key->start,
        .end = key->end,
        .start_offset = key->start_offset,
        .exact_offset = key->exact_offset,
        .load_bias = key->load_bias,
        .has_exact_offset = key->flags & MAPPING_HAS_EXACT_OFFSET,
        .has_file_offsets = key->flags & MAPPING_HAS_FILE_OFFSETS,
        .may_be_local = key->flags & MAPPING_MAY_BE_LOCAL,
        .identity = key->identity,
    };
    return row.path && row.build_id && recorder_insert(recorder, STORE_MAPPINGS, &row);
}

bool recorder_placeholder_mapping(struct recorder *recorder, struct span path, uint32_t *id)
{
    struct mapping_key key = {.end = UINT64_MAX};
    return recorder_string(recorder, path, &key.path) && recorder_mapping(recorder, &key, id);
}

static bool add_frame(struct recorder *recorder, const struct frame_key *key,
                      const struct frame_line *lines, size_t count, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&recorder->frames, key, id, &added))
        return false;
    if (!added)
        return true;
    struct frame row = {key->mapping, key->rel_pc, recorder_text(recorder, key->name),
                        recorder_text(recorder, EMPTY_STRING)};
    bool ok = row.name && row.deobfuscated_name &&
              store_insert_pooled(recorder->store, STORE_FRAMES, &row);
    for (size_t i = 0; ok && i < count; i++) {
        struct frame_symbol symbol = {*id, recorder_text(recorder, lines[i].function),
                                      recorder_text(recorder, lines[i].source_path), lines[i].line};
        ok = symbol.function && symbol.file &&
             store_insert_pooled(recorder->store, STORE_FRAME_SYMBOLS, &symbol);
    }
    return ok;
}

bool recorder_frame(struct recorder *recorder, const struct frame_key *key, uint32_t *id)
{
    struct frame_line line = {key->name, key->source_path, key->line};
    return add_frame(recorder, key, &line, key->source_path != EMPTY_STRING || key->line != 0, id);
}

bool recorder_inlined_frame(struct recorder *recorder, const struct frame_key *key,
                            const struct frame_line *lines, size_t count, uint32_t *id)
{
    /* The lines' bytes stand in the key where a path would, so frames differ if their lines do. */
    struct frame_key whole = {key->rel_pc, key->mapping, key->name, EMPTY_STRING, 0};
    struct span bytes = {(const uint8_t *)lines, count * sizeof *lines};
    return (count == 0 || recorder_string(recorder, bytes, &whole.source_path)) &&
           add_frame(recorder, &whole, lines, count, id);
}

void recorder_expect_callstack(const struct recorder *recorder, const uint32_t *frames,
                               size_t depth)
{
    struct digest digest = digest_of(frames, depth * sizeof *frames);
    table_prefetch(&recorder->callstacks, &digest);
}

bool recorder_callstack(struct recorder *recorder, const uint32_t *frames, size_t depth,
                        uint32_t *id)
{
    *id = NO_INDEX;
    if (depth == 0)
        return true;
    if (depth > MAX_CALLSTACK_DEPTH)
        return fail(recorder->error, T2P_ERROR_LIMIT,
                    "a callstack has a depth of %zu frames; the limit is %d", depth,
                    MAX_CALLSTACK_DEPTH);
    struct callstack row = {{(const uint8_t *)frames, depth * sizeof *frames}};
    struct digest digest = digest_of(row.frames.data, row.frames.size);
    bool added;
    return table_intern_index(&recorder->callstacks, &digest, id, &added) &&
           (!added || recorder_insert(recorder, STORE_CALLSTACKS, &row));
}
