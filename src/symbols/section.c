#include "symbols/section.h"

#include <zstd.h>

#include "base/text.h"
#include "symbols/binary.h"

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    MAX_ZSTD_RATIO = 1024,
    SMALL_SECTION_BYTES = 16 << 20, /* up to this size, any ratio is believed */
};

bool is_big_endian(Elf *elf)
{
    return elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
}

bool section_has_unknown_compression(Elf_Scn *section)
{
    GElf_Chdr header;
    return gelf_getchdr(section, &header) && header.ch_type != ELFCOMPRESS_ZLIB &&
           header.ch_type != COMPRESSION_ZSTD;
}

static struct span raw_bytes(Elf_Scn *section)
{
    const Elf_Data *data = elf_rawdata(section, NULL);
    return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : (struct span){0};
}

/* libelf reads zstd from 0.189 on, if it was built with it. */
static bool decompress_zstd(struct section_reader *reader, Elf_Scn *section, uint64_t size,
                            struct span *bytes)
{
    struct span compressed =
        span_after(raw_bytes(section), gelf_fsize(reader->elf, ELF_T_CHDR, 1, EV_CURRENT));
    if (size > SIZE_MAX / 2 ||
        (size > SMALL_SECTION_BYTES && size / MAX_ZSTD_RATIO > compressed.size))
        return true;
    uint8_t *plain = arena_allocate(reader->memory, (size_t)size);
    ZSTD_DCtx *context = plain ? ZSTD_createDCtx() : NULL;
    if (!context)
        return false;
    if (ZSTD_decompressDCtx(context, plain, (size_t)size, compressed.data, compressed.size) == size)
        *bytes = (struct span){plain, (size_t)size};
    ZSTD_freeDCtx(context);
    return true;
}

bool section_read(struct section_reader *reader, Elf_Scn *section, struct span *bytes)
{
    *bytes = (struct span){0};
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header))
        return true;
    const char *problem = "a compressed section of it is damaged";
    if (text_starts_with(binary_section_name(reader->elf, &header), ".zdebug_")) {
        if (elf_compress_gnu(section, 0, 0) >= 0)
            *bytes = raw_bytes(section);
    } else if (!(header.sh_flags & SHF_COMPRESSED)) {
        *bytes = raw_bytes(section);
        problem = "a section of it is cut short or damaged";
    } else if (section_has_unknown_compression(section)) {
        problem = "a section of it is compressed with neither zlib nor zstd";
    } else if (elf_compress(section, 0, 0) >= 0) {
        *bytes = raw_bytes(section);
    } else if (gelf_getchdr(section, &compression) && compression.ch_type == COMPRESSION_ZSTD &&
               !decompress_zstd(reader, section, compression.ch_size, bytes)) {
        return false;
    }
    if (!bytes->data && !reader->problem)
        reader->problem = problem;
    return true;
}

bool section_point_at(Elf_Data *data, struct span bytes)
{
    if (!data)
        return false;
    /* Nothing writes to the bytes, but libelf has no const pointers. */
    memcpy(&data->d_buf, &bytes.data, sizeof data->d_buf);
    data->d_size = bytes.size;
    return true;
}

void section_unpack_names(Elf *elf, struct arena *memory)
{
    size_t index;
    Elf_Scn *section = elf_getshdrstrndx(elf, &index) == 0 ? elf_getscn(elf, index) : NULL;
    GElf_Shdr header;
    GElf_Chdr compression;
    struct span names = {0};
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &compression) ||
        compression.ch_type != COMPRESSION_ZSTD ||
        !decompress_zstd(&(struct section_reader){.elf = elf, .memory = memory}, section,
                         compression.ch_size, &names) ||
        names.size == 0 || !section_point_at(elf_getdata(section, NULL), names))
        return;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = names.size;
    gelf_update_shdr(section, &header);
}
