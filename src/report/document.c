#include "report/document.h"

static const uint8_t markup[] = {
#include "report/page/page.html.inc"
    0,
};

static const uint8_t styles[] = {
#include "report/page/controls.css.inc"
#include "report/page/explorer.css.inc"
#include "report/page/graph.css.inc"
#include "report/page/overview.css.inc"
#include "report/page/table.css.inc"
#include "report/page/theme.css.inc"
};

/* data.js goes first, since it turns on strict mode. */
static const uint8_t script[] = {
#include "report/page/data.js.inc"

#include "report/page/bands.js.inc"
#include "report/page/call_tree.js.inc"
#include "report/page/collections.js.inc"
#include "report/page/dataset_list.js.inc"
#include "report/page/dom.js.inc"
#include "report/page/findings.js.inc"
#include "report/page/flame.js.inc"
#include "report/page/flame_painter.js.inc"
#include "report/page/format.js.inc"
#include "report/page/frame_facts.js.inc"
#include "report/page/graph.js.inc"
#include "report/page/main.js.inc"
#include "report/page/overview.js.inc"
#include "report/page/root_paths.js.inc"
#include "report/page/scene.js.inc"
#include "report/page/search.js.inc"
#include "report/page/sites.js.inc"
#include "report/page/sparkline.js.inc"
#include "report/page/stacks.js.inc"
#include "report/page/table.js.inc"
#include "report/page/table_rows.js.inc"
#include "report/page/theme.js.inc"
#include "report/page/timeline.js.inc"
#include "report/page/timeline_painter.js.inc"
#include "report/page/toolbar.js.inc"
#include "report/page/view.js.inc"
};

enum {
    BLOCK_BYTES = 1 << 20
};

/* Appends the markup from `*rest` to the placeholder, and then `contents` in its stead. */
static void fill_in(struct buffer *out, const char **rest, const char *placeholder,
                    struct span contents)
{
    const char *found = strstr(*rest, placeholder);
    buffer_append(out, *rest, (size_t)(found - *rest));
    buffer_append(out, contents.data, contents.size);
    *rest = found + strlen(placeholder);
}

bool document_begin(struct document *document, struct error *error)
{
    const char *rest = (const char *)markup;
    struct buffer out = {0};
    fill_in(&out, &rest, "/* styles */", (struct span){styles, sizeof styles});
    fill_in(&out, &rest, "/* script */", (struct span){script, sizeof script});
    fill_in(&out, &rest, "</body>", span_of_text(""));
    bool ok = sink_drain(document->sink, &out, error);
    buffer_free(&out);
    return ok;
}

static void append_base64(struct buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t count = size - at < 3 ? size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        char group[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= count; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        buffer_append(out, group, sizeof group);
    }
}

static bool copy_block(const void *context, size_t block, struct buffer *out)
{
    struct span rest = span_after(buffer_span(context), block * BLOCK_BYTES);
    buffer_append(out, rest.data, rest.size < BLOCK_BYTES ? rest.size : BLOCK_BYTES);
    return true;
}

/* A failure shows in the buffer. */
static int append_to_buffer(void *buffer, const void *data, size_t size)
{
    buffer_append(buffer, data, size);
    return 0;
}

bool document_add_data(struct document *document, const char *id, const struct buffer *json,
                       struct error *error)
{
    struct buffer packed = {0}, out = {0};
    struct block_source blocks = {
        .count = json->size / BLOCK_BYTES + 1, .encode = copy_block, .context = json};
    bool ok = !json->failed &&
              block_writer_write(&document->writer, blocks, true,
                                 &(struct sink){append_to_buffer, &packed, id}, document->workers,
                                 error) &&
              !packed.failed;
    if (ok) {
        buffer_printf(&out, "<script type=\"text/plain\" id=\"%s\">", id);
        append_base64(&out, packed.data, packed.size);
        buffer_append_text(&out, "</script>\n");
        ok = sink_drain(document->sink, &out, error);
    }
    buffer_free(&packed);
    buffer_free(&out);
    return ok;
}

bool document_end(struct document *document, struct error *error)
{
    return sink_write(document->sink, span_of_text(strstr((const char *)markup, "</body>")), error);
}

void document_free(struct document *document)
{
    block_writer_free(&document->writer);
}
