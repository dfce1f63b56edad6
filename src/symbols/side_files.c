#include "symbols/side_files.h"

#include "base/text.h"

void side_files_free(struct side_files *files)
{
    free(files->paths.items);
    arena_free(&files->text);
    *files = (struct side_files){0};
}

bool side_files_add(struct side_files *files, const char *path)
{
    const char *copy = arena_copy(&files->text, span_of_text(path));
    return copy && array_append(&files->paths, copy);
}

static int compare_paths(const void *left, const void *right)
{
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = strcmp(text_base_name(a), text_base_name(b));
    return order != 0 ? order : strcmp(a, b);
}

void side_files_sort(struct side_files *files)
{
    array_sort(&files->paths, compare_paths);
}

size_t side_files_named(const struct side_files *files, const char *path, const char *const **found)
{
    const char *name = text_base_name(path);
    size_t first = 0, end = files->paths.count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(text_base_name(files->paths.items[middle]), name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < files->paths.count && strcmp(text_base_name(files->paths.items[end]), name) == 0)
        end++;
    *found = end > first ? files->paths.items + first : NULL;
    return end - first;
}
