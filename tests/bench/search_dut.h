/* Simulated DUTs for the throughput search, with the time at which each loss happens. */
#pragma once

#include "search/search.h"

enum model {
    MODEL_HARD,     /* forwards min(load, C) */
    MODEL_JITTER,   /* the same, with C times N(1, 0.02) drawn for each trial */
    MODEL_KNEE,     /* loses 0.25 (load/C - 0.8)^2 above 0.8 C, and never forwards more than C */
    MODEL_COLLAPSE, /* forwards C^2/load above C */
    MODEL_STALLS,   /* hard, with a buffer, and stalls that last 2 ms on average */
    MODEL_COUNT,
};

struct dut {
    enum model model;
    double capacity_pps; /* C */
    double buffer_frames;
    double stalls_per_s;
    uint64_t random;
};

const char *model_name(enum model model);

/* C is log-uniform from 0.3 to 12 Mpps. */
struct dut dut_make(enum model model, uint64_t seed);
/* CSIT's goals, for loads from 10,000 pps to 10 GbE's line rate. */
struct search_options dut_search_options(void);

/* Runs one trial. A tester takes 5 ms to notice that the loss allowance has been passed. */
struct search_outcome dut_run(struct dut *dut, struct search_trial trial);
/* Runs a whole search. */
struct search_result dut_search(struct dut *dut, const struct search_options *options);
