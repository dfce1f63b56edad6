/* Takes out of callstacks the frames that R8 made up. A synthesized method, such as a bridge, is
 * left out. So is an outline, which is code that R8 moved out of several methods; its line then
 * tells which of its caller's lines was running. */
#ifndef SYMBOLS_JAVA_STACKS_H
#define SYMBOLS_JAVA_STACKS_H

#include "symbols/frame_table.h"

/* Records the lines of a call site while its outline is at `position`. False if memory runs out. */
bool java_stacks_add_position(struct frame_table *table, uint32_t call_site, uint32_t position,
                              const struct source_line *lines, uint32_t line_count);

/* Whether each callstack must be shown to java_stack_prepare. */
bool java_stacks_need_preparing(const struct frame_table *table);

/* Adds to the table the frames that the restored callstack needs. False if memory runs out. */
bool java_stack_prepare(struct frame_table *table, const struct callstack *callstack);

/* Makes the callstack what the source would give, which is never empty and never deeper. Its
 * frames can then lie in `scratch`. False if memory runs out. */
bool java_stack_restore(const struct frame_table *table, struct callstack *callstack,
                        index_array *scratch);

#endif
