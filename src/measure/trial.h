/* One trial, with the DUT's counters read around it. */
#pragma once

#include "lab/tester.h"
#include "loss.h"
#include "measure.h"

struct trial_plan {
    double rate_pps; /* 0 for as fast as the tester can */
    int64_t duration_ns;
    uint64_t burst_frames; /* with no rate: stop after this many, if it is not 0 */
    bool limits_loss;      /* end it early once more than `loss_limit` frames are lost */
    uint64_t loss_limit;
    bool uneven; /* its load comes in spells, or the DUT's core has other work on purpose */
};

enum { LATENCY_QUANTILES = 6, PARTS_MAX = 8 };
extern const char *const latency_names[LATENCY_QUANTILES];

/* One stream's frames, as one port got them. */
struct part {
    int64_t sent, unrouted, received, corrupted, duplicated, reordered, reordered_in_flow;
    double latency_ns[LATENCY_QUANTILES];
};

/* Plain data. A rate or a time is NaN where it was not measured. */
struct trial {
    struct trial_plan plan;
    bool receives;
    int64_t planned_frames; /* 0 with no rate */
    int64_t sent, unrouted; /* `sent` leaves out the frames that have no route on purpose */
    int64_t received, corrupted, lost, duplicated, reordered, reordered_in_flow, stray;
    struct part parts[PARTS_MAX];
    size_t part_count;
    const char *parts_name; /* for the record: they are "streams", or "egress" ports */
    bool was_refused; /* the port dropped frames for the DUT's full ring, at no cost in time */
    struct losses losses;
    int64_t elapsed_ns;
    int64_t stalled_ns, lag_ns; /* the tester's time off its core; its worst delay */
    int64_t stolen_ns;          /* by a hypervisor, from the DUT's core */
    double gap_ns;              /* since the last frame of the trial before */
    bool cut_short;
    double offered_pps, forwarded_pps, loss_ratio;
    double latency_ns[LATENCY_QUANTILES];
    double busy_ns, fast_path_ratio;
    bool hides_overflow; /* a full ring may drop frames with no counter that we can read */
    bool has_own_core;   /* all of the DUT's forwarding is done by one thread */
};

/* Loads the destinations, and sends the cell's warm-up at `rate_pps`. */
bool trial_warm_up(struct measurement *measurement, double rate_pps);

/* A rate of 0 is as fast as the tester can. */
void stream_set_pace(struct stream_request *stream, double rate_pps, int64_t duration_ns);

/* Runs any streams, into a trial that has its plan. Returns the tester's report, with the moves of
 * the DUT's counters added as "counters", or NULL. */
json_t *trial_perform(struct measurement *measurement, struct trial_request request,
                      struct trial *trial);

/* Runs the cell's traffic. */
bool trial_run(struct measurement *measurement, struct trial_plan plan, struct trial *trial);
/* Runs it again, a few times at most, while a passing disturbance spoils it. */
bool trial_run_steady(struct measurement *measurement, struct trial_plan plan, struct trial *trial);

/* The metrics of measure=load. */
json_t *trial_metrics(const struct trial *trial);
/* A shorter form, for lists of trials. */
json_t *trial_summary(const struct trial *trial);
json_t *latency_json(const double *latency_ns);
json_t *trial_latency(const struct trial *trial);
/* The DUT's busy time for each frame that it forwarded. */
json_t *trial_ns_per_packet(const struct trial *trial);
