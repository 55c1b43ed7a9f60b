#include "stop.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "clock.h"
#include "fail.h"

atomic_int stop_signal;
static int stop_event = -1;

void stop_request(int signal_number)
{
    int saved_errno = errno;
    stop_signal = signal_number;
    eventfd_write(stop_event, 1);
    errno = saved_errno;
}

void stop_on_signals(void)
{
    stop_event = eventfd(0, EFD_CLOEXEC);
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
