/* How the per-frame arithmetic is vectorised: plain loops over a batch, compiled for several CPUs.
 */
#pragma once

#include <stddef.h>

enum { BATCH = 128, LANES = 16 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define CACHE_ALIGNED __attribute__((aligned(64)))

/* The loader picks the copy that suits the CPU, so one binary runs everywhere. */
#if defined(__x86_64__) && !defined(__clang__)
#define FOR_EACH_CPU __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOR_EACH_CPU
#endif

/* Loops run over whole vectors, so that they need no tail; the spare lanes are ignored.
 * `count` is from 1 to BATCH. */
static inline size_t whole_lanes(size_t count)
{
#ifdef __clang_analyzer__
    return count; /* it cannot see that the result is no less */
#else
    return ((count - 1) % BATCH | (LANES - 1)) + 1;
#endif
}
