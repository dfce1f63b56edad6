/* Asking a converter a question, and reading the answer. */
#include <locale.h>

#include "lib/parsed_question.h"

enum {
    JSON_INDENTED_DEPTH = 4 /* which gives each row of a table one line */
};

/* What a t2p_answer points to. */
struct owned_answer {
    struct t2p_answer answer;
    struct error error;
    struct warnings warnings;
    ARRAY(const char *) warning_list;
    struct gate gate;
    struct text_page page; /* holds JSON text too */
    struct value_tree values;
};

static bool has_trace(const struct t2p_converter *converter)
{
    return converter->stage >= CONVERTER_READ;
}

static void end_json(struct owned_answer *owned, struct json *json)
{
    static const char *const verdicts[] = {
        [T2P_PASSED] = "passed", [T2P_UNDECIDED] = "undecided", [T2P_TRIPPED] = "tripped"};
    struct gate *gate = &owned->gate;
    if (gate->verdict != T2P_NO_VERDICT) {
        json_bool(json, "failed", gate->verdict != T2P_PASSED);
        json_text(json, "verdict", verdicts[gate->verdict]);
        json_text(json, "reason", gate->reason.size > 0 ? buffer_text(&gate->reason) : NULL);
    }
    json_begin_array(json, "warnings");
    for (size_t i = 0; warnings_at(&owned->warnings, i); i++)
        json_text(json, NULL, warnings_at(&owned->warnings, i));
    json_end_array(json);
    json_end_object(json);
}

static bool fill_answer(struct owned_answer *owned, struct t2p_converter *converter,
                        const struct parsed_question *parsed)
{
    const struct t2p_question *question = &parsed->question;
    if (!has_trace(converter) || (question->before && !has_trace(question->before)))
        return fail(&owned->error, T2P_ERROR_USAGE, "no trace is loaded");
    struct json json = {.out = &owned->page.out,
                        .indented_depth = JSON_INDENTED_DEPTH,
                        .tree = question->flags & T2P_AS_JSON ? NULL : &owned->values};
    struct asking asking = {converter,
                            question,
                            &parsed->request,
                            &owned->warnings,
                            &owned->error,
                            &owned->page,
                            question->flags & T2P_AS_TABLES ? NULL : &json,
                            &owned->gate};
    if (asking.json)
        json_begin_object(&json, NULL);
    if (!parsed->type->answer(&asking) || !question_note_idle_skips(parsed, &owned->warnings))
        return false;
    if (asking.json)
        end_json(owned, &json);

    struct t2p_answer *answer = &owned->answer;
    answer->verdict = owned->gate.verdict;
    answer->reason = buffer_text(&owned->gate.reason);
    answer->value = owned->values.open.items;
    answer->text = buffer_text(&owned->page.out);
    if (owned->page.shows_classes)
        answer->hint = "`trace_to_text why CLASS` shows what keeps a class's instances alive";
    if (owned->page.shows_unnamed_frames && !converter->trace.has_symbol_files)
        answer->hint = "some frames have no names; --symbols DIR gives them theirs, and "
                       "`trace_to_text info` lists the files that it needs";
    return !owned->page.out.failed && !owned->gate.reason.failed;
}

static bool list_warnings(struct owned_answer *owned)
{
    for (size_t i = 0; warnings_at(&owned->warnings, i); i++) {
        if (!array_append(&owned->warning_list, warnings_at(&owned->warnings, i)))
            return false;
    }
    return true;
}

struct t2p_answer *t2p_converter_ask(struct t2p_converter *converter,
                                     const struct t2p_question *question)
{
    /* "2.5MB" and JSON have a point, whatever the caller's locale has. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    locale_t callers = uselocale(plain);
    struct owned_answer *owned = calloc(1, sizeof *owned);
    if (owned) {
        owned->answer.hint = "";
        struct parsed_question parsed;
        bool ok = question_parse(&parsed, converter, question, &owned->warnings, &owned->error) &&
                  fill_answer(owned, converter, &parsed);
        parsed_question_free(&parsed);
        if (!list_warnings(owned) || !ok)
            owned->answer = (struct t2p_answer){.status = error_settle(&owned->error),
                                                .verdict = T2P_UNDECIDED,
                                                .reason = owned->error.message,
                                                .text = "",
                                                .hint = ""};
        owned->answer.warnings = owned->warning_list.items;
        owned->answer.warning_count = owned->warning_list.count;
    }
    uselocale(callers);
    freelocale(plain);
    return owned ? &owned->answer : NULL;
}

void t2p_answer_destroy(struct t2p_answer *answer)
{
    struct owned_answer *owned = (struct owned_answer *)answer;
    if (!owned)
        return;
    warnings_free(&owned->warnings);
    free(owned->warning_list.items);
    gate_free(&owned->gate);
    buffer_free(&owned->page.out);
    value_tree_free(&owned->values);
    free(owned);
}

static const struct t2p_value *item_of(const struct t2p_value *value, struct span step)
{
    const char *text = (const char *)step.data;
    if (strspn(text, "0123456789") == step.size) {
        unsigned long long index = strtoull(text, NULL, 10);
        return index < value->count ? &value->items[index] : NULL;
    }
    for (size_t i = 0; i < value->count; i++) {
        if (span_equals(step, span_of_text(value->items[i].key)))
            return &value->items[i];
    }
    return NULL;
}

const struct t2p_value *t2p_value_find(const struct t2p_value *value, const char *path)
{
    while (value && *(path += strspn(path, "/"))) {
        size_t size = strcspn(path, "/");
        value = item_of(value, (struct span){(const uint8_t *)path, size});
        path += size;
    }
    return value;
}
