/* The monotonic clock, for deadlines and durations. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)

static inline int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

static inline double seconds_since(int64_t start_ns)
{
    return (double)(now_ns() - start_ns) / 1e9;
}
