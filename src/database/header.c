#include "database/header.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "database/database.h"

/* Offsets from SQLite's "Database File Format", section 1.3. Numbers are big-endian. */
enum {
    AT_PAGE_SIZE = 16,
    AT_PAGE_COUNT = 28,
    AT_USER_VERSION = 60,
    AT_APPLICATION_ID = 68,
    HEADER_BYTES = 100,
};

static const char magic[] = "SQLite format 3";

bool database_header_is_present(int descriptor)
{
    char start[sizeof magic];
    return pread(descriptor, start, sizeof start, 0) == sizeof start &&
           memcmp(start, magic, sizeof magic) == 0;
}

static uint32_t number_at(const uint8_t *bytes, size_t size)
{
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static bool check_identity(const uint8_t *header, struct error *error)
{
    uint32_t version = number_at(header + AT_USER_VERSION, 4);
    if (number_at(header + AT_APPLICATION_ID, 4) != DATABASE_APPLICATION_ID || version == 0)
        return fail(error, T2P_ERROR_BAD_INPUT,
                    "it is an SQLite database, but `trace_to_text export-db` did not write it; "
                    "give the trace itself");
    return version <= DATABASE_VERSION ||
           fail(error, T2P_ERROR_BAD_INPUT,
                "the database has schema version %" PRIu32 ", which is newer than this release "
                "reads (version %d); use a newer trace_to_text, or export the trace again",
                version, DATABASE_VERSION);
}

/* SQLite itself would read zeros for the missing part of the last page. */
static uint64_t whole_size(const uint8_t *header)
{
    uint64_t page_size = number_at(header + AT_PAGE_SIZE, 2);
    return (page_size == 1 ? 65536 : page_size) * number_at(header + AT_PAGE_COUNT, 4);
}

static bool check_file(int descriptor, uint32_t *version, struct error *error)
{
    if (!database_header_is_present(descriptor))
        return fail(error, T2P_ERROR_BAD_INPUT, "it is not a database file");
    uint8_t header[HEADER_BYTES] = {0};
    struct stat status;
    if (pread(descriptor, header, sizeof header, 0) < 0 || fstat(descriptor, &status) != 0)
        return fail_errno(error, errno, "cannot read it");
    *version = number_at(header + AT_USER_VERSION, 4);
    bool has_header = status.st_size >= HEADER_BYTES;
    if (has_header && !check_identity(header, error))
        return false;
    return (has_header && (uint64_t)status.st_size >= whole_size(header)) ||
           fail(error, T2P_ERROR_BAD_INPUT,
                "the database is cut short, at byte %jd; copy it again, or export the trace again",
                (intmax_t)status.st_size);
}

bool database_header_check(const char *path, uint32_t *version, struct error *error)
{
    /* Without O_NONBLOCK, a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_errno(error, errno, "cannot open it");
    bool ok = check_file(descriptor, version, error);
    close(descriptor);
    return ok;
}
