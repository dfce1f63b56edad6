#include "symbols/file_walk.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/platform.h"

struct inode_key {
    uint64_t device, inode;
};

struct entry {
    const char *path;
    bool is_folder;
    struct inode_key identity;
};

/* The entries at one depth. */
struct level {
    struct file_walk *walk;
    ARRAY(struct entry) entries;
    struct arena paths;
};

static void level_free(struct level *level)
{
    free(level->entries.items);
    arena_free(&level->paths);
}

static bool warn_unreadable(struct warnings *warnings, const char *path, int errno_value)
{
    char reason[128];
    return errno_value != ENOMEM &&
           warnings_add(warnings, "cannot search %s for symbols: %s", path,
                        platform_errno_text(errno_value, reason, sizeof reason));
}

bool warn_if_missing(const char *path, struct warnings *warnings)
{
    struct stat status;
    return stat(path, &status) == 0 || warn_unreadable(warnings, path, errno);
}

/* Opening a device or a FIFO could have effects. */
static bool examine_entry(void *context, size_t index, unsigned lane, struct error *error)
{
    (void)lane, (void)error;
    struct level *level = context;
    struct entry *entry = &level->entries.items[index];
    struct file_walk *walk = level->walk;
    size_t order = walk->next_order + index;
    struct stat status;
    if (stat(entry->path, &status) != 0)
        return lstat(entry->path, &status) != 0 ||
               walk->visit(walk->context, entry->path, false, order);
    entry->is_folder = S_ISDIR(status.st_mode);
    entry->identity = (struct inode_key){status.st_dev, status.st_ino};
    return !S_ISREG(status.st_mode) ||
           walk->visit(walk->context, entry->path, status.st_size == 0, order);
}

static bool examine_level(struct level *level, struct error *error)
{
    bool ok = workers_run(level->walk->workers, level->entries.count, examine_entry, level, error);
    level->walk->next_order += level->entries.count;
    return ok;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return strcmp(a->path, b->path);
}

static bool add_entry(struct level *level, struct buffer *path, const char *folder,
                      const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return true;
    path->size = 0;
    buffer_append_text(path, folder);
    if (folder[strlen(folder) - 1] != '/')
        buffer_append_text(path, "/");
    buffer_append_text(path, name);
    const char *copy = path->failed ? NULL : arena_copy(&level->paths, buffer_span(path));
    return copy && array_append(&level->entries, (struct entry){.path = copy});
}

static bool list_folder(struct level *level, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return warn_unreadable(level->walk->warnings, folder, errno);
    size_t first = level->entries.count;
    struct buffer path = {0};
    bool ok = true;
    for (const struct dirent *item; ok && (item = readdir(listing));)
        ok = add_entry(level, &path, folder, item->d_name);
    closedir(listing);
    buffer_free(&path);
    if (level->entries.count > first)
        qsort(level->entries.items + first, level->entries.count - first, sizeof(struct entry),
              compare_entries);
    return ok;
}

/* Replaces the level by the one below it. */
static bool descend(struct level *level, struct table *entered)
{
    struct level below = {.walk = level->walk};
    bool ok = true;
    for (size_t i = 0; ok && i < level->entries.count; i++) {
        const struct entry *entry = &level->entries.items[i];
        bool is_new;
        if (entry->is_folder)
            ok = table_intern(entered, &entry->identity, &is_new) &&
                 (!is_new || list_folder(&below, entry->path));
    }
    level_free(level);
    *level = below;
    return ok;
}

bool walk_trees(struct file_walk *walk, const char *const *paths, size_t count, struct error *error)
{
    struct level level = {.walk = walk};
    struct table entered = TABLE_OF_KEYS(struct inode_key);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = warn_if_missing(paths[i], walk->warnings) &&
             array_append(&level.entries, (struct entry){.path = paths[i]});
    while (ok && level.entries.count > 0)
        ok = examine_level(&level, error) && descend(&level, &entered);
    level_free(&level);
    table_free(&entered);
    return ok;
}

bool walk_files(struct file_walk *walk, const struct string_pool *paths, struct error *error)
{
    struct level level = {.walk = walk};
    bool ok = true;
    for (uint32_t i = 0; ok && i < string_pool_count(paths); i++)
        ok = array_append(&level.entries, (struct entry){.path = string_pool_text(paths, i)});
    ok = ok && examine_level(&level, error);
    level_free(&level);
    return ok;
}
