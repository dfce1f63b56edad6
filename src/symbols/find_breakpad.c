#include "symbols/find_breakpad.h"

#include <ctype.h>
#include <dirent.h>
#include <elf.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "symbols/text_file.h"

enum {
    GUID_DIGITS = 32,
    HEAD_BYTES = 512, /* enough for the MODULE line */
};

struct module_id {
    char text[GUID_DIGITS + 2];
};

/* Breakpad's own id is the build id cut or padded to a GUID, whose first three fields are
 * little-endian, and then an age of 0. */
static struct module_id module_id_of(const char *build_id)
{
    static const uint8_t byte_order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    struct module_id id = {{0}};
    size_t size = strlen(build_id);
    if (size == GUID_DIGITS + 1) {
        memcpy(id.text, build_id, size);
        return id;
    }
    memset(id.text, '0', GUID_DIGITS + 1);
    for (size_t i = 0; i < GUID_DIGITS; i++) {
        size_t from = (size_t)byte_order[i / 2] * 2 + i % 2;
        if (from < size)
            id.text[i] = (char)toupper((unsigned char)build_id[from]);
    }
    return id;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool PRINTF_LIKE(2, 3) try_path(struct buffer *path, const char *format, ...)
{
    path->size = 0;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(path, format, arguments);
    va_end(arguments);
    return !path->failed && is_file(buffer_text(path));
}

/* For a file whose path does not tell its build. It starts "MODULE system processor id name". */
static enum symbol_search check_module(const char *path, const char *id, const char *library_name)
{
    char head[HEAD_BYTES + 1];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return SYMBOLS_FOUND;
    size_t size = fread(head, 1, HEAD_BYTES, file);
    head[size] = '\0';
    fclose(file);
    if (text_starts_with(head, ELFMAG) || text_starts_with(head, "PK\3\4"))
        return SYMBOLS_UNREADABLE;
    const char *line = strstr(head, "MODULE");
    if (!line)
        return SYMBOLS_FOUND;
    struct span rest = {(const uint8_t *)line, strcspn(line, "\r\n")}, word = {0};
    for (int i = 0; i < 4; i++)
        word = take_word(&rest);
    if (word.size == strlen(id) && strncasecmp((const char *)word.data, id, word.size) == 0)
        return SYMBOLS_FOUND;
    struct span file_name = span_of_text(text_base_name(path));
    drop_ending(&file_name, ".sym");
    return word_is(trim_blanks(rest), library_name) || word_is(file_name, library_name)
               ? SYMBOLS_OTHER_BUILD
               : SYMBOLS_NOT_FOUND;
}

static bool holds_module_folder(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    const struct dirent *entry;
    while ((entry = readdir(listing)) &&
           strspn(entry->d_name, "0123456789ABCDEF") != GUID_DIGITS + 1)
        continue;
    bool is_found = entry != NULL;
    closedir(listing);
    return is_found;
}

static bool is_named_after(const char *path, const char *build_id)
{
    const char *name = text_base_name(path);
    return text_starts_with(name, build_id) && strcmp(name + strlen(build_id), ".breakpad") == 0;
}

enum symbol_search find_breakpad(const char *place, const char *build_id, const char *library_name,
                                 struct buffer *path)
{
    struct module_id id = module_id_of(build_id);
    if (try_path(path, "%s", place))
        return is_named_after(place, build_id) ? SYMBOLS_FOUND
                                               : check_module(place, id.text, library_name);
    if (try_path(path, "%s/%s.breakpad", place, build_id) ||
        (strcmp(library_name, "..") != 0 &&
         try_path(path, "%s/%s/%s/%s.sym", place, library_name, id.text, library_name)))
        return SYMBOLS_FOUND;
    if (try_path(path, "%s/%s.sym", place, library_name))
        return check_module(buffer_text(path), id.text, library_name);
    /* A symbol store has a folder for each library, and in it one for each build. */
    try_path(path, "%s/%s", place, library_name);
    return holds_module_folder(buffer_text(path)) ? SYMBOLS_OTHER_BUILD : SYMBOLS_NOT_FOUND;
}
