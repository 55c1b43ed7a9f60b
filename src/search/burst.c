/* Bursts grow until one fails, and are then bisected. Starting short keeps trials short, since
 * the maximum may be many seconds of frames and a buffer is seldom more than milliseconds. */
#include "burst.h"

#include <math.h>
#include <stdbool.h>

enum { FIRST_FRAMES = 256, GROWTH = 4, MOST_SHORTFALLS = 3 };

static bool is_narrow(const struct burst_search *search, uint64_t upper_frames)
{
    uint64_t gap = upper_frames - search->passed_frames;
    return upper_frames && (gap <= 1 || (double)gap <= (double)upper_frames * search->width);
}

uint64_t burst_next(const struct burst_search *search)
{
    uint64_t passed = search->passed_frames, upper = search->failed_frames;
    if (search->beyond_frames && (!upper || search->beyond_frames < upper))
        upper = search->beyond_frames;
    if (passed >= search->max_frames || is_narrow(search, upper))
        return 0;
    if (upper)
        return passed + (upper - passed) / 2;
    uint64_t first = search->first_frames ?: FIRST_FRAMES;
    if (!passed)
        return first < search->max_frames ? first : search->max_frames;
    return passed <= search->max_frames / GROWTH ? passed * GROWTH : search->max_frames;
}

void burst_report(struct burst_search *search, enum burst_outcome outcome)
{
    uint64_t frames = burst_next(search);
    if (outcome == BURST_PASSED)
        search->passed_frames = frames;
    else if (outcome == BURST_LOST && search->losses++ == search->retries)
        search->failed_frames = frames;
    else if (outcome == BURST_TESTER_SHORT && ++search->shortfalls == MOST_SHORTFALLS)
        search->beyond_frames = frames;
    else
        return;
    search->losses = search->shortfalls = 0;
}

enum search_limit burst_limit(const struct burst_search *search)
{
    if (burst_next(search))
        return SEARCH_LIMIT_TRIALS;
    if (search->passed_frames >= search->max_frames)
        return SEARCH_LIMIT_MAXIMUM;
    return is_narrow(search, search->failed_frames) ? SEARCH_LIMIT_DUT : SEARCH_LIMIT_TESTER;
}

unsigned burst_most_trials(const struct burst_search *search)
{
    unsigned bits = (unsigned)ceil(log2((double)search->max_frames + 1));
    return (bits + bits / 2 + 1) * (search->retries + MOST_SHORTFALLS);
}

double burst_implied_ns(double frames, double burst_pps)
{
    return burst_pps > 0 ? frames / burst_pps * 1e9 : NAN;
}

double burst_buffer_ns(double frames, double burst_pps, double throughput_pps)
{
    if (!(throughput_pps > 0 && throughput_pps < burst_pps))
        return NAN;
    return burst_implied_ns(frames, burst_pps) * (1 - throughput_pps / burst_pps);
}
