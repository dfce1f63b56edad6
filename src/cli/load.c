#include "cli/load.h"

#include "cli/input.h"
#include "cli/progress.h"

enum exit_status load_trace(const char *path, const struct t2p_options *options,
                            enum converter_stage stage, struct t2p_converter **converter)
{
    struct t2p_converter *loading = *converter = t2p_converter_create(options);
    if (!loading)
        return say_error(NULL, &(struct error){0});
    if (loading->error.status != T2P_OK)
        return say_error(NULL, &loading->error);

    struct input input;
    bool ok = input_open(&input, path, &loading->error) &&
              (input.is_database ? converter_read_database(loading, path)
                                 : converter_read(loading, input_read, &input)) &&
              (stage != CONVERTER_SELECTED || converter_select(loading)) &&
              (stage != CONVERTER_EXCERPTED || converter_excerpt(loading));
    input_close(&input);
    progress_clear();
    say_warnings(&loading->warnings, 0);
    /* An error from the naming of frames is about a map or a symbol file, and names it. */
    bool is_about_names = loading->stage == CONVERTER_FAILED && loading->catalog.store;
    return ok ? EXIT_DONE : say_error(is_about_names ? NULL : input.name, &loading->error);
}
