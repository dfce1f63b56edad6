#include "timeline/chrome_metadata.h"

#include "timeline/event_arguments.h"
#include "timeline/json_check.h"

static bool add_metadata(struct recording *recording, struct span bytes)
{
    struct track_recording *track = &recording->track;
    timeline_ChromeMetadata entry = {0};
    if (!wire_decode(bytes, timeline_ChromeMetadata_fields, &entry) || !entry.name.data ||
        string_pool_find(&track->metadata_names, entry.name) != NO_INDEX)
        return true;
    struct json json = {
        .out = &track->metadata, .depth = 1, .needs_comma = track->metadata.size > 0};
    const char *key = event_arguments_key(recording, entry.name);
    if (entry.has_bool_value)
        json_bool(&json, key, entry.bool_value);
    else if (entry.has_int_value)
        json_integer(&json, key, entry.int_value);
    else if (entry.json_value.data)
        json_foreign_value(&json, key, entry.json_value);
    else
        json_span(&json, key, entry.string_value);
    return string_pool_intern(&track->metadata_names, entry.name) != NO_INDEX &&
           !track->metadata.failed && !track->key.failed;
}

bool chrome_metadata_add(struct recording *recording, struct span bundle)
{
    bool ok = true;
    struct cursor cursor = cursor_over(bundle);
    for (struct wire_field field; ok && cursor_field(&cursor, &field);)
        ok = field.tag == BYTES_TAG(timeline_ChromeEventBundle_metadata_tag)
                 ? add_metadata(recording, field.bytes)
                 : omit(&recording->omissions, OMITTED_OLD_CHROME_EVENTS);
    return ok;
}
