#include "lib/converter.h"

#include "database/import.h"
#include "import/import.h"
#include "lib/options.h"
#include "output/profile_files.h"
#include "profile/filter.h"
#include "profile/unnamed.h"

const char *t2p_version(void)
{
    return T2P_VERSION;
}

static bool adopt_options(struct t2p_converter *converter, const struct t2p_options *options)
{
    if (!options_adopt(&converter->options, options, &converter->error))
        return false;
    converter->filter = options_filter(&converter->options);
    if (converter->filter.flags & T2P_QUESTIONS_ONLY)
        return true;
    if (converter->filter.value && !(converter->filter.flags & T2P_FOLDED))
        return fail(&converter->error, T2P_ERROR_USAGE,
                    "--value needs --format folded; a pprof file holds every value");
    return filter_check(&converter->filter, &converter->warnings, &converter->error);
}

struct t2p_converter *t2p_converter_create(const struct t2p_options *options)
{
    struct t2p_converter *converter = calloc(1, sizeof *converter);
    if (!converter)
        return NULL;
    if (!adopt_options(converter, options))
        error_settle(&converter->error);
    converter->option_error = converter->error;
    workers_init(&converter->workers, converter->options.jobs);
    return converter;
}

void t2p_converter_destroy(struct t2p_converter *converter)
{
    if (!converter)
        return;
    pprof_writer_free(&converter->writer);
    builder_free(&converter->builder);
    selection_free(&converter->selection);
    filtered_rows_free(&converter->filtered);
    trace_free(&converter->trace);
    store_destroy(converter->store);
    warnings_free(&converter->warnings);
    free(converter);
}

static bool settle(struct t2p_converter *converter, bool ok)
{
    if (!ok)
        error_settle(&converter->error);
    return ok;
}

static bool require(struct t2p_converter *converter, bool condition, const char *otherwise)
{
    return condition || fail(&converter->error, T2P_ERROR_USAGE, "%s", otherwise);
}

static bool begin_load(struct t2p_converter *converter)
{
    if (converter->stage != CONVERTER_NEW) {
        converter->error = (struct error){0};
        return fail(&converter->error, T2P_ERROR_USAGE, "a converter loads only once");
    }
    converter->stage = CONVERTER_FAILED;
    converter->error = converter->option_error;
    if (converter->error.status == T2P_OK)
        converter->store = store_create(&converter->workers);
    if (converter->store && converter->drops_java_graphs)
        store_drop_java_graphs(converter->store);
    return converter->store != NULL;
}

static bool build_trace(struct t2p_converter *converter)
{
    bool ok = trace_build(&converter->trace, converter->store, &converter->options,
                          &converter->workers, &converter->error) &&
              filter_warnings(&converter->filter, &converter->trace, &converter->warnings,
                              &converter->error);
    if (ok)
        converter->stage = CONVERTER_READ;
    return ok;
}

bool converter_read(struct t2p_converter *converter, struct byte_input bytes)
{
    return settle(converter, begin_load(converter) &&
                                 require(converter, bytes.read, "the read callback is NULL") &&
                                 import_input(converter->store, &converter->workers, bytes,
                                              &converter->error) &&
                                 build_trace(converter));
}

bool converter_read_database(struct t2p_converter *converter, const char *path)
{
    return settle(converter, begin_load(converter) &&
                                 require(converter, path, "the path is NULL") &&
                                 database_import(converter->store, &converter->workers, path,
                                                 &converter->error) &&
                                 build_trace(converter));
}

bool converter_select(struct t2p_converter *converter)
{
    struct selection *selection = &converter->selection;
    bool ok = selection_build(selection, &converter->trace, &converter->filter,
                              &converter->warnings, &converter->error) &&
              (!converter->trace.has_symbol_files ||
               unnamed_libraries_warn(selection, &converter->warnings, &converter->error)) &&
              builder_init(&converter->builder, selection) &&
              store_flush(converter->store, &converter->error);
    if (ok)
        converter->stage = CONVERTER_SELECTED;
    return settle(converter, ok);
}

bool converter_filter_rows(struct t2p_converter *converter)
{
    bool ok = filtered_rows_build(&converter->filtered, &converter->trace, &converter->filter,
                                  converter->trace.has_symbol_files, &converter->warnings,
                                  &converter->error);
    if (ok)
        converter->stage = CONVERTER_FILTERED;
    return settle(converter, ok);
}

static bool wants_profiles(const struct t2p_converter *converter)
{
    return !(converter->options.flags & T2P_QUESTIONS_ONLY);
}

enum t2p_status t2p_converter_load(struct t2p_converter *converter, t2p_read_fn *read,
                                   void *context)
{
    if (converter_read(converter, (struct byte_input){.read = read, .context = context}) &&
        wants_profiles(converter))
        converter_select(converter);
    return converter->error.status;
}

enum t2p_status t2p_converter_load_database(struct t2p_converter *converter, const char *path)
{
    if (converter_read_database(converter, path) && wants_profiles(converter))
        converter_select(converter);
    return converter->error.status;
}

const char *t2p_converter_error(const struct t2p_converter *converter)
{
    return converter->error.message;
}

const char *t2p_converter_warning(const struct t2p_converter *converter, size_t index)
{
    return warnings_at(&converter->warnings, index);
}

size_t t2p_converter_profile_count(const struct t2p_converter *converter)
{
    return converter->stage == CONVERTER_SELECTED ? converter->selection.choices.count : 0;
}

const struct t2p_profile *t2p_converter_profile(const struct t2p_converter *converter, size_t index)
{
    if (index >= t2p_converter_profile_count(converter))
        return NULL;
    return &converter->selection.choices.items[index].summary;
}

static bool begin_write(struct t2p_converter *converter, size_t index)
{
    converter->error = (struct error){0};
    if (converter->stage != CONVERTER_SELECTED)
        return fail(&converter->error, T2P_ERROR_USAGE,
                    wants_profiles(converter)
                        ? "no trace is loaded"
                        : "with T2P_QUESTIONS_ONLY there are no profiles to write");
    return index < converter->selection.choices.count ||
           fail(&converter->error, T2P_ERROR_USAGE, "there is no profile %zu", index);
}

bool converter_write(struct t2p_converter *converter, size_t index, const struct sink *sink)
{
    struct profile profile = {0};
    bool ok = begin_write(converter, index) &&
              require(converter, sink->write, "the write callback is NULL") &&
              builder_build(&converter->builder, &converter->selection.choices.items[index],
                            &profile, &converter->error) &&
              profile_write(&(struct profile_output){&profile, converter->filter.flags, sink,
                                                     &converter->workers, &converter->writer},
                            &converter->error);
    profile_free(&profile);
    if (!ok) {
        /* Its buffers would remember a failed allocation. */
        pprof_writer_free(&converter->writer);
        converter->writer = (struct pprof_writer){0};
    }
    return settle(converter, ok);
}

enum t2p_status t2p_converter_write(struct t2p_converter *converter, size_t index,
                                    t2p_write_fn *write, void *context)
{
    converter_write(converter, index, &(struct sink){write, context, "the profile"});
    return converter->error.status;
}

bool converter_write_files(struct t2p_converter *converter, const char *directory,
                           pending_files *written)
{
    settle(converter,
           begin_write(converter, 0) &&
               require(converter, directory && directory[0], "no folder is named") &&
               profile_files_write(&converter->selection, directory, converter->options.progress,
                                   converter->options.progress_context, &converter->workers,
                                   written, &converter->error));
    return converter->error.status == T2P_OK;
}

enum t2p_status t2p_converter_write_files(struct t2p_converter *converter, const char *directory)
{
    pending_files written = {0};
    pending_files_settle(&written, converter_write_files(converter, directory, &written));
    return converter->error.status;
}
