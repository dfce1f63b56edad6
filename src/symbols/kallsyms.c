#include "symbols/kallsyms.h"

#include "symbols/nearest.h"

enum {
    FARTHEST_OFFSET = 1 << 20
};

struct kallsyms_reader {
    struct text_file *file;
    struct nearest functions;
    size_t symbol_count;
    size_t text_address_count; /* of the functions whose address is not hidden */
};

static bool read_line(void *context, struct span line, struct error *error)
{
    struct kallsyms_reader *reader = context;
    struct span address = take_word(&line);
    struct span type = take_word(&line);
    struct code_record symbol = {.size = FARTHEST_OFFSET + 1, .name = take_word(&line)};
    if (!parse_number(address, 16, &symbol.start) || type.size != 1 || symbol.name.size == 0)
        return text_file_reject(reader->file,
                                "expected a hex address, a type letter and a name, as in "
                                "/proc/kallsyms",
                                error);
    reader->symbol_count++;

    /* Without the weak functions, their code would be named after a neighbour. Names that start
     * with $ mark where ARM code and data alternate. */
    bool is_weak = word_is(type, "W") || word_is(type, "w");
    bool is_function = is_weak || word_is(type, "T") || word_is(type, "t");
    if (!is_function || symbol.start == 0 || span_starts_with(symbol.name, "$"))
        return true;
    reader->text_address_count++;
    symbol.rank = !is_weak;
    if (!drop_ending(&symbol.name, ".cfi_jt"))
        drop_ending(&symbol.name, ".cfi");
    return nearest_offer(&reader->functions, &symbol);
}

static bool names_any(const struct nearest *functions)
{
    for (size_t i = 0; i < functions->lookup->count; i++)
        if (nearest_at(functions, i))
            return true;
    return false;
}

static bool warn_if_useless(const struct kallsyms_reader *reader, struct warnings *warnings)
{
    const char *name = reader->file->name;
    if (reader->symbol_count == 0)
        return warnings_add(warnings, "%s is empty; save /proc/kallsyms with cat, as root", name);
    if (reader->text_address_count == 0)
        return warnings_add(
            warnings,
            "%s gives no function an address other than zero: the kernel hides them "
            "while kernel.kptr_restrict is set; set it to 0 and save /proc/kallsyms "
            "again, as root",
            name);
    if (reader->functions.lookup->count == 0)
        return warnings_add(
            warnings, "%s has no effect: the trace has no kernel frame with an address and no name",
            name);
    return names_any(&reader->functions) ||
           warnings_add(warnings,
                        "%s has no function at the trace's kernel addresses, which change at each "
                        "boot; save it during the boot that was recorded",
                        name);
}

bool kallsyms_read(struct text_file *file, struct lookup *lookup, struct warnings *warnings,
                   struct error *error)
{
    struct kallsyms_reader reader = {.file = file};
    bool ok =
        nearest_init(&reader.functions, lookup) && text_file_read(file, read_line, &reader, error);
    if (ok) {
        nearest_settle(&reader.functions);
        ok = warn_if_useless(&reader, warnings) && nearest_name_functions(&reader.functions);
    }
    nearest_free(&reader.functions);
    return ok;
}

/* A 64-bit kernel has the upper half of the address space; a 32-bit one is told by its mapping. */
static bool is_kernel_frame(const struct frame_table *table, const struct frame *frame)
{
    const char *path = table->mappings.items[frame->mapping].row.path;
    return frame->rel_pc > INT64_MAX ||
           (frame->rel_pc > 0 && (strcmp(path, "/kernel") == 0 || strstr(path, "[kernel.")));
}

bool kallsyms_name_frames(struct frame_table *table, const char *path, struct warnings *warnings,
                          struct error *error)
{
    struct lookup lookup = {0};
    struct text_file file;
    bool ok = text_file_open(&file, path, "the kallsyms file", error);
    for (uint32_t i = 0; ok && i < table->frames.count; i++) {
        const struct named_frame *frame = &table->frames.items[i];
        if (frame->line_count == 0 && frame->row.name[0] == '\0' &&
            is_kernel_frame(table, &frame->row))
            ok = lookup_add(&lookup, i, frame->row.rel_pc);
    }
    ok = ok && lookup_prepare(&lookup) && kallsyms_read(&file, &lookup, warnings, error) &&
         lookup_apply(&lookup, table);
    text_file_close(&file);
    lookup_free(&lookup);
    return ok;
}
