#include "base/words.h"

struct span skip_blanks(struct span text)
{
    size_t count = 0;
    while (count < text.size && is_blank(text.data[count]))
        count++;
    return span_after(text, count);
}

struct span trim_blanks(struct span text)
{
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return skip_blanks(text);
}

struct span take_word(struct span *rest)
{
    struct span text = skip_blanks(*rest);
    size_t size = 0;
    while (size < text.size && !is_blank(text.data[size]))
        size++;
    *rest = skip_blanks(span_after(text, size));
    return (struct span){text.data, size};
}

bool take_until(struct span *rest, char separator, struct span *before)
{
    const uint8_t *found = rest->size > 0 ? memchr(rest->data, separator, rest->size) : NULL;
    if (!found)
        return false;
    *before = (struct span){rest->data, (size_t)(found - rest->data)};
    *rest = span_after(*rest, before->size + 1);
    return true;
}

/* strtoull would take a sign, a prefix and blanks, and needs a terminator. */
bool parse_number(struct span word, unsigned base, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < word.size; i++) {
        unsigned digit = word.data[i] - (unsigned)'0';
        if (digit > 9)
            digit = (uint8_t)((word.data[i] | 0x20) - 'a') + 10U;
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return word.size > 0;
}

bool drop_ending(struct span *word, const char *ending)
{
    size_t size = strlen(ending);
    if (word->size < size || memcmp(word->data + word->size - size, ending, size) != 0)
        return false;
    word->size -= size;
    return true;
}
