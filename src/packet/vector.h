/* How the per-frame arithmetic is vectorised: plain loops over a batch, compiled for several CPUs.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { BATCH = 128, LANES = 16 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define CACHE_ALIGNED __attribute__((aligned(64)))

/* The loader picks the copy that suits the CPU, so one binary runs everywhere. */
#if !defined(__x86_64__) || defined(__clang__)
#define FOR_EACH_CPU
#elif defined(WITHOUT_AVX512)
#define FOR_EACH_CPU __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_CPU __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 2")
#endif
/* A loop in which no lane reads or writes what another writes. Unrolled in full, such loops would
 * overflow the cache of decoded instructions. */
#define FOR_EACH_LANE(i, lanes) INDEPENDENT for (size_t i = 0; (i) < (lanes); (i)++)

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

/* Maps `fraction` / 2^32 to a number below `limit`. */
static inline uint32_t scale_to(uint32_t fraction, uint32_t limit)
{
    return (uint32_t)((uint64_t)fraction * limit >> 32);
}
