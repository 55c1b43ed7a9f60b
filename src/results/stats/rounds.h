/* How two routers that took turns differ, from the slices of the rounds that both were in. */
#pragma once

#include "estimate.h"

struct slices {
    struct samples rounds; /* ascending */
    struct samples values; /* one for each round; NAN where the slice was spoiled */
};

/* The logarithm of a cell's value over its baseline's, and the variance that slices give it. */
struct log_ratio {
    double value, variance;
};

/* The trimmed mean over the rounds. NAN if they share too few, or if too many values are zero. */
struct log_ratio slices_ratio(const struct slices *baseline, const struct slices *cell);
