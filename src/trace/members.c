#include "trace/members.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>

#include "base/text.h"

enum {
    MAX_NAME_BYTES = 200
};

/* The record that ends a zip archive. Its numbers have 16 bits. */
#define ZIP_END_MAGIC "PK\5\6"
enum {
    ZIP_END_ENTRY_COUNT_AT = 10,
    ZIP_END_COMMENT_SIZE_AT = 20,
    ZIP_END_BYTES = 22,
    ZIP_COUNT_IS_ELSEWHERE = 0xffff
};

static la_ssize_t lend_input(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    struct members *members = context;
    stream_consume(members->input, members->lent_bytes);
    struct span bytes = stream_peek(members->input, 1);
    members->lent_bytes = bytes.size;
    members->is_starved = bytes.size == 0;
    *data = bytes.data;
    return (la_ssize_t)bytes.size;
}

static void refuse_member(struct members *members, const char *what)
{
    members->contents.state = STREAM_FAILED;
    error_record(members->contents.expansion->error, T2P_ERROR_BAD_INPUT, 0,
                 "member \"%s\" of a zip archive %s; unpack it first", buffer_text(&members->name),
                 what);
}

static void note_fault(struct members *members)
{
    const char *reason = archive_error_string(members->archive);
    /* libarchive may look past the end of a cut file and still get as far as a checksum. */
    bool is_checksum = reason && strstr(reason, "CRC");
    if (archive_errno(members->archive) == ENOMEM) {
        members->contents.state = STREAM_FAILED;
    } else if (reason && strstr(reason, "Unsupported ZIP compression")) {
        /* Windows packs a file of over 2 GiB with Deflate64. */
        refuse_member(members, "has a compression method that is not supported");
    } else if (members->is_starved && !is_checksum) {
        stream_starve(&members->contents, members->input);
    } else {
        snprintf(members->fault, sizeof members->fault, "%s",
                 is_checksum ? "its checksum is wrong"
                 : reason    ? reason
                             : "a header is damaged");
        members->fault[strcspn(members->fault, "\n")] = '\0';
        members->contents.state = STREAM_BROKEN;
        members->contents.fault = members->fault;
    }
}

/* archive_read_data would be simpler, but it drops the bytes that come just before a cut. */
static void read_block(struct members *members)
{
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int result = archive_read_data_block(members->archive, &data, &size, &offset);
    /* A zip file that is cut in the record after a member's data still gives the last block. */
    bool is_last_before_cut = result == ARCHIVE_FATAL && members->is_starved && size > 0;
    if (result == ARCHIVE_EOF) {
        members->contents.state = STREAM_ENDED;
    } else if (result != ARCHIVE_OK && !is_last_before_cut) {
        note_fault(members);
    } else if (size > 0) {
        members->block = (struct span){data, size};
        if ((uint64_t)offset > members->block_end)
            members->hole_bytes = (uint64_t)offset - members->block_end;
        members->block_end = (uint64_t)offset + size;
    }
}

static size_t pull_member(struct stream *contents, uint8_t *out, size_t size)
{
    struct members *members = contents->source;
    while (contents->state == STREAM_OPEN && members->block.size == 0)
        read_block(members);
    if (contents->state != STREAM_OPEN)
        return 0;
    if (members->hole_bytes > 0) {
        size = members->hole_bytes < size ? (size_t)members->hole_bytes : size;
        memset(out, 0, size);
        members->hole_bytes -= size;
    } else {
        size = members->block.size < size ? members->block.size : size;
        memcpy(out, members->block.data, size);
        members->block = span_after(members->block, size);
    }
    return size;
}

bool members_open(struct members *members, enum container container, struct stream *input,
                  struct expansion *expansion)
{
    *members = (struct members){
        .contents = {pull_member, members, expansion, .state = STREAM_ENDED},
        .container = container,
        .archive = archive_read_new(),
        .utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0),
        .input = input,
        .input_start = input->offset,
    };
    if (!members->archive)
        return false;
    int result = container == CONTAINER_ZIP
                     ? archive_read_support_format_zip_streamable(members->archive)
                     : archive_read_support_format_tar(members->archive);
    if (result != ARCHIVE_OK)
        return false;
    if (archive_read_open(members->archive, members, NULL, lend_input, NULL) != ARCHIVE_OK)
        note_fault(members);
    return true;
}

void members_close(struct members *members)
{
    archive_read_free(members->archive);
    if (members->utf8)
        freelocale(members->utf8);
    stream_free(&members->contents);
    buffer_free(&members->name);
}

static bool is_hidden(const char *path)
{
    while (*path) {
        size_t size = strcspn(path, "/");
        if (path[0] == '.' && size > 1 && !(size == 2 && path[1] == '.'))
            return true;
        path += size + (path[size] == '/');
    }
    return false;
}

static void begin_member(struct members *members, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry);
    path = path ? path : "?";
    members->is_hidden = is_hidden(path);
    members->name.size = 0;
    text_append_repaired(&members->name,
                         (struct span){(const uint8_t *)path, strnlen(path, MAX_NAME_BYTES)});
    for (size_t i = 0; i < members->name.size; i++) {
        if (members->name.data[i] == '\n' || members->name.data[i] == '\r')
            members->name.data[i] = ' ';
    }
    members->found_count++;
    members->block_end = 0;
    stream_restart(&members->contents);
}

static size_t little_endian_16(const uint8_t *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8;
}

/* False if the input ends first. */
static bool skip_zip_directory(struct members *members)
{
    struct stream *input = members->input;
    for (; stream_skip_to(input, (uint8_t)*ZIP_END_MAGIC); stream_consume(input, 1)) {
        struct span end = stream_peek(input, ZIP_END_BYTES);
        if (end.size < ZIP_END_BYTES || !span_starts_with(end, ZIP_END_MAGIC))
            continue;
        size_t count = little_endian_16(end.data + ZIP_END_ENTRY_COUNT_AT);
        size_t size = ZIP_END_BYTES + little_endian_16(end.data + ZIP_END_COMMENT_SIZE_AT);
        members->listed_count = count == ZIP_COUNT_IS_ELSEWHERE ? 0 : count;
        stream_consume(input, stream_peek_exactly(input, size).size);
        return true;
    }
    return false;
}

/* libarchive stops after the last member. A directory or padding follows, and after that perhaps
 * something that was appended. */
static void skip_trailer(struct members *members)
{
    struct stream *input = members->input;
    uint64_t end = members->input_start + (uint64_t)archive_filter_bytes(members->archive, -1);
    if (end > input->offset && end - input->offset <= members->lent_bytes)
        stream_consume(input, (size_t)(end - input->offset));
    if (members->container == CONTAINER_ZIP && !skip_zip_directory(members))
        stream_starve(&members->contents, input);
    for (struct span next; (next = stream_peek(input, 1)).size > 0 && next.data[0] == 0;)
        stream_consume(input, 1);
}

bool members_next(struct members *members)
{
    for (;;) {
        /* libarchive could skip it, but then neither its checksum nor its size would count. */
        stream_drain(&members->contents);
        if (members->contents.state != STREAM_ENDED)
            return false;
        struct archive_entry *entry;
        /* libarchive drops a name that the thread's locale cannot spell. */
        locale_t callers = uselocale(members->utf8);
        int result = archive_read_next_header(members->archive, &entry);
        uselocale(callers);
        /* It takes a tar file that is cut between members for a whole one. */
        if (result == ARCHIVE_EOF && !members->is_starved) {
            skip_trailer(members);
            return false;
        }
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN) {
            note_fault(members);
            return false;
        }
        begin_member(members, entry);
        if (members->name.failed) {
            members->contents.state = STREAM_FAILED;
            return false;
        }
        if (archive_entry_is_encrypted(entry)) {
            refuse_member(members, "is encrypted");
            return false;
        }
        if (archive_entry_filetype(entry) == AE_IFREG)
            return true;
    }
}
