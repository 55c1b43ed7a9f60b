#include "sustained.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"

#define ROUNDING_FRAMES 3     /* as many may be on their way at any moment */
#define ROUNDING_SHARE 0.001  /* pacing is no better */
#define ONSET_SHARE (1. / 32) /* of the final deficit */
#define CHANCE_SIGMAS 4
enum { QUARTERS = 4, SLOTS_LEAST = 8, PLATEAU_PARTS = 7 };

void slots_add(struct slot *slots, size_t count, size_t from, const struct stream_report *stream,
               const struct return_report *back)
{
    for (int64_t at = (int64_t)from; count--; at++, slots++) {
        slots->sent += timeline_sum(&stream->routed_timeline, at, at + 1);
        slots->returned += timeline_sum(&back->by_sending, at, at + 1);
        slots->arrived += timeline_sum(&back->by_arrival, at, at + 1);
    }
}

/* Below, element N of `sums` has the totals of the first N slots. */
static double deficit(const struct slot *sums, size_t at)
{
    return sums[at].sent - sums[at].arrived;
}

static double arrival_rate(const struct slot *sums, size_t from, size_t end)
{
    return (sums[end].arrived - sums[from].arrived) / (double)(end - from);
}

/* The first slot that lies wholly after the DUT fell behind for good. */
static size_t find_onset(const struct slot *sums, size_t count)
{
    double threshold = deficit(sums, 1) + ONSET_SHARE * (deficit(sums, count) - deficit(sums, 1));
    size_t last = count;
    while (last > 1 && deficit(sums, last) > threshold)
        last--;
    return last + 1;
}

/* In each quarter frames arrive, and the least deficit is well above that of the quarter before.
 * A stall, a burst or a constant delay does not do that. */
static bool keeps_falling_behind(const struct slot *sums, size_t from, size_t end)
{
    double step = (deficit(sums, end) - deficit(sums, from)) / (QUARTERS * QUARTERS);
    double before = -INFINITY;
    for (size_t quarter = 0; quarter < QUARTERS; quarter++) {
        size_t first = from + (end - from) * quarter / QUARTERS;
        size_t last = from + (end - from) * (quarter + 1) / QUARTERS;
        double least = INFINITY;
        for (size_t at = first + 1; at <= last; at++)
            least = fmin(least, deficit(sums, at));
        if (step <= 0 || least < before + step || arrival_rate(sums, first, last) == 0)
            return false;
        before = least;
    }
    return true;
}

static double find_plateau(const struct slot *sums, size_t from, size_t end)
{
    double rates[PLATEAU_PARTS];
    size_t parts = MIN(PLATEAU_PARTS, end - from), length = (end - from) / parts;
    for (size_t i = 0; i < parts; i++)
        rates[i] = arrival_rate(sums, end - (i + 1) * length, end - i * length);
    return fmax(gsl_stats_median(rates, 1, parts) + 1 / (double)length,
                arrival_rate(sums, from, end));
}

/* A bucket passes both more frames and a larger share of them at first. A filter passes the same
 * share throughout, however unevenly the frames are sent. */
static void find_credit(const struct slot *sums, size_t onset, size_t end,
                        struct overload *overload)
{
    const struct slot *early = &sums[onset];
    double share = (sums[end].arrived - early->arrived) / (sums[end].sent - early->sent);
    overload->credit =
        fmin(early->arrived - overload->rate * (double)onset, early->arrived - share * early->sent);
    bool certain = overload->credit >
                   ROUNDING_FRAMES + CHANCE_SIGMAS * sqrt(early->sent * share * (1 - share));
    overload->surge = certain ? 1 + overload->credit / (overload->rate * (double)onset) : 1;
}

struct overload overload_find(const struct slot *slots, size_t count, size_t lead_in)
{
    struct overload overload = {NAN, NAN, NAN, NAN, NAN};
    if (count < SLOTS_LEAST)
        return overload;
    AUTO_FREE struct slot *sums = allocate(count + 1, sizeof *sums);
    for (size_t i = 0; i < count; i++)
        sums[i + 1] =
            (struct slot){sums[i].sent + slots[i].sent, sums[i].returned + slots[i].returned,
                          sums[i].arrived + slots[i].arrived};
    size_t onset = find_onset(sums, count), from = MAX(onset, lead_in);
    size_t least = MAX(QUARTERS, count / 8);
    if (from + least > count || !keeps_falling_behind(sums, from, count))
        return overload;
    overload.rate = arrival_rate(sums, from, count);
    overload.plateau = find_plateau(sums, from, count);
    find_credit(sums, onset, count, &overload);
    for (size_t at = count - least + 1; at <= count; at++)
        overload.backlog = fmin(overload.backlog, sums[at].returned - sums[at].arrived);
    return overload;
}

double frames_limited(double frames, double limit)
{
    return frames - limit > fmax(ROUNDING_FRAMES, ROUNDING_SHARE * frames) ? limit : frames;
}

double sustained_frames(const struct overload *overload, double received, double length)
{
    bool buffered = overload->backlog > ROUNDING_FRAMES || overload->credit > ROUNDING_FRAMES;
    return buffered ? frames_limited(received, overload->rate * length) : received;
}
