#include "report/document.h"

#include <stdlib.h>
#include <zlib.h>

static const uint8_t markup[] = {
#include "report/page/page.html.inc"
    0,
};

static const uint8_t styles[] = {
#include "report/page/controls.css.inc"
#include "report/page/explorer.css.inc"
#include "report/page/overview.css.inc"
#include "report/page/theme.css.inc"
};

static const uint8_t script[] = {
#include "report/page/bands.js.inc"
#include "report/page/call_tree.js.inc"
#include "report/page/data.js.inc"
#include "report/page/dom.js.inc"
#include "report/page/findings.js.inc"
#include "report/page/flame.js.inc"
#include "report/page/flame_painter.js.inc"
#include "report/page/flame_tooltip.js.inc"
#include "report/page/format.js.inc"
#include "report/page/main.js.inc"
#include "report/page/overview.js.inc"
#include "report/page/scene.js.inc"
#include "report/page/site_table.js.inc"
#include "report/page/source_list.js.inc"
#include "report/page/sparkline.js.inc"
#include "report/page/theme.js.inc"
#include "report/page/timeline.js.inc"
#include "report/page/timeline_painter.js.inc"
#include "report/page/toolbar.js.inc"
#include "report/page/view.js.inc"
};

/* The page's own <style> and <script> elements are empty, and are filled in here. */
bool document_begin(const struct sink *sink, struct error *error)
{
    const char *page = (const char *)markup;
    const char *styles_end = strstr(page, "</style>"), *script_end = strstr(page, "</script>");
    struct buffer out = {0};
    buffer_append(&out, page, (size_t)(styles_end - page));
    buffer_append(&out, styles, sizeof styles);
    buffer_append(&out, styles_end, (size_t)(script_end - styles_end));
    buffer_append(&out, script, sizeof script);
    buffer_append(&out, script_end, (size_t)(strstr(page, "</body>") - script_end));
    bool ok = sink_drain(sink, &out, error);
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

bool document_add_data(const struct sink *sink, const char *id, const struct buffer *json,
                       struct error *error)
{
    /* On columns of numbers, higher levels take several times as long to save a few percent. */
    enum {
        LEVEL = 4
    };
    uLongf size = compressBound(json->size);
    uint8_t *packed = json->failed ? NULL : malloc(size);
    bool ok = packed && compress2(packed, &size, json->data, json->size, LEVEL) == Z_OK;
    struct buffer out = {0};
    if (ok) {
        buffer_printf(&out, "<script type=\"text/plain\" id=\"%s\">", id);
        append_base64(&out, packed, size);
        buffer_append_text(&out, "</script>\n");
        ok = sink_drain(sink, &out, error);
    }
    free(packed);
    buffer_free(&out);
    return ok;
}

bool document_end(const struct sink *sink, struct error *error)
{
    return sink_write(sink, span_of_text(strstr((const char *)markup, "</body>")), error);
}
