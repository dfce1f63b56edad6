#include "symbols/symbol_table.h"

#include <lzma.h>

#include "symbols/binary.h"
#include "symbols/nearest.h"

enum {
    XZ_STEP_BYTES = 1 << 16,
    MAX_MINI_BYTES = 1 << 30,
};

/* Bytes from the address to the end of its section; 0 unless that holds code. */
static uint64_t code_left(Elf *elf, size_t section, uint64_t address)
{
    GElf_Shdr header;
    if (section == SHN_UNDEF || section >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(elf, section), &header) || !(header.sh_flags & SHF_EXECINSTR))
        return 0;
    uint64_t offset = address - header.sh_addr;
    return offset < header.sh_size ? header.sh_size - offset : 0;
}

/* Fills in where a symbol's code lies. False if it is not code. */
static bool locate_symbol(Elf *elf, bool is_arm, const GElf_Sym *symbol, struct code_record *record)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    if (!is_function && type != STT_NOTYPE && type != STT_OBJECT)
        return false;
    /* The low bit marks Thumb code. */
    record->start = is_arm && is_function ? symbol->st_value & ~(uint64_t)1 : symbol->st_value;
    /* Assembly often gives no size; such a symbol runs up to the next. */
    uint64_t left = code_left(elf, symbol->st_shndx, record->start);
    record->size = symbol->st_size > 0 ? symbol->st_size : left;
    record->rank = symbol->st_size;
    return left > 0;
}

/* ARM and RISC-V mark where code and data alternate with $a, $d, $t and $x. */
static bool is_marker(const GElf_Sym *symbol, const char *name)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE &&
           (name[0] == '$' || strncmp(name, ".L", 2) == 0);
}

static bool offer_symbols(Elf *elf, Elf_Scn *section, struct nearest *functions)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    Elf_Data *symbols = elf_getdata(section, NULL);
    size_t symbol_size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
    if (!symbols || !gelf_getehdr(elf, &file) || !gelf_getshdr(section, &header) ||
        symbols->d_size / symbol_size > INT32_MAX)
        return true;
    /* Of aliases, llvm-symbolizer shows the last, so that is offered first. */
    for (int i = (int)(symbols->d_size / symbol_size); i-- > 0;) {
        GElf_Sym symbol;
        struct code_record record = {0};
        if (!gelf_getsym(symbols, i, &symbol) ||
            !locate_symbol(elf, file.e_machine == EM_ARM, &symbol, &record))
            continue;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!name || name[0] == '\0' || is_marker(&symbol, name))
            continue;
        record.name = span_of_text(name);
        if (!nearest_offer(functions, &record))
            return false;
    }
    return true;
}

static bool decompress_xz(const Elf_Data *compressed, struct buffer *out)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, MAX_MINI_BYTES, 0);
    stream.next_in = compressed->d_buf;
    stream.avail_in = compressed->d_size;
    while (status == LZMA_OK && out->size < MAX_MINI_BYTES &&
           (stream.next_out = buffer_room(out, XZ_STEP_BYTES))) {
        stream.avail_out = XZ_STEP_BYTES;
        status = lzma_code(&stream, LZMA_FINISH);
        out->size += XZ_STEP_BYTES - stream.avail_out;
    }
    lzma_end(&stream);
    return status == LZMA_STREAM_END;
}

/* .gnu_debugdata is an xz-compressed ELF file with the symbols that .dynsym lacks. */
static bool offer_mini_symbols(Elf *elf, struct nearest *functions)
{
    const Elf_Data *compressed = elf_getdata(binary_section(elf, ".gnu_debugdata"), NULL);
    struct binary mini = {0};
    if (compressed && decompress_xz(compressed, &mini.bytes))
        binary_open_bytes(&mini);
    bool ok = !mini.bytes.failed &&
              offer_symbols(mini.elf, binary_section(mini.elf, ".symtab"), functions);
    binary_close(&mini);
    return ok;
}

static bool offer_all_symbols(Elf *elf, struct nearest *functions)
{
    Elf_Scn *full = binary_section(elf, ".symtab");
    if (full)
        return offer_symbols(elf, full, functions);
    return offer_symbols(elf, binary_section(elf, ".dynsym"), functions) &&
           offer_mini_symbols(elf, functions);
}

bool symbol_table_read(Elf *elf, struct lookup *lookup)
{
    struct nearest functions;
    bool ok = nearest_init(&functions, lookup) && offer_all_symbols(elf, &functions);
    if (ok) {
        nearest_settle(&functions);
        ok = nearest_name_functions(&functions);
    }
    nearest_free(&functions);
    return ok;
}
