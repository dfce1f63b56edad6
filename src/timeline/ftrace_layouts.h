/* The events whose lines are more than their fields as name=value. Catapult, Perfetto's UI and
 * people's scripts match these lines with patterns. */
#ifndef TIMELINE_FTRACE_LAYOUTS_H
#define TIMELINE_FTRACE_LAYOUTS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LAYOUT_MAX_STEPS = 8,
    LAYOUT_MAX_FIELD = 7
};

/* A string in place of a number is a kernel symbol, and is printed as text. */
enum value_style {
    STYLE_NONE, /* the step is only its text */
    STYLE_TEXT,
    STYLE_INT32,
    STYLE_UINT32,
    STYLE_UINT64,
    STYLE_HEX,
    STYLE_CHARACTER,
    STYLE_THREE_DIGITS,
    STYLE_THREE_HEX_DIGITS,
    STYLE_FOUR_HEX_DIGITS,
    STYLE_TASK_STATE,
    STYLE_SOFTIRQ,
    STYLE_HANDLED,
    STYLE_BEGIN_OR_END,
    STYLE_DEVICE,
    STYLE_PAGE_OFFSET,
    STYLE_LINE,     /* without its last newline */
    STYLE_BYTE_LIST /* in hex */
};

/* Text, and then the value of a field. */
struct layout_step {
    char text[32];
    uint8_t text_size;
    uint8_t field;
    uint8_t style;
    bool needs_field; /* without the field, its text is left out too */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): this order reads best in the table */
struct event_layout {
    uint32_t number;                                /* in FtraceEvent */
    const char *name;                               /* NULL if it is the field's */
    struct layout_step steps[LAYOUT_MAX_STEPS + 1]; /* up to one with no text */
};

/* NULL for an event that has none. */
const struct event_layout *ftrace_layout_of(uint32_t number);

#endif
