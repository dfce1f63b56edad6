/* Takes the input as the text of a map, and then as a deobfuscation packet. */
#include "symbols/naming.h"
#include "symbols/r8_map.h"
#include "text_fuzzing.h"

static bool spell_methods(void *context, const struct r8_class *mapped)
{
    require(mapped->obfuscated.size > 0 && mapped->original.size > 0);
    for (size_t i = 0; i < mapped->methods.count; i++)
        r8_append_method_name(context, mapped, &mapped->methods.items[i]);
    return true;
}

static void read_as_text(const uint8_t *data, size_t size)
{
    struct text_file file = text_file_over(data, size);
    struct buffer names = {0};
    struct error error = {0};
    struct warnings warnings = {0};
    require(r8_read_text(&file, spell_methods, &names, &warnings, &error) ||
            error.status != T2P_OK);
    warnings_free(&warnings);
    buffer_free(&names);
    text_file_close(&file);
}

static void apply_as_packet(struct span message)
{
    static const struct source_line line = {"a.b", "", 2};
    struct frame_table table = {0};
    struct named_frame frame = {.row = {0, 0, "a.b", ""}, .lines = &line, .process_package = ""};
    require(array_append(&table.mappings, (struct named_mapping){.row.path = "/memfd:jit"}) &&
            array_append(&table.classes, (struct named_class){{0, "a[]", "", ""}, ""}) &&
            array_append(&table.frames, frame));
    frame.line_count = 1;
    require(array_append(&table.frames, frame));
    struct warnings warnings = {0};
    require(deobfuscate_frames(&table, &(struct deobfuscation_packet){message}, 1,
                               &(struct t2p_options){0}, &warnings, &(struct error){0}));
    warnings_free(&warnings);
    frame_table_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_text(data, size);
    apply_as_packet((struct span){data, size});
    return 0;
}
