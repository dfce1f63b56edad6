#include "symbols/local_files.h"

#include <elf.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/text.h"
#include "symbols/binary.h"
#include "symbols/file_offsets.h"
#include "symbols/kallsyms.h"
#include "symbols/library.h"

bool local_files_are_wanted(const struct frame_table *table, const char *cache)
{
    for (size_t i = 0; cache && i < table->mappings.count; i++) {
        if (table->mappings.items[i].row.may_be_local)
            return true;
    }
    return false;
}

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* `cp` keeps the inode of the file that it overwrites, so only the time shows that. */
static bool is_older_than_recording(const struct stat *status, int64_t recorded_ns)
{
    const double most_clock_drift = 60;
    struct timespec now, since_boot;
    if (clock_gettime(CLOCK_REALTIME, &now) != 0 ||
        clock_gettime(CLOCK_MONOTONIC, &since_boot) != 0)
        return false;
    double age = seconds_of(since_boot) - (double)recorded_ns / 1e9;
    return age > -most_clock_drift && seconds_of(status->st_ctim) <= seconds_of(now) - age;
}

static bool is_recorded_file(int descriptor, const struct file_identity *identity)
{
    struct stat status;
    return platform_is_inode(descriptor, identity->device_major, identity->device_minor,
                             identity->inode, identity->generation) &&
           fstat(descriptor, &status) == 0 &&
           is_older_than_recording(&status, identity->recorded_ns);
}

static bool supply_build_id(struct frame_table *table, struct mapping *mapping)
{
    struct binary binary = {0};
    struct buffer id = {0};
    if (binary_open(&binary, mapping->path) && binary.elf &&
        is_recorded_file(binary.descriptor, &mapping->identity))
        text_append_hex(&id, binary_build_id(binary.elf));
    binary_close(&binary);
    const char *text = id.failed ? NULL : text_copy(&table->strings, buffer_span(&id));
    buffer_free(&id);
    if (text)
        mapping->build_id = text;
    return text != NULL;
}

bool local_files_supply_build_ids(struct frame_table *table, const char *cache)
{
    elf_version(EV_CURRENT);
    for (size_t i = 0; cache && i < table->mappings.count; i++) {
        struct mapping *mapping = &table->mappings.items[i].row;
        if (mapping->build_id[0] == '\0' && mapping->identity.inode != 0 &&
            mapping->path[0] == '/' && !supply_build_id(table, mapping))
            return false;
    }
    return true;
}

/* `perf record` and `perf buildid-cache` keep a folder for each build id. */
static void append_cache_entry(struct buffer *path, const char *cache, const char *build_id)
{
    buffer_printf(path, "%s/.build-id/%.2s/%s", cache, build_id, build_id + strnlen(build_id, 2));
}

bool local_files_suggest(struct string_pool *paths, const struct mapping *mapping,
                         const char *cache)
{
    /* Before Linux 4.8 the entry was the file itself. */
    static const char *const names[] = {"/elf", "/debug", "/vdso", ""};
    const char *id = mapping->build_id;
    if (!cache || !mapping->may_be_local || !is_hex_id(id))
        return true;
    struct buffer path = {0};
    bool ok = mapping->path[0] != '/' || string_pool_copy(paths, span_of_text(mapping->path));
    for (size_t i = 0; ok && i <= COUNT_OF(names); i++) {
        path.size = 0;
        if (i < COUNT_OF(names)) {
            append_cache_entry(&path, cache, id);
            buffer_append_text(&path, names[i]);
        } else {
            buffer_printf(&path, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + strnlen(id, 2));
        }
        ok = !path.failed && string_pool_copy(paths, buffer_span(&path));
    }
    buffer_free(&path);
    return ok;
}

static bool is_running_kernel(const char *build_id)
{
    uint8_t notes[4096];
    int descriptor = open_for_reading("/sys/kernel/notes");
    ssize_t size = descriptor >= 0 ? read(descriptor, notes, sizeof notes) : 0;
    if (descriptor >= 0)
        close(descriptor);
    struct buffer id = {0};
    Elf32_Nhdr note;
    for (uint64_t at = 0; size > 0 && id.size == 0 && at + sizeof note <= (size_t)size;) {
        memcpy(&note, notes + at, sizeof note);
        uint64_t contents = at + sizeof note + (note.n_namesz + UINT64_C(3)) / 4 * 4;
        if (note.n_type == NT_GNU_BUILD_ID && contents + note.n_descsz <= (size_t)size &&
            note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + at + sizeof note, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            text_append_hex(&id, (struct span){notes + contents, note.n_descsz});
        at = contents + (note.n_descsz + UINT64_C(3)) / 4 * 4;
    }
    bool is_same = strcmp(buffer_text(&id), build_id) == 0;
    buffer_free(&id);
    return is_same;
}

static bool find_start(void *context, struct span line, struct error *error)
{
    (void)error;
    struct span address = take_word(&line);
    take_word(&line);
    return !(word_is(line, "_text") && parse_number(address, 16, context));
}

/* The address of the kernel's first byte in a kallsyms file; 0 if it gives none. */
static uint64_t kernel_start_in(const char *path)
{
    struct text_file file;
    struct error ignored = {0};
    uint64_t start = 0;
    if (text_file_open(&file, path, "", &ignored))
        text_file_read(&file, find_start, &start, &ignored);
    text_file_close(&file);
    return start;
}

/* The kernel moves as a whole from one boot to the next, but its modules move apart. */
static bool name_from(struct frame_table *table, const struct mapping *kernel, const char *path,
                      uint64_t shift)
{
    struct lookup lookup = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < table->frames.count; i++) {
        const struct named_frame *frame = &table->frames.items[i];
        const struct mapping *mapping = &table->mappings.items[frame->row.mapping].row;
        bool is_module = shift == 0 && mapping->may_be_local && !mapping->has_file_offsets &&
                         frame->row.rel_pc > INT64_MAX;
        if (frame->line_count == 0 && frame->row.name[0] == '\0' &&
            (mapping == kernel || is_module))
            ok = lookup_add(&lookup, i, frame->row.rel_pc + shift);
    }
    /* The user did not ask for this file, so a fault in it only costs the names. */
    struct text_file file = {0};
    struct warnings ignored = {0};
    struct error problem = {0};
    ok = ok &&
         (lookup.frames.count == 0 ||
          (lookup_prepare(&lookup) && text_file_open(&file, path, "", &problem) &&
           kallsyms_read(&file, &lookup, &ignored, &problem) && lookup_apply(&lookup, table)) ||
          problem.status != T2P_OK);
    text_file_close(&file);
    warnings_free(&ignored);
    lookup_free(&lookup);
    return ok;
}

static bool name_kernel(struct frame_table *table, const struct mapping *kernel, const char *cache)
{
    static const char running[] = "/proc/kallsyms";
    struct buffer cached = {0};
    append_cache_entry(&cached, cache, kernel->build_id);
    buffer_append_text(&cached, "/kallsyms");
    const char *path = buffer_text(&cached);
    uint64_t start = kernel_start_in(path);
    if (start != kernel->exact_offset && is_running_kernel(kernel->build_id)) {
        uint64_t running_start = kernel_start_in(running);
        path = running_start != 0 ? running : path;
        start = running_start != 0 ? running_start : start;
    }
    bool ok = !cached.failed &&
              (start == 0 || name_from(table, kernel, path, start - kernel->exact_offset));
    buffer_free(&cached);
    return ok;
}

bool local_files_name_kernel(struct frame_table *table, const char *cache)
{
    for (size_t i = 0; cache && i < table->mappings.count; i++) {
        const struct mapping *mapping = &table->mappings.items[i].row;
        if (mapping->may_be_local && mapping_is_perf_kernel(mapping) &&
            is_hex_id(mapping->build_id))
            return name_kernel(table, mapping, cache);
    }
    return true;
}
