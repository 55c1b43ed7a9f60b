#include "rounds.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"

/* At each end. That sheds the rounds in which the machine stalled or changed its speed, and it
 * scatters less than a median would. */
#define TRIMMED_SHARE 0.2
enum { ROUNDS_MIN = 3 };

/* With Yuen's variance, from the values with each end pulled in to the last one that is kept. */
static struct log_ratio trimmed_mean(double *logs, size_t count)
{
    gsl_sort(logs, 1, count);
    size_t trimmed = (size_t)(TRIMMED_SHARE * (double)count), kept = count - 2 * trimmed;
    for (size_t i = 0; i < trimmed; i++) {
        logs[i] = logs[trimmed];
        logs[count - 1 - i] = logs[count - 1 - trimmed];
    }
    double variance = gsl_stats_tss(logs, 1, count) / (double)(kept * (kept - 1));
    return (struct log_ratio){isfinite(variance) ? gsl_stats_mean(logs + trimmed, 1, kept) : NAN,
                              variance};
}

struct log_ratio slices_ratio(const struct slices *baseline, const struct slices *cell)
{
    size_t baseline_count = MIN(baseline->rounds.count, baseline->values.count);
    size_t cell_count = MIN(cell->rounds.count, cell->values.count), count = 0;
    AUTO_FREE double *logs = allocate(cell_count, sizeof *logs);
    for (size_t i = 0, at = 0; i < cell_count; i++) {
        while (at < baseline_count && baseline->rounds.values[at] < cell->rounds.values[i])
            at++;
        if (at == baseline_count || baseline->rounds.values[at] != cell->rounds.values[i])
            continue;
        logs[count] = log(cell->values.values[i] / baseline->values.values[at]);
        count += !isnan(logs[count]);
    }
    return count < ROUNDS_MIN ? (struct log_ratio){NAN, NAN} : trimmed_mean(logs, count);
}
