#include "cli/messages.h"

#include <stdatomic.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/progress.h"

static bool is_quiet;
static atomic_bool drops_errors;

static void PRINTF_LIKE(2, 0) say(const char *label, const char *format, va_list arguments)
{
    struct buffer raw = {0}, escaped = {0};
    buffer_vprintf(&raw, format, arguments);
    text_append_escaped(&escaped, buffer_text(&raw));
    const char *text = buffer_text(&escaped);
    progress_clear();
    fprintf(stderr, PROGRAM_NAME ": %s%s\n", label,
            raw.failed || escaped.failed ? "out of memory" : text);
    buffer_free(&raw);
    buffer_free(&escaped);
}

static void PRINTF_LIKE(2, 3) say_labelled(const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(label, format, arguments);
    va_end(arguments);
}

void say_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

void say_no_warnings(void)
{
    is_quiet = true;
}

void say_no_errors(void)
{
    drops_errors = true;
}

void say_hint(const char *text)
{
    if (!is_quiet)
        say_note("%s", text);
}

void say_warning(const char *format, ...)
{
    if (is_quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    say("warning: ", format, arguments);
    va_end(arguments);
}

size_t say_warnings(const struct warnings *warnings, size_t first)
{
    for (; warnings_at(warnings, first); first++)
        say_warning("%s", warnings_at(warnings, first));
    return first;
}

enum exit_status say_error(const char *file, struct error *error)
{
    bool is_wrong_call = error_settle(error) == T2P_ERROR_USAGE;
    if (drops_errors)
        return EXIT_FAILED;
    if (file && !is_wrong_call)
        say_labelled("error: ", "%s: %s", file, error->message);
    else
        say_labelled("error: ", "%s", error->message);
    return is_wrong_call ? EXIT_WRONG_CALL : EXIT_FAILED;
}
