#include "timings.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"

#define COMMON_SHARE 0.001
enum { BISECTIONS = 40 };

struct timings timings_read(const json_t *pairs)
{
    struct timings timings = {.count = json_array_size(pairs), .step_ns = 1};
    timings.readings = allocate(timings.count, sizeof *timings.readings);
    for (size_t i = 0; i < timings.count; i++) {
        const json_t *pair = json_array_get(pairs, i);
        timings.readings[i] = (struct reading){json_number_value(json_array_get(pair, 0)),
                                               json_number_value(json_array_get(pair, 1))};
        timings.total += timings.readings[i].count;
    }
    return timings;
}

void timings_merge(struct timings *timings, const struct timings *more)
{
    struct reading *merged = allocate(timings->count + more->count, sizeof *merged);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < timings->count || j < more->count;) {
        bool is_own = j == more->count ||
                      (i < timings->count && timings->readings[i].ns < more->readings[j].ns);
        struct reading next = is_own ? timings->readings[i++] : more->readings[j++];
        if (count && merged[count - 1].ns == next.ns)
            merged[count - 1].count += next.count;
        else
            merged[count++] = next;
    }
    free(timings->readings);
    *timings = (struct timings){merged, count, timings->total + more->total, timings->step_ns};
}

void timings_free(struct timings *timings)
{
    free(timings->readings);
}

/* A step that is not a whole number of nanoseconds shows as two neighboring readings. So the clock
 * is coarse if no three are neighbors, and then its step is the least distance between groups. */
double timings_step(const struct timings *timings)
{
    double step_ns = INFINITY, group_ns = -INFINITY, previous_ns = -INFINITY;
    for (size_t i = 0; i < timings->count; i++) {
        struct reading reading = timings->readings[i];
        if (reading.count < COMMON_SHARE * timings->total)
            continue;
        if (reading.ns - previous_ns > 1) {
            step_ns = fmin(step_ns, reading.ns - group_ns);
            group_ns = reading.ns;
        } else if (reading.ns - group_ns > 1) {
            return 1;
        }
        previous_ns = reading.ns;
    }
    return isinf(step_ns) ? 1 : step_ns;
}

double timings_below(const struct timings *timings, double ns)
{
    double count = 0;
    for (size_t i = 0; i < timings->count; i++) {
        double covered = (ns - timings->readings[i].ns) / timings->step_ns + 0.5;
        if (covered <= 0)
            break;
        count += timings->readings[i].count * fmin(covered, 1);
    }
    return count;
}

/* The least distance from `centre_ns`, either way, within which `share` of the readings lie. */
static double reach(const struct timings *timings, double centre_ns, double share)
{
    double low = 0, high = timings->readings[timings->count - 1].ns + 2 * timings->step_ns;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        double within =
            timings_below(timings, centre_ns + middle) - timings_below(timings, centre_ns - middle);
        *(within < share * timings->total ? &low : &high) = middle;
    }
    return high;
}

double timings_quantile(const struct timings *timings, double share)
{
    return reach(timings, -timings->step_ns, share) - timings->step_ns;
}

double timings_mad(const struct timings *timings)
{
    return reach(timings, timings_quantile(timings, 0.5), 0.5);
}
