#include "cli/output_dir.h"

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

static bool make(struct output_dir *dir, mode_t mode)
{
    const char *path = buffer_text(&dir->path);
    errno = ENOMEM;
    dir->is_new = !dir->path.failed && mkdir(path, mode) == 0;
    return dir->is_new;
}

bool output_dir_use(struct output_dir *dir, const char *path, struct error *error)
{
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    buffer_append(&dir->path, path, size);
    if (make(dir, 0777))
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

bool output_dir_make_fresh(struct output_dir *dir, const char *prefix, struct error *error)
{
    const char *parent = temporary_folder();
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    uint8_t random[5];
    while (platform_random(random, sizeof random)) {
        dir->path.size = 0;
        buffer_printf(&dir->path, "%s%s%s%s", parent, parent[strlen(parent) - 1] == '/' ? "" : "/",
                      prefix, stamp + strlen("20"));
        for (size_t i = 0; i < sizeof random; i++)
            buffer_printf(&dir->path, "%c", 'a' + random[i] % 26);
        if (make(dir, 0700))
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

bool output_dir_warn_of_others(struct output_dir *dir, const pending_files *written)
{
    DIR *listing = dir->is_new ? NULL : opendir(buffer_text(&dir->path));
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
                    buffer_text(&dir->path), others, plural(others),
                    string_pool_text(&names, (uint32_t)own_count));
    string_pool_free(&names);
    return ok;
}

void output_dir_free(struct output_dir *dir)
{
    if (dir->is_new)
        rmdir(buffer_text(&dir->path));
    buffer_free(&dir->path);
}
