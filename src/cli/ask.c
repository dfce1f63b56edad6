#include "cli/ask.h"

#include "cli/input.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/progress.h"

static bool read_flags(struct t2p_question *question, const struct call *call, struct error *error)
{
    static const uint32_t flags[OPTION_COUNT] = {[OPTION_TREE] = T2P_TREE,
                                                 [OPTION_HIDE_RUNTIME] = T2P_HIDE_RUNTIME,
                                                 [OPTION_NORMALIZE] = T2P_NORMALIZE};
    question->flags = call_has(call, OPTION_JSON) ? T2P_AS_JSON : T2P_AS_TABLES;
    for (size_t i = 0; i < call->options.count; i++)
        question->flags |= flags[call->options.items[i].id];
    size_t is_total;
    if (!call_choice(call, OPTION_SORT, (const char *[]){"self", "total", NULL}, &is_total, error))
        return false;
    question->flags |= is_total ? T2P_SORT_TOTAL : 0;
    return true;
}

/* The option's 0 is the question's SIZE_MAX. */
static bool read_row_count(const struct call *call, enum option_id id, size_t *count,
                           struct error *error)
{
    int64_t number;
    if (!call_has(call, id))
        return true;
    if (!call_parse_number(id, call_value(call, id), 0, INT32_MAX, &number, error))
        return false;
    *count = number == 0 ? SIZE_MAX : (size_t)number;
    return true;
}

static bool create_converters(struct inquiry *inquiry, const struct call *call, size_t first_trace,
                              struct error *error)
{
    bool has_two = call->operands.count > first_trace + 1;
    inquiry->path = call_operand(call, first_trace + has_two);
    inquiry->converter = t2p_converter_create(&inquiry->options);
    if (!has_two)
        return inquiry->converter != NULL;
    inquiry->before_path = call_operand(call, first_trace);
    if (is_standard_stream(inquiry->before_path) && is_standard_stream(inquiry->path))
        return wrong_call(error, "only one of the traces can be standard input");
    inquiry->question.before = t2p_converter_create(&inquiry->options);
    return inquiry->converter && inquiry->question.before;
}

bool inquiry_begin(struct inquiry *inquiry, const char *command, const struct call *call,
                   const struct t2p_options *options, size_t first_trace, struct error *error)
{
    inquiry->options = *options;
    inquiry->options.flags |= T2P_QUESTIONS_ONLY;
    size_t at = 0;
    for (const char *pattern; (pattern = call_next_value(call, OPTION_SKIP, &at));) {
        if (!array_append(&inquiry->skips, pattern))
            return false;
    }
    struct t2p_question *question = &inquiry->question;
    *question = (struct t2p_question){
        .struct_size = sizeof *question,
        .command = command,
        .fail_above = call_value(call, OPTION_FAIL_ABOVE),
        .skips = inquiry->skips.items,
        .skip_count = inquiry->skips.count,
        .by = call_value(call, OPTION_BY),
        .callers = call_value(call, OPTION_CALLERS),
    };
    return read_flags(question, call, error) &&
           read_row_count(call, OPTION_LIMIT, &question->limit, error) &&
           read_row_count(call, OPTION_STACKS, &question->stacks, error) &&
           settings_read_dump(call, OPTION_BASE, &question->base, error) &&
           create_converters(inquiry, call, first_trace, error);
}

void inquiry_free(struct inquiry *inquiry)
{
    parsed_question_free(&inquiry->parsed);
    t2p_converter_destroy(inquiry->converter);
    t2p_converter_destroy(inquiry->question.before);
    free(inquiry->skips.items);
}

/* The answer has the warnings of a trace that could be read. */
static enum exit_status read_trace(struct t2p_converter *converter, const char *path,
                                   const char **name)
{
    if (load_quietly(converter, path, name))
        return EXIT_DONE;
    say_warnings(&converter->warnings, 0);
    return say_error(load_blamed_file(converter, *name), &converter->error);
}

enum exit_status inquiry_load(struct inquiry *inquiry)
{
    struct t2p_question *question = &inquiry->question;
    struct warnings said_later = {0};
    struct error error = {0};
    bool ok = question_parse(&inquiry->parsed, inquiry->converter, question, &said_later, &error);
    warnings_free(&said_later);
    if (!ok)
        return say_error(NULL, &error);
    enum exit_status status = question->before ? read_trace(question->before, inquiry->before_path,
                                                            &question->before_name)
                                               : EXIT_DONE;
    if (status == EXIT_DONE)
        status = read_trace(inquiry->converter, inquiry->path, &question->after_name);
    inquiry->parsed.request.trace_names[0] = question->before_name;
    inquiry->parsed.request.trace_names[1] = question->after_name;
    return status;
}

static enum exit_status say_verdict(const struct t2p_answer *answer)
{
    struct error error = {0};
    if (answer->verdict == T2P_UNDECIDED) {
        error_record(&error, T2P_ERROR_NO_PROFILE, 0, "cannot tell: %s", answer->reason);
        return say_error(NULL, &error);
    }
    if (answer->verdict != T2P_TRIPPED)
        return EXIT_DONE;
    say_note("%s", answer->reason);
    return EXIT_GATE_TRIPPED;
}

enum exit_status inquiry_print(const struct inquiry *inquiry, const struct t2p_answer *answer)
{
    const struct t2p_question *question = &inquiry->question;
    struct error error = {0};
    progress_clear();
    if (!answer)
        return say_error(NULL, &error);
    bool has_health_section = answer->status == T2P_OK && (question->flags & T2P_AS_TABLES) &&
                              strcmp(question->command, "info") == 0;
    for (size_t i = 0; !has_health_section && i < answer->warning_count; i++)
        say_warning("%s", answer->warnings[i]);
    if (answer->status != T2P_OK) {
        error_record(&error, answer->status, 0, "%s", answer->reason);
        /* With two traces, the reason says which one it is about. */
        return say_error(question->before || answer->status != T2P_ERROR_NO_PROFILE
                             ? NULL
                             : question->after_name,
                         &error);
    }
    struct output output;
    if (!output_open(&output, NULL, &error) ||
        !sink_write(&output.sink, span_of_text(answer->text), &error)) {
        enum exit_status failed = say_error(NULL, &error), of_gate = say_verdict(answer);
        return of_gate == EXIT_DONE ? failed : of_gate;
    }
    if (answer->hint[0])
        say_hint(answer->hint);
    return say_verdict(answer);
}

enum exit_status inquiry_run(struct inquiry *inquiry)
{
    enum exit_status status = inquiry_load(inquiry);
    if (status != EXIT_DONE)
        return status;
    struct t2p_answer *answer = t2p_converter_ask(inquiry->converter, &inquiry->question);
    status = inquiry_print(inquiry, answer);
    t2p_answer_destroy(answer);
    return status;
}

enum exit_status ask_and_print(const struct call *call, const struct t2p_options *options)
{
    struct inquiry inquiry = {0};
    struct error error = {0};
    enum exit_status status = inquiry_begin(&inquiry, call->command_name, call, options, 0, &error)
                                  ? inquiry_run(&inquiry)
                                  : say_error(NULL, &error);
    inquiry_free(&inquiry);
    return status;
}
