#include "symbols/java_stacks.h"

struct outline_key {
    uint32_t caller; /* a call site in outline_lines, and a frame in outline_frames */
    uint32_t position;
};

struct outline_lines {
    struct outline_key key;
    const struct source_line *lines;
    uint32_t line_count;
};

/* The frame that stands for a caller and its outline together. */
struct outline_frame {
    struct outline_key key;
    uint32_t frame;
};

bool java_stacks_add_position(struct frame_table *table, uint32_t call_site, uint32_t position,
                              const struct source_line *lines, uint32_t line_count)
{
    if (table->outline_lines.record_size == 0) {
        table->outline_lines = TABLE_OF(struct outline_lines);
        table->outline_frames = TABLE_OF(struct outline_frame);
    }
    struct outline_key key = {call_site, position};
    struct outline_lines *entry = table_intern(&table->outline_lines, &key, NULL);
    if (entry)
        *entry = (struct outline_lines){key, lines, line_count};
    return entry != NULL;
}

bool java_stacks_need_preparing(const struct frame_table *table)
{
    return table->has_made_up_frames && table->outline_lines.count > 0;
}

static bool add_outline_frame(struct frame_table *table, uint32_t caller, uint32_t position)
{
    struct named_frame frame = table->frames.items[caller];
    const struct outline_lines *found =
        table_find(&table->outline_lines, &(struct outline_key){frame.outline_call_site, position});
    if (!found)
        return true;
    bool is_new;
    struct outline_frame *entry =
        table_intern(&table->outline_frames, &(struct outline_key){caller, position}, &is_new);
    if (!entry || !is_new)
        return entry != NULL;
    entry->frame = (uint32_t)table->frames.count;
    frame.lines = found->lines;
    frame.line_count = found->line_count;
    frame.row.deobfuscated_name = found->lines[found->line_count - 1].function;
    frame.is_made_up = false;
    return array_append(&table->frames, frame);
}

/* The interpreter's own frames can stand between an outline and the method that called it, so the
 * caller is the last call site before the outline. */
bool java_stack_prepare(struct frame_table *table, const struct callstack *callstack)
{
    uint32_t caller = NO_INDEX;
    for (size_t i = 0; i < callstack_depth(callstack); i++) {
        uint32_t index = callstack_frame(callstack, i);
        uint32_t position = table->frames.items[index].outline_position;
        if (position > 0 && caller != NO_INDEX && !add_outline_frame(table, caller, position))
            return false;
        if (table->frames.items[index].row.deobfuscated_name[0] != '\0')
            caller = table->frames.items[index].outline_call_site > 0 ? index : NO_INDEX;
    }
    return true;
}

static void merge_outlines(const struct frame_table *table, uint32_t *frames, size_t depth)
{
    uint32_t *caller = NULL;
    for (size_t i = 0; i < depth; i++) {
        const struct named_frame *frame = &table->frames.items[frames[i]];
        if (frame->outline_position > 0 && caller) {
            const struct outline_frame *merged = table_find(
                &table->outline_frames, &(struct outline_key){*caller, frame->outline_position});
            if (merged)
                *caller = merged->frame;
        }
        if (frame->row.deobfuscated_name[0] != '\0')
            caller = &frames[i];
    }
}

bool java_stack_restore(const struct frame_table *table, struct callstack *callstack,
                        index_array *scratch)
{
    if (!table->has_made_up_frames)
        return true;
    size_t depth = callstack_depth(callstack), kept = 0;
    if (!array_extend_to(scratch, depth))
        return false;
    uint32_t *frames = memcpy(scratch->items, callstack->frames.data, callstack->frames.size);
    if (table->outline_frames.count > 0)
        merge_outlines(table, frames, depth);
    for (size_t i = 0; i < depth; i++)
        if (!table->frames.items[frames[i]].is_made_up)
            frames[kept++] = frames[i];
    if (kept > 0)
        callstack->frames = (struct span){(const uint8_t *)frames, kept * sizeof *frames};
    return true;
}
