#include "output/tar.h"

#include <archive.h>
#include <archive_entry.h>

/* libarchive leaks if a write fails, so a failure is kept from it and later bytes are dropped. */
static la_ssize_t pass_on(struct archive *archive, void *context, const void *data, size_t size)
{
    (void)archive;
    struct tar *tar = context;
    tar->failed = tar->failed || !sink_write(tar->sink, (struct span){data, size}, tar->error);
    return (la_ssize_t)size;
}

/* GNU's format, because Perfetto reads its sizes past 8 GiB but not those of pax. */
bool tar_open(struct tar *tar, const struct sink *sink, int64_t time_s, struct error *error)
{
    *tar = (struct tar){archive_write_new(), sink, error, time_s, false};
    return tar->archive && archive_write_set_format_gnutar(tar->archive) == ARCHIVE_OK &&
           archive_write_set_bytes_per_block(tar->archive, 0) == ARCHIVE_OK &&
           archive_write_open(tar->archive, tar, NULL, pass_on, NULL) == ARCHIVE_OK;
}

bool tar_begin_member(struct tar *tar, const char *name, uint64_t size)
{
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return false;
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_perm(entry, 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, (time_t)tar->time_s, 0);
    bool ok = archive_write_header(tar->archive, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return ok && !tar->failed;
}

bool tar_write(struct tar *tar, struct span bytes)
{
    while (bytes.size > 0) {
        la_ssize_t written = archive_write_data(tar->archive, bytes.data, bytes.size);
        if (written <= 0)
            return false;
        bytes = (struct span){bytes.data + written, bytes.size - (size_t)written};
    }
    return !tar->failed;
}

bool tar_finish(struct tar *tar, bool ok)
{
    /* libarchive would pad a failed file out, and make it look whole. */
    tar->failed |= !ok;
    return archive_write_free(tar->archive) == ARCHIVE_OK && !tar->failed;
}
