#include "symbols/symbol_table.h"

#include <lzma.h>

#include "symbols/binary.h"
#include "symbols/nearest.h"
#include "symbols/section.h"
#include "symbols/text_file.h"

enum {
    XZ_STEP_BYTES = 1 << 16,
    MAX_MINI_BYTES = 1 << 30,
};

struct symbol_reader {
    struct nearest functions;
    const char *problem;
};

/* Bytes from the address to the end of its section; 0 unless that holds code. */
static uint64_t code_left(Elf *elf, size_t section, uint64_t address)
{
    GElf_Shdr header;
    if (section == SHN_UNDEF || section >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(elf, section), &header))
        return 0;
    uint64_t offset = address - header.sh_addr, size = binary_code_size(elf, &header);
    return offset < size ? size - offset : 0;
}

/* Fills in where a symbol's code lies. False if it is not code. */
static bool locate_symbol(Elf *elf, bool is_arm, const GElf_Sym *symbol, struct code_record *record)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    /* Dart exports all its code as one object, which is no name for a function. */
    if (!is_function && type != STT_NOTYPE)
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

/* gelf_getsym cannot read a table that libelf did not decompress itself. */
static GElf_Sym decode_symbol(const uint8_t *bytes, bool is_64_bit, bool big_endian)
{
#define FIELD(type, member) \
    read_unsigned(bytes + offsetof(type, member), sizeof((type){0}.member), big_endian)
#define SYMBOL_FIELD(member) (is_64_bit ? FIELD(Elf64_Sym, member) : FIELD(Elf32_Sym, member))
    return (GElf_Sym){
        .st_name = (GElf_Word)SYMBOL_FIELD(st_name),
        .st_info = (unsigned char)SYMBOL_FIELD(st_info),
        .st_shndx = (GElf_Section)SYMBOL_FIELD(st_shndx),
        .st_value = SYMBOL_FIELD(st_value),
        .st_size = SYMBOL_FIELD(st_size),
    };
}

static bool offer_table(Elf *elf, struct span symbols, struct span names, struct nearest *functions)
{
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file))
        return true;
    size_t symbol_size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
    bool is_64_bit = gelf_getclass(elf) == ELFCLASS64, big_endian = is_big_endian(elf);
    /* Of aliases, llvm-symbolizer shows the last, so that is offered first. */
    for (size_t i = symbols.size / symbol_size; i-- > 0;) {
        GElf_Sym symbol = decode_symbol(symbols.data + i * symbol_size, is_64_bit, big_endian);
        struct code_record record = {0};
        if (symbol.st_name >= names.size ||
            !locate_symbol(elf, file.e_machine == EM_ARM, &symbol, &record))
            continue;
        struct span rest = span_after(names, symbol.st_name);
        if (take_until(&rest, '\0', &record.name) && record.name.size > 0 &&
            !is_marker(&symbol, (const char *)record.name.data) &&
            !nearest_offer(functions, &record))
            return false;
    }
    return true;
}

static bool offer_symbols(struct symbol_reader *reader, Elf *elf, const char *section_name)
{
    Elf_Scn *section = binary_section(elf, section_name);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return true;
    struct arena memory = {0};
    struct section_reader sections = {elf, &memory, reader->problem};
    struct span symbols, names;
    bool ok = section_read(&sections, section, &symbols) &&
              section_read(&sections, elf_getscn(elf, header.sh_link), &names) &&
              offer_table(elf, symbols, names, &reader->functions);
    reader->problem = sections.problem;
    arena_free(&memory);
    return ok;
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
static bool offer_mini_symbols(struct symbol_reader *reader, Elf *elf)
{
    Elf_Scn *section = binary_section(elf, ".gnu_debugdata");
    const Elf_Data *compressed = elf_getdata(section, NULL);
    struct binary mini = {0};
    if (compressed && decompress_xz(compressed, &mini.bytes))
        binary_open_bytes(&mini);
    if (section && !mini.elf)
        reader->problem = "its symbols in .gnu_debugdata are damaged";
    bool ok = !mini.bytes.failed && offer_symbols(reader, mini.elf, ".symtab");
    binary_close(&mini);
    return ok;
}

static bool offer_all_symbols(struct symbol_reader *reader, Elf *elf)
{
    if (binary_section(elf, ".symtab"))
        return offer_symbols(reader, elf, ".symtab");
    return offer_symbols(reader, elf, ".dynsym") && offer_mini_symbols(reader, elf);
}

bool symbol_table_read(Elf *elf, struct lookup *lookup, const char **problem)
{
    struct symbol_reader reader = {0};
    bool ok = nearest_init(&reader.functions, lookup) && offer_all_symbols(&reader, elf);
    if (ok) {
        nearest_settle(&reader.functions);
        ok = nearest_name_functions(&reader.functions);
    }
    nearest_free(&reader.functions);
    if (reader.problem)
        *problem = reader.problem;
    return ok;
}
