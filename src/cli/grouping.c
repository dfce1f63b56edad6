#include "cli/grouping.h"

#include <ctype.h>

#include "lib/options.h"
#include "profile/kinds.h"

static const char *const grouping_words[] = {
    [BY_SITE] = "site",     [BY_FUNCTION] = "function", [BY_LIBRARY] = "library",
    [BY_THREAD] = "thread", [BY_PROCESS] = "process",   NULL};

bool grouping_read(struct answer *answer, struct t2p_options *options, enum grouping *grouping)
{
    size_t choice;
    if (!call_choice(answer->call, OPTION_BY, grouping_words, &choice, &answer->error))
        return false;
    *grouping = (enum grouping)choice;
    if (*grouping != BY_SITE && call_has(answer->call, OPTION_SKIP))
        return wrong_call(&answer->error, "--skip moves sites, so it does not go with --by %s",
                          grouping_words[choice]);
    struct filter filter = options_filter(options);
    uint32_t kinds = options->value ? filter_kinds(&filter) & kinds_with_value(options->value) : 0;
    if (kinds != 0 && kinds != filter_kinds(&filter))
        options->kinds = kinds;
    if (*grouping != BY_THREAD)
        return true;
    filter = options_filter(options);
    if (!(filter_kinds(&filter) & T2P_KIND_PERF))
        return wrong_call(&answer->error, "--by thread needs perf samples, which the other options "
                                          "leave out; heaps do not record threads");
    options->kinds = T2P_KIND_PERF;
    options->flags |= T2P_THREAD_LABELS;
    return true;
}

bool grouping_word(struct answer *answer, enum grouping grouping, uint32_t kind, const char **word)
{
    bool is_by_class = kind == T2P_KIND_JAVA_HEAP && grouping != BY_PROCESS;
    *word = is_by_class ? "class" : grouping_words[grouping];
    return !is_by_class || grouping == BY_SITE ||
           warnings_add(&answer->warnings,
                        "--by %s does not apply to a Java heap, which is shown by class",
                        grouping_words[grouping]);
}

struct figure grouping_heading(const char *word)
{
    struct figure heading = {{0}};
    for (size_t i = 0; word[i] && i + 1 < sizeof heading.text; i++)
        heading.text[i] = (char)toupper((unsigned char)word[i]);
    return heading;
}
