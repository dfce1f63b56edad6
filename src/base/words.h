/* Splits a line of text into words and numbers. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include "base/span.h"

static inline bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

struct span skip_blanks(struct span text);
struct span trim_blanks(struct span text);

/* Takes the first word off `rest`, with the blanks around it. Empty if there is none. */
struct span take_word(struct span *rest);

/* Takes what precedes the first `separator` off `rest`, and the separator too. False, with
 * `rest` unchanged, if there is none. */
bool take_until(struct span *rest, char separator, struct span *before);

/* False unless the word is all digits of the base, 10 or 16, and fits. */
bool parse_number(struct span word, unsigned base, uint64_t *value);

static inline bool word_is(struct span word, const char *text)
{
    return span_equals(word, span_of_text(text));
}

/* Shortens the word by `ending`, if it has it. */
bool drop_ending(struct span *word, const char *ending);

#endif
