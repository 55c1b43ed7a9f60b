#include "histogram.h"

#include <math.h>
#include <sys/param.h>

static double bucket_middle(unsigned bucket)
{
    unsigned octave = bucket >> HISTOGRAM_BITS, shift = octave ? octave - 1 : 0;
    return ldexp(bucket - (shift << HISTOGRAM_BITS) + 0.5, (int)shift) - 0.5;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        into->counts[bucket] += from->counts[bucket];
    into->max = MAX(into->max, from->max);
    into->inverted_min = MAX(into->inverted_min, from->inverted_min);
}

uint64_t histogram_total(const struct histogram *histogram)
{
    uint64_t total = 0;
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        total += histogram->counts[bucket];
    return total;
}

double histogram_quantile(const struct histogram *histogram, double share)
{
    uint64_t total = histogram_total(histogram);
    if (!total)
        return NAN;
    double min = ~histogram->inverted_min, max = histogram->max;
    if (share <= 0 || share >= 1)
        return share <= 0 ? min : max;
    uint64_t rank = (uint64_t)ceil(share * (double)total);
    unsigned bucket = 0;
    for (uint64_t seen = histogram->counts[0]; seen < rank;)
        seen += histogram->counts[++bucket];
    return fmin(fmax(bucket_middle(bucket), min), max);
}
