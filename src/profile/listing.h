/* A short list of distinct items for a message: "a, b, c and 12 more". Zeroed, it is empty. */
#ifndef PROFILE_LISTING_H
#define PROFILE_LISTING_H

#include "base/buffer.h"
#include "base/string_pool.h"

struct listing {
    struct string_pool items;
    struct buffer text;
};

void listing_free(struct listing *listing);
void listing_add(struct listing *listing, const char *format, ...) PRINTF_LIKE(2, 3);

static inline size_t listing_count(const struct listing *listing)
{
    return string_pool_count(&listing->items);
}

/* Valid until the listing changes. If memory ran out it is "", and text.failed is set. */
const char *listing_text(struct listing *listing);

#endif
