#include "symbols/mangled_name.h"

#include "base/text.h"
#include "symbols/mangled_grammar.h"

#define LEFT_OUT "3..." /* an identifier */

struct simplifier {
    struct mangled_reader reader;
    enum mangled_detail detail;
    struct buffer *out;
    const char *copied; /* the end of what `out` stands for */
    /* A back-reference counts the types before it, so it is wrong once any is left out. */
    bool has_gap;
    bool has_left_out_argument; /* in the current list */
    bool lost_parameters;
    bool is_complete; /* `out` is a whole name, though reading has failed */
};

static void replace(struct simplifier *simplifier, const char *start, const char *text)
{
    buffer_append(simplifier->out, simplifier->copied, (size_t)(start - simplifier->copied));
    buffer_append_text(simplifier->out, text);
    simplifier->copied = simplifier->reader.at;
}

/* What was read so far still tells something, unless it is only the function around this one. */
static void finish_early(struct simplifier *simplifier, enum mangled_part part, const char *start)
{
    const struct mangled_reader *reader = &simplifier->reader;
    bool is_in_arguments = part == PART_TEMPLATE_ARGUMENT;
    if (reader->open_functions > 0 || (!is_in_arguments && part != PART_PARAMETERS))
        return;
    replace(simplifier, start, is_in_arguments ? LEFT_OUT "E" : "");
    if (reader->open_scopes > 0)
        buffer_append_text(simplifier->out, LEFT_OUT "E");
    simplifier->is_complete = simplifier->lost_parameters = true;
}

static void visit_part(struct mangled_reader *reader, enum mangled_part part, const char *start)
{
    struct simplifier *simplifier = (struct simplifier *)reader;
    if (reader->failed) {
        finish_early(simplifier, part, start);
        return;
    }
    if (simplifier->detail == MANGLED_KEEP_TYPES && !reader->has_new_syntax &&
        !(reader->has_reference && simplifier->has_gap))
        return;
    /* One "..." does for a run of arguments, since nothing after it refers to their places. */
    bool follows_left_out = simplifier->has_left_out_argument && start == simplifier->copied;
    simplifier->has_left_out_argument =
        part == PART_TEMPLATE_ARGUMENT || (part == PART_CONSTRAINT && follows_left_out);
    simplifier->has_gap = true;
    if (part == PART_TYPE || (part == PART_TEMPLATE_ARGUMENT && !follows_left_out))
        replace(simplifier, start, LEFT_OUT);
    else
        replace(simplifier, start, part == PART_LAMBDA_PARAMETERS ? "z" : "");
    simplifier->lost_parameters |= part == PART_PARAMETERS && reader->open_functions == 0;
}

bool mangled_name_simplify(const char *name, enum mangled_detail detail, struct buffer *out,
                           bool *lost_parameters)
{
    if (!text_starts_with(name, "_Z"))
        return false;
    struct simplifier simplifier = {
        .reader = {.at = name + strlen("_Z"), .visit = visit_part},
        .detail = detail,
        .out = out,
        .copied = name,
    };
    mangled_skip_encoding(&simplifier.reader);
    *lost_parameters = simplifier.lost_parameters;
    if (simplifier.reader.failed)
        return simplifier.is_complete;
    buffer_append_text(out, simplifier.copied);
    return true;
}
