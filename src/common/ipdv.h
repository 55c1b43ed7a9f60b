/* Inter-packet delay variation (RFC 5481): each latency less the one before it. */
#pragma once

#include <stdbool.h>

#include "histogram.h"

/* Empty when all zeros. */
struct ipdv {
    bool has_last;
    uint32_t last;
    uint64_t steady; /* the differences that were 0 */
    struct histogram rises, falls;
};

/* For `count` frames in a row, at least one, that had the same latency. */
static inline void ipdv_add(struct ipdv *ipdv, uint32_t latency, uint64_t count)
{
    ipdv->steady += count - 1;
    if (latency == ipdv->last || !ipdv->has_last)
        ipdv->steady += ipdv->has_last;
    else if (latency > ipdv->last)
        histogram_add(&ipdv->rises, latency - ipdv->last, 1);
    else
        histogram_add(&ipdv->falls, ipdv->last - latency, 1);
    ipdv->last = latency;
    ipdv->has_last = true;
}

void ipdv_merge(struct ipdv *into, const struct ipdv *from);
/* As histogram_quantile(), with falls below 0. */
double ipdv_quantile(const struct ipdv *ipdv, double share);
