#include "timeline/omissions.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    MAX_LISTED_NUMBERS = 64 /* any others are counted together, under the number 0 */
};

struct unknown_field {
    uint32_t key;
    uint64_t count;
};

/* The plural's "s" goes between the two parts. */
static const char *const descriptions[OMISSION_COUNT][2] = {
    [OMITTED_BEFORE_START] = {"ftrace event", " from before tracing started"},
    [OMITTED_BEFORE_FIRST_SWITCH] = {"compact scheduler event",
                                     " from before the CPU's running thread was known"},
    [OMITTED_MALFORMED_FTRACE] = {"malformed ftrace event", ""},
    [OMITTED_BY_TRUNCATE] = {"ftrace event", " cut off by --truncate"},
    [OMITTED_TRACK_EVENTS] = {"track event", ", which `json` shows"},
    [OMITTED_MALFORMED_TRACK_EVENT] = {"track event", " with no time, type or track of use"},
    [OMITTED_WITHOUT_STATE] = {"track event", " whose names or times were in lost packets"},
    [OMITTED_TOO_LARGE] = {"track event", " with more than 64 MiB of text"},
    [OMITTED_UNMATCHED_END] = {"slice end", " with no beginning"},
    [OMITTED_NEGATIVE_TIME] = {"event", " with a negative time"},
    [OMITTED_OTHER_MACHINE] = {"packet", " from other machines than the first"},
    [OMITTED_MEMORY_DUMP] = {"Chrome memory dump", ""},
    [OMITTED_OLD_CHROME_EVENTS] = {"event", " in Chrome's older bundles"},
};

void omissions_init(struct omissions *omissions)
{
    *omissions = (struct omissions){
        .unknown = {TABLE_OF(struct unknown_field), TABLE_OF(struct unknown_field)}};
}

void omissions_free(struct omissions *omissions)
{
    for (size_t i = 0; i < COUNT_OF(omissions->unknown); i++)
        table_free(&omissions->unknown[i]);
}

bool omit_unknown(struct omissions *omissions, enum unknown_kind kind, uint32_t field_number)
{
    struct table *table = &omissions->unknown[kind];
    if (table->count >= MAX_LISTED_NUMBERS && !table_find(table, &field_number))
        field_number = 0;
    struct unknown_field *field = table_intern(table, &field_number, NULL);
    if (field)
        field->count++;
    return field != NULL;
}

static bool warn_and_free(struct warnings *warnings, const char *start, struct buffer *list,
                          const char *end)
{
    bool ok = !list->failed &&
              (list->size == 0 || warnings_add(warnings, "%s%s%s", start, buffer_text(list), end));
    buffer_free(list);
    return ok;
}

static bool warn_of_unknown(const struct table *table, const char *start, struct warnings *warnings)
{
    struct buffer list = {0};
    for (size_t i = 0; i < table->count; i++) {
        const struct unknown_field *field = table_at(table, i);
        buffer_printf(&list, "%s%" PRIu64 " of ", i > 0 ? ", " : "", field->count);
        if (field->key == 0)
            buffer_append_text(&list, "other fields");
        else
            buffer_printf(&list, "field %" PRIu32, field->key);
    }
    return warn_and_free(warnings, start, &list, "; give Perfetto's schema with --descriptor");
}

static bool warn_of_count(struct warnings *warnings, const char *start, uint64_t count,
                          const char *noun, const char *end)
{
    return count == 0 || warnings_add(warnings, "%s %" PRIu64 " %s%s, %s", start, count, noun,
                                      plural(count), end);
}

bool omissions_warn(struct omissions *omissions, struct warnings *warnings)
{
    struct buffer list = {0};
    for (size_t i = 0; i < OMISSION_COUNT; i++) {
        uint64_t count = omissions->counts[i];
        if (count > 0)
            buffer_printf(&list, "%s%" PRIu64 " %s%s%s", list.size > 0 ? "; " : "", count,
                          descriptions[i][0], plural(count), descriptions[i][1]);
    }
    return warn_and_free(warnings, "left out: ", &list, "") &&
           warn_of_unknown(&omissions->unknown[UNKNOWN_FTRACE_EVENT],
                           "left out ftrace events of unknown kinds: ", warnings) &&
           warn_of_unknown(&omissions->unknown[UNKNOWN_ARGUMENT],
                           "left out track event arguments of unknown kinds: ", warnings) &&
           warn_of_count(warnings, "the kernel's buffer overflowed", omissions->kernel_losses,
                         "time",
                         "so ftrace events are missing; raise ftrace_config's buffer_size_kb") &&
           warn_of_count(warnings, "the recording lost packets", omissions->packet_losses, "time",
                         "so events are missing; record with larger buffers") &&
           warn_of_count(warnings, "no clock snapshot converts the time of",
                         omissions->unconverted_times, "event", "which may be out of place");
}
