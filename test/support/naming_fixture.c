#include "support/naming_fixture.h"

#include <ftw.h>
#include <stdio.h>

int naming_set_up(void **state)
{
    struct naming *naming = *state = calloc(1, sizeof *naming);
    if (!naming)
        return -1;
    const char *parent = getenv("TMPDIR");
    char *pattern = arena_printf(&naming->text, "%s/naming-XXXXXX", parent ? parent : "/tmp");
    naming->folder = pattern ? mkdtemp(pattern) : NULL;
    return naming->folder ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int naming_tear_down(void **state)
{
    struct naming *naming = *state;
    int status = nftw(naming->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    frame_table_free(&naming->table);
    warnings_free(&naming->warnings);
    arena_free(&naming->text);
    free(naming);
    return status;
}

const char *naming_path(struct naming *naming, const char *name)
{
    return arena_printf(&naming->text, "%s/%s", naming->folder, name);
}

char *naming_run(struct naming *naming, const char *format, ...)
{
    struct buffer command = {0}, output = {0};
    buffer_printf(&command, "testdata=$PWD/testdata; cd '%s' || exit; ", naming->folder);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&command, format, arguments);
    va_end(arguments);
    FILE *shell = popen(buffer_text(&command), "r");
    assert_non_null(shell);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, shell)) > 0;)
        buffer_append(&output, block, size);
    if (pclose(shell) != 0)
        fail_msg("this failed: %s", buffer_text(&command));
    char *text = arena_copy(&naming->text, span_of_text(buffer_text(&output)));
    buffer_free(&command);
    buffer_free(&output);
    return text;
}

const char *naming_write_bytes(struct naming *naming, const char *name, struct span bytes)
{
    const char *path = naming_path(naming, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *naming_write(struct naming *naming, const char *name, const char *text)
{
    return naming_write_bytes(naming, name, span_of_text(text));
}

uint32_t naming_add_mapping(struct naming *naming, const char *path, const char *build_id)
{
    struct named_mapping mapping = {.row = {.path = path, .build_id = build_id}, .problem = ""};
    assert_true(array_append(&naming->table.mappings, mapping));
    return (uint32_t)naming->table.mappings.count - 1;
}

uint32_t naming_add_frame(struct naming *naming, uint32_t mapping, uint64_t rel_pc,
                          const char *name, uint32_t line)
{
    struct named_frame frame = {.row = {mapping, rel_pc, name, ""}, .process_package = ""};
    struct source_line *recorded = line ? arena_allocate(&naming->text, sizeof *recorded) : NULL;
    if (recorded) {
        *recorded = (struct source_line){name, "", line};
        frame.lines = recorded;
        frame.line_count = 1;
    }
    assert_true(array_append(&naming->table.frames, frame));
    return (uint32_t)naming->table.frames.count - 1;
}

bool naming_symbolize(struct naming *naming)
{
    struct workers workers;
    workers_init(&workers, 3);
    naming->error = (struct error){0};
    return symbolize_frames(&naming->table, &naming->options, &workers, &naming->warnings,
                            &naming->error);
}

const char *naming_shown(struct naming *naming, uint32_t frame)
{
    const struct named_frame *named = &naming->table.frames.items[frame];
    if (named->line_count == 0)
        return named->row.deobfuscated_name[0] ? named->row.deobfuscated_name : named->row.name;
    const char *text = "";
    for (uint32_t i = 0; i < named->line_count; i++) {
        const struct source_line *line = &named->lines[i];
        text = arena_printf(&naming->text, "%s%s%s", text, i ? " < " : "", line->function);
        if (line->file[0] || line->line)
            text = arena_printf(&naming->text, "%s %s:%u", text, line->file, line->line);
    }
    return text;
}

void assert_mentions(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" does not mention \"%s\"", text ? text : "(nothing)", part);
}
