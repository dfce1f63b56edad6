#include "cli/call.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>

#include "base/text.h"
#include "cli/messages.h"

enum {
    OPERAND_CODE = 1,     /* getopt's, when its letters start with '-' */
    FIRST_LONG_CODE = 256 /* plus an option's id */
};

struct getopt_tables {
    struct option long_options[OPTION_COUNT + 1];
    char letters[2 * OPTION_COUNT + 3];
};

static void fill_tables(struct getopt_tables *tables)
{
    *tables = (struct getopt_tables){.letters = "-:"};
    char *letter = tables->letters + strlen(tables->letters);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_table[id];
        tables->long_options[id] = (struct option){
            spec->name, spec->value ? required_argument : no_argument, NULL, FIRST_LONG_CODE + id};
        if (spec->letter)
            *letter++ = spec->letter;
        if (spec->letter && spec->value)
            *letter++ = ':';
    }
}

static enum option_id id_of_code(int code)
{
    if (code >= FIRST_LONG_CODE)
        return (enum option_id)(code - FIRST_LONG_CODE);
    enum option_id id = 0;
    while (option_table[id].letter != code)
        id++;
    return id;
}

/* Perfetto's trace_processor_shell spells the commands `convert MODE` and `util MODE`. */
static bool names_a_group(const char *word)
{
    return strcmp(word, "convert") == 0 || strcmp(word, "util") == 0;
}

static bool add_operand(struct call *call, const char *word)
{
    if (call->command_name)
        return array_append(&call->operands, word);
    if (!names_a_group(word))
        call->command_name = word;
    return true;
}

/* pprof's options have one dash, and getopt would read -output=a as -o utput=a. */
static bool check_dashes(const char *word, struct error *error)
{
    struct span name = {(const uint8_t *)word + 1, strcspn(word + 1, "=")};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (span_equals(name, span_of_text(option_table[id].name)))
            return wrong_call(error, "unknown option %s; did you mean -%s?", word, word);
    }
    return true;
}

static bool add_option(struct call *call, int code, const char *word, struct error *error)
{
    if (!check_dashes(word, error))
        return false;
    if (code == '?' && optopt >= FIRST_LONG_CODE)
        return wrong_call(error, "--%s takes no value", option_table[id_of_code(optopt)].name);
    if (code == '?')
        return wrong_call(error, "unknown option %s; see " PROGRAM_NAME " --help", word);
    enum option_id id = id_of_code(code == ':' ? optopt : code);
    const struct option_spec *spec = &option_table[id];
    /* An abbreviation that works today would break when a later release adds an option. */
    if (text_starts_with(word, "--") && strcspn(word + 2, "=") != strlen(spec->name))
        return wrong_call(error, "unknown option %s; did you mean --%s?", word, spec->name);
    /* getopt leaves the sign in the value of -o=a. */
    if (optarg == word + 2 && optarg[0] == '=')
        optarg++;
    if (code == ':' || (spec->value && (!optarg[0] || text_starts_with(optarg, "--"))))
        return wrong_call(error, "--%s needs a value: --%s %s", spec->name, spec->name,
                          spec->value);
    if (spec->value && !spec->repeats && call_has(call, id) &&
        strcmp(call_value(call, id), optarg) != 0)
        return wrong_call(error, "--%s is given twice, but takes one value", spec->name);
    call->given |= (uint64_t)1 << id;
    return array_append(&call->options, (struct given_option){id, spec->value ? optarg : ""});
}

bool call_parse(struct call *call, int argc, char **argv, struct error *error)
{
    struct getopt_tables tables;
    fill_tables(&tables);
    bool ok = true;
    while (optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, tables.letters, tables.long_options, NULL);
        if (code == -1)
            break;
        ok &= code == OPERAND_CODE ? add_operand(call, word) : add_option(call, code, word, error);
    }
    for (int i = optind; i < argc; i++)
        ok &= add_operand(call, argv[i]);
    return ok;
}

void call_free(struct call *call)
{
    free(call->operands.items);
    free(call->options.items);
}

const char *call_operand(const struct call *call, size_t index)
{
    return index < call->operands.count ? call->operands.items[index] : NULL;
}

const char *call_next_value(const struct call *call, enum option_id id, size_t *at)
{
    while (*at < call->options.count) {
        const struct given_option *given = &call->options.items[(*at)++];
        if (given->id == id)
            return given->value;
    }
    return NULL;
}

const char *call_value(const struct call *call, enum option_id id)
{
    return call_next_value(call, id, &(size_t){0});
}

bool call_choice(const struct call *call, enum option_id id, const char *const *choices,
                 size_t *choice, struct error *error)
{
    const char *value = call_value(call, id);
    for (*choice = 0; choices[*choice]; ++*choice) {
        if (!value || strcmp(value, choices[*choice]) == 0)
            return true;
    }
    struct buffer list = {0};
    for (size_t i = 0; choices[i]; i++)
        buffer_printf(&list, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    error_record(error, T2P_ERROR_USAGE, 0, "--%s takes %s, not '%s'", option_table[id].name,
                 buffer_text(&list), value);
    buffer_free(&list);
    return false;
}

bool call_parse_number(enum option_id id, const char *text, int64_t least, int64_t most,
                       int64_t *number, struct error *error)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    if (end == text || end[strspn(end, " \t\r\n")] != '\0')
        return wrong_call(error, "--%s needs a whole number, not '%s'", option_table[id].name,
                          text);
    if (errno != 0 || *number < least || *number > most)
        return wrong_call(error, "--%s needs a number from %" PRId64 " to %" PRId64 ", not %s",
                          option_table[id].name, least, most, text);
    return true;
}

bool call_check_exclusive(const struct call *call, uint64_t set, struct error *error)
{
    const char *first = NULL;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!((set & call->given) >> id & 1))
            continue;
        if (first)
            return wrong_call(error, "--%s and --%s do not go together", first,
                              option_table[id].name);
        first = option_table[id].name;
    }
    return true;
}
