#include "symbols/text_file.h"

#include <errno.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool text_file_open(struct text_file *file, const char *path, const char *what, struct error *error)
{
    *file = (struct text_file){.stream = fopen(path, "rbe"), .name = path};
    return file->stream || fail_errno(error, errno, "cannot open %s %s", what, path);
}

void text_file_close(struct text_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
}

bool text_file_reject(const struct text_file *file, const char *problem, struct error *error)
{
    return fail(error, T2P_ERROR_BAD_INPUT, "%s, line %zu: %s", file->name, file->line_number,
                problem);
}

static bool take_line(struct text_file *file, struct span line, line_fn *take, void *context,
                      struct error *error)
{
    file->line_number++;
    if (memchr(line.data, '\0', line.size))
        return text_file_reject(file, "this is UTF-16 or binary data; save the file as UTF-8",
                                error);
    /* Files joined with cat have a mark at each seam. */
    if (span_starts_with(line, BYTE_ORDER_MARK))
        line = span_after(line, strlen(BYTE_ORDER_MARK));
    while (line.size > 0 &&
           (is_blank(line.data[line.size - 1]) || line.data[line.size - 1] == '\r'))
        line.size--;
    if (memchr(line.data, '\r', line.size))
        return text_file_reject(file, "lines end in a bare CR; save the file with LF or CRLF",
                                error);
    return line.size == 0 || take(context, line, error);
}

static bool read_lines(struct text_file *file, uint8_t *window, line_fn *take, void *context,
                       struct error *error)
{
    struct span rest = {window, 0};
    do {
        if (rest.size == TEXT_MAX_LINE_BYTES)
            return fail(error, T2P_ERROR_LIMIT, "%s, line %zu: the line is longer than 1 MiB",
                        file->name, file->line_number + 1);
        memmove(window, rest.data, rest.size);
        rest.data = window;
        rest.size += fread(window + rest.size, 1, TEXT_MAX_LINE_BYTES - rest.size, file->stream);
        if (ferror(file->stream))
            return fail_errno(error, errno, "cannot read %s", file->name);
        for (struct span line; take_until(&rest, '\n', &line);)
            if (!take_line(file, line, take, context, error))
                return false;
    } while (!feof(file->stream));
    return rest.size == 0 || take_line(file, rest, take, context, error);
}

bool text_file_read(struct text_file *file, line_fn *take, void *context, struct error *error)
{
    uint8_t *window = malloc(TEXT_MAX_LINE_BYTES);
    bool ok = window && read_lines(file, window, take, context, error);
    free(window);
    return ok;
}
