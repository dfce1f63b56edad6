#include "cli/settings.h"

#include <math.h>

#include "base/quantity.h"
#include "base/text.h"
#include "cli/messages.h"
#include "output/profile_formats.h"

static bool split(struct settings *settings, const char *list, const char *separators,
                  text_array *words)
{
    if (!list)
        return true;
    char *copy = arena_copy(&settings->text, span_of_text(list)), *rest;
    if (!copy)
        return false;
    for (char *word; (word = strtok_r(copy, separators, &rest)); copy = NULL) {
        if (!array_append(words, word))
            return false;
    }
    return true;
}

static bool add_number(struct settings *settings, enum option_id id, const char *word,
                       struct error *error)
{
    int64_t number;
    if (id == OPTION_TIMESTAMPS)
        return call_parse_number(id, word, INT64_MIN, INT64_MAX, &number, error) &&
               array_append(&settings->timestamps_ns, number);
    index_array *ids = id == OPTION_PID ? &settings->pids : &settings->tids;
    return call_parse_number(id, word, 0, UINT32_MAX, &number, error) &&
           array_append(ids, (uint32_t)number);
}

/* White space separates too, for --pid "$(pidof name)". */
static bool read_numbers(struct settings *settings, const struct call *call, enum option_id id,
                         struct error *error)
{
    text_array words = {0};
    bool ok = true;
    size_t at = 0;
    for (const char *list; ok && (list = call_next_value(call, id, &at));) {
        words.count = 0;
        ok = split(settings, list, ", \t\r\n", &words) &&
             (words.count > 0 || add_number(settings, id, list, error));
        for (size_t i = 0; ok && i < words.count; i++)
            ok = add_number(settings, id, words.items[i], error);
    }
    free(words.items);
    return ok;
}

static bool read_lists(struct settings *settings, const struct call *call, struct error *error)
{
    if (!read_numbers(settings, call, OPTION_PID, error) ||
        !read_numbers(settings, call, OPTION_TID, error) ||
        !read_numbers(settings, call, OPTION_TIMESTAMPS, error))
        return false;
    struct t2p_options *options = &settings->options;
    /* traceconv's callers say "--pid 0" for every process. */
    bool is_every_pid = settings->pids.count == 1 && settings->pids.items[0] == 0;
    options->pids = settings->pids.items;
    options->pid_count = is_every_pid ? 0 : settings->pids.count;
    options->tids = settings->tids.items;
    options->tid_count = settings->tids.count;
    options->timestamps_ns = settings->timestamps_ns.items;
    options->timestamp_count = settings->timestamps_ns.count;
    return true;
}

bool settings_read_dump(const struct call *call, enum option_id id, int64_t *dump,
                        struct error *error)
{
    const char *text = call_value(call, id);
    if (!text)
        return true;
    if (text[0] >= '0' && text[0] <= '9')
        return call_parse_number(id, text, 1, UINT32_MAX, dump, error);
    *dump = strcmp(text, "first") == 0  ? T2P_DUMP_FIRST
            : strcmp(text, "last") == 0 ? T2P_DUMP_LAST
            : strcmp(text, "peak") == 0 ? T2P_DUMP_PEAK
                                        : T2P_DUMP_ALL;
    return *dump != T2P_DUMP_ALL ||
           wrong_call(error, "--%s takes first, last, peak or a number, not '%s'",
                      option_table[id].name, text);
}

static bool read_time(struct settings *settings, const struct call *call, enum option_id id,
                      struct error *error)
{
    const char *text = call_value(call, id);
    if (!text)
        return true;
    int64_t *time_ns = id == OPTION_FROM ? &settings->from_ns : &settings->to_ns;
    *(id == OPTION_FROM ? &settings->options.from_ns : &settings->options.to_ns) = time_ns;
    if (text[strspn(text, "0123456789 \t\r\n")] == '\0')
        return call_parse_number(id, text, 0, INT64_MAX, time_ns, error);

    struct quantity time;
    if (!quantity_parse(text, DIMENSION_NANOSECONDS, &time) || time.amount >= (double)INT64_MAX)
        return wrong_call(error,
                          "--%s takes the trace's nanoseconds, or a time from its start such as "
                          "2.5s or 300ms, not '%s'",
                          option_table[id].name, text);
    *time_ns = llround(time.amount);
    settings->options.flags |= id == OPTION_FROM ? T2P_FROM_RELATIVE : T2P_TO_RELATIVE;
    return true;
}

/* As in traceconv, the last one wins. */
static uint32_t read_kind(const struct call *call)
{
    static const uint32_t kinds[OPTION_COUNT] = {[OPTION_ALLOC] = T2P_KIND_HEAP,
                                                 [OPTION_PERF] = T2P_KIND_PERF,
                                                 [OPTION_JAVA_HEAP] = T2P_KIND_JAVA_HEAP};
    enum option_id winner = OPTION_COUNT;
    for (size_t i = 0; i < call->options.count; i++) {
        enum option_id id = call->options.items[i].id;
        if (kinds[id] && winner != OPTION_COUNT && winner != id)
            say_warning("--%s is ignored, since --%s follows it; leave out both to get every kind",
                        option_table[winner].name, option_table[id].name);
        winner = kinds[id] ? id : winner;
    }
    return winner == OPTION_COUNT ? 0 : kinds[winner];
}

static bool read_filters(struct settings *settings, const struct call *call, struct error *error)
{
    struct t2p_options *options = &settings->options;
    options->kinds = read_kind(call);
    options->process = call_value(call, OPTION_PROCESS);
    options->heap = call_value(call, OPTION_HEAP);
    options->thread = call_value(call, OPTION_THREAD);
    options->event = call_value(call, OPTION_EVENT);
    options->focus = call_value(call, OPTION_FOCUS);
    options->ignore = call_value(call, OPTION_IGNORE);
    options->flags |= T2P_TIMED_DUMPS;
    return read_lists(settings, call, error) &&
           settings_read_dump(call, OPTION_DUMP, &options->dump, error) &&
           read_time(settings, call, OPTION_FROM, error) &&
           read_time(settings, call, OPTION_TO, error);
}

static bool read_conversion(struct t2p_options *options, const struct call *call,
                            struct error *error)
{
    static const uint32_t flags[OPTION_COUNT] = {[OPTION_NO_ANNOTATIONS] = T2P_NO_ANNOTATIONS,
                                                 [OPTION_NO_GZIP] = T2P_NO_GZIP,
                                                 [OPTION_STRICT] = T2P_STRICT,
                                                 [OPTION_THREAD_LABELS] = T2P_THREAD_LABELS,
                                                 [OPTION_WEIGHTS] = T2P_WEIGHTS,
                                                 [OPTION_MERGE] = T2P_MERGE,
                                                 [OPTION_DOMINATORS] = T2P_DOMINATORS,
                                                 [OPTION_PER_INTERVAL] = T2P_PER_INTERVAL};
    for (size_t i = 0; i < call->options.count; i++)
        options->flags |= flags[call->options.items[i].id];
    options->value = call_value(call, OPTION_VALUE);

    const char *format_names[PROFILE_FORMAT_COUNT + 1] = {0};
    for (size_t i = 0; i < PROFILE_FORMAT_COUNT; i++)
        format_names[i] = profile_formats[i].name;
    size_t is_go, format;
    int64_t jobs = 0;
    if (!call_choice(call, OPTION_SAMPLE_NAMES, (const char *[]){"perfetto", "go", NULL}, &is_go,
                     error) ||
        !call_choice(call, OPTION_FORMAT, format_names, &format, error) ||
        (call_has(call, OPTION_JOBS) &&
         !call_parse_number(OPTION_JOBS, call_value(call, OPTION_JOBS), 1, INT32_MAX, &jobs,
                            error)))
        return false;
    options->flags |= (is_go ? T2P_GO_SAMPLE_NAMES : 0) | profile_formats[format].flag;
    options->jobs = (size_t)jobs;
    return true;
}

static bool add_values(const struct call *call, enum option_id id, text_array *values)
{
    size_t at = 0;
    for (const char *value; (value = call_next_value(call, id, &at));) {
        if (!array_append(values, value))
            return false;
    }
    return true;
}

static bool read_symbol_dirs(struct settings *settings, const struct call *call)
{
    text_array *dirs = &settings->symbol_dirs, *roots = &settings->symbol_roots;
    bool ok = add_values(call, OPTION_SYMBOLS, dirs);
    size_t at = 0;
    for (const char *list; ok && (list = call_next_value(call, OPTION_SYMBOL_PATHS, &at));)
        ok = split(settings, list, ",", dirs);
    /* As in traceconv, any other mode is "index". */
    const char *mode = getenv("PERFETTO_SYMBOLIZER_MODE");
    bool is_find_mode = mode && strcmp(mode, "find") == 0;
    ok = ok && split(settings, getenv("PERFETTO_BINARY_PATH"), ":", is_find_mode ? roots : dirs);

    const char *cache = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    if (!cache || !cache[0])
        cache = arena_printf(&settings->text, "%s/.debug", home && home[0] ? home : ".");
    ok = ok && cache;

    settings->options.build_id_cache = cache;
    settings->options.symbol_dirs = dirs->items;
    settings->options.symbol_dir_count = dirs->count;
    settings->options.symbol_roots = roots->items;
    settings->options.symbol_root_count = roots->count;
    return ok;
}

static bool read_breakpad_dirs(struct settings *settings, const struct call *call)
{
    text_array *dirs = &settings->breakpad_dirs;
    const char *variable = getenv("BREAKPAD_SYMBOL_DIR");
    bool ok = add_values(call, OPTION_BREAKPAD, dirs) &&
              (!variable || !variable[0] || array_append(dirs, variable));
    settings->options.breakpad_dirs = dirs->items;
    settings->options.breakpad_dir_count = dirs->count;
    return ok;
}

/* A package has no slash, so "./a=b.txt" is a file. */
static bool add_proguard_map(struct settings *settings, const char *text)
{
    struct t2p_proguard_map map = {.path = text};
    size_t size = strcspn(text, "=/");
    if (text[size] == '=') {
        const char *package =
            arena_copy(&settings->text, (struct span){(const uint8_t *)text, size});
        if (!package)
            return false;
        map = (struct t2p_proguard_map){size > 0 ? package : NULL, text + size + 1};
    }
    return array_append(&settings->proguard_maps, map);
}

/* A later map overrides an earlier one, so the options' come last. */
static bool read_proguard_maps(struct settings *settings, const struct call *call)
{
    text_array maps = {0};
    bool ok = split(settings, getenv("PERFETTO_PROGUARD_MAP"), ":", &maps) &&
              add_values(call, OPTION_PROGUARD_MAP, &maps);
    for (size_t i = 0; ok && i < maps.count; i++)
        ok = add_proguard_map(settings, maps.items[i]);
    free(maps.items);
    settings->options.proguard_maps = settings->proguard_maps.items;
    settings->options.proguard_map_count = settings->proguard_maps.count;
    return ok;
}

bool settings_read(struct settings *settings, const struct call *call, uint64_t accepted,
                   struct error *error)
{
    settings->options.struct_size = sizeof settings->options;
    settings->options.kallsyms = call_value(call, OPTION_KALLSYMS);
    return read_filters(settings, call, error) &&
           read_conversion(&settings->options, call, error) &&
           (!(accepted & OPTION(SYMBOLS)) || read_symbol_dirs(settings, call)) &&
           (!(accepted & OPTION(BREAKPAD)) || read_breakpad_dirs(settings, call)) &&
           (!(accepted & OPTION(PROGUARD_MAP)) || read_proguard_maps(settings, call));
}

void settings_free(struct settings *settings)
{
    free(settings->pids.items);
    free(settings->tids.items);
    free(settings->timestamps_ns.items);
    free(settings->symbol_dirs.items);
    free(settings->symbol_roots.items);
    free(settings->breakpad_dirs.items);
    free(settings->proguard_maps.items);
    arena_free(&settings->text);
}
