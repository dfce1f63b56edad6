#include "symbols/apk.h"

#include <archive.h>
#include <archive_entry.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"

enum {
    FILE_BLOCK_BYTES = 4096, /* small, as most members are only glanced at */
    READ_STEP_BYTES = 1 << 20,
};

bool apk_is_likely_name(const char *path)
{
    static const char *const endings[] = {".apk", ".aab", ".aar", ".zip"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

struct archive *apk_open(const char *path)
{
    struct archive *apk = archive_read_new();
    if (apk && archive_read_support_format_zip_seekable(apk) == ARCHIVE_OK &&
        archive_read_open_filename(apk, path, FILE_BLOCK_BYTES) == ARCHIVE_OK)
        return apk;
    apk_close(apk);
    return NULL;
}

void apk_close(struct archive *apk)
{
    if (apk)
        archive_read_free(apk);
}

const char *apk_next_library(struct archive *apk)
{
    struct archive_entry *entry;
    int status;
    while ((status = archive_read_next_header(apk, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        /* Gradle names the debug data of libx.so libx.so.dbg or libx.so.sym. */
        const char *name = archive_entry_pathname(entry);
        if (name && strstr(text_base_name(name), ".so"))
            return name;
    }
    return NULL;
}

bool apk_read(struct archive *apk, size_t size, struct buffer *out)
{
    while (out->size < size) {
        size_t step = size - out->size < READ_STEP_BYTES ? size - out->size : READ_STEP_BYTES;
        uint8_t *room = buffer_room(out, step);
        la_ssize_t got = room ? archive_read_data(apk, room, step) : -1;
        if (got <= 0)
            return got == 0;
        out->size += (size_t)got;
    }
    return true;
}

bool apk_extract(const char *path, const char *member, struct buffer *out)
{
    struct archive *apk = apk_open(path);
    const char *name = NULL;
    while (apk && (name = apk_next_library(apk)) && strcmp(name, member) != 0)
        continue;
    bool ok = name && apk_read(apk, SIZE_MAX, out);
    apk_close(apk);
    return ok;
}
