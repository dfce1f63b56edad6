#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/read_files.h"
#include "database/header.h"

bool input_open(struct input *input, const char *path, struct error *error)
{
    *input = (struct input){.name = "standard input", .descriptor = STDIN_FILENO};
    if (!is_standard_stream(path))
        *input = (struct input){.name = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    else if (isatty(STDIN_FILENO))
        return wrong_call(error,
                          "give the path of a trace, or pipe one in; see " PROGRAM_NAME " --help");
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return fail_errno(error, errno, "cannot open it");
    if (S_ISDIR(status.st_mode))
        return fail(error, T2P_ERROR_BAD_INPUT,
                    "it is a folder (a directory), not a trace; give the trace file inside it, "
                    "which Perfetto's scripts name raw-trace");
    input->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    input->is_database = !is_standard_stream(path) && database_header_is_present(input->descriptor);
    return read_files_add_trace(path);
}

void input_close(struct input *input)
{
    if (input->descriptor > STDIN_FILENO)
        close(input->descriptor);
    input->descriptor = -1;
}

bool input_check_has_packets(const struct input *input, struct error *error)
{
    return !input->is_database ||
           fail(error, T2P_ERROR_BAD_INPUT,
                "a database holds no packets to copy; give the trace itself");
}

ptrdiff_t input_read(void *context, void *buffer, size_t size)
{
    struct input *input = context;
    ssize_t count = read(input->descriptor, buffer, size);
    if (count <= 0)
        return count;
    input->bytes_read += (uint64_t)count;
    if (input->bytes_read <= input->size)
        progress_show("Reading: %" PRIu64 " of %" PRIu64 " MiB", input->bytes_read >> 20,
                      input->size >> 20);
    else
        progress_show("Reading: %" PRIu64 " MiB", input->bytes_read >> 20);
    return count;
}
