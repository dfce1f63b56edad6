#include "import/perf_data/changes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/words.h"
#include "import/sampling.h"

enum {
    FILE_IDENTITY_BYTES = 24, /* a device and an inode, or a length and a build id */
    BUILD_ID_AT = 4,
    PROT_EXECUTE = 4,
    PROT_SIMPLEPERF_JIT = 0x4000,
    KSYMBOL_UNREGISTER = 1 << 16
};

static struct task_ids take_task(struct fields *fields)
{
    uint32_t pid = fields_u32(fields);
    return (struct task_ids){pid, fields_u32(fields)};
}

static bool add_range(struct recording *recording, struct address_space *space,
                      struct mapped_range range, uint64_t size, struct span path)
{
    uint32_t index;
    range.end = size <= UINT64_MAX - range.start ? range.start + size : UINT64_MAX;
    return range.end == range.start ||
           (recorder_string(recording->recorder, path, &range.path) &&
            table_intern_index(&recording->files.ranges, &range, &index, NULL) &&
            address_space_map(space, &recording->tasks.ranges, range.start, range.end, index));
}

/* Code that no file holds. Its names can only be in the perf map that its runtime writes. */
static bool is_anonymous(struct span path)
{
    static const char *const prefixes[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[heap]", "[stack", "[anon:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (span_starts_with(path, prefixes[i]))
            return true;
    }
    return false;
}

static struct file_identity identity_of(struct fields fields)
{
    struct file_identity identity = {.device_major = fields_u32(&fields)};
    identity.device_minor = fields_u32(&fields);
    identity.inode = fields_u64(&fields);
    identity.generation = fields_u64(&fields);
    return identity;
}

static bool apply_mmap(struct recording *recording, const struct record *record)
{
    struct fields fields = {.rest = record->body};
    struct task_ids task = take_task(&fields);
    struct mapped_range range = {.start = fields_u64(&fields)};
    uint64_t size = fields_u64(&fields);
    range.offset = fields_u64(&fields);
    struct span identity = {0};
    uint32_t protection = PROT_EXECUTE;
    if (record->type == RECORD_MMAP2) {
        identity = fields_bytes(&fields, FILE_IDENTITY_BYTES);
        protection = (uint32_t)fields_u64(&fields);
    }
    struct span path = before_nul(fields.rest);
    if (fields.is_short)
        return true;
    if (identity.size > 0 && (record->misc & MISC_MMAP_BUILD_ID) &&
        identity.data[0] <= FILE_IDENTITY_BYTES - BUILD_ID_AT &&
        !recorder_build_id(recording->recorder,
                           (struct span){identity.data + BUILD_ID_AT, identity.data[0]},
                           &range.build_id))
        return false;
    if (identity.size > 0 && !(record->misc & MISC_MMAP_BUILD_ID) && !recording->is_simpleperf)
        range.identity = identity_of((struct fields){.rest = identity});

    unsigned mode = record->misc & MISC_MODE_MASK;
    if (mode == MISC_KERNEL) {
        range.addressing = ADDRESSING_KERNEL;
        /* The name ends with the symbol whose address is in `offset`, such as "_text". */
        if (span_starts_with(path, KERNEL_PATH))
            path.size = strlen(KERNEL_PATH);
        /* So it is recorded when the kernel hides its addresses. */
        if (range.start == 0 && size == 0)
            size = UINT64_MAX;
        return add_range(recording, &recording->tasks.kernel, range, size, path);
    }
    if (mode > MISC_USER)
        return true;

    char map_path[32];
    if (protection & PROT_SIMPLEPERF_JIT) {
        range.addressing = ADDRESSING_JIT;
    } else if (!recording->is_simpleperf && (protection & PROT_EXECUTE) && is_anonymous(path)) {
        snprintf(map_path, sizeof map_path, "/tmp/perf-%" PRIu32 ".map", task.pid);
        path = span_of_text(map_path);
        range.addressing = ADDRESSING_JIT;
        range.offset = 0;
    }
    uint32_t thread;
    return tasks_find(&recording->tasks, task, &thread) &&
           add_range(recording, &tasks_process_of(&recording->tasks, thread)->space, range, size,
                     path);
}

/* A BPF program or a trampoline. */
static bool apply_ksymbol(struct recording *recording, const struct record *record)
{
    struct fields fields = {.rest = record->body};
    struct mapped_range range = {.start = fields_u64(&fields), .addressing = ADDRESSING_ONE_NAME};
    uint32_t size = fields_u32(&fields);
    bool is_gone = fields_u32(&fields) & KSYMBOL_UNREGISTER;
    return fields.is_short || is_gone ||
           add_range(recording, &recording->tasks.kernel, range, size, before_nul(fields.rest));
}

static bool apply_comm(struct recording *recording, const struct record *record)
{
    struct fields fields = {.rest = record->body};
    struct task_ids task = take_task(&fields);
    return fields.is_short || tasks_rename(&recording->tasks, task, before_nul(fields.rest),
                                           record->misc & MISC_COMM_EXEC);
}

static bool apply_fork(struct recording *recording, const struct record *record)
{
    struct fields fields = {.rest = record->body};
    struct task_ids child, parent;
    child.pid = fields_u32(&fields);
    parent.pid = fields_u32(&fields);
    child.tid = fields_u32(&fields);
    parent.tid = fields_u32(&fields);
    /* Records of its own name and mappings come with one that perf made up. */
    return fields.is_short || (record->misc & MISC_FORK_MADE_UP) ||
           tasks_fork(&recording->tasks, parent, child);
}

bool changes_apply(struct recording *recording, const struct record *record)
{
    switch (record->type) {
    case RECORD_MMAP:
    case RECORD_MMAP2:
        return apply_mmap(recording, record);
    case RECORD_KSYMBOL:
        return apply_ksymbol(recording, record);
    case RECORD_COMM:
        return apply_comm(recording, record);
    case RECORD_FORK:
        return apply_fork(recording, record);
    default:
        return true;
    }
}
