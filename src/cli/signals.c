#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/messages.h"
#include "cli/progress.h"

static void (*clean_up_files)(void);
static atomic_flag is_dying = ATOMIC_FLAG_INIT;
static atomic_bool is_holding;
static atomic_int held_signal;

/* Dying of the signal, and not by exit, lets a shell stop the loop that ran us. */
static void die_of(int number)
{
    static const char message[] = PROGRAM_NAME ": error: interrupted; no partial file is left\n";
    if (atomic_flag_test_and_set(&is_dying))
        return;
    clean_up_files();
    progress_clear();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    signal(number, SIG_DFL);
    raise(number);
    /* A container's first process cannot be ended that way. */
    _exit(128 + number);
}

/* A mapped file has no other way to say that a read failed. */
static void on_bus_error(int number)
{
    static const char message[] = PROGRAM_NAME
        ": error: cannot read a file: it shrank while it was being read, or its disk failed\n";
    (void)number;
    if (atomic_flag_test_and_set(&is_dying))
        return;
    clean_up_files();
    progress_clear();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILED);
}

static void on_signal(int number)
{
    held_signal = number;
    if (!is_holding)
        die_of(number);
}

void signals_install(void (*clean_up)(void))
{
    clean_up_files = clean_up;
    static const int fatal[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        /* One that is ignored, as under nohup, stays so. */
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(
                fatal[i],
                &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NODEFER},
                NULL);
    }
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_hold(void)
{
    is_holding = true;
}

void signals_release(void)
{
    is_holding = false;
    if (held_signal != 0)
        die_of(held_signal);
}

bool signals_pending(void)
{
    return held_signal != 0;
}
