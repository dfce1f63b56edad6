#include "cli/name_export.h"

#include "cli/output.h"
#include "cli/read_files.h"
#include "output/name_packets.h"
#include "profile/frame_names.h"
#include "symbols/naming.h"
#include "symbols/r8_map.h"

enum exit_status load_with_symbols(const char *path, const struct t2p_options *options,
                                   struct t2p_converter **converter)
{
    struct t2p_options without_maps = *options;
    without_maps.proguard_map_count = 0;
    enum exit_status status = load_trace(path, &without_maps, CONVERTER_READ, converter);
    if (status != EXIT_DONE)
        return status;

    /* Selecting makes the list. A trace with no profile merely has nothing to list. */
    struct t2p_converter *loaded = *converter;
    size_t said = string_pool_count(&loaded->warnings.lines);
    if (!converter_select(loaded) && loaded->error.status != T2P_ERROR_NO_PROFILE)
        return say_error(NULL, &loaded->error);
    say_warnings(&loaded->warnings, said);
    return EXIT_DONE;
}

void say_searches(const struct frame_table *table)
{
    struct warnings lines = {0}; /* a library is said once, however many processes map it */
    for (size_t i = 0; i < table->mappings.count; i++) {
        const struct named_mapping *mapping = &table->mappings.items[i];
        const char *id = mapping->row.build_id;
        if (mapping->search != SYMBOLS_NOT_SEARCHED)
            warnings_add(&lines, "%s%s%s: %s", mapping->row.path, id[0] ? ", build id " : "", id,
                         mapping->problem[0] ? mapping->problem : "named");
    }
    for (size_t i = 0; warnings_at(&lines, i); i++)
        say_note("%s", warnings_at(&lines, i));
    warnings_free(&lines);
}

static bool append_for_each_package(struct buffer *packets, const char *path, struct span message,
                                    struct trace *trace, struct error *error)
{
    struct string_pool packages = {0};
    bool has_matched;
    bool ok = frame_names_find_packages(trace, error) &&
              deobfuscate_for_packages(&trace->names, message, &packages, &has_matched);
    if (ok && !has_matched)
        say_warning(R8_FOREIGN_MAP_WARNING, path);
    for (uint32_t i = 0; ok && i < string_pool_count(&packages); i++)
        ok = name_packets_append_map(packets, string_pool_span(&packages, i), message);
    /* Classes of no known package take their names from any packet. */
    if (ok && string_pool_count(&packages) == 0)
        ok = name_packets_append_map(packets, span_of_text(""), message);
    string_pool_free(&packages);
    return ok;
}

bool append_map_packets(struct buffer *packets, const struct t2p_proguard_map *map,
                        struct t2p_converter *converter, struct error *error)
{
    struct buffer message = {0};
    struct warnings warnings = {0};
    bool ok = read_files_add(map->path) && r8_encode_file(&message, map->path, &warnings, error);
    say_warnings(&warnings, 0);
    warnings_free(&warnings);
    if (ok && message.size == 0)
        say_warning(R8_EMPTY_MAP_WARNING, map->path);
    else if (ok && map->package)
        ok = name_packets_append_map(packets, span_of_text(map->package), buffer_span(&message));
    else if (ok)
        ok = append_for_each_package(packets, map->path, buffer_span(&message), &converter->trace,
                                     error);
    buffer_free(&message);
    return ok;
}

bool write_packets(const struct call *call, struct buffer *packets, struct error *error)
{
    struct output output;
    bool ok = output_open_for_names(&output, call_operand(call, 1), error) &&
              sink_drain(&output.sink, packets, error);
    return output_finish(&output, ok, error);
}
