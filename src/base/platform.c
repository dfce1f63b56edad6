#define _GNU_SOURCE
#include "base/platform.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

unsigned platform_core_count(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

const char *platform_errno_text(int errno_value, char *buffer, size_t size)
{
#ifdef __GLIBC__
    return strerror_r(errno_value, buffer, size);
#else
    return strerror_r(errno_value, buffer, size) == 0 ? buffer : "unknown error";
#endif
}

bool platform_random(void *bytes, size_t size)
{
    return getentropy(bytes, size) == 0;
}
