#include "analysis/request.h"

#include "analysis/java_rows.h"
#include "profile/unnamed.h"

bool request_select(struct selection *selection, const struct trace *trace,
                    const struct filter *filter, struct warnings *warnings, struct error *error)
{
    return filter_warnings(filter, trace, warnings, error) &&
           selection_build(selection, trace, filter, warnings, error) &&
           (!trace->has_symbol_files || unnamed_libraries_warn(selection, warnings, error));
}

bool request_prepare_rows(struct request *request, struct error *error)
{
    struct filter *filter = &request->filter;
    if (request->hides_runtime && !request->is_tree)
        return fail(error, T2P_ERROR_USAGE, "--hide-runtime is for a tree; add --tree");
    if (request->skips->count > 0 && request->is_tree && !request->hides_runtime)
        return fail(error, T2P_ERROR_USAGE,
                    "--skip takes frames out of a tree only with --hide-runtime");
    if (request->skips->count > 0 && request->grouping != BY_SITE)
        return fail(error, T2P_ERROR_USAGE, "--skip moves sites, so it does not go with --by %s",
                    grouping_words[request->grouping]);
    /* Nothing is an answer, and one side of a difference may well lack a function. */
    filter->keeps_emptied = true;
    if (!java_rows_prepare(request, error))
        return false;
    /* A value that no kind has is better told along with the values that there are. */
    if (filter->value && (filter_kinds(filter) & kinds_with_value(filter->value)))
        filter_need(filter, kinds_with_value(filter->value),
                    "--value needs a profile with that value");
    filter->lists_weight = true;
    if (request->grouping == BY_THREAD) {
        filter_need(filter, T2P_KIND_PERF,
                    "heaps do not record threads, so --by thread needs perf samples");
        filter->flags |= T2P_THREAD_LABELS;
    }
    return true;
}

bool request_rows_word(const struct request *request, uint32_t kind, const char **word,
                       struct warnings *warnings)
{
    if (request->is_tree) {
        *word = request->callers ? "callers" : "tree";
        return true;
    }
    bool is_by_class = kind == T2P_KIND_JAVA_HEAP && request->grouping != BY_PROCESS &&
                       request->grouping != BY_OBJECT;
    *word = is_by_class ? "class" : grouping_words[request->grouping];
    return !is_by_class || request->grouping == BY_SITE ||
           warnings_add(warnings, "--by %s does not apply to a Java heap, which is shown by class",
                        grouping_words[request->grouping]);
}
