#include "base/pattern.h"

#include <errno.h>

bool pattern_compile(struct pattern *pattern, const char *option, const char *text,
                     struct error *error)
{
    *pattern = (struct pattern){.text = text};
    int status = regcomp(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB);
    if (status == 0 || status == REG_ESPACE)
        return status == 0;
    char reason[128];
    regerror(status, &pattern->compiled, reason, sizeof reason);
    return fail(error, T2P_ERROR_USAGE, "%s '%s' is not a regular expression: %s", option, text,
                reason);
}

void pattern_free(struct pattern *pattern)
{
    regfree(&pattern->compiled);
}

bool pattern_matches(struct pattern *pattern, const char *text)
{
    /* glibc gives REG_NOMATCH when memory runs out, too. */
    errno = 0;
    int status = regexec(&pattern->compiled, text, 0, NULL, 0);
    pattern->has_failed |= status != 0 && (status != REG_NOMATCH || errno == ENOMEM);
    pattern->has_matched |= status == 0;
    return status == 0;
}
