#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/signals.h"

static bool status_of(const char *path, int standard_descriptor, struct stat *status)
{
    return (is_standard_stream(path) ? fstat(standard_descriptor, status) : stat(path, status)) ==
           0;
}

static bool is_same_file(const struct stat *target, const char *path, int standard_descriptor)
{
    struct stat other;
    return status_of(path, standard_descriptor, &other) && other.st_dev == target->st_dev &&
           other.st_ino == target->st_ino;
}

static bool is_read_by(const struct call *call, size_t input_count, const char *output_path)
{
    struct stat target;
    if (!status_of(output_path, STDOUT_FILENO, &target) || !S_ISREG(target.st_mode))
        return false;
    bool is_read = false;
    for (size_t i = 0; i < input_count; i++)
        is_read |= is_same_file(&target, call_operand(call, i), STDIN_FILENO);
    for (size_t i = 0; i < call->options.count; i++) {
        const struct given_option *given = &call->options.items[i];
        const char *equals = strchr(given->value, '=');
        if (given->id == OPTION_PROGUARD_MAP || given->id == OPTION_KALLSYMS)
            is_read |= is_same_file(&target, given->value, STDIN_FILENO) ||
                       (equals && is_same_file(&target, equals + 1, STDIN_FILENO));
    }
    return is_read;
}

static bool is_terminal(const char *path)
{
    if (is_standard_stream(path))
        return isatty(STDOUT_FILENO);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISCHR(status.st_mode))
        return false;
    int device = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    bool found = device >= 0 && isatty(device);
    if (device >= 0)
        close(device);
    return found;
}

bool output_check(const char *path, enum output_content content, const struct call *call,
                  size_t input_count, struct error *error)
{
    if (content == OUTPUT_BINARY && is_terminal(path))
        return wrong_call(error, "binary data is not written to a terminal; name a file, or "
                                 "redirect standard output");
    if (!is_standard_stream(path) && is_read_by(call, input_count, path))
        return fail(error, T2P_ERROR_IO,
                    "will not overwrite %s, which is the input; choose another output file", path);
    return true;
}

bool output_check_not_appended(const struct call *call, struct error *error)
{
    return !is_read_by(call, 1, NULL) ||
           fail(error, T2P_ERROR_IO, "the input is also the output; choose another output file");
}

bool output_names_raw_pprof(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".pb") == 0;
}

static bool open_pending(struct output *output, const char *path, struct error *error)
{
    /* A link stays a link, and its target is replaced. */
    char *target = realpath(path, NULL);
    signals_hold();
    bool ok = pending_file_create(&output->file, target ? target : path, error);
    signals_remove_on_exit(output->file.temporary_path);
    signals_release();
    free(target);
    output->sink = pending_file_sink(&output->file);
    output->sink.name = path;
    return ok;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    *output =
        (struct output){.sink = {sink_write_descriptor, &output->descriptor, "standard output"},
                        .descriptor = STDOUT_FILENO};
    struct stat target;
    bool exists = status_of(path, STDOUT_FILENO, &target);
    if (is_standard_stream(path) || (exists && is_same_file(&target, NULL, STDOUT_FILENO))) {
        progress_clear();
        return true;
    }
    if (!exists || S_ISREG(target.st_mode))
        return open_pending(output, path, error);
    /* A device or a named pipe must not be replaced. */
    output->sink.name = path;
    output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return output->descriptor >= 0 || fail_errno(error, errno, "cannot write %s", path);
}

bool output_finish(struct output *output, bool ok, struct error *error)
{
    signals_hold();
    signals_remove_on_exit(NULL);
    ok = ok && (!output->file.path || pending_file_commit(&output->file, error));
    pending_file_free(&output->file);
    signals_release();
    if (output->descriptor > STDERR_FILENO)
        close(output->descriptor);
    return ok;
}

bool output_print(struct buffer *text, struct error *error)
{
    struct output output;
    bool ok = output_open(&output, NULL, error) && sink_drain(&output.sink, text, error);
    buffer_free(text);
    return ok;
}
