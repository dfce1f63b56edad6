#include "cli/answer.h"

#include "base/text.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "lib/options.h"

enum {
    JSON_INDENTED_DEPTH = 4 /* which gives each row of a table one line */
};

bool answer_begin(struct answer *answer, const struct call *call, size_t usual_limit)
{
    *answer = (struct answer){.call = call, .limit = usual_limit};
    if (call_has(call, OPTION_JSON)) {
        answer->limit = SIZE_MAX;
        answer->json = &answer->json_state;
        *answer->json = (struct json){.out = &answer->out, .indented_depth = JSON_INDENTED_DEPTH};
        json_begin_object(answer->json, NULL);
    }
    if (call_has(call, OPTION_LIMIT)) {
        int64_t limit;
        if (!call_parse_number(OPTION_LIMIT, call_value(call, OPTION_LIMIT), 0, INT32_MAX, &limit,
                               &answer->error))
            return false;
        answer->limit = limit == 0 ? SIZE_MAX : (size_t)limit;
    }
    size_t at = 0;
    for (const char *pattern; (pattern = call_next_value(call, OPTION_SKIP, &at));) {
        if (!skip_patterns_add(&answer->skips, pattern, &answer->error))
            return false;
    }
    return true;
}

static bool note_idle_skips(struct answer *answer)
{
    bool ok = true;
    for (size_t i = 0; ok && i < answer->skips.count; i++)
        ok = answer->skips.items[i].has_matched ||
             warnings_add(&answer->warnings, "--skip '%s' matches no site, so it has no effect",
                          answer->skips.items[i].text);
    return ok;
}

static void end_json(struct answer *answer)
{
    json_begin_array(answer->json, "warnings");
    for (size_t i = 0; warnings_at(&answer->warnings, i); i++)
        json_text(answer->json, NULL, warnings_at(&answer->warnings, i));
    json_end_array(answer->json);
    json_end_object(answer->json);
}

enum exit_status answer_finish(struct answer *answer, bool ok)
{
    ok = ok && note_idle_skips(answer);
    progress_clear();
    if (!ok || !answer->shows_warnings)
        say_warnings(&answer->warnings, 0);
    if (ok && answer->json)
        end_json(answer);
    ok = ok && output_print(&answer->out, &answer->error);
    if (ok && answer->shows_unnamed_frames &&
        !options_name_symbol_files(&answer->sources[0].converter->options))
        say_note("some frames have no names; --symbols DIR gives them theirs, and `" PROGRAM_NAME
                 " info` lists the files that it needs");
    enum exit_status status = ok ? EXIT_DONE : say_error(answer->failed_file, &answer->error);

    for (size_t i = 0; i < answer->source_count; i++) {
        sites_free(&answer->sources[i].sites);
        t2p_converter_destroy(answer->sources[i].converter);
    }
    skip_patterns_free(&answer->skips);
    warnings_free(&answer->warnings);
    buffer_free(&answer->out);
    return status;
}

bool answer_adopt(struct answer *answer, struct source *source, bool ok)
{
    if (!ok) {
        answer->error = source->converter->error;
        answer->failed_file = load_blamed_file(source->converter, source->name);
    }
    bool is_named = answer->call->operands.count > 1 && source->name;
    const char *warning;
    for (size_t i = 0; (warning = warnings_at(&source->converter->warnings, i)); i++)
        ok &= warnings_add(&answer->warnings, "%s%s%s", is_named ? source->name : "",
                           is_named ? ": " : "", warning);
    return ok;
}

struct source *answer_read(struct answer *answer, const struct t2p_options *options)
{
    const char *path = call_operand(answer->call, answer->source_count);
    struct source *source = &answer->sources[answer->source_count++];
    /* A converter takes --value only for folded stacks. */
    struct t2p_options reading = *options;
    reading.value = NULL;
    source->converter = t2p_converter_create(&reading);
    bool ok = source->converter &&
              answer_adopt(answer, source, load_quietly(source->converter, path, &source->name)) &&
              sites_init(&source->sites, &source->converter->trace, &answer->skips);
    return ok ? source : NULL;
}

bool answer_select(struct answer *answer, struct source *source, int64_t dump)
{
    source->converter->filter.dump = dump;
    source->converter->filter.value = call_value(answer->call, OPTION_VALUE);
    return answer_adopt(answer, source, converter_select(source->converter));
}

void answer_line(struct answer *answer, const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    text_append_escaped(&answer->out, buffer_text(&line));
    buffer_append_text(&answer->out, "\n");
    answer->out.failed |= line.failed;
    buffer_free(&line);
}

void answer_break(struct answer *answer)
{
    if (answer->out.size > 0)
        buffer_append_text(&answer->out, "\n");
}
