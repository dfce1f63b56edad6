#include "cli/read_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/input.h"
#include "lib/options.h"
#include "symbols/perf_map.h"

struct read_file {
    dev_t device;
    ino_t inode;
    enum read_as as;
};

static ARRAY(struct read_file) files;
static bool searches_symbols;

static bool add(const char *path, enum read_as as)
{
    struct stat file;
    bool exists = (is_standard_stream(path) ? fstat(STDIN_FILENO, &file) : stat(path, &file)) == 0;
    return !exists || !S_ISREG(file.st_mode) ||
           array_append(&files, (struct read_file){file.st_dev, file.st_ino, as});
}

bool read_files_add_trace(const char *path)
{
    return add(path, READ_AS_TRACE);
}

bool read_files_add(const char *path)
{
    return !path || add(path, READ_AS_OTHER);
}

bool read_files_add_options(const struct call *call, const struct t2p_options *options)
{
    searches_symbols = options_name_symbol_files(options);
    bool ok = read_files_add(options->kallsyms);
    for (size_t i = 0; ok && i < options->symbol_dir_count; i++)
        ok = read_files_add(options->symbol_dirs[i]);
    for (size_t i = 0; ok && i < options->breakpad_dir_count; i++)
        ok = read_files_add(options->breakpad_dirs[i]);
    for (size_t i = 0; ok && i < options->proguard_map_count; i++)
        ok = read_files_add(options->proguard_maps[i].path);
    for (size_t i = 0; ok && i < call->options.count; i++) {
        const struct given_option *given = &call->options.items[i];
        const char *takes = option_table[given->id].value;
        if (given->id != OPTION_OUTPUT && takes && strstr(takes, "FILE"))
            ok = read_files_add(given->value);
    }
    return ok;
}

enum read_as read_files_find(const struct stat *file)
{
    enum read_as as = NOT_READ;
    for (size_t i = 0; i < files.count; i++) {
        const struct read_file *known = &files.items[i];
        if (known->device == file->st_dev && known->inode == file->st_ino && known->as > as)
            as = known->as;
    }
    return as;
}

/* It may have a byte-order mark and blank lines before its first record. */
static bool is_breakpad(struct span head)
{
    while (head.size > 0 && head.data[0] != '\0' && strchr("\357\273\277 \t\r\n", head.data[0]))
        head = span_after(head, 1);
    return span_starts_with(head, "MODULE ");
}

/* Files with no mark of their own: a JIT's map, and the kallsyms of perf's build-id cache. */
static bool has_searched_name(const char *path)
{
    char *real = realpath(path, NULL);
    bool found = real && (is_perf_map_name(text_base_name(real)) ||
                          strcmp(text_base_name(real), "kallsyms") == 0);
    free(real);
    return found;
}

bool read_files_may_search(const char *path)
{
    uint8_t bytes[512];
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size = pread(descriptor, bytes, sizeof bytes, 0);
    close(descriptor);
    struct span head = {bytes, size > 0 ? (size_t)size : 0};
    /* A recording of Linux perf has this machine's binaries read without any option. */
    return span_starts_with(head, "\177ELF") || is_breakpad(head) ||
           (searches_symbols && span_starts_with(head, "PK\3\4")) ||
           (head.size > 0 && has_searched_name(path));
}

void read_files_free(void)
{
    free(files.items);
    memset(&files, 0, sizeof files);
}
