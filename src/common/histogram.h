/* A histogram of 32-bit latencies whose buckets are under 0.8% wide. */
#pragma once

#include <stdint.h>

enum { HISTOGRAM_BITS = 7, HISTOGRAM_BUCKETS = (33 - HISTOGRAM_BITS) << HISTOGRAM_BITS };

/* Empty when all zeros. */
struct histogram {
    uint32_t inverted_min, max;
    uint64_t counts[HISTOGRAM_BUCKETS];
};

static inline void histogram_add(struct histogram *histogram, uint32_t value, uint64_t count)
{
    unsigned shift = 31 - HISTOGRAM_BITS - (unsigned)__builtin_clz(value | 1U << HISTOGRAM_BITS);
    histogram->counts[(shift << HISTOGRAM_BITS) + (value >> shift)] += count;
    if (value > histogram->max)
        histogram->max = value;
    if (~value > histogram->inverted_min)
        histogram->inverted_min = ~value;
}

void histogram_merge(struct histogram *into, const struct histogram *from);
uint64_t histogram_total(const struct histogram *histogram);

/* The value that `share` of the entries do not exceed; exact for 0 and 1. NaN if it is empty. */
double histogram_quantile(const struct histogram *histogram, double share);
