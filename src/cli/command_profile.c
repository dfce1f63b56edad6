/* profile, and java_heap_profile, which is traceconv's other name for profile --java-heap. */
#include <inttypes.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/output_dir.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "output/profile_formats.h"
#include "profile/listing.h"

static int show_progress(void *context, size_t done, size_t total)
{
    (void)context;
    progress_show("Writing: %zu of %zu profiles", done, total);
    return signals_pending();
}

static void say_written(const struct t2p_profile *profile, const char *name)
{
    if (profile->kind == T2P_KIND_PERF)
        say_note("%s: the perf samples of pid %" PRIu32 " %s", name, profile->pid,
                 profile->process);
    else
        say_note("%s: dump %" PRIu32 ", at %" PRId64 " ns, of pid %" PRIu32 " %s", name,
                 profile->dump, profile->timestamp_ns, profile->pid, profile->process);
}

/* Says which options would tell the selected profiles apart. */
static bool refuse_several(const struct t2p_converter *converter, struct error *error)
{
    struct listing kinds = {0}, pids = {0}, heaps = {0}, events = {0}, names = {0};
    bool has_later_dump = false, has_perf = false;
    const struct t2p_profile *profile;
    for (size_t i = 0; (profile = t2p_converter_profile(converter, i)); i++) {
        has_perf |= profile->kind == T2P_KIND_PERF;
        has_later_dump |= profile->dump > 1 && converter->options.dump == T2P_DUMP_ALL;
        listing_add(&kinds, "%s", kind_names(profile->kind)->option);
        listing_add(&pids, "%" PRIu32, profile->pid);
        if (profile->kind == T2P_KIND_HEAP)
            listing_add(&heaps, "%s", profile->heap);
        if (profile->process[0])
            listing_add(&names, "%s", profile->process);
        if (profile->event[0])
            listing_add(&events, "%s", profile->event);
    }
    struct buffer advice = {0};
    if (listing_count(&kinds) > 1)
        buffer_printf(&advice, "one of %s; ", listing_text(&kinds));
    if (listing_count(&pids) > 1)
        buffer_printf(&advice, "--pid (%s)%s; ", listing_text(&pids),
                      has_perf ? " or --merge" : "");
    else if (listing_count(&names) > 1)
        buffer_printf(&advice, "--process (%s); ", listing_text(&names));
    if (listing_count(&heaps) > 1)
        buffer_printf(&advice, "--heap (%s); ", listing_text(&heaps));
    if (listing_count(&events) > 1)
        buffer_printf(&advice, "--event (%s); ", listing_text(&events));
    if (has_later_dump)
        buffer_append_text(&advice, "--dump (first, last, peak or a number); ");
    /* Only their times tell apart two processes of one pid and one name. */
    if (advice.size == 0)
        buffer_append_text(&advice, "--from and --to; ");
    error_record(error, T2P_ERROR_NO_PROFILE, 0,
                 "-o writes one profile, but %zu match; choose with %sor write them all with "
                 "--output-dir",
                 t2p_converter_profile_count(converter), buffer_text(&advice));
    listing_free(&kinds);
    listing_free(&pids);
    listing_free(&heaps);
    listing_free(&events);
    listing_free(&names);
    buffer_free(&advice);
    return false;
}

static bool write_one(struct t2p_converter *converter, const struct call *call)
{
    struct error *error = &converter->error;
    if (t2p_converter_profile_count(converter) > 1)
        return refuse_several(converter, error);
    const char *path = call_value(call, OPTION_OUTPUT);
    struct output output;
    bool ok = output_open(&output, path, error) && converter_write(converter, 0, &output.sink);
    if (!output_finish(&output, ok, error))
        return false;
    if (call_has(call, OPTION_VERBOSE))
        say_written(t2p_converter_profile(converter, 0), path);
    if (!call_has(call, OPTION_PRINT_PATHS))
        return true;
    struct buffer text = {0};
    buffer_printf(&text, "%s\n", path);
    return output_print(&text, error);
}

static bool report_files(struct t2p_converter *converter, const struct call *call, const char *dir)
{
    struct buffer text = {0};
    const struct t2p_profile *profile;
    for (size_t i = 0; (profile = t2p_converter_profile(converter, i)); i++) {
        if (call_has(call, OPTION_VERBOSE))
            say_written(profile, profile->file_name);
        if (call_has(call, OPTION_PRINT_PATHS))
            buffer_printf(&text, "%s/%s\n", dir, profile->file_name);
    }
    if (!call_has(call, OPTION_PRINT_PATHS)) {
        buffer_append_text(&text, "Wrote profiles to ");
        text_append_repaired(&text, span_of_text(dir));
        buffer_append_text(&text, "\n");
    }
    return output_print(&text, &converter->error);
}

static bool open_folder(struct output_dir *dir, struct t2p_converter *converter,
                        const struct call *call)
{
    if (call_has(call, OPTION_OUTPUT_DIR))
        return output_dir_use(dir, call_value(call, OPTION_OUTPUT_DIR), &converter->error);
    bool is_all_perf = true;
    for (size_t i = 0; i < t2p_converter_profile_count(converter); i++)
        is_all_perf &= t2p_converter_profile(converter, i)->kind == T2P_KIND_PERF;
    return output_dir_make_fresh(dir, is_all_perf ? "perf_profile-" : "heap_profile-",
                                 &converter->error);
}

/* A pprof file that is read may lie in the folder, under one of our names. */
static bool check_replaceable(struct t2p_converter *converter, struct output_dir *dir)
{
    struct buffer path = {0};
    bool ok = true;
    for (size_t i = 0; ok && !dir->is_new && i < t2p_converter_profile_count(converter); i++) {
        path.size = 0;
        buffer_printf(&path, "%s/%s", buffer_text(&dir->path),
                      t2p_converter_profile(converter, i)->file_name);
        ok = !path.failed && output_check_replaceable(buffer_text(&path), &converter->error);
    }
    buffer_free(&path);
    return ok;
}

static bool write_all(struct t2p_converter *converter, const struct call *call)
{
    struct output_dir dir = {0};
    signals_hold();
    bool ok = open_folder(&dir, converter, call) && check_replaceable(converter, &dir) &&
              converter_write_files(converter, buffer_text(&dir.path), output_written());
    if (ok) {
        signals_release();
        ok = output_dir_warn_of_others(&dir, output_written()) &&
             report_files(converter, call, buffer_text(&dir.path));
        signals_hold();
    }
    pending_files_settle(output_written(), ok);
    output_dir_free(&dir);
    signals_release();
    return ok;
}

static bool check_destination(const struct call *call, struct t2p_options *options,
                              struct error *error)
{
    const char *path = call_value(call, OPTION_OUTPUT);
    if (!path)
        return true;
    if (output_names_raw_pprof(path))
        options->flags |= T2P_NO_GZIP;
    if (is_standard_stream(path) && call_has(call, OPTION_PRINT_PATHS))
        return wrong_call(error, "--print-paths and -o - do not go together");
    return call_check_exclusive(call, OPTION(OUTPUT) | OPTION(OUTPUT_DIR), error) &&
           output_check(path,
                        profile_format_of(options->flags)->is_text ? OUTPUT_TEXT : OUTPUT_BINARY,
                        call, 1, error);
}

static enum exit_status run_profile(const struct call *call, const struct t2p_options *given)
{
    struct t2p_options options = *given;
    options.progress = show_progress;
    struct error error = {0};
    if (!check_destination(call, &options, &error))
        return say_error(NULL, &error);
    if ((options.flags & T2P_FOLDED) && call_has(call, OPTION_SAMPLE_NAMES))
        say_warning("--sample-names has no effect, since folded stacks do not name their value");

    bool is_java_only = strcmp(call->command_name, command_java_heap_profile.name) == 0;
    struct t2p_converter *converter;
    enum exit_status status = (is_java_only ? load_java_heaps : load_trace)(
        call_operand(call, 0), &options, CONVERTER_SELECTED, &converter);
    if (status == EXIT_DONE &&
        !(call_has(call, OPTION_OUTPUT) ? write_one(converter, call) : write_all(converter, call)))
        status = say_error(NULL, &converter->error);
    t2p_converter_destroy(converter);
    return status;
}

#define WRITING_OPTIONS                                                               \
    (OPTION(NO_ANNOTATIONS) | OPTION(SAMPLE_NAMES) | OPTION(FORMAT) | OPTION(VALUE) | \
     OPTION(OUTPUT) | OPTION(OUTPUT_DIR) | OPTION(PRINT_PATHS) | OPTION(NO_GZIP) |    \
     OPTION(VERBOSE))

const struct command command_profile = {
    .name = "profile",
    .operands = "[TRACE]",
    .summary = "write a pprof profile for each process, heap and dump",
    .most_operands = 1,
    .options = FILTER_OPTIONS | STACK_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS | WRITING_OPTIONS |
               OPTION(MERGE) | OPTION(THREAD_LABELS) | OPTION(WEIGHTS) | OPTION(PER_INTERVAL) |
               OPTION(DOMINATORS),
    .run = run_profile,
};

const struct command command_java_heap_profile = {
    .name = "java_heap_profile",
    .operands = "[TRACE]",
    .summary = "the same as profile --java-heap",
    .most_operands = 1,
    .options = OPTION(JAVA_HEAP) | OPTION(PID) | OPTION(PROCESS) | OPTION(DUMP) |
               OPTION(TIMESTAMPS) | OPTION(FROM) | OPTION(TO) | STACK_OPTIONS |
               OPTION(PROGUARD_MAP) | LOADING_OPTIONS | WRITING_OPTIONS | OPTION(DOMINATORS),
    .run = run_profile,
};
