#include "import/perf_data/mapped_files.h"

#include "import/sampling.h"

void mapped_files_init(struct mapped_files *files, struct recorder *recorder)
{
    *files = (struct mapped_files){.recorder = recorder,
                                   .ranges = TABLE_OF_KEYS(struct mapped_range),
                                   .files = TABLE_OF(struct known_file)};
}

void mapped_files_free(struct mapped_files *files)
{
    for (size_t i = 0; i < files->files.count; i++)
        free(((struct known_file *)table_at(&files->files, i))->symbols.items);
    table_free(&files->files);
    table_free(&files->ranges);
    arena_free(&files->names);
}

struct known_file *mapped_files_intern(struct mapped_files *files, struct span path)
{
    uint32_t key;
    return recorder_string(files->recorder, path, &key) ? table_intern(&files->files, &key, NULL)
                                                        : NULL;
}

bool mapped_files_add_symbol(struct mapped_files *files, struct known_file *file, uint64_t address,
                             uint64_t size, struct span name)
{
    /* Android's linker has this before its own names, where it would keep them from demangling. */
    static const char linker_prefix[] = "__dl_";
    if (span_starts_with(name, linker_prefix))
        name = span_after(name, strlen(linker_prefix));
    struct embedded_symbol symbol = {address, size, arena_copy(&files->names, name)};
    file->is_sorted = false;
    return symbol.name && array_append(&file->symbols, symbol);
}

static int compare_symbols(const void *left, const void *right)
{
    const struct embedded_symbol *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : strcmp(a->name, b->name);
}

static const char *find_symbol(struct known_file *file, uint64_t address)
{
    if (!file)
        return "";
    if (!file->is_sorted)
        array_sort(&file->symbols, compare_symbols);
    file->is_sorted = true;
    size_t low = 0, high = file->symbols.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct embedded_symbol *symbol = low > 0 ? &file->symbols.items[low - 1] : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol->name : "";
}

/* An address as the file's embedded symbols count it. */
static uint64_t address_in_file(const struct known_file *file, const struct mapped_range *range,
                                uint64_t address)
{
    uint64_t within = address - range->start;
    if (range->addressing == ADDRESSING_JIT)
        return address;
    if (file->kind == FILE_DEX)
        return within + range->offset;
    if (file->kind != FILE_ELF && file->kind != FILE_MODULE)
        return address;
    if (file->first_offset == UINT64_MAX)
        return within + file->first_address;
    return within + (file->kind == FILE_ELF ? range->offset : 0) - file->first_offset +
           file->first_address;
}

static const char *find_name(struct mapped_files *files, const struct mapped_range *range,
                             uint64_t address)
{
    struct known_file *file = table_find(&files->files, &range->path);
    const char *name = file ? find_symbol(file, address_in_file(file, range, address)) : "";
    if (name[0] || range->addressing != ADDRESSING_KERNEL)
        return name;
    /* A module's symbols can be among the kernel's. */
    uint32_t kernel = string_pool_find(&files->recorder->strings, span_of_text(KERNEL_PATH));
    return find_symbol(table_find(&files->files, &kernel), address);
}

bool mapped_files_record_frame(struct mapped_files *files, const struct held_frame *frame,
                               uint32_t *id)
{
    struct recorder *recorder = files->recorder;
    if (frame->file == NO_INDEX)
        return sampling_named_frame(recorder, span_of_text(""), span_of_text(""), frame->address,
                                    id);
    const struct mapped_range *range = table_at(&files->ranges, frame->file);
    if (range->addressing == ADDRESSING_ONE_NAME)
        return sampling_named_frame(recorder, string_pool_span(&recorder->strings, range->path),
                                    span_of_text(KERNEL_PATH), frame->address, id);

    const struct known_file *file = table_find(&files->files, &range->path);
    struct mapping_key mapping = {
        .start = range->start,
        .end = range->end,
        .exact_offset = range->offset,
        .flags = files->is_simpleperf ? 0 : MAPPING_MAY_BE_LOCAL,
        .path = range->path,
        .build_id = range->build_id == EMPTY_STRING && file ? file->build_id : range->build_id};
    if (mapping.build_id == EMPTY_STRING && range->identity.inode != 0) {
        mapping.identity = range->identity;
        mapping.identity.recorded_ns = files->first_sample_ns;
    }
    struct frame_key key = {.rel_pc = frame->address};
    if (range->addressing == ADDRESSING_FILE) {
        bool is_placed = file && file->kind == FILE_ELF && file->first_offset != UINT64_MAX;
        mapping.flags |= MAPPING_HAS_EXACT_OFFSET | (is_placed ? 0 : MAPPING_HAS_FILE_OFFSETS);
        mapping.load_bias = is_placed ? file->first_address - file->first_offset : 0;
        key.rel_pc += range->offset - range->start + mapping.load_bias;
    } else {
        mapping.load_bias = range->start;
    }
    /* simpleperf names each piece of ART's compiled code after a temporary file. */
    if (range->addressing == ADDRESSING_JIT && files->is_simpleperf &&
        !recorder_string(recorder, span_of_text("[JIT app cache]"), &mapping.path))
        return false;
    return recorder_mapping(recorder, &mapping, &key.mapping) &&
           recorder_string(recorder, span_of_text(find_name(files, range, frame->address)),
                           &key.name) &&
           recorder_frame(recorder, &key, id);
}
