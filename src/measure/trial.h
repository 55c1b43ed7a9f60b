/* What one trial found. metrics.c defines each of its quantities, for all measures. */
#pragma once

#include "lab/tester.h"
#include "loss.h"
#include "measure.h"
#include "route_cache.h"

struct trial_plan {
    double rate_pps; /* 0 for as fast as the tester can */
    int64_t duration_ns;
    int64_t lead_in_ns;    /* sent before that: in the counts, but in no latency or overload rate */
    uint64_t burst_frames; /* with no rate: stop after this many, if it is not 0 */
    bool limits_loss;      /* end it early once more than `loss_limit` frames are lost */
    uint64_t loss_limit;
    bool uneven; /* its load comes in spells, or the DUT's core has other work on purpose */
};

struct frame_counts {
    int64_t sent, unrouted; /* `sent` leaves out the frames that have no route on purpose */
    int64_t received, corrupted, lost, duplicated, reordered, reordered_in_flow;
    int64_t rewritten;                       /* of those received */
    double retranslations, next_hop_changes; /* NaN where no two frames are of one flow */
    double sustained; /* `received`, less those that only a queue or a token bucket let through */
    double plateau;   /* the same at its most, for a DUT that was never disturbed */
};

enum { PARTS_MAX = LAB_PORTS_MAX - 1 };

/* One stream's frames, as one port got them. */
struct part {
    struct frame_counts counts;
    struct losses losses; /* not of PARTS_STREAMS, which share every counter */
    struct latency latency;
};

/* Plain data. A rate, a time or a double count is NaN where it was not measured. */
struct trial {
    struct trial_plan plan;
    bool receives;
    bool hides_overflow; /* a full ring may drop frames with no counter that we can read */
    bool has_own_core;   /* all of the DUT's forwarding is done by one thread */

    struct frame_counts counts;
    struct losses losses;
    int64_t stray;
    struct probe_report probes;
    int64_t by_tester_queue[CORES_MAX]; /* the frames received, at all of its ports */
    size_t next_hop_count;              /* 0 for a lone one */
    int64_t by_next_hop[NEXT_HOPS_MAX];
    double processed; /* got past the DUT's ring, and met a known end */
    double fast_path_frames, stack_frames;
    enum { PARTS_PORTS, PARTS_DIRECTIONS, PARTS_STREAMS } parts_kind;
    size_t part_count;
    struct part parts[PARTS_MAX];

    int64_t elapsed_ns;
    int64_t stalled_ns, lag_ns; /* the tester's time off its core; its worst delay */
    int64_t steal_ns;           /* by a hypervisor, from the DUT's core */
    double busy_ns;
    struct cpu_events cpu;
    struct route_cache route_cache;
    double gap_ns; /* since the last frame of the trial before */
    struct shortfall {
        double offered_pps, asked_pps; /* of a stream that missed its rate; or 0 */
    } shortfall;
    bool cut_short;
    bool link_lost;   /* one of the tester's links was down for some of it */
    bool was_refused; /* the port dropped frames for the DUT's full ring, at no cost in time */
    bool was_shaped;  /* a qdisc held frames back */
    double surge;     /* how many times faster frames passed at first, as from a token bucket */

    /* By trial_derive(), from the above. */
    double offered_pps, forwarded_pps, processed_pps, loss_ratio, fast_path_ratio;
    double latency_ns[LATENCY_QUANTILES];
};

void counts_add(struct frame_counts *sum, const struct frame_counts *counts);
/* The frames that were not forwarded: lost, corrupted, or beyond what the DUT could sustain. */
double counts_unforwarded(const struct frame_counts *counts);
/* The last of those. */
double counts_excess(const struct frame_counts *counts);

void trial_derive(struct trial *trial);
/* Makes one trial of several with the same streams. `sum` starts as all zeros. */
void trial_add(struct trial *sum, const struct trial *slice);

/* The metrics of measure=load. */
json_t *trial_metrics(const struct trial *trial);
/* A shorter form, for lists of trials. */
json_t *trial_summary(const struct trial *trial);
json_t *trial_latency(const struct trial *trial);
/* The DUT's busy time for each frame that it processed. */
json_t *trial_ns_per_packet(const struct trial *trial);
/* The members for that time and for the rate of those frames. */
json_t *trial_processed(const struct trial *trial);
json_t *part_latency(const struct part *part);
