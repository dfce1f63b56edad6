#include "cli/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "cli/messages.h"

static bool make(struct folder *folder, mode_t mode)
{
    const char *path = buffer_text(&folder->path);
    errno = ENOMEM;
    folder->is_new = !folder->path.failed && mkdir(path, mode) == 0;
    return folder->is_new;
}

bool folder_use(struct folder *folder, const char *path, struct error *error)
{
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    buffer_append(&folder->path, path, size);
    if (make(folder, 0777))
        return true;
    int reason = errno == EEXIST ? ENOTDIR : errno;
    struct stat status;
    return (reason != ENOMEM && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           fail_errno(error, reason, "cannot make the folder %s", path);
}

/* The scripts decode our output as UTF-8, split it at white space and take the folder's word. */
static bool is_one_word(const char *path)
{
    struct buffer escaped = {0};
    text_append_escaped(&escaped, path);
    bool is_plain = span_equals(buffer_span(&escaped), span_of_text(path));
    buffer_free(&escaped);
    return is_plain && !strpbrk(path, " \t\"'");
}

static const char *temporary_folder(void)
{
    const char *path = getenv("TMPDIR");
    if (!path || !path[0])
        path = getenv("TEMP");
    if (!path || !path[0])
        return "/tmp";
    if (is_one_word(path))
        return path;
    say_warning("writing under /tmp, since scripts could not read the name of the temporary folder "
                "%s as one word; --output-dir takes any name",
                path);
    return "/tmp";
}

bool folder_make_fresh(struct folder *folder, const char *prefix, struct error *error)
{
    const char *parent = temporary_folder();
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    uint8_t random[5];
    while (platform_random(random, sizeof random)) {
        folder->path.size = 0;
        buffer_printf(&folder->path, "%s%s%s%s", parent,
                      parent[strlen(parent) - 1] == '/' ? "" : "/", prefix, stamp + strlen("20"));
        for (size_t i = 0; i < sizeof random; i++)
            buffer_printf(&folder->path, "%c", 'a' + random[i] % 26);
        if (make(folder, 0700))
            return true;
        if (errno != EEXIST)
            break;
    }
    return fail_errno(error, errno, "cannot make a folder in %s (set TMPDIR, or use --output-dir)",
                      parent);
}

static bool is_profile_name(const char *name)
{
    return TEXT_STARTS_WITH_ANY(name, "heap_dump.", "java_heap_dump.", "profile.") &&
           (fnmatch("*.[0-9]*.pb", name, 0) == 0 || fnmatch("*.[0-9]*.pb.gz", name, 0) == 0 ||
            fnmatch("*.[0-9]*.folded", name, 0) == 0);
}

bool folder_warn_of_others(struct folder *folder, const pending_files *written)
{
    DIR *listing = folder->is_new ? NULL : opendir(buffer_text(&folder->path));
    if (!listing)
        return true;
    struct string_pool names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < written->count; i++)
        ok = string_pool_intern(&names, span_of_text(text_base_name(written->items[i].path))) !=
             NO_INDEX;
    size_t own_count = string_pool_count(&names);
    for (struct dirent *entry; ok && (entry = readdir(listing));)
        ok = !is_profile_name(entry->d_name) ||
             string_pool_intern(&names, span_of_text(entry->d_name)) != NO_INDEX;
    closedir(listing);
    size_t others = string_pool_count(&names) - own_count;
    if (ok && others > 0)
        say_warning("%s also holds %zu profile%s of an earlier run, such as %s, which pprof would "
                    "add to this run's; use an empty folder, or --print-paths for this run's files",
                    buffer_text(&folder->path), others, plural(others),
                    string_pool_text(&names, (uint32_t)own_count));
    string_pool_free(&names);
    return ok;
}

void folder_free(struct folder *folder)
{
    if (folder->is_new)
        rmdir(buffer_text(&folder->path));
    buffer_free(&folder->path);
}
