#include "output/text_page.h"

#include "base/text.h"

void text_page_take_line(struct text_page *page, struct buffer *line)
{
    text_append_escaped(&page->out, buffer_text(line));
    buffer_append_text(&page->out, "\n");
    page->out.failed |= line->failed;
    buffer_free(line);
}

void text_page_line(struct text_page *page, const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    text_page_take_line(page, &line);
}

void text_page_break(struct text_page *page)
{
    if (page->out.size > 0)
        buffer_append_text(&page->out, "\n");
}
