#include "import/sampling.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/words.h"
#include "store/statistics.h"
#include "trace/damage.h"
#include "trace/format.h"

/* Whether the event is `base`, whatever its modifiers and PMU: "cycles:u", "cpu_core/cycles/". */
static bool event_is(struct span name, const char *base)
{
    struct span pmu;
    if (!span_starts_with(name, base))
        take_until(&name, '/', &pmu);
    size_t size = strlen(base);
    return span_starts_with(name, base) &&
           (name.size == size || strchr(":/,", name.data[size]) != NULL);
}

bool sampling_is_clock(struct span event_name)
{
    return word_is(event_name, "cpu") || event_is(event_name, "cpu-clock") ||
           event_is(event_name, "task-clock");
}

bool sampling_event(struct recorder *recorder, const struct sampled_event *event, uint32_t *id)
{
    struct span name = event->name;
    bool is_off_cpu = event_is(name, OFF_CPU_EVENT) || event_is(name, "offcpu-time");
    bool is_clock = sampling_is_clock(name);
    bool is_cycles = event_is(name, "cycles") || event_is(name, "cpu-cycles");
    struct event_key key = {.period = event->period, .frequency = event->frequency};
    if (is_off_cpu)
        key = (struct event_key){.flags = EVENT_IS_OFF_CPU};
    else if (is_clock || is_cycles || name.size == 0)
        key.flags = EVENT_IS_CPU_TIME;
    key.flags |= event->weight_is_optional ? EVENT_WEIGHT_IS_OPTIONAL : 0;
    struct span unit = event->unit;
    if (unit.size == 0 && event->has_weights)
        unit = span_of_text(is_clock || is_off_cpu ? UNIT_NANOSECONDS : UNIT_COUNT);
    return recorder_string(recorder, name, &key.name) &&
           recorder_string(recorder, unit, &key.unit) && recorder_event(recorder, &key, id);
}

bool sampling_named_frame(struct recorder *recorder, struct span name, struct span path,
                          uint64_t address, uint32_t *id)
{
    struct frame_key key = {.rel_pc = address};
    return recorder_placeholder_mapping(recorder, path, &key.mapping) &&
           recorder_string(recorder, name, &key.name) && recorder_frame(recorder, &key, id);
}

bool sampling_callstack(struct recorder *recorder, index_array *frames, uint32_t *id)
{
    uint32_t unknown;
    if (frames->count == 0 &&
        !(sampling_named_frame(recorder, span_of_text(""), span_of_text(""), 0, &unknown) &&
          array_append(frames, unknown)))
        return false;
    for (size_t leaf = 0, root = frames->count - 1; leaf < root; leaf++, root--) {
        uint32_t frame = frames->items[leaf];
        frames->items[leaf] = frames->items[root];
        frames->items[root] = frame;
    }
    return recorder_callstack(recorder, frames->items, frames->count, id);
}

bool sampling_unknown_thread(struct recorder *recorder, uint32_t *id)
{
    struct thread_key key = {.tid = UNKNOWN_TASK};
    return recorder_process(recorder, (struct process_key){.pid = UNKNOWN_TASK}, &key.process) &&
           recorder_thread(recorder, key, id);
}

struct span sampling_untagged_name(struct span name)
{
    static const char *const tags[] = {" [interp]", " [jit]", " [aot]", " [common-frame]",
                                       " [common-frame-interp]"};
    for (size_t i = 0; i < COUNT_OF(tags) && !drop_ending(&name, tags[i]); i++)
        continue;
    return name;
}

bool sampling_lost(struct recorder *recorder, uint64_t count)
{
    return count == 0 ||
           (recorder_statistic(recorder, NO_INDEX, STAT_PERF_KERNEL_RECORDS_LOST, count) &&
            recorder_warn(recorder, ABOUT_SAMPLES,
                          "%" PRIu64 " sample%s lost while recording, so busy moments count for "
                          "too little; record with a larger buffer (-m) or at a lower rate",
                          count, count == 1 ? " was" : "s were"));
}

bool sampling_cut(const struct input_file *file)
{
    stream_drain(file->stream);
    return stream_has_fault(file->stream) ||
           damage_cut(file->damage, file->place, file->stream->offset, 0);
}

bool sampling_end(const struct input_file *file, const char *magic)
{
    if (!span_starts_with(stream_peek(file->stream, strlen(magic)), magic))
        return true;
    uint64_t end = file->stream->offset;
    stream_drain(file->stream);
    return damage_skipped(
        file->damage, file->place, end, file->stream->offset - end,
        "another recording starts there; to read several files as one, put them in a "
        "tar or zip archive");
}

bool sampling_check_not_mangled(const struct input_file *file, struct recorder *recorder)
{
    if (format_mangling(stream_peek_exactly(file->stream, IMPORT_HEAD_BYTES)) != MANGLING_CRLF)
        return true;
    struct buffer what = {0};
    format_describe_mangling(&what, MANGLING_CRLF);
    sampling_refuse(file, recorder, T2P_ERROR_BAD_INPUT, "%s", buffer_text(&what));
    buffer_free(&what);
    return false;
}

bool sampling_refuse(const struct input_file *file, struct recorder *recorder,
                     enum t2p_status status, const char *format, ...)
{
    struct buffer message = {0};
    place_describe(&message, file->place);
    buffer_append_text(&message, " ");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (!message.failed)
        error_record(recorder->error, status, 0, "%s", buffer_text(&message));
    buffer_free(&message);
    return false;
}
