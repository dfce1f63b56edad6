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

/* NULL after a failure. */
static char *hidden_name_beside(const char *path, struct error *error)
{
    uint64_t random;
    if (!platform_random(&random, sizeof random)) {
        error_record(error, T2P_ERROR_IO, errno, "cannot make up a temporary name for %s", path);
        return NULL;
    }
    struct buffer name = {0};
    buffer_append(&name, path, (size_t)(text_base_name(path) - path));
    buffer_printf(&name, ".trace_to_text-%016" PRIx64 ".tmp", random);
    if (!buffer_text(&name)[0])
        buffer_free(&name);
    return (char *)name.data;
}

/* Not mkstemp: its mode ignores the umask, which a library cannot read without changing it. */
static bool create_beside(struct pending_file *file, mode_t mode, struct error *error)
{
    char *name = hidden_name_beside(file->path, error);
    if (!name)
        return false;
    file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    file->is_open = file->descriptor >= 0;
    if (file->is_open) {
        file->temporary_path = name;
        return true;
    }
    error_record(error, T2P_ERROR_IO, errno, "cannot create %s", file->path);
    free(name);
    return false;
}

/* The new file stays private until it has the earlier one's owner and group. Only root can give it
 * to another user, and where even the group cannot be kept, no group gets the earlier one's rights.
 */
static void inherit_access(const struct pending_file *file, const struct stat *earlier)
{
    bool has_group = fchown(file->descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                     fchown(file->descriptor, (uid_t)-1, earlier->st_gid) == 0;
    fchmod(file->descriptor, (earlier->st_mode & (has_group ? 0666 : 0606)) | 0600);
}

bool pending_file_create(struct pending_file *file, const char *path, struct error *error)
{
    *file = (struct pending_file){.path = strdup(path)};
    if (!file->path)
        return false;
    struct stat earlier;
    if (lstat(path, &earlier) != 0)
        return create_beside(file, 0666, error);
    if (S_ISDIR(earlier.st_mode))
        return fail_errno(error, EISDIR, "cannot create %s", path);
    if (!S_ISREG(earlier.st_mode))
        return fail(error, T2P_ERROR_IO,
                    "will not replace %s, which is a link or a special file; choose another name, "
                    "or remove it",
                    path);
    /* Renaming over it would need no permission. */
    if (!(earlier.st_mode & 0222) || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return fail(
            error, T2P_ERROR_IO,
            "will not replace %s, which is write-protected; choose another name, or remove it",
            path);
    if (!create_beside(file, 0600, error))
        return false;
    inherit_access(file, &earlier);
    return true;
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

/* A second link keeps the earlier file under its name until the new one takes over. Where there
 * are no links, it is moved. So is another user's file: in a sticky folder such as /tmp, a link to
 * it could be made but not removed. */
static bool keep_earlier(struct pending_file *file, struct error *error)
{
    struct stat earlier;
    if (lstat(file->path, &earlier) != 0 || S_ISDIR(earlier.st_mode))
        return true;
    char *name = hidden_name_beside(file->path, error);
    if (!name)
        return false;
    if ((earlier.st_uid == geteuid() && linkat(AT_FDCWD, file->path, AT_FDCWD, name, 0) == 0) ||
        rename(file->path, name) == 0) {
        file->earlier_path = name;
        return true;
    }
    error_record(error, T2P_ERROR_IO, errno, "cannot replace %s", file->path);
    free(name);
    return false;
}

bool pending_file_commit(struct pending_file *file, struct error *error)
{
    if (!pending_file_close(file, error) || !keep_earlier(file, error))
        return false;
    if (rename(file->temporary_path, file->path) != 0) {
        error_record(error, T2P_ERROR_IO, errno, "cannot create %s", file->path);
        pending_file_undo(file);
        return false;
    }
    free(file->temporary_path);
    file->temporary_path = NULL;
    file->is_committed = true;
    return true;
}

void pending_file_undo(struct pending_file *file)
{
    if (!file->earlier_path && file->is_committed)
        unlink(file->path);
    /* If it cannot have its name back, it must at least not be removed. */
    if (file->earlier_path && rename(file->earlier_path, file->path) != 0)
        file->earlier_path[0] = '\0';
    file->is_committed = false;
}

void pending_file_free(struct pending_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    if (file->temporary_path)
        unlink(file->temporary_path);
    if (file->earlier_path)
        unlink(file->earlier_path);
    free(file->temporary_path);
    free(file->earlier_path);
    free(file->path);
    *file = (struct pending_file){0};
}

void pending_files_settle(pending_files *files, bool stay)
{
    for (size_t i = files->count; i-- > 0;) {
        if (!stay)
            pending_file_undo(&files->items[i]);
        pending_file_free(&files->items[i]);
    }
    free(files->items);
    *files = (pending_files){0};
}
