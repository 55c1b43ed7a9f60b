/* RFC 9004's back-to-back test: the search for the longest burst that loses nothing, and the
 * buffer time that it implies. */
#pragma once

#include <stdint.h>

#include "limit.h"

enum burst_outcome {
    BURST_PASSED,
    BURST_LOST,
    BURST_TESTER_SHORT, /* not sent whole and back to back, or the tester itself dropped frames */
};

/* Set the options and zero the rest. Then alternate burst_next() and burst_report(). */
struct burst_search {
    uint64_t max_frames;   /* the longest burst to try */
    double width;          /* it may stop at this (failed - passed) / failed; 0 finds the frame */
    unsigned retries;      /* how often a burst that lost frames is sent again before it fails */
    uint64_t first_frames; /* where it starts; 0 for a short burst */

    uint64_t passed_frames;      /* the result; 0 if no burst passed */
    uint64_t failed_frames;      /* the shortest burst that failed; 0 if none did */
    uint64_t beyond_frames;      /* the shortest burst that the tester could not do; 0 if none */
    unsigned losses, shortfalls; /* at the present length */
};

/* The length of the next burst, or 0 when the search is over. */
uint64_t burst_next(const struct burst_search *search);
void burst_report(struct burst_search *search, enum burst_outcome outcome);
enum search_limit burst_limit(const struct burst_search *search);
/* burst_next() gives no more bursts than this, whatever their outcomes. */
unsigned burst_most_trials(const struct burst_search *search);

/* The implied buffer time: how long a burst of `frames` lasts at `burst_pps`. */
double burst_implied_ns(double frames, double burst_pps);
/* The corrected buffer time, which leaves out the frames forwarded during the burst. NAN unless
 * the burst is faster than the throughput, since only then does a buffer fill. */
double burst_buffer_ns(double frames, double burst_pps, double throughput_pps);
