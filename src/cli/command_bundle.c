#include <errno.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/name_export.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "output/name_packets.h"
#include "output/tar.h"

typedef ARRAY(const char *) path_array;

/* Zeroed, it is empty. */
struct bundle {
    struct t2p_options options; /* the call's, and the places that are searched unasked */
    path_array symbol_dirs, symbol_roots, breakpad_dirs;
    struct arena text;
    struct stat trace;
    struct buffer symbols, maps;
};

static void bundle_free(struct bundle *bundle)
{
    free(bundle->symbol_dirs.items);
    free(bundle->symbol_roots.items);
    free(bundle->breakpad_dirs.items);
    arena_free(&bundle->text);
    buffer_free(&bundle->symbols);
    buffer_free(&bundle->maps);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_paths(path_array *array, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!array_append(array, paths[i]))
            return false;
    return true;
}

static bool add_if_present(struct bundle *bundle, const char *parent, const char *name)
{
    if (!parent || !parent[0])
        return true;
    const char *path = arena_printf(&bundle->text, "%s/%s", parent, name);
    return path && (!is_folder(path) || array_append(&bundle->symbol_dirs, path));
}

/* With "/" as a root, each mapping's own path is tried. */
static bool add_usual_places(struct bundle *bundle)
{
    return add_if_present(bundle, "/usr/lib", "debug") &&
           add_if_present(bundle, getenv("HOME"), ".debug") &&
           add_if_present(bundle, getenv("ANDROID_PRODUCT_OUT"), "symbols") &&
           array_append(&bundle->symbol_roots, "/");
}

static bool choose_places(struct bundle *bundle, const struct call *call)
{
    struct t2p_options *options = &bundle->options;
    path_array *dirs = &bundle->symbol_dirs, *roots = &bundle->symbol_roots;
    path_array *breakpad = &bundle->breakpad_dirs;
    bool ok = add_paths(dirs, options->symbol_dirs, options->symbol_dir_count) &&
              add_paths(roots, options->symbol_roots, options->symbol_root_count) &&
              (call_has(call, OPTION_NO_AUTO_SYMBOL_PATHS) || add_usual_places(bundle)) &&
              add_paths(breakpad, options->breakpad_dirs, options->breakpad_dir_count) &&
              add_paths(breakpad, dirs->items, dirs->count) &&
              add_paths(breakpad, options->symbol_roots, options->symbol_root_count);
    options->symbol_dirs = dirs->items;
    options->symbol_dir_count = dirs->count;
    options->symbol_roots = roots->items;
    options->symbol_root_count = roots->count;
    options->breakpad_dirs = breakpad->items;
    options->breakpad_dir_count = breakpad->count;
    return ok;
}

/* One that cannot be examined is left for the load to explain. */
static bool check_trace(struct bundle *bundle, const char *path, struct error *error)
{
    bool is_stream = is_standard_stream(path) ||
                     (stat(path, &bundle->trace) == 0 && !S_ISREG(bundle->trace.st_mode) &&
                      !S_ISDIR(bundle->trace.st_mode));
    return !is_stream || wrong_call(error, "bundle reads the trace twice, so it must be a file");
}

/* The environment's maps come first. Nobody asked for them here, so a bad one stops nothing. */
static bool add_maps(struct bundle *bundle, const struct call *call,
                     struct t2p_converter *converter, struct error *error)
{
    size_t count = bundle->options.proguard_map_count, unasked = count;
    for (size_t at = 0; call_next_value(call, OPTION_PROGUARD_MAP, &at);)
        unasked--;
    for (size_t i = call_has(call, OPTION_NO_AUTO_PROGUARD_MAPS) ? unasked : 0; i < count; i++) {
        if (append_map_packets(&bundle->maps, &bundle->options.proguard_maps[i], converter, error))
            continue;
        if (i >= unasked || error->status == T2P_OK)
            return false;
        say_warning("a map of PERFETTO_PROGUARD_MAP is left out: %s", error->message);
        *error = (struct error){0};
    }
    return true;
}

static bool copy_trace(struct tar *tar, struct input *input, uint64_t size, struct error *error)
{
    uint8_t block[1 << 16];
    for (ptrdiff_t count; (count = input_read(input, block, sizeof block)) != 0;) {
        if (count < 0)
            return fail_errno(error, errno, "cannot read %s", input->name);
        if (input->bytes_read > size)
            break;
        if (!tar_write(tar, (struct span){block, (size_t)count}))
            return false;
    }
    return input->bytes_read == size ||
           fail(error, T2P_ERROR_IO, "%s changed while it was read; let the recording end first",
                input->name);
}

static bool add_trace(struct tar *tar, const char *path, uint64_t size, struct error *error)
{
    struct input input;
    bool ok = input_open(&input, path, error) && input_check_has_packets(&input, error) &&
              tar_begin_member(tar, "trace.perfetto", size) && copy_trace(tar, &input, size, error);
    input_close(&input);
    progress_clear();
    return ok;
}

static bool add_packets(struct tar *tar, const char *name, const struct buffer *packets)
{
    return packets->size == 0 ||
           (tar_begin_member(tar, name, packets->size) && tar_write(tar, buffer_span(packets)));
}

static bool write_bundle(struct bundle *bundle, const struct call *call, struct error *error)
{
    struct output output;
    bool ok = output_open(&output, call_operand(call, 1), error);
    if (ok) {
        struct tar tar;
        ok = tar_open(&tar, &output.sink, bundle->trace.st_mtime, error) &&
             add_trace(&tar, call_operand(call, 0), (uint64_t)bundle->trace.st_size, error) &&
             add_packets(&tar, "symbols.pb", &bundle->symbols) &&
             add_packets(&tar, "deobfuscation.pb", &bundle->maps);
        ok = tar_finish(&tar, ok);
    }
    return output_finish(&output, ok, error);
}

static enum exit_status make_bundle(struct bundle *bundle, const struct call *call)
{
    struct error error = {0};
    const char *trace = call_operand(call, 0);
    if (!check_trace(bundle, trace, &error) ||
        !output_check(call_operand(call, 1), OUTPUT_BINARY, call, 1, &error) ||
        !choose_places(bundle, call))
        return say_error(NULL, &error);

    struct t2p_converter *converter;
    enum exit_status status = load_with_symbols(trace, &bundle->options, &converter);
    if (status == EXIT_DONE && call_has(call, OPTION_VERBOSE))
        say_searches(&converter->trace.names);
    if (status == EXIT_DONE &&
        !(name_packets_append_symbols(&bundle->symbols, &converter->trace.names) &&
          add_maps(bundle, call, converter, &error) && write_bundle(bundle, call, &error)))
        status = say_error(NULL, &error);
    t2p_converter_destroy(converter);
    return status;
}

static enum exit_status run_bundle(const struct call *call, const struct t2p_options *options)
{
    struct bundle bundle = {.options = *options};
    enum exit_status status = make_bundle(&bundle, call);
    bundle_free(&bundle);
    return status;
}

const struct command command_bundle = {
    .name = "bundle",
    .operands = "TRACE OUTPUT",
    .summary = "write a tar file of the trace, its symbols and its maps",
    .least_operands = 2,
    .most_operands = 2,
    .options = NAMING_OPTIONS | OPTION(SYMBOL_PATHS) | OPTION(NO_AUTO_SYMBOL_PATHS) |
               OPTION(NO_AUTO_PROGUARD_MAPS) | LOADING_OPTIONS | OPTION(VERBOSE),
    .run = run_bundle,
};
