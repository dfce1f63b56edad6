#include "symbols/perf_map.h"

#include "symbols/nearest.h"

struct map_reader {
    struct text_file *file;
    struct nearest functions;
};

bool is_perf_map_name(const char *name)
{
    struct span rest = span_of_text(name);
    uint64_t pid;
    return span_starts_with(rest, "perf-") && drop_ending(&rest, ".map") &&
           parse_number(span_after(rest, strlen("perf-")), 10, &pid);
}

static bool take_hex(struct span *line, uint64_t *value)
{
    struct span word = take_word(line);
    return parse_number(span_starts_with(word, "0x") ? span_after(word, 2) : word, 16, value);
}

/* A runtime that is killed leaves its last line unfinished, and V8 writes the line breaks of a
 * regular expression as they are. So other lines are passed over. */
static bool read_line(void *context, struct span line, struct error *error)
{
    (void)error;
    struct map_reader *reader = context;
    struct code_record function = {.rank = reader->file->line_number};
    if (!take_hex(&line, &function.start) || !take_hex(&line, &function.size) || line.size == 0)
        return true;
    function.name = line;
    return nearest_offer(&reader->functions, &function);
}

bool perf_map_read(struct text_file *file, struct lookup *lookup, struct error *error)
{
    struct map_reader reader = {.file = file};
    bool ok =
        nearest_init(&reader.functions, lookup) && text_file_read(file, read_line, &reader, error);
    if (ok) {
        nearest_settle(&reader.functions);
        ok = nearest_name_functions(&reader.functions);
    }
    nearest_free(&reader.functions);
    return ok;
}
