#include "output/folded.h"

#include "base/text.h"

/* In text_bytes. `end` is 0 until the location is first met. */
struct location_text {
    size_t start, end;
};

/* Each location is turned into text once. */
struct folded_writer {
    const struct profile *profile;
    struct location_text *texts; /* by location */
    struct buffer text_bytes;
    struct buffer lines;
};

/* The format has no escaping, so what a reader would take for syntax is replaced. */
static void defuse(uint8_t *name, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (name[i] == ';')
            name[i] = ':';
    }
    /* A space and a number at the end would be read as a second count. */
    size_t at = size;
    while (at > 0 && (name[at - 1] == '.' || (name[at - 1] >= '0' && name[at - 1] <= '9')))
        at--;
    for (; at > 0 && name[at - 1] == ' '; at--)
        name[at - 1] = '_';
    /* A line that starts with "# " is a comment to some readers. */
    if (size > 1 && name[0] == '#' && name[1] == ' ')
        name[1] = '_';
}

static void append_frame(struct buffer *out, const char *before, const char *name,
                         const char *after)
{
    size_t start = out->size;
    buffer_append_text(out, before);
    text_append_escaped(out, name);
    buffer_append_text(out, after);
    if (!out->failed)
        defuse(out->data + start, out->size - start);
    buffer_append_text(out, ";");
}

static void append_location(const struct dictionary *dictionary, const struct location *location,
                            struct buffer *out)
{
    for (uint32_t i = location->line_count; i-- > 0;) {
        uint32_t function = dictionary_lines(dictionary, location)[i].function;
        uint32_t name = dictionary_function(dictionary, function)->key.name;
        uint32_t path =
            location->mapping == NO_INDEX ? 0 : dictionary->mappings.items[location->mapping].path;
        if (name != 0)
            append_frame(out, "", dictionary_text(dictionary, name), "");
        else
            append_frame(out, "[",
                         path ? text_base_name(dictionary_text(dictionary, path)) : "unknown", "]");
    }
}

static bool append_stack(struct folded_writer *writer, struct stack stack)
{
    const struct dictionary *dictionary = writer->profile->dictionary;
    for (size_t at = 0; at < stack.depth; at++) {
        struct location_text *text = &writer->texts[stack.locations[at]];
        if (text->end == 0) {
            text->start = writer->text_bytes.size;
            append_location(dictionary, &dictionary->locations.items[stack.locations[at]],
                            &writer->text_bytes);
            text->end = writer->text_bytes.size;
        }
        if (writer->text_bytes.failed || !writer->text_bytes.data)
            return false;
        bool is_leaf = at + 1 == stack.depth; /* it drops its ';' */
        buffer_append(&writer->lines, writer->text_bytes.data + text->start,
                      text->end - text->start - is_leaf);
    }
    return true;
}

/* There are no labels, so a thread is a frame: below its process's, or else the root. */
static bool append_stack_in_thread(struct folded_writer *writer, struct stack stack,
                                   uint32_t thread)
{
    const struct profile *profile = writer->profile;
    if (profile->has_process_roots) {
        if (!append_stack(writer, (struct stack){stack.locations, 1}))
            return false;
        buffer_append_text(&writer->lines, ";");
        stack = (struct stack){stack.locations + 1, stack.depth - 1};
    }
    uint32_t label = profile->trace->threads.items[thread].label;
    append_frame(&writer->lines, "thread ", dictionary_text(profile->dictionary, label), "");
    return append_stack(writer, stack);
}

/* Several times faster than printf. */
static void append_count(struct buffer *out, uint64_t count)
{
    char text[24], *start = text + sizeof text;
    *--start = '\n';
    for (; count > 0; count /= 10)
        *--start = (char)('0' + count % 10);
    *--start = ' ';
    buffer_append(out, start, (size_t)(text + sizeof text - start));
}

bool folded_write(const struct profile *profile, const struct sink *sink, struct error *error)
{
    struct folded_writer writer = {
        .profile = profile,
        .texts = calloc(profile->dictionary->locations.count + 1, sizeof(struct location_text))};
    struct stack_scratch scratch = {0};
    bool ok = writer.texts != NULL;
    for (size_t i = 0; ok && i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        int64_t value = sample->values[profile->types.items[profile->types.shown].value];
        if (value <= 0)
            continue;
        struct stack stack;
        ok = profile_stack(profile, sample, &scratch, &stack) &&
             (profile->has_thread_labels ? append_stack_in_thread(&writer, stack, sample->thread)
                                         : append_stack(&writer, stack));
        append_count(&writer.lines, (uint64_t)value);
        ok = ok && sink_drain_if_full(sink, &writer.lines, error);
    }
    ok = ok && sink_drain(sink, &writer.lines, error);
    stack_scratch_free(&scratch);
    free(writer.texts);
    buffer_free(&writer.text_bytes);
    buffer_free(&writer.lines);
    return ok;
}
