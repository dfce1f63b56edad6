#include "output/why.h"

#include "base/text.h"
#include "output/describe.h"
#include "output/root_path.h"

static void append_instances(struct buffer *out, int64_t count)
{
    buffer_printf(out, "%s instance%s", units_count(count).text, plural((uint64_t)count));
}

static void append_retained(struct buffer *out, const struct class_sizes *sizes)
{
    buffer_printf(out, " retain%s %s", sizes->instances == 1 ? "s" : "",
                  units_bytes(sizes->retained_bytes).text);
    if (sizes->retained_native_bytes > 0)
        buffer_printf(out, " and %s of native memory",
                      units_bytes(sizes->retained_native_bytes).text);
}

static void write_summary(const struct why *why, const struct why_dump *dump,
                          struct text_page *page)
{
    static const char *const loose_words[JAVA_HELD_STRONGLY] = {
        [JAVA_UNREACHABLE] = "more not held at all",
        [JAVA_HELD_WEAKLY] = "more held only weakly",
        [JAVA_HELD_SOFTLY] = "of them held only softly",
    };
    struct buffer line = {0};
    describe_choice(&line, &why->selection, dump->choice);
    text_page_break(page);
    text_page_take_line(page, &line);
    buffer_append_text(&line, dump->is_of_subclasses ? "subclasses of " : "");
    buffer_append(&line, dump->class_name.data, dump->class_name.size);
    buffer_append_text(&line, ": ");
    if (dump->alive.instances == 0) {
        buffer_append_text(&line, "no instance is alive");
    } else {
        append_instances(&line, dump->alive.instances);
        append_retained(&line, &dump->alive);
    }
    for (size_t strength = JAVA_HELD_STRONGLY; strength-- > 0;) {
        if (dump->instances_held[strength] > 0)
            buffer_printf(&line, "; %s %s", units_count(dump->instances_held[strength]).text,
                          loose_words[strength]);
    }
    if (dump->may_be_interface)
        buffer_append_text(&line, "; if it is an interface, name a class that implements it");
    if (dump->other_instances > 0)
        buffer_printf(&line, "; %s of its subclasses not counted",
                      units_count(dump->other_instances).text);
    text_page_take_line(page, &line);
}

static void write_path(const struct root_path *path, struct text_page *page)
{
    struct buffer line = {0};
    append_instances(&line, path->sizes.instances);
    if (path->strength >= JAVA_HELD_SOFTLY)
        append_retained(&line, &path->sizes);
    buffer_append_text(
        &line, path->strength == JAVA_HELD_STRONGLY ? ": "
               : path->strength == JAVA_HELD_SOFTLY ? ", held only softly, until memory runs low: "
               : path->strength == JAVA_HELD_WEAKLY ? ", held only weakly, so no leak: "
                                                    : ", not held at all, so no leak: ");
    root_path_append(&line, path);
    text_page_break(page);
    text_page_take_line(page, &line);
    if (path->strength != JAVA_UNREACHABLE)
        root_path_write_steps(page, path);
}

void why_write_text(const struct why *why, struct text_page *page)
{
    for (size_t i = 0; i < why->dumps.count; i++) {
        const struct why_dump *dump = &why->dumps.items[i];
        size_t count = dump->paths.paths.count, shown = request_rows(why->request, count);
        int64_t rest = 0;
        write_summary(why, dump, page);
        for (size_t at = 0; at < count; at++) {
            if (at < shown)
                write_path(&dump->paths.paths.items[at], page);
            else
                rest += dump->paths.paths.items[at].sizes.instances;
        }
        if (shown == count)
            continue;
        text_page_break(page);
        text_page_line(page, "(%s more path%s, with %s instance%s; --limit 0 shows all)",
                       units_count((int64_t)(count - shown)).text, plural(count - shown),
                       units_count(rest).text, plural((uint64_t)rest));
    }
}

static void write_whose_json(const struct why *why, const struct why_dump *dump, struct json *json)
{
    describe_process_json(json, why->selection.trace, dump->choice->process);
    json_integer(json, "dump", dump->choice->summary.dump);
}

static void write_dump_json(const struct why *why, const struct why_dump *dump, struct json *json)
{
    json_begin_object(json, NULL);
    write_whose_json(why, dump, json);
    json_timestamp(json, "timestamp_ns", dump->choice->summary.timestamp_ns);
    json_span(json, "class", dump->class_name);
    json_bool(json, "of_subclasses", dump->is_of_subclasses);
    json_bool(json, "may_be_interface", dump->may_be_interface);
    class_sizes_write_json(json, "instances", &dump->alive);
    json_integer(json, "held_softly", dump->instances_held[JAVA_HELD_SOFTLY]);
    json_integer(json, "held_weakly", dump->instances_held[JAVA_HELD_WEAKLY]);
    json_integer(json, "not_held", dump->instances_held[JAVA_UNREACHABLE]);
    json_integer(json, "subclass_instances_not_counted", dump->other_instances);
    json_integer(json, "path_count", (int64_t)dump->paths.paths.count);
    json_end_object(json);
}

void why_write_json(const struct why *why, struct json *json)
{
    json_begin_array(json, "dumps");
    for (size_t i = 0; i < why->dumps.count; i++)
        write_dump_json(why, &why->dumps.items[i], json);
    json_end_array(json);
    json_begin_array(json, "paths");
    for (size_t i = 0; i < why->dumps.count; i++) {
        const struct why_dump *dump = &why->dumps.items[i];
        for (size_t at = 0; at < request_rows(why->request, dump->paths.paths.count); at++) {
            const struct root_path *path = &dump->paths.paths.items[at];
            json_begin_object(json, NULL);
            write_whose_json(why, dump, json);
            class_sizes_write_json(json, "instances", &path->sizes);
            object_id_write_json(json, "example_id", path->example_id);
            root_path_write_json(json, path);
            json_end_object(json);
        }
    }
    json_end_array(json);
}
