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

static bool warn_if_useless(const struct kallsyms_reader *reader, struct warnings *warnings)
{
    if (reader->symbol_count == 0)
        return warnings_add(warnings, "%s is empty; save /proc/kallsyms with cat, as root",
                            reader->file->name);
    return reader->text_address_count > 0 ||
           warnings_add(warnings,
                        "%s gives no function an address other than zero: the kernel hides them "
                        "while kernel.kptr_restrict is set; set it to 0 and save /proc/kallsyms "
                        "again, as root",
                        reader->file->name);
}

bool kallsyms_read(struct text_file *file, struct lookup *lookup, struct warnings *warnings,
                   struct error *error)
{
    struct kallsyms_reader reader = {.file = file};
    bool ok = nearest_init(&reader.functions, lookup) &&
              text_file_read(file, read_line, &reader, error) && warn_if_useless(&reader, warnings);
    if (ok) {
        nearest_settle(&reader.functions);
        ok = nearest_name_functions(&reader.functions);
    }
    nearest_free(&reader.functions);
    return ok;
}
