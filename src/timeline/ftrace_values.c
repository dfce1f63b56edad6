#include "timeline/ftrace_values.h"

#include "base/decimal.h"
#include "base/text.h"
#include "timeline/recording.h"

static uint8_t *put_word(uint8_t *at, const char *word)
{
    while (*word)
        *at++ = (uint8_t)*word++;
    return at;
}

static uint8_t *put_hex(uint8_t *at, uint64_t number, unsigned width)
{
    while (width < 16 && number >> 4 * width != 0)
        width++;
    while (width-- > 0)
        *at++ = (uint8_t) "0123456789abcdef"[number >> 4 * width & 15];
    return at;
}

/* Linux 4.14 changed what the bits mean, and 4.8 moved the one for a preempted task. A trace that
 * names no kernel is from the time of 4.4. */
static uint8_t *put_task_state(uint8_t *at, uint16_t state, unsigned kernel_version)
{
    enum {
        OLD_IDLE = 0x402 /* uninterruptible, but adding no load */
    };
    bool is_old = kernel_version < KERNEL_VERSION(4, 14);
    const char *letters = is_old ? "SDTtXZxKWPN" : "SDTtXZPI";
    unsigned preempted = !is_old ? 0x100 : kernel_version < KERNEL_VERSION(4, 8) ? 0x800 : 0x1000;
    unsigned flags = state & (is_old ? 0x7ffU : 0xffU);
    if (!is_old && state >= 2 * preempted)
        return put_word(at, "?");
    if (flags == 0)
        return put_word(at, state & preempted ? "R+" : "R");
    if (flags == OLD_IDLE)
        return put_word(at, "I");
    for (; flags != 0; flags &= flags - 1) {
        *at++ = (uint8_t)letters[__builtin_ctz(flags)];
        *at++ = '|';
    }
    return at - 1;
}

uint8_t *ftrace_put_number(uint8_t *at, enum value_style style, uint64_t number,
                           unsigned kernel_version)
{
    enum {
        MINOR_BITS = 20,
        PAGE_BITS = 12
    };
    static const char *const softirqs[] = {"HI",           "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                           "BLOCK_IOPOLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    switch (style) {
    case STYLE_THREE_DIGITS:
        if (number < 1000)
            return decimal_put_padded(at, (uint32_t)number, 3);
        return decimal_put_signed(at, (int32_t)number);
    case STYLE_INT32:
        return decimal_put_signed(at, (int32_t)number);
    case STYLE_UINT32:
        return decimal_put_unsigned(at, (uint32_t)number);
    case STYLE_HEX:
        return put_hex(at, number, 1);
    case STYLE_THREE_HEX_DIGITS:
        return put_hex(at, number, 3);
    case STYLE_FOUR_HEX_DIGITS:
        return put_hex(at, number, 4);
    case STYLE_CHARACTER:
        *at = (number | 0x20) >= 'a' && (number | 0x20) <= 'z' ? (uint8_t)number : '?';
        return at + 1;
    case STYLE_TASK_STATE:
        return put_task_state(at, (uint16_t)number, kernel_version);
    case STYLE_SOFTIRQ:
        return number < COUNT_OF(softirqs) ? put_word(at, softirqs[number])
                                           : decimal_put_unsigned(at, number);
    case STYLE_HANDLED:
        return put_word(at, number ? "handled" : "unhandled");
    case STYLE_BEGIN_OR_END:
        return put_word(at, number ? "B" : "E");
    case STYLE_DEVICE:
        at = put_word(decimal_put_unsigned(at, number >> MINOR_BITS), ":");
        return decimal_put_unsigned(at, number & ((1 << MINOR_BITS) - 1));
    case STYLE_PAGE_OFFSET:
        return decimal_put_unsigned(at, number << PAGE_BITS);
    default:
        return decimal_put_unsigned(at, number);
    }
}

uint8_t *ftrace_put_escaped(uint8_t *at, struct span text, bool is_in_json,
                            struct buffer scratch[2])
{
    scratch[0].size = scratch[1].size = 0;
    buffer_append(&scratch[0], text.data, text.size);
    text_append_escaped(&scratch[1], buffer_text(&scratch[0]));
    for (size_t i = 0; i < scratch[1].size; i++) {
        uint8_t byte = scratch[1].data[i];
        if (is_in_json && (byte == '"' || byte == '\\'))
            *at++ = '\\';
        *at++ = byte;
    }
    return at;
}

uint8_t *ftrace_put_byte_list(uint8_t *at, struct span bytes)
{
    *at++ = '[';
    for (size_t i = 0; i < bytes.size; i++)
        at = put_hex(i > 0 ? put_word(at, "-") : at, bytes.data[i], 2);
    return put_word(at, "]");
}
