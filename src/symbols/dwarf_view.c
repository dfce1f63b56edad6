#include "symbols/dwarf_view.h"

#include "base/text.h"
#include "symbols/binary.h"

enum {
    NAME_BYTES = 20
};

/* The array is also the view's table of section names. */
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

static bool add_section(Elf *elf, GElf_Word type, size_t name_offset, struct span bytes)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        return false;
    /* Nothing writes to the bytes, but libelf has no const pointers. */
    memcpy(&data->d_buf, &bytes.data, sizeof data->d_buf);
    data->d_size = bytes.size;
    GElf_Shdr header = {.sh_name = (GElf_Word)name_offset, .sh_type = type, .sh_size = bytes.size};
    return gelf_update_shdr(section, &header);
}

static bool build_file(Elf *elf, Elf *model, const struct dwarf_sections *sections)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(model, &header) || !gelf_newehdr(elf, gelf_getclass(model)))
        return false;
    header.e_phnum = header.e_shnum = 0;
    header.e_shstrndx = 1;
    struct span names = {(const uint8_t *)section_names, sizeof section_names};
    bool ok = gelf_update_ehdr(elf, &header) && add_section(elf, SHT_STRTAB, NAME_BYTES - 1, names);
    for (size_t i = 0; ok && i < SECTION_COUNT; i++)
        ok = sections->of[i].size == 0 ||
             add_section(elf, SHT_PROGBITS, i * NAME_BYTES, sections->of[i]);
    return ok;
}

bool dwarf_view_open(struct dwarf_view *view, Elf *model, const struct dwarf_sections *sections)
{
    *view = (struct dwarf_view){0};
    if (sections->of[SECTION_INFO].size == 0 && sections->of[SECTION_LINE].size == 0)
        return true;
    view->elf = elf_clone(model, ELF_C_EMPTY);
    if (view->elf && build_file(view->elf, model, sections))
        view->dwarf = dwarf_begin_elf(view->elf, DWARF_C_READ, NULL);
    return view->dwarf != NULL;
}

void dwarf_view_close(struct dwarf_view *view)
{
    dwarf_end(view->dwarf);
    elf_end(view->elf);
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
