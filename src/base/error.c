#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/platform.h"
#include "base/text.h"

void error_record(struct error *error, enum t2p_status status, int errno_value, const char *format,
                  ...)
{
    if (error->status != T2P_OK)
        return;
    error->status = errno_value == ENOMEM      ? T2P_ERROR_NO_MEMORY
                    : errno_value == ECANCELED ? T2P_ERROR_CANCELLED
                                               : status;

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);

    if (errno_value != 0) {
        char reason[128];
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, ": %s",
                 platform_errno_text(errno_value, reason, sizeof reason));
    }
    /* A path can hold any bytes, and a long message is cut anywhere. */
    text_repair_in_place(error->message);
}

enum t2p_status error_settle(struct error *error)
{
    error_record(error, T2P_ERROR_NO_MEMORY, 0, "out of memory");
    return error->status;
}
