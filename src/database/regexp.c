#include "database/regexp.h"

#include <regex.h>
#include <sqlite3.h>

enum {
    PATTERN_ARGUMENT,
    TEXT_ARGUMENT,
    ARGUMENT_COUNT
};

static void destroy_pattern(void *compiled)
{
    regfree(compiled);
    free(compiled);
}

/* NULL once the call has been given its error. */
static regex_t *compile_pattern(sqlite3_context *call, const char *pattern)
{
    regex_t *compiled = malloc(sizeof *compiled);
    int code = compiled ? regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB) : REG_ESPACE;
    if (code == 0)
        return compiled;
    free(compiled);
    if (code == REG_ESPACE)
        sqlite3_result_error_nomem(call);
    else
        sqlite3_result_error(call, "REGEXP takes an extended regular expression", -1);
    return NULL;
}

static void match(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *pattern = (const char *)sqlite3_value_text(arguments[PATTERN_ARGUMENT]);
    const char *text = (const char *)sqlite3_value_text(arguments[TEXT_ARGUMENT]);
    if (!pattern || !text)
        return;
    regex_t *kept = sqlite3_get_auxdata(call, PATTERN_ARGUMENT);
    regex_t *compiled = kept ? kept : compile_pattern(call, pattern);
    if (!compiled)
        return;
    sqlite3_result_int(call, regexec(compiled, text, 0, NULL, 0) == 0);
    /* This comes last, because SQLite may destroy the pattern at once. */
    if (!kept)
        sqlite3_set_auxdata(call, PATTERN_ARGUMENT, compiled, destroy_pattern);
}

bool regexp_define(struct database *database)
{
    return sqlite3_create_function(database->connection, "regexp", ARGUMENT_COUNT,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, match, NULL,
                                   NULL) == SQLITE_OK;
}
