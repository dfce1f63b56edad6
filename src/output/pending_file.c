#include "output/pending_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/text.h"

/* Not mkstemp: its mode ignores the umask, which a library cannot read without changing it. */
static bool create_beside(struct pending_file *file, mode_t mode, struct error *error)
{
    uint64_t random;
    if (!platform_random(&random, sizeof random))
        return fail_errno(error, errno, "cannot make up a temporary name for %s", file->path);
    struct buffer name = {0};
    buffer_append(&name, file->path, (size_t)(text_base_name(file->path) - file->path));
    buffer_printf(&name, ".trace_to_text-%016" PRIx64 ".tmp", random);
    file->descriptor = open(buffer_text(&name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    file->is_open = file->descriptor >= 0;
    if (file->is_open) {
        file->temporary_path = (char *)name.data;
        return true;
    }
    error_record(error, T2P_ERROR_IO, name.failed ? ENOMEM : errno, "cannot create %s", file->path);
    buffer_free(&name);
    return false;
}

bool pending_file_create(struct pending_file *file, const char *path, struct error *error)
{
    *file = (struct pending_file){.path = strdup(path)};
    if (!file->path)
        return false;
    struct stat earlier;
    if (stat(path, &earlier) != 0)
        return create_beside(file, 0666, error);
    if (S_ISDIR(earlier.st_mode))
        return fail_errno(error, EISDIR, "cannot create %s", path);
    /* A file that was kept private stays so. */
    return create_beside(file, (earlier.st_mode & 0666) | 0600, error);
}

struct sink pending_file_sink(struct pending_file *file)
{
    return (struct sink){sink_write_descriptor, &file->descriptor, file->path};
}

bool pending_file_close(struct pending_file *file, struct error *error)
{
    bool was_open = file->is_open;
    file->is_open = false;
    return !was_open || close(file->descriptor) == 0 ||
           fail_errno(error, errno, "cannot write %s", file->path);
}

bool pending_file_commit(struct pending_file *file, struct error *error)
{
    if (!pending_file_close(file, error))
        return false;
    if (rename(file->temporary_path, file->path) != 0)
        return fail_errno(error, errno, "cannot create %s", file->path);
    free(file->temporary_path);
    file->temporary_path = NULL;
    return true;
}

void pending_file_free(struct pending_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    if (file->temporary_path)
        unlink(file->temporary_path);
    free(file->temporary_path);
    free(file->path);
    *file = (struct pending_file){0};
}
