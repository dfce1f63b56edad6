#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/platform.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/read_files.h"
#include "database/header.h"

enum {
    LEAST_MAPPED_BYTES = 16 << 20,
    VIEW_STEP_BYTES = 2 << 20, /* the most that the kernel maps at one fault */
};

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
    /* Names that were appended to a database would never be read. */
    return input->is_database ? read_files_add(path) : read_files_add_trace(path);
}

void input_close(struct input *input)
{
    if (input->mapping)
        munmap(input->mapping, (size_t)input->size);
    input->mapping = NULL;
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

static void show_progress(const struct input *input)
{
    if (input->bytes_read <= input->size)
        progress_show("Reading: %" PRIu64 " of %" PRIu64 " MiB", input->bytes_read >> 20,
                      input->size >> 20);
    else
        progress_show("Reading: %" PRIu64 " MiB", input->bytes_read >> 20);
}

ptrdiff_t input_read(void *context, void *buffer, size_t size)
{
    struct input *input = context;
    ssize_t count = read(input->descriptor, buffer, size);
    if (count > 0) {
        input->bytes_read += (uint64_t)count;
        show_progress(input);
    }
    return count;
}

static struct span view_mapping(void *context, uint64_t offset, size_t wanted)
{
    struct input *input = context;
    size_t passed = (size_t)offset / VIEW_STEP_BYTES * VIEW_STEP_BYTES;
    if (passed > input->released_bytes)
        platform_release_pages(input->mapping + input->released_bytes,
                               passed - input->released_bytes);
    input->released_bytes = passed;
    input->bytes_read = offset;
    show_progress(input);
    size_t left = (size_t)(input->size - offset);
    size_t size = wanted < VIEW_STEP_BYTES / 4 ? VIEW_STEP_BYTES / 4 : wanted;
    return (struct span){input->mapping + offset, size < left ? size : left};
}

struct byte_input input_bytes(struct input *input)
{
    if (input->size >= LEAST_MAPPED_BYTES && input->size <= PTRDIFF_MAX &&
        lseek(input->descriptor, 0, SEEK_CUR) == 0) {
        void *mapping =
            mmap(NULL, (size_t)input->size, PROT_READ, MAP_SHARED, input->descriptor, 0);
        input->mapping = mapping == MAP_FAILED ? NULL : mapping;
    }
    if (input->mapping)
        posix_madvise(input->mapping, (size_t)input->size, POSIX_MADV_SEQUENTIAL);
    return (struct byte_input){input_read, input, input->mapping ? view_mapping : NULL};
}
