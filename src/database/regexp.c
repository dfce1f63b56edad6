#include "database/regexp.h"

#include <sqlite3.h>

#include "base/pattern.h"

enum {
    PATTERN_ARGUMENT,
    TEXT_ARGUMENT,
    ARGUMENT_COUNT
};

static void destroy_pattern(void *compiled)
{
    pattern_free(compiled);
    free(compiled);
}

/* NULL once the call has been given its error. */
static struct pattern *compile_pattern(sqlite3_context *call, const char *pattern)
{
    struct pattern *compiled = malloc(sizeof *compiled);
    struct error error = {0};
    if (compiled && pattern_compile(compiled, "REGEXP", pattern, &error))
        return compiled;
    free(compiled);
    if (error.status == T2P_OK)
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
    struct pattern *kept = sqlite3_get_auxdata(call, PATTERN_ARGUMENT);
    struct pattern *compiled = kept ? kept : compile_pattern(call, pattern);
    if (!compiled)
        return;
    sqlite3_result_int(call, pattern_matches(compiled, text));
    if (compiled->has_failed)
        sqlite3_result_error_nomem(call);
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
