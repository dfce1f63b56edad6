#include "base/temporary_file.h"

#include <errno.h>
#include <unistd.h>

#include "base/platform.h"

static bool fail_temporary(struct error *error, const char *verb)
{
    char reason[128];
    return fail(error, T2P_ERROR_IO,
                "cannot %s a file in the temporary folder: %s; free some space there, or set "
                "TMPDIR to another folder",
                verb, platform_errno_text(errno, reason, sizeof reason));
}

void temporary_file_free(struct temporary_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    *file = (struct temporary_file){0};
}

bool temporary_file_open_named(struct temporary_file *file, char path[PATH_MAX],
                               struct error *error)
{
    file->descriptor = platform_open_temporary(path, PATH_MAX);
    file->is_open = file->descriptor >= 0;
    return file->is_open || fail_temporary(error, "make");
}

bool temporary_file_append(struct temporary_file *file, struct span bytes, struct error *error)
{
    if (!file->is_open) {
        file->descriptor = platform_open_temporary(NULL, 0);
        file->is_open = file->descriptor >= 0;
        if (!file->is_open)
            return fail_temporary(error, "make");
    }
    while (bytes.size > 0) {
        ssize_t count = pwrite(file->descriptor, bytes.data, bytes.size, (off_t)file->size);
        if (count < 0 && errno != EINTR)
            return fail_temporary(error, "write");
        if (count > 0) {
            file->size += (uint64_t)count;
            bytes = span_after(bytes, (size_t)count);
        }
    }
    return true;
}

bool temporary_file_read(const struct temporary_file *file, uint64_t offset, void *out, size_t size,
                         struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(file->descriptor, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        if (count == 0)
            errno = EIO;
        if (count <= 0 && errno != EINTR)
            return fail_temporary(error, "read");
        if (count > 0)
            done += (size_t)count;
    }
    return true;
}
