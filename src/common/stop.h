/* One flag that asks a program to wind down: Ctrl-C, a signal, or the loss of its controller. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

extern atomic_int stop_signal; /* 0 until a stop is requested */

/* Makes SIGINT, SIGTERM and SIGHUP request a stop, and a closed pipe an error, not a signal. */
void stop_on_signals(void);
void stop_request(int signal_number);

/* Lets clean-up wait for programs although a stop was requested; a further request still ends the
 * waiting. The first returns what the second needs. */
int stop_set_aside(void);
void stop_take_up(int signal_number);

static inline bool stop_requested(void)
{
    return atomic_load_explicit(&stop_signal, memory_order_relaxed);
}

/* Waits for poll() `events` on `descriptor`. Fails at the time-out, or when a stop is requested. */
bool wait_for(int descriptor, short events, int64_t timeout_ns);

/* The pause between two looks at something that cannot be waited on. Fails on a stop. */
bool pause_for(int64_t duration_ns);
/* Repeats `attempt` every 20 ms until it succeeds, for what the kernel or a NIC does in its own
 * time. At the time-out, the failure is that of the last attempt. */
bool keep_trying(bool (*attempt)(const void *context), const void *context, int64_t timeout_ns);

/* Starts a thread that leaves all signals to the main one. */
void thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* Whether the semaphore was posted within the time. */
bool semaphore_wait(sem_t *semaphore, int64_t timeout_ns);
