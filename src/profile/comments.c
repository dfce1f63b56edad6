#include "profile/comments.h"

#include <inttypes.h>

struct commenter {
    const struct trace *trace;
    struct profile *profile;
    struct buffer text; /* of the next comment */
};

static void end_comment(struct commenter *commenter)
{
    struct buffer *text = &commenter->text;
    text->failed |= !profile_add_comment(commenter->profile, buffer_text(text));
    text->size = 0;
}

static void describe_dump(struct commenter *commenter, const struct choice *choice,
                          bool is_interval)
{
    const struct dump *dump = &commenter->trace->dumps.items[choice->last_dump];
    if (choice->summary.kind == T2P_KIND_HEAP) {
        buffer_printf(&commenter->text, "heap: %s", choice->summary.heap);
        if (dump->sampling_interval_bytes > 0)
            buffer_printf(&commenter->text, ", sampling interval %" PRId64 " bytes",
                          dump->sampling_interval_bytes);
        end_comment(commenter);
    }
    buffer_printf(&commenter->text, "dump: %" PRIu32 ", timestamp %" PRId64 " ns%s", dump->number,
                  dump->timestamp_ns, is_interval ? ", less the dump before it" : "");
    end_comment(commenter);
}

static void describe_event(struct commenter *commenter, const struct perf_event *event)
{
    buffer_append_text(&commenter->text, "event: ");
    perf_event_append(event, &commenter->text);
    if (!event->is_cpu_time)
        buffer_append_text(&commenter->text, "; the samples count this event, not CPU time");
    end_comment(commenter);
}

static void add_warnings(struct commenter *commenter, uint32_t first, enum t2p_kind kind)
{
    const struct trace_warning *warnings = commenter->trace->warnings.items;
    for (uint32_t i = first; i != NO_INDEX; i = warnings[i].next) {
        if (warnings[i].row.kinds & kind) {
            buffer_printf(&commenter->text, "warning: %s", warnings[i].row.text);
            end_comment(commenter);
        }
    }
}

static void describe_process(struct commenter *commenter, const struct selection *selection,
                             const struct choice *choice)
{
    buffer_append_text(&commenter->text, "process: ");
    trace_append_process(commenter->trace, choice->process, &commenter->text);
    end_comment(commenter);
    if (choice->summary.kind == T2P_KIND_PERF)
        describe_event(commenter, selection_event(selection, choice));
    else
        describe_dump(commenter, choice, selection->filter.flags & T2P_PER_INTERVAL);
    if (selection->filter.flags & T2P_DOMINATORS) {
        buffer_append_text(&commenter->text,
                           "dominator tree: a class's cumulative size is what it retains");
        end_comment(commenter);
    }
    add_warnings(commenter, commenter->trace->processes.items[choice->process].first_warning,
                 choice->summary.kind);
}

static void describe_pattern(struct commenter *commenter, const char *option, const char *pattern)
{
    if (pattern) {
        buffer_printf(&commenter->text, "%s: %s", option, pattern);
        end_comment(commenter);
    }
}

bool comments_add(const struct selection *selection, const struct choice *choice,
                  struct profile *profile)
{
    struct commenter commenter = {.trace = selection->trace, .profile = profile};
    if (choice->process != NO_INDEX)
        describe_process(&commenter, selection, choice);
    else
        describe_event(&commenter, selection_event(selection, choice));
    describe_pattern(&commenter, "focus", selection->filter.focus);
    describe_pattern(&commenter, "ignore", selection->filter.ignore);
    add_warnings(&commenter, selection->trace->first_warning, choice->summary.kind);
    bool ok = !commenter.text.failed;
    buffer_free(&commenter.text);
    return ok;
}
