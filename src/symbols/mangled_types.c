/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and descend bounds it */
#include "symbols/mangled_reader.h"

/* `operands` has a letter for each thing that follows the code. skip_operand lists them. */
struct production {
    const char *code, *operands;
};

static void skip_requirement(struct mangled_reader *reader)
{
    if (take(reader, "T")) {
        mangled_skip_type(reader);
    } else if (take(reader, "X")) {
        mangled_skip_expression(reader);
        take(reader, "N");
        if (take(reader, "R"))
            mangled_skip_name(reader);
    } else {
        mangled_skip_constraint(reader);
    }
}

static void skip_function_type_item(struct mangled_reader *reader)
{
    if (is_at_pair(reader, 'R', "E") || is_at_pair(reader, 'O', "E") || is_at(reader, "Y"))
        reader->at++;
    else
        mangled_skip_type(reader);
}

static void skip_operand(struct mangled_reader *reader, char operand)
{
    static const struct {
        char letter;
        skip_fn *skip;
        const char *end; /* of a list */
    } operands[] = {
        {'t', mangled_skip_type, NULL},
        {'e', mangled_skip_expression, NULL},
        {'n', mangled_skip_name, NULL},
        {'i', skip_identifier, NULL},
        {'#', skip_index, NULL},
        {'o', mangled_skip_operator, NULL},
        {'a', mangled_skip_any_template_arguments, NULL},
        {'T', skip_function_type_item, "E"},
        {'E', mangled_skip_expression, "E"},
        {'A', mangled_skip_list_item, "E"},
        {'R', skip_requirement, "E"},
        {'P', mangled_skip_type, "_"},
        {'X', mangled_skip_expression, "_"},
    };
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (operands[i].letter == operand && operands[i].end)
            skip_until(reader, operands[i].skip, operands[i].end);
        else if (operands[i].letter == operand)
            descend(reader, operands[i].skip);
    }
}

static bool skip_production(struct mangled_reader *reader, const struct production *productions,
                            size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!take(reader, productions[i].code))
            continue;
        for (const char *operand = productions[i].operands; *operand; operand++)
            skip_operand(reader, *operand);
        return true;
    }
    return false;
}

static void skip_size(struct mangled_reader *reader)
{
    if (!is_at(reader, DIGITS "_"))
        descend(reader, mangled_skip_expression);
    skip_index(reader);
}

void mangled_skip_type(struct mangled_reader *reader)
{
    static const struct production productions[] = {
        {"F", "T"},  {"M", "tt"}, {"u", "ia"}, {"Ts", "n"}, {"Tu", "n"},  {"Te", "n"},  {"Dp", "t"},
        {"Dt", "E"}, {"DT", "E"}, {"Do", "t"}, {"Dx", "t"}, {"DO", "Et"}, {"Dw", "Tt"},
    };
    take_all(reader, "rVKPROCG");
    if (take_one_of(reader, "vwbcahstijlmxynogdefz") ||
        skip_production(reader, productions, COUNT_OF(productions)))
        return;
    if (take(reader, "A") || take(reader, "Dv_") || take(reader, "Dv")) {
        skip_size(reader);
        descend(reader, mangled_skip_type);
    } else if (take(reader, "DB") || take(reader, "DU")) {
        skip_size(reader);
    } else if (take(reader, "Dk") || take(reader, "DK")) {
        reader->has_new_syntax = true;
        descend(reader, mangled_skip_name);
    } else if (take(reader, "DF")) {
        take_all(reader, DIGITS);
        reader->failed |= !take_one_of(reader, "_xb");
    } else if (is_at_pair(reader, 'D', "acndefhisu")) {
        reader->at += 2;
    } else if (is_at_pair(reader, 'U', DIGITS)) {
        reader->at++;
        skip_identifier(reader);
        mangled_skip_any_template_arguments(reader);
        descend(reader, mangled_skip_type);
    } else {
        reader->failed |= !is_at(reader, DIGITS "NZSTUW");
        descend(reader, mangled_skip_name);
    }
}

static void skip_literal(struct mangled_reader *reader)
{
    if (take(reader, "_Z")) {
        descend(reader, mangled_skip_encoding);
    } else {
        descend(reader, mangled_skip_type);
        take_all(reader, DIGITS "abcdefn_");
    }
    expect(reader, "E");
}

/* What follows "sr": the scopes of a dependent name, and then the name. */
static void skip_dependent_name(struct mangled_reader *reader)
{
    if (!is_at(reader, DIGITS)) {
        descend(reader, mangled_skip_type);
    } else {
        while (is_at(reader, DIGITS))
            descend(reader, mangled_skip_component);
        /* Older compilers wrote no E before the name. */
        if (!is_at_pair(reader, 'E', DIGITS "od"))
            return;
        reader->at++;
    }
    descend(reader, mangled_skip_expression);
}

static void skip_function_parameter(struct mangled_reader *reader)
{
    take_all(reader, DIGITS "prVK");
    if (!take(reader, "T"))
        skip_index(reader);
}

void mangled_skip_expression(struct mangled_reader *reader)
{
    static const struct production productions[] = {
        {"cl", "E"},  {"il", "E"},  {"pi", "E"},   {"tl", "tE"},  {"sP", "A"},   {"u", "iA"},
        {"dc", "te"}, {"sc", "te"}, {"cc", "te"},  {"rc", "te"},  {"ti", "t"},   {"st", "t"},
        {"at", "t"},  {"dn", "t"},  {"on", "oa"},  {"tr", ""},    {"qu", "eee"}, {"dX", "eee"},
        {"fl", "oe"}, {"fr", "oe"}, {"fL", "oee"}, {"fR", "oee"}, {"rq", "R"},   {"rQ", "PR"},
        {"pp_", "e"}, {"mm_", "e"},
    };
    static const char *const unary[] = {"ps", "ng", "ad", "de", "co", "nt", "pp", "mm", "gs", "dl",
                                        "da", "te", "sz", "az", "nx", "sp", "sZ", "tw", "aw"};
    for (size_t i = 0; i < COUNT_OF(unary); i++) {
        if (take(reader, unary[i])) {
            descend(reader, mangled_skip_expression);
            return;
        }
    }
    reader->has_new_syntax |= is_at_pair(reader, 'r', "qQ");
    bool is_outer_parameter =
        is_at_pair(reader, 'f', "L") && reader->at[2] >= '0' && reader->at[2] <= '9';
    if (take(reader, "fp") || (is_outer_parameter && take(reader, "fL"))) {
        skip_function_parameter(reader);
    } else if (take(reader, "L")) {
        skip_literal(reader);
    } else if (is_at(reader, DIGITS "T")) {
        mangled_skip_component(reader);
    } else if (take(reader, "sr")) {
        skip_dependent_name(reader);
    } else if (take(reader, "cv")) {
        descend(reader, mangled_skip_type);
        skip_operand(reader, take(reader, "_") ? 'E' : 'e');
    } else if (take(reader, "nw") || take(reader, "na")) {
        skip_operand(reader, 'X');
        descend(reader, mangled_skip_type);
        if (!take(reader, "E"))
            descend(reader, mangled_skip_expression);
    } else if (take(reader, "so") || take(reader, "mc")) {
        descend(reader, mangled_skip_type);
        descend(reader, mangled_skip_expression);
        take_all(reader, DIGITS "np_");
        expect(reader, "E");
    } else if (!skip_production(reader, productions, COUNT_OF(productions))) {
        mangled_skip_operator(reader);
        descend(reader, mangled_skip_expression);
        descend(reader, mangled_skip_expression);
    }
}

/* NOLINTEND(misc-no-recursion) */
