#include "lib/parsed_question.h"

#include "lib/options.h"

enum {
    USUAL_TREE_ROWS = 50
};

#define ALL_QUESTION_FLAGS (((uint32_t)T2P_NORMALIZE << 1) - 1)

static bool adopt(struct parsed_question *parsed, const struct t2p_question *given,
                  struct error *error)
{
    if (!given || given->struct_size < sizeof *given)
        return fail(error, T2P_ERROR_USAGE, "set struct_size to sizeof(struct t2p_question)");
    if (options_have_unknown_fields(given, given->struct_size, sizeof *given) ||
        (given->flags & ~ALL_QUESTION_FLAGS) || given->base < T2P_DUMP_FIRST)
        return fail(error, T2P_ERROR_USAGE,
                    "the question sets something that libtrace_to_text " T2P_VERSION
                    " does not know");
    if ((given->flags & T2P_AS_JSON) && (given->flags & T2P_AS_TABLES))
        return fail(error, T2P_ERROR_USAGE, "T2P_AS_JSON and T2P_AS_TABLES do not go together");
    parsed->question = *given;
    parsed->type = question_type_of(given->command);
    return parsed->type || fail(error, T2P_ERROR_USAGE, "there is no question '%s'",
                                given->command ? given->command : "");
}

static bool check_parts(const struct t2p_question *question, const struct question_type *type,
                        struct error *error)
{
    const struct {
        bool is_given;
        unsigned part;
        const char *name;
    } members[] = {
        {question->limit != 0, PART_ROWS, "limit"},
        {question->skip_count > 0, PART_ROWS, "skips"},
        {question->stacks != 0, PART_STACKS, "stacks"},
        {question->by != NULL, PART_SHAPE, "by"},
        {question->callers != NULL, PART_SHAPE, "callers"},
        {question->flags & (T2P_TREE | T2P_HIDE_RUNTIME), PART_SHAPE, "a tree"},
        {question->flags & T2P_SORT_TOTAL, PART_SORT, "T2P_SORT_TOTAL"},
        {question->flags & T2P_NORMALIZE, PART_COMPARISON, "T2P_NORMALIZE"},
        {question->class_name != NULL, PART_CLASS, "class_name"},
        {question->before != NULL, PART_COMPARISON, "before"},
        {question->base != T2P_DUMP_ALL, PART_COMPARISON, "base"},
        {question->write != NULL, PART_COMPARISON, "write"},
        {question->fail_above && type->threshold_dimensions == 0, 0, "fail_above"},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (members[i].is_given && !(type->parts & members[i].part))
            return fail(error, T2P_ERROR_USAGE, "%s does not apply to %s", members[i].name,
                        type->command);
    }
    return true;
}

static bool read_filter(struct parsed_question *parsed, const struct t2p_converter *converter,
                        struct error *error)
{
    struct filter *filter = &parsed->request.filter;
    *filter = converter->filter;
    if (parsed->question.filters) {
        struct t2p_options options;
        if (!options_adopt(&options, parsed->question.filters, error))
            return false;
        *filter = options_filter(&options);
    }
    /* These shape the files that a converter writes. */
    filter->flags &= ~(uint32_t)(T2P_MERGE | T2P_PER_INTERVAL | T2P_THREAD_LABELS | T2P_FOLDED);
    filter->flags |= T2P_TIMED_DUMPS;
    return true;
}

static bool read_grouping(struct parsed_question *parsed, struct error *error)
{
    struct request *request = &parsed->request;
    const char *by = parsed->question.by;
    request->grouping = request->sorts_by_total && !request->is_tree ? BY_FUNCTION : BY_SITE;
    if (!by)
        return true;
    if (request->is_tree)
        return fail(error, T2P_ERROR_USAGE, "--by and --%s do not go together",
                    request->callers ? "callers" : "tree");
    struct buffer words = {0};
    size_t at = 0;
    for (; grouping_words[at] && strcmp(by, grouping_words[at]) != 0; at++)
        buffer_printf(&words, "%s%s",
                      at == 0                  ? ""
                      : grouping_words[at + 1] ? ", "
                                               : " or ",
                      grouping_words[at]);
    request->grouping = (enum grouping)at;
    bool ok = grouping_words[at] ||
              fail(error, T2P_ERROR_USAGE, "--by takes %s, not '%s'", buffer_text(&words), by);
    buffer_free(&words);
    return ok;
}

static bool read_patterns(struct parsed_question *parsed, struct error *error)
{
    const struct t2p_question *question = &parsed->question;
    for (size_t i = 0; i < question->skip_count; i++) {
        if (!question->skips || !question->skips[i])
            return fail(error, T2P_ERROR_USAGE, "the list of skips, or a pattern in it, is NULL");
        if (!skip_patterns_add(&parsed->skips, question->skips[i], error))
            return false;
    }
    if (!question->callers)
        return true;
    if (!pattern_compile(&parsed->callers, "--callers", question->callers, error))
        return false;
    parsed->request.callers = &parsed->callers;
    return true;
}

static bool read_threshold(struct threshold *threshold, const struct question_type *type,
                           struct error *error)
{
    return !threshold->text ||
           quantity_parse(threshold->text, type->threshold_dimensions, &threshold->quantity) ||
           fail(error, T2P_ERROR_USAGE, "--fail-above takes %s, not '%s'", type->threshold_help,
                threshold->text);
}

bool question_parse(struct parsed_question *parsed, const struct t2p_converter *converter,
                    const struct t2p_question *given, struct warnings *warnings,
                    struct error *error)
{
    *parsed = (struct parsed_question){0};
    const struct t2p_question *question = &parsed->question;
    if (!adopt(parsed, given, error) || !check_parts(question, parsed->type, error))
        return false;
    struct request *request = &parsed->request;
    *request = (struct request){
        .skips = &parsed->skips,
        .limit = question->limit,
        .stacks = question->stacks,
        .fail_above.text = question->fail_above,
        .is_tree = (question->flags & T2P_TREE) || question->callers,
        .hides_runtime = question->flags & T2P_HIDE_RUNTIME,
        .sorts_by_total = question->flags & T2P_SORT_TOTAL,
        .before = question->before ? &question->before->trace : NULL,
        .trace_names = {question->before_name ? question->before_name : "the earlier trace",
                        question->after_name ? question->after_name : "the later trace"},
        .class_name = question->class_name,
        .base = question->base,
        .normalizes = question->flags & T2P_NORMALIZE,
        .wants_profile = question->write != NULL,
    };
    if (request->limit == 0)
        request->limit = !(question->flags & T2P_AS_TABLES) ? SIZE_MAX
                         : request->is_tree                 ? USUAL_TREE_ROWS
                                                            : parsed->type->usual_limit;
    return read_filter(parsed, converter, error) && read_patterns(parsed, error) &&
           read_grouping(parsed, error) &&
           read_threshold(&request->fail_above, parsed->type, error) &&
           (!parsed->type->prepare || parsed->type->prepare(request, error)) &&
           filter_check(&request->filter, warnings, error);
}

void parsed_question_free(struct parsed_question *parsed)
{
    skip_patterns_free(&parsed->skips);
    if (parsed->request.callers)
        pattern_free(&parsed->callers);
}

bool question_note_idle_skips(const struct parsed_question *parsed, struct warnings *warnings)
{
    bool ok = !parsed->callers.has_failed;
    for (size_t i = 0; ok && i < parsed->skips.count; i++)
        ok = !parsed->skips.items[i].has_failed &&
             (parsed->skips.items[i].has_matched ||
              warnings_add(warnings, "--skip '%s' matches no site, so it has no effect",
                           parsed->skips.items[i].text));
    return ok;
}
