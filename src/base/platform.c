#define _GNU_SOURCE
#include "base/platform.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/fs.h>
#include <malloc.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#endif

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

int platform_open_temporary(char *kept_path, size_t size)
{
    const char *const folders[] = {secure_getenv("SQLITE_TMPDIR"), secure_getenv("TMPDIR"),
                                   "/var/tmp", "/tmp"};
    int descriptor = -1;
    for (size_t i = 0; descriptor < 0 && i < sizeof folders / sizeof *folders; i++) {
        char path[PATH_MAX];
        if (!folders[i] || !folders[i][0] ||
            snprintf(path, sizeof path, "%s/trace_to_text-XXXXXX", folders[i]) >= PATH_MAX)
            continue;
        /* Not every file system has O_TMPFILE. */
        if (!kept_path)
            descriptor = open(folders[i], O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
        if (descriptor >= 0 || (descriptor = mkostemp(path, O_CLOEXEC)) < 0)
            continue;
        if (kept_path)
            snprintf(kept_path, size, "%s", path);
        else
            unlink(path);
    }
    return descriptor;
}

enum {
    LEAST_DENSE_BYTES = 4 << 20,
    HUGE_PAGE_BYTES = 2 << 20,
    MALLOC_OVERHEAD_BYTES = 256, /* at most */
};

size_t platform_dense_size(size_t size)
{
    if (size < LEAST_DENSE_BYTES)
        return size;
    size_t pages = (size + MALLOC_OVERHEAD_BYTES + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES;
    return pages * HUGE_PAGE_BYTES - MALLOC_OVERHEAD_BYTES;
}

bool platform_is_inode(int descriptor, uint32_t device_major, uint32_t device_minor, uint64_t inode,
                       uint64_t generation)
{
#ifdef __linux__
    struct stat status;
    unsigned found[2] = {0}; /* file systems write an int, and the request declares a long */
    return fstat(descriptor, &status) == 0 && status.st_ino == inode &&
           status.st_dev == makedev(device_major, device_minor) &&
           (generation == 0 || ioctl(descriptor, FS_IOC_GETVERSION, found) != 0 ||
            found[0] == generation);
#else
    (void)descriptor, (void)device_major, (void)device_minor, (void)inode, (void)generation;
    return false;
#endif
}

void platform_advise_dense(void *block, size_t size)
{
#ifdef __linux__
    if (!block || size < LEAST_DENSE_BYTES)
        return;
    /* Advice on only a part of malloc's mapping would split it, and make realloc copy it. */
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
#else
    (void)block, (void)size;
#endif
}

void platform_release_pages(void *pages, size_t size)
{
    madvise(pages, size, MADV_DONTNEED);
}

void platform_map_large_blocks(void)
{
#ifdef __GLIBC__
    /* Setting one stops glibc from raising either as blocks are freed. */
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}
