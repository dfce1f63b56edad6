#include "timeline/chrome_event.h"

#include <inttypes.h>
#include <stdio.h>

#include "output/json.h"

static void write_id(struct json *json, const struct chrome_event *event)
{
    char hex[24];
    (void)snprintf(hex, sizeof hex, "0x%" PRIx64, event->id);
    if (event->id_kind == ID_UNSCOPED) {
        json_text(json, "id", hex);
        return;
    }
    json_begin_object(json, "id2");
    json_text(json, event->id_kind == ID_LOCAL ? "local" : "global", hex);
    json_end_object(json);
}

static void write_character(struct json *json, const char *key, char character)
{
    json_span(json, key, (struct span){(uint8_t *)&character, 1});
}

/* Members are in the order of their names, and times in whole microseconds, as traceconv has it. */
void chrome_event_append(struct buffer *out, const struct chrome_event *event)
{
    buffer_append_text(out, "{\"args\":{");
    buffer_append(out, event->arguments[0].data, event->arguments[0].size);
    buffer_append(out, ",", event->arguments[0].size > 0 && event->arguments[1].size > 0);
    buffer_append(out, event->arguments[1].data, event->arguments[1].size);
    buffer_append_text(out, "}");

    struct json json = {.out = out, .depth = 1, .needs_comma = true};
    if (event->binds_to_enclosing)
        json_text(&json, "bp", "e");
    json_span(&json, "cat", event->category);
    if (event->has_duration)
        json_integer(&json, "dur", event->duration_ns / 1000);
    if (event->has_plain_id)
        json_unsigned(&json, "id", event->id);
    else if (event->id_kind != ID_NONE)
        write_id(&json, event);
    json_span(&json, "name", event->name);
    write_character(&json, "ph", event->phase);
    json_integer(&json, "pid", event->pid);
    if (event->instant_scope)
        write_character(&json, "s", event->instant_scope);
    if (event->id_scope.size > 0)
        json_span(&json, "scope", event->id_scope);
    if (event->thread_ns > 0 && event->thread_duration_ns != 0)
        json_integer(&json, "tdur", event->thread_duration_ns / 1000);
    if (event->instructions > 0)
        json_integer(&json, "ticount", event->instructions);
    json_integer(&json, "tid", event->tid);
    if (event->instructions > 0 && event->has_duration)
        json_integer(&json, "tidelta", event->instruction_delta);
    json_integer(&json, "ts", event->ns / 1000);
    if (event->thread_ns > 0)
        json_integer(&json, "tts", event->thread_ns / 1000);
    if (event->uses_async_times)
        json_integer(&json, "use_async_tts", 1);
    buffer_append_text(out, "}");
}
