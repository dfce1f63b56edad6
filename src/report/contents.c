#include "report/contents.h"

#include "profile/selection_notes.h"
#include "profile/unnamed.h"

/* As request_select, but with no word of dumps that get no file: a report shows those too. */
static bool select_all_dumps(struct selection *selection, const struct trace *trace,
                             const struct filter *filter, struct warnings *warnings,
                             struct error *error)
{
    struct warnings of_files = {0};
    bool ok = filter_warnings(filter, trace, warnings, error) &&
              selection_build(selection, trace, filter, &of_files, error) &&
              selection_note_surprises(selection, warnings) &&
              (!trace->has_symbol_files || unnamed_libraries_warn(selection, warnings, error));
    warnings_free(&of_files);
    return ok;
}

static bool has_heap(const struct selection *selection)
{
    for (size_t i = 0; i < selection->choices.count; i++) {
        if (selection->choices.items[i].heap != NO_INDEX)
            return true;
    }
    return false;
}

/* Its warnings are the selection's again, or are shown with its verdict. */
static bool search_for_leaks(struct report_contents *contents, const struct request *request,
                             struct error *error)
{
    struct request of_leaks = *request;
    struct warnings repeated = {0};
    bool ok =
        leak_search_prepare(&of_leaks, error) &&
        leak_search_find(&contents->leak_search, contents->trace, &of_leaks, &repeated, error);
    contents->leak_search.request = request;
    warnings_free(&repeated);
    return ok;
}

static bool find_in_one_trace(struct report_contents *contents, const struct request *request,
                              struct warnings *warnings, struct error *error)
{
    if (!select_all_dumps(&contents->selection, contents->trace, &request->filter, warnings, error))
        return false;
    contents->has_leak_search = has_heap(&contents->selection);
    contents->sites[0] =
        contents->has_leak_search ? &contents->leak_search.sites : &contents->own_sites;
    return (contents->has_leak_search
                ? search_for_leaks(contents, request, error)
                : sites_init(&contents->own_sites, contents->trace, request->skips)) &&
           datasets_list(&contents->datasets, &contents->selection, error);
}

bool report_contents_find(struct report_contents *contents, const struct trace *trace,
                          const struct request *request, struct warnings *warnings,
                          struct error *error)
{
    contents->trace = trace;
    if (!request->before)
        return find_in_one_trace(contents, request, warnings, error);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        contents->sites[side] = &contents->diff.comparison.sides[side].sites;
    return diff_find(&contents->diff, trace, request, warnings, error) &&
           datasets_list_compared(&contents->datasets, &contents->diff, error);
}

void report_contents_free(struct report_contents *contents)
{
    datasets_free(&contents->datasets);
    leak_search_free(&contents->leak_search);
    diff_free(&contents->diff);
    selection_free(&contents->selection);
    sites_free(&contents->own_sites);
}
