#include "cli/progress.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_DRAW_MS = 300,
    REDRAW_MS = 100,
};

#define ERASE_LINE "\r\x1b[K"

static bool is_terminal;
static atomic_llong next_draw_ms;
static atomic_bool is_drawn;

static long long now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

void progress_start(void)
{
    is_terminal = isatty(STDERR_FILENO);
    next_draw_ms = now_ms() + FIRST_DRAW_MS;
}

void progress_stop(void)
{
    progress_clear();
    is_terminal = false;
}

void progress_show(const char *format, ...)
{
    if (!is_terminal)
        return;
    long long now = now_ms(), due = next_draw_ms;
    if (now < due || !atomic_compare_exchange_strong(&next_draw_ms, &due, now + REDRAW_MS))
        return;
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    is_drawn = true;
    fprintf(stderr, ERASE_LINE "%s", text);
}

void progress_clear(void)
{
    if (atomic_exchange(&is_drawn, false))
        (void)!write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1);
}
