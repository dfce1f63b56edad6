/* Prints the values in an ftrace line. Each function returns the end of what it wrote. */
#ifndef TIMELINE_FTRACE_VALUES_H
#define TIMELINE_FTRACE_VALUES_H

#include "base/buffer.h"
#include "timeline/ftrace_layouts.h"

enum {
    FTRACE_NUMBER_ROOM = 64,
    FTRACE_ROOM_PER_BYTE = 5 /* of text: a control character becomes \\x1b */
};

uint8_t *ftrace_put_number(uint8_t *at, enum value_style style, uint64_t number,
                           unsigned kernel_version);

/* Up to its first NUL. Whatever could end the line or move a terminal's cursor is escaped, and then
 * escaped again if the line is in a JSON string. */
uint8_t *ftrace_put_escaped(uint8_t *at, struct span text, bool is_in_json,
                            struct buffer scratch[2]);

uint8_t *ftrace_put_byte_list(uint8_t *at, struct span bytes);

#endif
