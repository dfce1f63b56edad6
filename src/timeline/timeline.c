#include "timeline/timeline.h"

#include "timeline/chrome_json.h"
#include "timeline/packet_text.h"
#include "timeline/systrace.h"

static bool write_systrace(struct recording *recording, struct error *error)
{
    const struct timeline_job *job = recording->job;
    bool compresses = job->mode == TIMELINE_CTRACE;
    if (recording->ftrace.events.count == 0 &&
        !warnings_add(job->warnings, "the trace holds no ftrace events, so there is only a header; "
                                     "`json` shows track events, and `info` what a trace holds"))
        return false;
    return (!compresses || sink_write(job->sink, span_of_text("TRACE:\n"), error)) &&
           systrace_write(recording, compresses ? SYSTRACE_COMPRESSED : SYSTRACE_PLAIN, error);
}

bool timeline_convert(struct timeline_job *job, struct error *error)
{
    if (job->mode == TIMELINE_TEXT)
        return packet_text_write(job, error);
    struct recording *recording = malloc(sizeof *recording);
    if (!recording)
        return false;
    recording_init(recording, job, error);
    bool ok = recording_read(recording) &&
              (job->mode == TIMELINE_JSON ? chrome_json_write(recording, error)
                                          : write_systrace(recording, error)) &&
              omissions_warn(&recording->omissions, job->warnings);
    recording_free(recording);
    free(recording);
    return ok;
}
