#include "cli/load.h"

#include "cli/input.h"
#include "cli/progress.h"

bool load_quietly(struct t2p_converter *converter, const char *path, const char **name)
{
    *name = NULL;
    if (converter->error.status != T2P_OK)
        return false;
    struct input input;
    bool ok = input_open(&input, path, &converter->error) &&
              (input.is_database ? converter_read_database(converter, path)
                                 : converter_read(converter, input_bytes(&input)));
    input_close(&input);
    *name = input.name;
    return ok;
}

const char *load_blamed_file(const struct t2p_converter *converter, const char *name)
{
    /* An error from the naming of frames is about a map or a symbol file, and names it. */
    return converter->stage == CONVERTER_FAILED && converter->trace.store ? NULL : name;
}

static enum exit_status load_to(struct t2p_converter *loading, const char *path,
                                enum converter_stage stage)
{
    if (!loading)
        return say_error(NULL, &(struct error){0});
    loading->drops_java_graphs =
        stage == CONVERTER_SELECTED && !(loading->options.flags & T2P_DOMINATORS);
    const char *name;
    bool ok = load_quietly(loading, path, &name) &&
              (stage != CONVERTER_SELECTED || converter_select(loading)) &&
              (stage != CONVERTER_FILTERED || converter_filter_rows(loading));
    progress_clear();
    say_warnings(&loading->warnings, 0);
    return ok ? EXIT_DONE : say_error(load_blamed_file(loading, name), &loading->error);
}

enum exit_status load_trace(const char *path, const struct t2p_options *options,
                            enum converter_stage stage, struct t2p_converter **converter)
{
    *converter = t2p_converter_create(options);
    return load_to(*converter, path, stage);
}

enum exit_status load_java_heaps(const char *path, const struct t2p_options *options,
                                 enum converter_stage stage, struct t2p_converter **converter)
{
    *converter = t2p_converter_create(options);
    if (*converter)
        filter_need(&(*converter)->filter, T2P_KIND_JAVA_HEAP,
                    "this command needs a Java heap graph");
    return load_to(*converter, path, stage);
}
