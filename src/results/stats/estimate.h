/* The median or the mean of a few repeats, with its confidence interval. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CONFIDENCE 0.95

struct samples {
    double *values;
    size_t count;
};
void samples_free(struct samples *samples);

bool samples_are_positive(const struct samples *samples);
/* Of the values, or of their logarithms. */
double samples_mean(const struct samples *samples, bool logarithmic);

/* What is unknown is NAN: all three with no samples, and the interval with one. */
struct estimate {
    double value, low, high;
};

/* Sorts the samples. */
struct estimate estimate_median(struct samples *samples);
/* The geometric mean, or the arithmetic one if some sample is not positive. */
struct estimate estimate_mean(const struct samples *samples);
