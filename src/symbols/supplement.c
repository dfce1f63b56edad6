#include "symbols/supplement.h"

#include <errno.h>

#include "symbols/text_file.h"

struct supplement_link supplement_link_of(Elf *elf)
{
    const Elf_Data *data = elf_getdata(binary_section(elf, ".gnu_debugaltlink"), NULL);
    struct span rest = data ? (struct span){data->d_buf, data->d_size} : (struct span){0};
    struct span path = {0};
    take_until(&rest, '\0', &path);
    return (struct supplement_link){(const char *)path.data, rest};
}

/* A package of debug data can be unpacked anywhere, so each folder above the file is tried as the
 * root that the link starts from. */
bool supplement_open(struct binary *supplement, struct supplement_link link, const char *from)
{
    char *folder = realpath(from, NULL);
    if (!folder)
        return errno != ENOMEM;
    struct buffer path = {0};
    for (char *slash; !supplement->elf && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        path.size = 0;
        buffer_printf(&path, "%s/%s", folder, link.path);
        binary_open(supplement, buffer_text(&path));
        if (!span_equals(binary_build_id(supplement->elf), link.build_id) || !supplement->elf)
            binary_close(supplement);
    }
    bool ok = !path.failed;
    buffer_free(&path);
    free(folder);
    return ok;
}
