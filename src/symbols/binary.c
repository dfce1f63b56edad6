#include "symbols/binary.h"

#include <fcntl.h>
#include <unistd.h>

#include "symbols/section.h"

int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static void keep_if_elf(struct binary *binary, Elf *elf)
{
    if (elf_kind(elf) != ELF_K_ELF) {
        elf_end(elf);
        return;
    }
    binary->elf = elf;
    section_unpack_names(elf, &binary->section_names);
}

bool binary_open(struct binary *binary, const char *path)
{
    *binary = (struct binary){.descriptor = open_for_reading(path)};
    binary->has_descriptor = binary->descriptor >= 0;
    /* A private mapping, because section headers are changed as sections are decompressed. */
    if (binary->has_descriptor)
        keep_if_elf(binary, elf_begin(binary->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL));
    return binary->has_descriptor;
}

void binary_open_bytes(struct binary *binary)
{
    keep_if_elf(binary, elf_memory((char *)binary->bytes.data, binary->bytes.size));
}

void binary_close(struct binary *binary)
{
    elf_end(binary->elf);
    if (binary->has_descriptor)
        close(binary->descriptor);
    buffer_free(&binary->bytes);
    arena_free(&binary->section_names);
    *binary = (struct binary){0};
}

static struct span build_id_among(Elf_Data *notes)
{
    GElf_Nhdr note;
    size_t at = 0, name_at, id_at;
    while (notes && notes->d_buf && (at = gelf_getnote(notes, at, &note, &name_at, &id_at)) > 0) {
        const uint8_t *bytes = notes->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            return (struct span){bytes + id_at, note.n_descsz};
    }
    return (struct span){0};
}

struct span binary_build_id(Elf *elf)
{
    struct span id = {0};
    GElf_Phdr segment;
    for (int i = 0; id.size == 0 && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE && segment.p_offset <= INT64_MAX)
            id = build_id_among(
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, (size_t)segment.p_filesz,
                                     segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; id.size == 0 && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            id = build_id_among(elf_getdata(section, NULL));
    return id;
}

bool binary_is_linked(Elf *elf)
{
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

const char *binary_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

Elf_Scn *binary_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS && header.sh_size > 0 &&
            strcmp(binary_section_name(elf, &header), name) == 0)
            return section;
    return NULL;
}

enum debug_level binary_debug_level(Elf *elf)
{
    Elf_Scn *info = binary_section(elf, ".debug_info");
    GElf_Chdr compression;
    if (info && !gelf_getchdr(info, &compression))
        return DEBUG_DWARF;
    if (info)
        return section_has_unknown_compression(info) ? DEBUG_DWARF_UNKNOWN_COMPRESSION
                                                     : DEBUG_DWARF_COMPRESSED;
    if (binary_section(elf, ".zdebug_info"))
        return DEBUG_DWARF_COMPRESSED;
    if (binary_section(elf, ".symtab"))
        return DEBUG_SYMBOL_TABLE;
    if (binary_section(elf, ".gnu_debugdata"))
        return DEBUG_MINI;
    GElf_Ehdr header;
    bool lost_sections = gelf_getehdr(elf, &header) && header.e_shoff > 0 && !elf_getscn(elf, 1);
    return lost_sections ? DEBUG_CUT_SHORT : DEBUG_STRIPPED;
}

uint64_t binary_code_size(Elf *elf, const GElf_Shdr *header)
{
    if (!(header->sh_flags & SHF_EXECINSTR))
        return 0;
    GElf_Phdr segment;
    for (int i = 0;
         header->sh_size == 0 && header->sh_type == SHT_NOBITS && gelf_getphdr(elf, i, &segment);
         i++)
        if (segment.p_type == PT_LOAD && header->sh_addr - segment.p_vaddr < segment.p_memsz)
            return segment.p_memsz - (header->sh_addr - segment.p_vaddr);
    return header->sh_size;
}

/* A debug-only file has dropped the contents, and so changed the offsets. But a linker puts each
 * segment at the first free offset that is congruent to its address. */
bool binary_next_code_segment(struct code_segments *segments, GElf_Phdr *segment)
{
    while (gelf_getphdr(segments->elf, segments->next++, segment)) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_align == 0)
            segment->p_align = 1;
        uint64_t offset =
            segments->free_offset + (segment->p_vaddr - segments->free_offset) % segment->p_align;
        segments->free_offset = offset + segment->p_memsz;
        if (segment->p_flags & PF_X) {
            if (segment->p_filesz < segment->p_memsz)
                segment->p_offset = offset;
            return true;
        }
    }
    return false;
}

uint64_t binary_address_correction(Elf *elf, const struct mapping *mapping)
{
    GElf_Phdr code;
    if (!binary_next_code_segment(&(struct code_segments){.elf = elf}, &code))
        return 0;
    uint64_t address = code.p_vaddr, offset = code.p_offset;
    if (mapping->has_exact_offset) {
        offset = mapping->exact_offset - mapping->start_offset;
        offset -= offset % code.p_align;
        address -= address % code.p_align;
    }
    /* The offset is the larger for a mapping that starts part-way into the segment. */
    uint64_t bias = address > offset ? address - offset : 0;
    return bias > mapping->load_bias ? bias - mapping->load_bias : 0;
}
