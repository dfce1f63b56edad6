#include "symbols/file_offsets.h"

#include "symbols/binary.h"
#include "symbols/text_file.h"

enum {
    PAGE_BYTES = 4096
};

uint64_t file_offset_to_address(Elf *elf, const struct mapping *mapping, uint64_t rel_pc)
{
    struct code_segments segments = {elf, .next = 0};
    GElf_Phdr code;
    while (binary_next_code_segment(&segments, &code)) {
        if (!mapping->has_file_offsets)
            return rel_pc - mapping->exact_offset + code.p_vaddr;
        if (rel_pc - code.p_offset < code.p_memsz)
            return rel_pc - code.p_offset + code.p_vaddr;
    }
    return UINT64_MAX;
}

static bool note_function(void *context, struct span line, struct error *error)
{
    (void)error;
    uint64_t *end = context, start, size;
    if (!word_is(take_word(&line), "FUNC"))
        return true;
    struct span address = take_word(&line);
    if (word_is(address, "m"))
        address = take_word(&line);
    if (parse_number(address, 16, &start) && parse_number(take_word(&line), 16, &size) &&
        start + size > *end)
        *end = start + size;
    return true;
}

uint64_t breakpad_code_end(const char *path)
{
    struct text_file file;
    struct error ignored = {0};
    uint64_t end = 0;
    if (text_file_open(&file, path, "", &ignored))
        text_file_read(&file, note_function, &end, &ignored);
    text_file_close(&file);
    return end;
}

/* A Breakpad file lists no segments. GNU ld and gold give code its offset as its address, and lld
 * some pages more, which shows in functions that end beyond the mapping. */
uint64_t file_offset_breakpad_shift(const struct mapping *mapping, uint64_t code_end)
{
    uint64_t mapping_end = mapping->exact_offset + (mapping->end - mapping->start);
    return code_end > mapping_end
               ? (code_end - mapping_end + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES
               : 0;
}
