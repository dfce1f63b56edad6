/* The verdict of `leaks`, and the worst findings of each behavior, each with a small plot. */
#ifndef REPORT_LEAK_CARDS_H
#define REPORT_LEAK_CARDS_H

#include "report/contents.h"
#include "report/names.h"

struct leak_card {
    const struct judged_heap *heap;
    const struct finding *finding; /* NULL for the heap's spread growth */
    int64_t weight;
    uint32_t dataset;
};

/* Zeroed, it is empty. */
struct leak_cards {
    const struct report_contents *contents;
    struct card_group {
        ARRAY(struct leak_card) listed;
        size_t count; /* listed or not */
    } groups[BEHAVIOR_COUNT];
};

/* Adds the sites that the cards name to their datasets' kept ones. Like the next, false if memory
 * runs out. Free the cards even then. */
bool leak_cards_choose(struct leak_cards *cards, struct report_contents *contents);

/* Writes the Leaks of page/data.js. The datasets' frames must be known by then. */
bool leak_cards_write(const struct leak_cards *cards, struct names *names, struct json *json);

void leak_cards_free(struct leak_cards *cards);

#endif
