#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/words.h"
#include "cli/input.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/read_files.h"
#include "cli/signals.h"

enum {
    MOST_LINKS = 40 /* Linux follows no more */
};

static pending_files written;
static bool has_failed_printing;
static _Atomic(const char *) unfinished_path;

/* The open descriptor that a path stands for, or -1. Its file must be written in place: the caller
 * holds that very file, which may be a log to append to, or have no name at all. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (is_standard_stream(path))
        return STDOUT_FILENO;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        uint64_t number;
        if (text_starts_with(path, folders[i]) &&
            parse_number(span_of_text(path + strlen(folders[i])), 10, &number) && number <= INT_MAX)
            return (int)number;
    }
    struct stat target, other;
    bool exists = stat(path, &target) == 0;
    for (int stream = STDOUT_FILENO; exists && stream <= STDERR_FILENO; stream++) {
        if ((fcntl(stream, F_GETFL) & O_ACCMODE) != O_RDONLY && fstat(stream, &other) == 0 &&
            other.st_dev == target.st_dev && other.st_ino == target.st_ino)
            return stream;
    }
    return -1;
}

bool output_check_replaceable(const char *path, struct error *error)
{
    struct stat target;
    if (stat(path, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    if (read_files_find(&target) != NOT_READ)
        return fail(error, T2P_ERROR_IO,
                    "will not overwrite %s, which is the input; choose another output file", path);
    return !read_files_may_search(path) || fail(error, T2P_ERROR_IO,
                                                "will not overwrite %s, which is a binary or a "
                                                "symbol file; choose another output file",
                                                path);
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
    for (size_t i = 0; i < input_count; i++) {
        if (!read_files_add_trace(call_operand(call, i)))
            return false;
    }
    return is_standard_stream(path) || output_check_replaceable(path, error);
}

bool output_names_raw_pprof(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".pb") == 0;
}

/* Where a shell would write: a link is followed even if its target does not exist yet. */
static bool follow_links(struct buffer *target, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 && errno != ENOENT)
        return fail_errno(error, errno, "cannot create %s", path);
    buffer_append_text(target, path);
    char link[PATH_MAX];
    ssize_t size;
    for (int left = MOST_LINKS;
         left > 0 && (size = readlink(buffer_text(target), link, sizeof link)) > 0; left--) {
        const char *text = buffer_text(target);
        target->size = link[0] == '/' ? 0 : (size_t)(text_base_name(text) - text);
        buffer_append(target, link, (size_t)size);
    }
    return !target->failed;
}

static bool open_pending(struct output *output, const char *path, struct error *error)
{
    struct buffer target = {0};
    signals_hold();
    bool ok = output_check_replaceable(path, error) && follow_links(&target, path, error) &&
              pending_file_create(&output->file, buffer_text(&target), error);
    unfinished_path = output->file.temporary_path;
    signals_release();
    buffer_free(&target);
    output->sink = pending_file_sink(&output->file);
    output->sink.name = path;
    return ok;
}

/* A reader such as `head` leaves once it has what it wants. That is worth a message only if it
 * costs the user a file. */
static int write_stream(void *descriptor, const void *data, size_t size)
{
    int status = sink_write_descriptor(descriptor, data, size);
    has_failed_printing |= status != 0 && *(const int *)descriptor == STDOUT_FILENO;
    if (status != 0 && errno == EPIPE && *(const int *)descriptor == STDOUT_FILENO &&
        written.count == 0 && !unfinished_path)
        say_no_errors();
    return status;
}

/* What was opened for us, as by a shell's `>>`, may be a file that the run reads. */
static bool check_inherited(int descriptor, bool may_append_to_trace, struct error *error)
{
    struct stat target;
    if (fstat(descriptor, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    bool appends =
        (fcntl(descriptor, F_GETFL) & O_APPEND) || lseek(descriptor, 0, SEEK_CUR) >= target.st_size;
    if (read_files_find(&target) > (may_append_to_trace && appends ? READ_AS_TRACE : NOT_READ))
        return fail(error, T2P_ERROR_IO,
                    "the input is also the output; choose another output file");
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    return !read_files_may_search(path) ||
           fail(error, T2P_ERROR_IO,
                "the output goes to a binary or a symbol file; choose another output file");
}

static bool open_output(struct output *output, const char *path, bool may_append_to_trace,
                        struct error *error)
{
    *output = (struct output){.sink = {write_stream, &output->descriptor, path},
                              .descriptor = descriptor_named(path)};
    if (output->descriptor == STDOUT_FILENO)
        output->sink.name = "standard output";
    if (output->descriptor >= 0) {
        progress_clear();
        return check_inherited(output->descriptor, may_append_to_trace, error);
    }
    struct stat target;
    if (stat(path, &target) != 0 || S_ISREG(target.st_mode))
        return open_pending(output, path, error);
    /* A device or a named pipe must not be replaced. */
    output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    output->owns_descriptor = output->descriptor >= 0;
    return output->owns_descriptor || fail_errno(error, errno, "cannot write %s", path);
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    return open_output(output, path, false, error);
}

bool output_open_for_names(struct output *output, const char *path, struct error *error)
{
    return open_output(output, path, true, error);
}

/* More inputs may have been opened since the output was. */
static bool commit(struct pending_file *file, struct error *error)
{
    if (!output_check_replaceable(file->path, error) || !array_reserve(&written, 1) ||
        !pending_file_commit(file, error))
        return false;
    written.items[written.count++] = *file;
    *file = (struct pending_file){0};
    return true;
}

bool output_finish(struct output *output, bool ok, struct error *error)
{
    signals_hold();
    unfinished_path = NULL;
    ok = ok && (!output->file.path || commit(&output->file, error));
    pending_file_free(&output->file);
    signals_release();
    if (output->owns_descriptor)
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

pending_files *output_written(void)
{
    return &written;
}

void output_settle(bool stay)
{
    signals_hold();
    pending_files_settle(&written, stay && !has_failed_printing);
    signals_release();
}

void output_abandon(void)
{
    const char *path = unfinished_path;
    if (path)
        unlink(path);
    for (size_t i = written.count; i-- > 0;)
        pending_file_undo(&written.items[i]);
}
