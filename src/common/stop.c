#include "stop.h"

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "clock.h"
#include "fail.h"

#define RETRY_NS (20 * MILLISECOND_NS)

atomic_int stop_signal;
static int stop_event = -1;

void stop_request(int signal_number)
{
    int saved_errno = errno;
    stop_signal = signal_number;
    eventfd_write(stop_event, 1);
    errno = saved_errno;
}

int stop_set_aside(void)
{
    int signal_number = atomic_exchange(&stop_signal, 0);
    eventfd_read(stop_event, &(eventfd_t){0});
    return signal_number;
}

void stop_take_up(int signal_number)
{
    if (signal_number)
        stop_request(signal_number);
}

void stop_on_signals(void)
{
    stop_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    /* No SA_RESTART: a wait for a lock must end too. */
    struct sigaction action = {.sa_handler = stop_request};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction inherited;
    sigaction(SIGHUP, NULL, &inherited);
    if (inherited.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

bool wait_for(int descriptor, short events, int64_t timeout_ns)
{
    struct pollfd watched[] = {{descriptor, events, 0}, {stop_event, POLLIN, 0}};
    struct timespec timeout = {timeout_ns / SECOND_NS, timeout_ns % SECOND_NS};
    int ready = TEMP_FAILURE_RETRY(ppoll(watched, 2, &timeout, NULL));
    if (stop_requested())
        return fail("interrupted");
    return ready > 0 || fail("no answer within %.0f s", (double)timeout_ns / 1e9);
}

bool pause_for(int64_t duration_ns)
{
    wait_for(-1, 0, duration_ns);
    return !stop_requested();
}

bool keep_trying(bool (*attempt)(const void *context), const void *context, int64_t timeout_ns)
{
    for (int64_t end_ns = now_ns() + timeout_ns; !attempt(context);)
        if (now_ns() >= end_ns || !pause_for(RETRY_NS))
            return false;
    return true;
}

void thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(thread, NULL, run, argument);
    if (errno)
        err(EXIT_FAILURE, "cannot start a thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool semaphore_wait(sem_t *semaphore, int64_t timeout_ns)
{
    int64_t end_ns = now_ns() + timeout_ns;
    struct timespec end = {end_ns / SECOND_NS, end_ns % SECOND_NS};
    return sem_clockwait(semaphore, CLOCK_MONOTONIC, &end) == 0;
}
