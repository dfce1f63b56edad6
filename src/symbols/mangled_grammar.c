/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and descend bounds it */
#include "symbols/mangled_reader.h"

static skip_fn skip_template_argument;

static bool is_at_constraint(const struct mangled_reader *reader)
{
    return is_at(reader, "Q") || is_at_pair(reader, 'T', "yknpt");
}

/* A requires-clause, or the declaration of a template parameter. */
void mangled_skip_constraint(struct mangled_reader *reader)
{
    reader->has_new_syntax = true;
    if (take(reader, "Q"))
        descend(reader, mangled_skip_expression);
    else if (take(reader, "Tk"))
        descend(reader, mangled_skip_name);
    else if (take(reader, "Tn"))
        descend(reader, mangled_skip_type);
    else if (take(reader, "Tp"))
        descend(reader, mangled_skip_constraint);
    else if (take(reader, "Tt"))
        skip_until(reader, mangled_skip_constraint, "E");
    else
        expect(reader, "Ty");
}

void mangled_skip_list_item(struct mangled_reader *reader)
{
    if (is_at_constraint(reader))
        skip_part(reader, PART_CONSTRAINT, mangled_skip_constraint);
    else
        skip_part(reader, PART_TEMPLATE_ARGUMENT, skip_template_argument);
}

void mangled_skip_any_template_arguments(struct mangled_reader *reader)
{
    if (take(reader, "I"))
        skip_until(reader, mangled_skip_list_item, "E");
}

static void skip_template_argument(struct mangled_reader *reader)
{
    if (take(reader, "X")) {
        descend(reader, mangled_skip_expression);
        expect(reader, "E");
    } else if (take_one_of(reader, "JI")) {
        skip_until(reader, mangled_skip_list_item, "E");
    } else {
        descend(reader, is_at(reader, "L") ? mangled_skip_expression : mangled_skip_type);
    }
}

/* A substitution such as S0_, or a template parameter such as T_ or TL0__. */
static void skip_reference(struct mangled_reader *reader)
{
    reader->has_reference = true;
    if (take(reader, "TL")) {
        reader->has_new_syntax = true;
        skip_index(reader);
    } else if (take(reader, "S")) {
        take_all(reader, DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    } else {
        expect(reader, "T");
    }
    skip_index(reader);
}

static void skip_lambda_parameters(struct mangled_reader *reader)
{
    while (!reader->failed && !is_at(reader, "E"))
        descend(reader, is_at_constraint(reader) ? mangled_skip_constraint : mangled_skip_type);
}

static void skip_friend_mark(struct mangled_reader *reader)
{
    reader->has_new_syntax = true;
    expect(reader, "F");
}

void mangled_skip_operator(struct mangled_reader *reader)
{
    if (take(reader, "cv")) {
        skip_part(reader, PART_TYPE, mangled_skip_type);
    } else if (take(reader, "li")) {
        skip_identifier(reader);
    } else {
        bool is_code = *reader->at >= 'a' && *reader->at <= 'z' && reader->at[1] != '\0';
        reader->failed |= !is_code;
        reader->at += is_code ? 2 : 0;
    }
}

static void skip_unqualified_name(struct mangled_reader *reader)
{
    while (take(reader, "WP") || take(reader, "W"))
        skip_identifier(reader);
    if (is_at(reader, "F"))
        skip_part(reader, PART_CONSTRAINT, skip_friend_mark);
    take(reader, "L");
    if (is_at(reader, DIGITS)) {
        skip_identifier(reader);
    } else if (take(reader, "CI1") || take(reader, "CI2")) {
        skip_part(reader, PART_TYPE, mangled_skip_type);
    } else if (take(reader, "DC")) {
        skip_until(reader, skip_identifier, "E");
    } else if (take_one_of(reader, "CD")) {
        reader->failed |= !take_one_of(reader, DIGITS);
    } else if (take(reader, "Ul")) {
        skip_part(reader, PART_LAMBDA_PARAMETERS, skip_lambda_parameters);
        expect(reader, "E");
        skip_index(reader);
    } else if (take(reader, "Ut")) {
        skip_index(reader);
    } else {
        mangled_skip_operator(reader);
    }
    while (take(reader, "B"))
        skip_identifier(reader);
}

/* One step of a qualified name. */
void mangled_skip_component(struct mangled_reader *reader)
{
    take(reader, "St");
    if (is_at_pair(reader, 'S', "absiod"))
        reader->at += 2;
    else if (is_at(reader, "ST"))
        skip_part(reader, PART_TYPE, skip_reference);
    else if (is_at_pair(reader, 'D', "tT"))
        skip_part(reader, PART_TYPE, mangled_skip_type);
    else
        skip_unqualified_name(reader);
    mangled_skip_any_template_arguments(reader);
}

static void skip_scope_component(struct mangled_reader *reader)
{
    mangled_skip_component(reader);
    take(reader, "M");
}

static void skip_explicit_object_mark(struct mangled_reader *reader)
{
    reader->has_new_syntax = true;
    expect(reader, "H");
}

static void skip_local_name(struct mangled_reader *reader)
{
    reader->open_functions++;
    descend(reader, mangled_skip_encoding);
    reader->open_functions--;
    expect(reader, "E");
    if (is_at_pair(reader, 'd', DIGITS "_")) {
        reader->at++;
        skip_index(reader);
    }
    descend(reader, mangled_skip_name);
    if (take(reader, "__")) {
        skip_index(reader);
    } else if (is_at_pair(reader, '_', DIGITS)) {
        reader->at += 2;
    }
}

void mangled_skip_name(struct mangled_reader *reader)
{
    if (take(reader, "Z")) {
        skip_local_name(reader);
    } else if (take(reader, "N")) {
        if (is_at(reader, "H"))
            skip_part(reader, PART_CONSTRAINT, skip_explicit_object_mark);
        take_all(reader, "rVKRO");
        reader->open_scopes++;
        skip_until(reader, skip_scope_component, "E");
        reader->open_scopes--;
    } else {
        mangled_skip_component(reader);
    }
}

static void skip_parameters(struct mangled_reader *reader)
{
    while (!reader->failed && *reader->at != '\0' && !is_at(reader, "EQ."))
        descend(reader, mangled_skip_type);
}

static void skip_thunk_offset(struct mangled_reader *reader)
{
    for (size_t numbers = is_at(reader, "v") ? 2 : 1; numbers > 0; numbers--) {
        take_all(reader, "hvn");
        skip_index(reader);
    }
}

void mangled_skip_encoding(struct mangled_reader *reader)
{
    if (take(reader, "Tc")) {
        skip_thunk_offset(reader);
        skip_thunk_offset(reader);
    } else if (is_at_pair(reader, 'T', "hv")) {
        reader->at++;
        skip_thunk_offset(reader);
    } else if (is_at_pair(reader, 'T', "HW")) {
        reader->at += 2;
    }
    descend(reader, mangled_skip_name);
    if (*reader->at != '\0' && !is_at(reader, "E."))
        skip_part(reader, PART_PARAMETERS, skip_parameters);
    if (is_at(reader, "Q"))
        skip_part(reader, PART_CONSTRAINT, mangled_skip_constraint);
}
/* NOLINTEND(misc-no-recursion) */
