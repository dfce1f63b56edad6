#include "import/perfetto/stacks.h"

#include "base/text.h"
#include "import/perfetto/state.h"

void stacks_init(struct stacks *stacks)
{
    *stacks = (struct stacks){
        .mappings = TABLE_OF_KEYS(struct mapping_key),
        .frames = TABLE_OF_KEYS(struct frame_key),
        .callstacks = TABLE_OF_KEYS(struct digest),
    };
}

void stacks_free(struct stacks *stacks)
{
    table_free(&stacks->mappings);
    table_free(&stacks->frames);
    table_free(&stacks->callstacks);
    free(stacks->frame_ids.items);
}

const char *stacks_build_id_text(struct ingest *ingest, struct span build_id)
{
    enum {
        BREAKPAD_ID_BYTES = 33
    }; /* Chrome records its module ids as text */
    if (build_id.size == BREAKPAD_ID_BYTES)
        return text_copy(&ingest->strings, build_id);
    struct buffer hex = {0};
    text_append_hex(&hex, build_id);
    const char *text = hex.failed ? NULL : string_pool_copy(&ingest->strings, buffer_span(&hex));
    buffer_free(&hex);
    return text;
}

bool stacks_add_mapping(struct ingest *ingest, const struct mapping_key *key, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&ingest->stacks.mappings, key, id, &added))
        return false;
    if (!added)
        return true;
    struct mapping row = {
        .path = ingest_text(ingest, key->path),
        .build_id = stacks_build_id_text(ingest, string_pool_span(&ingest->strings, key->build_id)),
        .start = key->start,
        .end = key->end,
        .start_offset = key->start_offset,
        .exact_offset = key->exact_offset,
        .load_bias = key->load_bias,
        .has_exact_offset = key->has_exact_offset != 0,
    };
    return row.path && row.build_id && ingest_insert(ingest, STORE_MAPPINGS, &row);
}

bool stacks_add_stand_in_mapping(struct ingest *ingest, const char *path, uint32_t *id)
{
    struct mapping_key key = {.end = UINT64_MAX};
    return ingest_string(ingest, span_of_text(path), &key.path) &&
           stacks_add_mapping(ingest, &key, id);
}

bool stacks_add_frame(struct ingest *ingest, const struct frame_key *key, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&ingest->stacks.frames, key, id, &added))
        return false;
    if (!added)
        return true;
    struct frame row = {key->mapping, key->rel_pc, ingest_text(ingest, key->name), ""};
    if (!row.name || !ingest_insert(ingest, STORE_FRAMES, &row))
        return false;
    if (key->source_path == EMPTY_STRING && key->line == 0)
        return true;
    struct frame_symbol symbol = {*id, row.name, ingest_text(ingest, key->source_path), key->line};
    return symbol.file && ingest_insert(ingest, STORE_FRAME_SYMBOLS, &symbol);
}

bool stacks_add_callstack(struct ingest *ingest, uint32_t *id)
{
    const index_array *frames = &ingest->stacks.frame_ids;
    *id = NO_INDEX;
    if (frames->count == 0)
        return true;
    if (frames->count > MAX_CALLSTACK_DEPTH)
        return fail(ingest->error, T2P_ERROR_LIMIT,
                    "a callstack has a depth of %zu frames; the limit is %d", frames->count,
                    MAX_CALLSTACK_DEPTH);
    struct callstack row = {{(const uint8_t *)frames->items, frames->count * sizeof(uint32_t)}};
    struct digest digest = digest_of(row.frames.data, row.frames.size);
    bool added;
    return table_intern_index(&ingest->stacks.callstacks, &digest, id, &added) &&
           (!added || ingest_insert(ingest, STORE_CALLSTACKS, &row));
}
