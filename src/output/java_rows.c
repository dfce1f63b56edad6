#include "output/java_rows.h"

#include <inttypes.h>

#include "output/root_path.h"

void object_rows_write_text(const struct object_rows *rows, struct text_page *page)
{
    const struct class_sizes *total = &rows->retention.total;
    struct text_table text = {0};
    text_table_add_column(&text, "RETAINED", ALIGN_RIGHT);
    text_table_add_column(&text, "SHARE", ALIGN_RIGHT);
    if (total->native_bytes > 0)
        text_table_add_column(&text, "NATIVE RETAINED", ALIGN_RIGHT);
    text_table_add_column(&text, "OBJECTS", ALIGN_RIGHT);
    text_table_add_column(&text, "ID", ALIGN_LEFT);
    text_table_add_column(&text, "OBJECT", ALIGN_LEFT);
    for (size_t i = 0; i < rows->holders.count; i++) {
        const struct holder *holder = &rows->holders.items[i];
        const struct root_path *path = &rows->paths.paths.items[i];
        text_table_add(&text, units_bytes(holder->sizes.retained_bytes).text);
        text_table_add(&text, units_share(holder->sizes.retained_bytes, total->shallow_bytes).text);
        if (total->native_bytes > 0)
            text_table_add(&text, units_bytes(holder->sizes.retained_native_bytes).text);
        text_table_add(&text, units_count(holder->retained_objects).text);
        text_table_printf(&text, "0x%" PRIx64, holder->id);
        struct buffer name = {0};
        buffer_printf(&name, "%s, in ", holder->class_name);
        root_path_append_last_field(&name, path);
        text_table_add(&text, buffer_text(&name));
        page->out.failed |= name.failed;
        buffer_free(&name);
    }
    text_table_add(&text, units_bytes(total->shallow_bytes).text);
    text_table_add(&text, units_share(total->shallow_bytes, total->shallow_bytes).text);
    if (total->native_bytes > 0)
        text_table_add(&text, units_bytes(total->native_bytes).text);
    text_table_add(&text, units_count(total->instances).text);
    text_table_add(&text, "");
    text_table_add(&text, "(total)");
    text_table_finish(&text, &page->out);
}

void object_rows_write_json(const struct object_rows *rows, struct json *json)
{
    json_integer(json, "row_count", rows->retention.total.instances);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < rows->holders.count; i++) {
        const struct holder *holder = &rows->holders.items[i];
        json_begin_object(json, NULL);
        json_text(json, "function", holder->class_name);
        object_id_write_json(json, "id", holder->id);
        class_sizes_write_json(json, "live_count", &holder->sizes);
        json_integer(json, "retained_count", holder->retained_objects);
        root_path_write_member(json, "path", &rows->paths.paths.items[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

void holders_write_text(const struct java_growth *growth, const struct change *changes,
                        size_t count, struct text_page *page)
{
    struct text_table text = {0};
    for (size_t i = 0; i < count; i++) {
        const struct class_growth *class = java_growth_of(growth, changes[i].names.function);
        if (class && class->path)
            holder_table_add(page, &text, changes[i].names.function, class->path);
    }
    holder_table_finish(page, &text);
}

void holder_write_json(const struct java_growth *growth, const char *class_name, struct json *json)
{
    const struct class_growth *class = java_growth_of(growth, class_name);
    json_integer(json, "blamed_bytes", class ? class->blamed_bytes : 0);
    root_path_write_member(json, "path", class ? class->path : NULL);
}
