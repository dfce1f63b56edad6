#include "output/root_path.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"

static const char *const strength_words[] = {
    [JAVA_UNREACHABLE] = "not at all",
    [JAVA_HELD_WEAKLY] = "weakly",
    [JAVA_HELD_SOFTLY] = "softly",
    [JAVA_HELD_STRONGLY] = "strongly",
};

void root_path_write_json(struct json *json, const struct root_path *path)
{
    struct buffer holder = {0};
    root_path_append(&holder, path);
    bool has_root = path->root_type != JAVA_NO_ROOT;
    json_text(json, "held", strength_words[path->strength]);
    json_text(json, "root", has_root ? java_root_name(path->root_type) : NULL);
    json_text(json, "holder", has_root ? buffer_text(&holder) : NULL);
    json->out->failed |= holder.failed;
    buffer_free(&holder);
    json_begin_array(json, "steps");
    for (size_t i = 0; i < path->step_count; i++) {
        const struct path_step *step = &path->steps[i];
        json_begin_object(json, NULL);
        json_span(json, "class", step->class_name);
        json_text(json, "field", step->field);
        json_bool(json, "static", step->is_static);
        json_integer(json, "repeats", step->repeats);
        json_integer(json, "steps_left_out", step->steps_left_out);
        json_end_object(json);
    }
    json_end_array(json);
}

void root_path_write_member(struct json *json, const char *key, const struct root_path *path)
{
    if (!path) {
        json_null(json, key);
        return;
    }
    json_begin_object(json, key);
    root_path_write_json(json, path);
    json_end_object(json);
}

void class_sizes_write_json(struct json *json, const char *count_key,
                            const struct class_sizes *sizes)
{
    json_integer(json, count_key, sizes->instances);
    json_integer(json, "live_bytes", sizes->shallow_bytes);
    json_integer(json, "retained_bytes", sizes->retained_bytes);
    json_integer(json, "native_bytes", sizes->native_bytes);
    json_integer(json, "retained_native_bytes", sizes->retained_native_bytes);
}

void object_id_write_json(struct json *json, const char *key, uint64_t id)
{
    char text[sizeof "0x" + 16];
    snprintf(text, sizeof text, "0x%" PRIx64, id);
    json_text(json, key, text);
}

void holder_table_add(struct text_page *page, struct text_table *table, const char *class_name,
                      const struct root_path *path)
{
    if (table->columns.count == 0) {
        text_table_add_column(table, "CLASS", ALIGN_LEFT);
        text_table_add_column(table, "WHAT WAS ADDED IS HELD BY", ALIGN_LEFT);
    }
    text_table_add(table, class_name);
    struct buffer text = {0};
    root_path_append(&text, path);
    text_table_add(table, buffer_text(&text));
    page->out.failed |= text.failed;
    buffer_free(&text);
}

void holder_table_finish(struct text_page *page, struct text_table *table)
{
    if (table->columns.count > 0)
        text_page_break(page);
    text_table_finish(table, &page->out);
}

void path_step_append(struct buffer *out, const struct path_step *step)
{
    buffer_append_text(out, step->is_static ? "static " : "");
    buffer_append(out, step->class_name.data, step->class_name.size);
    if (step->field)
        buffer_printf(out, ".%s", step->field);
    if (step->repeats > 1)
        buffer_printf(out, " (up to %s links)", units_count(step->repeats).text);
    if (step->strength != JAVA_HELD_STRONGLY)
        buffer_printf(out, " (%s)", step->strength == JAVA_HELD_SOFTLY ? "soft" : "weak");
}

void root_path_write_steps(struct text_page *page, const struct root_path *path)
{
    text_page_line(page, "    %s", java_root_name(path->root_type));
    for (size_t i = 0; i < path->step_count; i++) {
        const struct path_step *step = &path->steps[i];
        struct buffer line = {0};
        buffer_append_text(&line, "    → ");
        path_step_append(&line, step);
        text_page_take_line(page, &line);
        if (step->steps_left_out > 0)
            text_page_line(page, "    → (%s more)", units_count(step->steps_left_out).text);
    }
}
