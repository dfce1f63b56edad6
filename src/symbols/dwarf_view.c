#include "symbols/dwarf_view.h"

#include "base/text.h"
#include "symbols/binary.h"

enum {
    NAME_BYTES = 20,
    NAMES_INDEX = 1,
    FIRST_DWARF_INDEX = 2,
    HEADER_COUNT = FIRST_DWARF_INDEX + SECTION_COUNT,
};

/* An ELF file with room for the headers of either class. Its DWARF sections have one byte each,
 * until libelf's descriptors are pointed at the real ones. */
struct view_image {
    Elf64_Ehdr file_header;
    Elf64_Shdr section_headers[HEADER_COUNT];
    char names[SECTION_COUNT][NAME_BYTES];
};

static const char section_names[SECTION_COUNT][NAME_BYTES] = {
    [SECTION_INFO] = ".debug_info",
    [SECTION_ABBREV] = ".debug_abbrev",
    [SECTION_ADDR] = ".debug_addr",
    [SECTION_LINE] = ".debug_line",
    [SECTION_LINE_STR] = ".debug_line_str",
    [SECTION_RANGES] = ".debug_ranges",
    [SECTION_RNGLISTS] = ".debug_rnglists",
    [SECTION_STR] = ".debug_str",
    [SECTION_STR_OFFSETS] = ".debug_str_offsets",
};

/* SECTION_COUNT for any other section. */
static enum dwarf_section kind_of(const char *name, const char *suffix)
{
    if (name[0] != '.')
        return SECTION_COUNT;
    name += name[1] == 'z' ? 2 : 1;
    enum dwarf_section kind = SECTION_INFO;
    for (; kind < SECTION_COUNT; kind++) {
        const char *wanted = section_names[kind] + 1;
        if (text_starts_with(name, wanted) && strcmp(name + strlen(wanted), suffix) == 0)
            break;
    }
    return kind;
}

bool dwarf_sections_read(struct section_reader *reader, const char *suffix,
                         struct dwarf_sections *sections)
{
    /* gcc gives each type unit of a .dwo file a section, and the compilation unit the last. */
    Elf_Scn *found[SECTION_COUNT + 1] = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS && header.sh_size > 0 &&
            !(header.sh_flags & SHF_GROUP))
            found[kind_of(binary_section_name(reader->elf, &header), suffix)] = section;
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (!section_read(reader, found[i], &sections->of[i]))
            return false;
    return true;
}

/* These set a member of an Ehdr or Shdr at `header`, in the class and byte order of `model`. */
#define SET_IN(type, header, member, value)                                     \
    write_unsigned((header) + offsetof(type, member), sizeof((type){0}.member), \
                   is_big_endian(model), value)
#define SET(type, header, member, value)                                              \
    (gelf_getclass(model) == ELFCLASS64 ? SET_IN(Elf64_##type, header, member, value) \
                                        : SET_IN(Elf32_##type, header, member, value))

static void write_image(struct view_image *image, Elf *model, const struct dwarf_sections *sections)
{
    size_t header_size = gelf_fsize(model, ELF_T_SHDR, 1, EV_CURRENT);
    uint8_t *header = memcpy(&image->file_header, elf_getident(model, NULL), EI_NIDENT);
    SET(Ehdr, header, e_version, EV_CURRENT);
    SET(Ehdr, header, e_type, ET_DYN);
    SET(Ehdr, header, e_shoff, offsetof(struct view_image, section_headers));
    SET(Ehdr, header, e_shentsize, header_size);
    SET(Ehdr, header, e_shnum, HEADER_COUNT);
    SET(Ehdr, header, e_shstrndx, NAMES_INDEX);

    memcpy(image->names, section_names, sizeof section_names);
    header = (uint8_t *)image->section_headers + NAMES_INDEX * header_size;
    SET(Shdr, header, sh_name, NAME_BYTES - 1);
    SET(Shdr, header, sh_type, SHT_STRTAB);
    SET(Shdr, header, sh_offset, offsetof(struct view_image, names));
    SET(Shdr, header, sh_size, sizeof section_names);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        header += header_size;
        SET(Shdr, header, sh_name, i * NAME_BYTES);
        SET(Shdr, header, sh_type, sections->of[i].size > 0 ? SHT_PROGBITS : SHT_NOBITS);
        SET(Shdr, header, sh_size, 1);
    }
}

static bool build_file(struct dwarf_view *view, Elf *model, const struct dwarf_sections *sections)
{
    view->image = calloc(1, sizeof *view->image);
    if (!view->image)
        return false;
    write_image(view->image, model, sections);
    view->elf = elf_memory((char *)view->image, sizeof *view->image);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        Elf_Scn *section = elf_getscn(view->elf, FIRST_DWARF_INDEX + i);
        /* libdw asks for the one or the other, by its version. */
        if (sections->of[i].size > 0 &&
            !(section_point_at(elf_getdata(section, NULL), sections->of[i]) &&
              section_point_at(elf_rawdata(section, NULL), sections->of[i])))
            return false;
    }
    return true;
}

bool dwarf_view_open(struct dwarf_view *view, Elf *model, const struct dwarf_sections *sections)
{
    *view = (struct dwarf_view){0};
    if (sections->of[SECTION_INFO].size == 0 && sections->of[SECTION_LINE].size == 0)
        return true;
    if (build_file(view, model, sections))
        view->dwarf = dwarf_begin_elf(view->elf, DWARF_C_READ, NULL);
    return view->dwarf != NULL;
}

void dwarf_view_close(struct dwarf_view *view)
{
    dwarf_end(view->dwarf);
    elf_end(view->elf);
    free(view->image);
    *view = (struct dwarf_view){0};
}

bool dwarf_read_number(Dwarf_Die *die, unsigned attribute_name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, attribute_name, &attribute), value) == 0;
}

const char *dwarf_read_string(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, attribute_name, &attribute));
}
