#include "analysis/root_paths.h"

#include "java/class_loaders.h"

/* "java.lang.Class<a.B>" becomes "Class<B>". */
static void append_without_packages(struct buffer *out, struct span name)
{
    size_t word = 0;
    for (size_t i = 0; i <= name.size; i++) {
        if (i == name.size || name.data[i] == '<')
            buffer_append(out, name.data + word, i - word + (i < name.size));
        if (i < name.size && (name.data[i] == '.' || name.data[i] == '<'))
            word = i + 1;
    }
}

static void append_step(struct buffer *out, const struct path_step *step)
{
    if (step->is_array && !step->field) {
        buffer_append_text(out, "[]");
        return;
    }
    buffer_append_text(out, step->is_static ? "static " : "");
    append_without_packages(out, step->class_name);
    if (step->field)
        buffer_printf(out, ".%s", step->field);
}

static bool leads_to_own_class(const struct path_step *step)
{
    return step->field && strcmp(step->field, JAVA_CLASS_FIELD) == 0;
}

void root_path_append(struct buffer *out, const struct root_path *path)
{
    enum {
        FIRST_STEPS = 3,
        LAST_STEPS = 5
    };
    /* The statics of a leaked class are not the cause; what holds its instance is. */
    size_t first = 0;
    while (first < path->step_count && !leads_to_own_class(&path->steps[first]))
        first++;
    while (first > 0 && !path->steps[first - 1].is_static)
        first--;
    if (first > 0)
        first--;
    else if (path->root_type != JAVA_NO_ROOT)
        buffer_printf(out, "%s → ", java_root_name(path->root_type));
    for (size_t i = first; i < path->step_count; i++) {
        bool skips = i + 1 == first + FIRST_STEPS && path->step_count - i > LAST_STEPS + 2;
        append_step(out, &path->steps[i]);
        if (i + 1 < path->step_count)
            buffer_append_text(out, skips || path->steps[i].steps_left_out ? " → … → " : " → ");
        if (skips)
            i = path->step_count - LAST_STEPS - 1;
    }
}

void root_path_append_last_field(struct buffer *out, const struct root_path *path)
{
    size_t end = path->step_count - 1, first = end;
    while (first > 0 && !path->steps[first].field && end - first < 3)
        first--;
    if (end == 0)
        buffer_append_text(out, java_root_name(path->root_type));
    for (size_t i = first; i < end; i++) {
        buffer_append_text(out, i > first ? " → " : "");
        append_step(out, &path->steps[i]);
    }
}
