#include "trace/damage.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    MAX_WARNINGS = 8
};

void place_describe(struct buffer *out, const struct place *place)
{
    if (!place)
        buffer_append_text(out, "the input");
    for (; place; place = place->parent) {
        if (place->kind == PLACE_UNPACKED)
            buffer_append_text(out, "the unpacked data");
        else if (place->kind == PLACE_MEMBER)
            buffer_printf(out, "member \"%s\"", place->name);
        else
            buffer_printf(out, "the compressed packet at byte %" PRIu64, place->offset);
        if (place->parent)
            buffer_append_text(out, " of ");
    }
}

void place_describe_byte(struct buffer *out, const struct place *place, uint64_t offset)
{
    buffer_printf(out, "byte %" PRIu64, offset);
    if (place) {
        buffer_append_text(out, " of ");
        place_describe(out, place);
    }
}

bool damage_tell(struct damage_log *log, struct buffer *warning)
{
    const char *text = buffer_text(warning);
    bool ok = !warning->failed && log->sink->damage(log->sink->context, text);
    buffer_free(warning);
    return ok;
}

static bool count_as_untold(struct damage_log *log, uint64_t size)
{
    log->untold_bytes += size;
    return log->sink->damage(log->sink->context, NULL);
}

bool damage_skipped(struct damage_log *log, const struct place *place, uint64_t offset,
                    uint64_t size, const char *what)
{
    if (++log->count > MAX_WARNINGS)
        return count_as_untold(log, size);
    struct buffer warning = {0};
    buffer_printf(&warning, "skipped %" PRIu64 " byte%s at ", size, plural(size));
    place_describe_byte(&warning, place, offset);
    buffer_printf(&warning, ": %s", what);
    return damage_tell(log, &warning);
}

bool damage_cut(struct damage_log *log, const struct place *place, uint64_t offset, uint64_t size)
{
    if (log->has_told_cut)
        return true;
    log->has_told_cut = true;
    if (++log->count > MAX_WARNINGS)
        return count_as_untold(log, size);
    struct buffer warning = {0};
    buffer_append_text(&warning, "the trace is cut off at ");
    place_describe_byte(&warning, place, offset + size);
    if (size > 0)
        buffer_printf(&warning, ": skipped the last %" PRIu64 " byte%s, an unfinished packet", size,
                      plural(size));
    buffer_append_text(&warning, "; whatever was recorded later is missing");
    return damage_tell(log, &warning);
}

bool damage_finish(struct damage_log *log)
{
    if (log->count <= MAX_WARNINGS)
        return true;
    uint64_t untold = log->count - MAX_WARNINGS;
    struct buffer warning = {0};
    buffer_printf(&warning,
                  "skipped %" PRIu64 " more byte%s in %" PRIu64
                  " more damaged place%s; samples and names that were there are missing",
                  log->untold_bytes, plural(log->untold_bytes), untold, plural(untold));
    return damage_tell(log, &warning);
}
