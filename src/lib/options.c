#include "lib/options.h"

#include "output/profile_formats.h"

/* The size of the options in the first release. */
#define FIRST_OPTIONS_SIZE (offsetof(struct t2p_options, progress_context) + sizeof(void *))
#define ALL_FLAGS (((uint32_t)T2P_WEIGHTS << 1) - 1)

bool options_have_unknown_fields(const void *given, size_t given_size, size_t known_size)
{
    for (size_t at = known_size; at < given_size; at++) {
        if (((const uint8_t *)given)[at] != 0)
            return true;
    }
    return false;
}

static bool lacks_a_path(const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!paths || !paths[i])
            return true;
    }
    return false;
}

static bool has_missing_list(const struct t2p_options *options)
{
    for (size_t i = 0; i < options->proguard_map_count; i++) {
        if (!options->proguard_maps || !options->proguard_maps[i].path)
            return true;
    }
    return (options->pid_count > 0 && !options->pids) ||
           (options->timestamp_count > 0 && !options->timestamps_ns) ||
           (options->tid_count > 0 && !options->tids) ||
           lacks_a_path(options->symbol_dirs, options->symbol_dir_count) ||
           lacks_a_path(options->symbol_roots, options->symbol_root_count) ||
           lacks_a_path(options->breakpad_dirs, options->breakpad_dir_count);
}

bool options_adopt(struct t2p_options *options, const struct t2p_options *given,
                   struct error *error)
{
    *options = (struct t2p_options){0};
    if (!given)
        return true;
    if (given->struct_size < FIRST_OPTIONS_SIZE)
        return fail(error, T2P_ERROR_USAGE, "set struct_size to sizeof(struct t2p_options)");
    if (options_have_unknown_fields(given, given->struct_size, sizeof *given) ||
        (given->flags & ~ALL_FLAGS) || (given->kinds & ~ALL_KINDS) || given->dump < T2P_DUMP_FIRST)
        return fail(error, T2P_ERROR_USAGE,
                    "an option is set that libtrace_to_text " T2P_VERSION " does not know");
    if (has_missing_list(given))
        return fail(error, T2P_ERROR_USAGE, "a list in the options, or a path in one, is NULL");
    memcpy(options, given, given->struct_size < sizeof *given ? given->struct_size : sizeof *given);
    return true;
}

static struct time_bound bound_of(const int64_t *time_ns, bool is_relative)
{
    return time_ns ? (struct time_bound){true, is_relative, *time_ns} : (struct time_bound){0};
}

struct filter options_filter(const struct t2p_options *options)
{
    return (struct filter){
        .kinds = options->kinds,
        .pids = options->pids,
        .pid_count = options->pid_count,
        .process = options->process,
        .heap = options->heap,
        .timestamps_ns = options->timestamps_ns,
        .timestamp_count = options->timestamp_count,
        .dump = options->dump,
        .tids = options->tids,
        .tid_count = options->tid_count,
        .thread = options->thread,
        .event = options->event,
        .from = bound_of(options->from_ns, options->flags & T2P_FROM_RELATIVE),
        .to = bound_of(options->to_ns, options->flags & T2P_TO_RELATIVE),
        .focus = options->focus,
        .ignore = options->ignore,
        .flags = options->flags,
        .value = options->value,
        .file_ending = profile_format_ending(options->flags),
    };
}

bool options_name_symbol_files(const struct t2p_options *options)
{
    return options->symbol_dir_count > 0 || options->symbol_root_count > 0 ||
           options->breakpad_dir_count > 0 || options->kallsyms;
}
