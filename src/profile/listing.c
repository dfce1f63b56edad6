#include "profile/listing.h"

void listing_free(struct listing *listing)
{
    string_pool_free(&listing->items);
    buffer_free(&listing->text);
}

void listing_add(struct listing *listing, const char *format, ...)
{
    struct buffer *text = &listing->text;
    text->size = 0;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(text, format, arguments);
    va_end(arguments);
    text->failed = text->failed || !string_pool_copy(&listing->items, buffer_span(text));
}

const char *listing_text(struct listing *listing)
{
    enum {
        ENOUGH_BYTES = 600
    };
    struct buffer *text = &listing->text;
    text->size = 0;
    uint32_t shown = 0;
    for (; shown < listing_count(listing) && text->size < ENOUGH_BYTES; shown++)
        buffer_printf(text, "%s%s", shown > 0 ? ", " : "",
                      string_pool_text(&listing->items, shown));
    if (shown < listing_count(listing))
        buffer_printf(text, " and %zu more", listing_count(listing) - shown);
    return buffer_text(text);
}
