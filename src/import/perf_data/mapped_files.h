/* The files that were mapped, with what the end of the recording says of them: their build ids and,
 * from simpleperf, their symbols. */
#ifndef IMPORT_PERF_DATA_MAPPED_FILES_H
#define IMPORT_PERF_DATA_MAPPED_FILES_H

#include "import/held_samples.h"

/* simpleperf's kinds of file. */
enum file_kind {
    FILE_KERNEL,
    FILE_MODULE,
    FILE_ELF,
    FILE_DEX,
    FILE_SYMBOL_MAP,
};

struct embedded_symbol {
    uint64_t address;
    uint64_t size;
    const char *name;
};

struct known_file {
    uint32_t key; /* its path; this and the build id are the recorder's strings */
    uint32_t build_id;
    uint32_t kind;
    uint64_t first_address;
    uint64_t first_offset; /* of first_address in the file; UINT64_MAX if it was not recorded */
    ARRAY(struct embedded_symbol) symbols;
    bool is_sorted;
};

enum addressing {
    ADDRESSING_FILE,    /* offsets in the file */
    ADDRESSING_KERNEL,  /* the addresses themselves, as kallsyms has them */
    ADDRESSING_JIT,     /* the same, as a perf map has them */
    ADDRESSING_ONE_NAME /* one function that the kernel made, whose name is in `path` */
};

struct mapped_range {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint32_t path;
    uint32_t build_id; /* if its own record had one */
    uint64_t addressing;
    struct file_identity identity;
};

struct mapped_files {
    struct recorder *recorder;
    struct table ranges;
    struct table files;
    struct arena names;
    int64_t first_sample_ns;
    bool is_simpleperf;
};

void mapped_files_init(struct mapped_files *files, struct recorder *recorder);
void mapped_files_free(struct mapped_files *files);

/* NULL if memory runs out. The pointer goes stale with the next call. */
struct known_file *mapped_files_intern(struct mapped_files *files, struct span path);

bool mapped_files_add_symbol(struct mapped_files *files, struct known_file *file, uint64_t address,
                             uint64_t size, struct span name);

/* The frame's `file` is an index into `ranges`, or NO_INDEX. */
bool mapped_files_record_frame(struct mapped_files *files, const struct held_frame *frame,
                               uint32_t *id);

#endif
