/* Preloaded into the program, this makes one of its allocations or writes fail: the one that
 * FAIL_NTH numbers. With FAIL_LOG set to a descriptor, it lists them all there instead, each with a
 * hash of the calls that led to it. The program must run on one thread. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

enum {
    MOST_FRAMES = 64,
    HASHED_FRAMES = 4,
};

static long countdown, log_descriptor;
static void *program_base;
static _Thread_local bool is_watching __attribute__((tls_model("initial-exec")));

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void begin(void)
{
    countdown = number_in("FAIL_NTH");
    log_descriptor = number_in("FAIL_LOG");
    Dl_info program;
    if (dladdr((void *)getauxval(AT_ENTRY), &program)) /* NOLINT(performance-no-int-to-ptr) */
        program_base = program.dli_fbase;
    is_watching = true;
}

/* These can exit, crash or report a damaged file when memory runs out, as libtrace_to_text(3) says.
 */
static bool cannot_cope(const Dl_info *frame)
{
    return strstr(frame->dli_fname, "/libarchive.") || strstr(frame->dli_fname, "/libdw.") ||
           strstr(frame->dli_fname, "/libelf.") ||
           (frame->dli_sname && strcmp(frame->dli_sname, "regcomp") == 0);
}

static void log_call(const char *kind)
{
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), hashed = 0;
    uint64_t hash = 0;
    for (int i = 0; i < count && hashed < HASHED_FRAMES; i++) {
        Dl_info frame;
        if (!dladdr(frames[i], &frame))
            continue;
        if (cannot_cope(&frame))
            kind = "spared";
        if (frame.dli_fbase == program_base) {
            hash = hash * 1000003 + (uint64_t)((char *)frames[i] - (char *)program_base);
            hashed++;
        }
    }
    dprintf((int)log_descriptor, "%s %llx\n", kind, (unsigned long long)hash);
}

static bool fails_now(const char *kind, int reason)
{
    if (!is_watching)
        return false;
    if (log_descriptor > 0) {
        int before = errno;
        is_watching = false;
        log_call(kind);
        is_watching = true;
        errno = before;
    }
    if (--countdown != 0)
        return false;
    errno = reason;
    return true;
}

void *malloc(size_t size)
{
    return fails_now("allocation", ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails_now("allocation", ENOMEM) ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails_now("allocation", ENOMEM) ? NULL : __libc_realloc(ptr, size);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    return fd != STDERR_FILENO && fails_now("write", ENOSPC) ? -1 : syscall(SYS_write, fd, buf, n);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return fails_now("write", ENOSPC) ? -1 : syscall(SYS_pwrite64, fd, buf, n, offset);
}
