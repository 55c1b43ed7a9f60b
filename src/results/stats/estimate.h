/* The median of a few repeats, with its confidence interval. */
#pragma once

#include <stddef.h>

#define CONFIDENCE 0.95

struct samples {
    double *values;
    size_t count;
};
void samples_free(struct samples *samples);

/* What is unknown is NAN: all three with no samples, and the interval with one. */
struct estimate {
    double median, low, high;
};

/* Sorts the samples. */
struct estimate estimate_median(struct samples *samples);
