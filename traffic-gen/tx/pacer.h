/* Decides when each frame of a stream is due. Times are ticks of any one clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pace {
    double rate_pps; /* 0 for as fast as possible */
    uint64_t frames; /* how many to send; UINT64_MAX leaves it to the duration */
    int64_t duration_ns;
    size_t burst;     /* the most frames to send at once */
    int64_t delay_ns; /* from the trial's start to the stream's */
    uint64_t group;   /* frames go this many at a time, back to back; 0 or 1 for one by one */
    bool poisson;
    struct recorded_times { /* a capture's own, round after round; all zeros for none */
        const uint64_t *times_ns;
        size_t count;
        double period_ns, slots_per_ns;
    } recorded;
    uint64_t seed; /* of the Poisson gaps, and of its order among other streams */
    /* Cores that share a stream have equal rates and take turns. All zeros is a lone one. */
    double turn, turn_length; /* as shares of the time from one frame or group to the next */
    double slots;             /* its share of the frames before rounding; 0 for `frames` */
};

/* The schedule is kept in slots, of which the stream has as many as it has frames. With a constant
 * pattern, frame N is due at slot N. */
struct pacer {
    struct pace pace;
    uint64_t sent;
    double slot, last_slot;   /* of the next frame, and of the last one sent */
    double shift, last_shift; /* from those slots to when their frames are due */
    const struct pacer *peer; /* the next in a ring of the streams that one core sends, or NULL */
    uint64_t base;            /* the trial's start */
    uint64_t start, end, cutoff, finish;
    uint64_t origin; /* slots run evenly from `origin_slot` at this time */
    double origin_slot;
    double interval, nominal_interval, allowance;
    uint64_t last_turn, long_gap, stalled; /* `stalled` adds up the long gaps between turns */
    double worst_lag;                      /* behind the nominal schedule */
};

/* Makes a stream with a count go as fast as it can, for as long as its schedule was allowed. */
void pace_back_to_back(struct pace *pace);

struct pacer pacer_make(const struct pace *pace, uint64_t trial_start, double ticks_per_s);
/* Makes new pacers share one schedule, on which no stream keeps its phase to another: their frames
 * together are evenly spaced, in a random order. No frame moves by more than about a slot. */
void pacer_interleave(struct pacer *const *pacers, size_t count);

/* How many frames to send now. After a stall, the frames owed are spread over the rest of the
 * trial, at no more than 1.25 times the rate. */
size_t pacer_due(struct pacer *pacer, uint64_t now);
void pacer_sent(struct pacer *pacer, size_t count, uint64_t now);

/* The time at which the next frame is due. */
uint64_t pacer_next(const struct pacer *pacer);
bool pacer_finished(const struct pacer *pacer, uint64_t now);
/* Ends the stream before its time. */
void pacer_cut(struct pacer *pacer, uint64_t now);
/* From the start to the end of the last frame's slot. */
double pacer_elapsed(const struct pacer *pacer);
