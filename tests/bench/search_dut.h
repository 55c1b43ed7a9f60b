/* Simulated DUTs for the throughput search, with the time at which each loss happens.
 * A trial is a fluid queue: a run of stretches, in each of which the DUT serves at one rate.
 * The benchmark and the unit tests share this file. */
#pragma once

#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "common/fail.h"
#include "common/random.h"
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

static const double NOTICE_S = 0.005; /* for the tester to see that the allowance is passed */
static const double MEAN_STALL_S = 0.002;

struct queue {
    double load_pps, buffer_frames, allowance;
    double now_s, end_s;
    double waiting, lost;
};

static inline const char *model_name(enum model model)
{
    static const char *const names[] = {"hard", "jitter", "knee", "collapse", "stalls"};
    return names[model];
}

/* C is log-uniform from 0.3 to 12 Mpps. */
static inline struct dut dut_make(enum model model, uint64_t seed)
{
    struct dut dut = {.model = model, .random = seed * MODEL_COUNT + model};
    dut.capacity_pps = 0.3e6 * pow(12 / 0.3, random_fraction(&dut.random));
    if (model == MODEL_STALLS) {
        dut.buffer_frames = 512;
        dut.stalls_per_s = -log(1 - 0.3); /* 30% of all seconds hold at least one */
    }
    return dut;
}

/* CSIT's goals, for loads from 10,000 pps to 10 GbE's line rate. */
static inline struct search_options dut_search_options(void)
{
    struct search_options options = search_defaults();
    options.max_pps = 14880952;
    return options;
}

static inline double exponential(struct dut *dut)
{
    return -log1p(-random_fraction(&dut->random));
}

static inline double normal(struct dut *dut)
{
    double radius = sqrt(2 * exponential(dut));
    return radius * cos(2 * M_PI * random_fraction(&dut->random));
}

static inline double service_pps(struct dut *dut, double load_pps)
{
    double capacity = dut->capacity_pps, past_knee = fmax(0, load_pps / capacity - 0.8);
    switch (dut->model) {
    case MODEL_JITTER:
        return capacity * (1 + 0.02 * normal(dut));
    case MODEL_KNEE:
        return fmax(0, fmin(capacity, load_pps * (1 - 0.25 * past_knee * past_knee)));
    case MODEL_COLLAPSE:
        return capacity * fmin(1, capacity / load_pps);
    default:
        return capacity;
    }
}

/* Serves at `rate_pps` for `length_s`, or to the trial's end, which losses may bring forward. */
static inline void serve(struct queue *queue, double rate_pps, double length_s)
{
    double excess_pps = queue->load_pps - rate_pps;
    if (excess_pps > 0 && queue->lost < queue->allowance + 1) {
        double room = queue->buffer_frames - queue->waiting + queue->allowance + 1 - queue->lost;
        if (room / excess_pps <= length_s)
            queue->end_s = fmin(queue->end_s, queue->now_s + room / excess_pps + NOTICE_S);
    }
    double until_s = fmin(queue->now_s + length_s, queue->end_s);
    double waiting = fmax(0, queue->waiting + excess_pps * (until_s - queue->now_s));
    queue->waiting = fmin(waiting, queue->buffer_frames);
    queue->lost += waiting - queue->waiting;
    queue->now_s = until_s;
}

static inline struct search_outcome dut_run(struct dut *dut, struct search_trial trial)
{
    double duration_s = (double)trial.duration_ns / 1e9;
    double rate_pps = service_pps(dut, trial.load_pps);
    struct queue queue = {.load_pps = trial.load_pps,
                          .buffer_frames = dut->buffer_frames,
                          .allowance = (double)trial.loss_allowance,
                          .end_s = duration_s};
    while (queue.now_s < queue.end_s) {
        serve(&queue, rate_pps,
              dut->stalls_per_s ? exponential(dut) / dut->stalls_per_s : INFINITY);
        serve(&queue, 0, exponential(dut) * MEAN_STALL_S);
    }
    return (struct search_outcome){
        .sent = (uint64_t)ceil(trial.load_pps * queue.end_s),
        .lost = (uint64_t)(queue.lost + 1e-6),
        .elapsed_ns = llround(queue.end_s * 1e9),
        .ended_early = queue.end_s < duration_s,
    };
}

static inline struct search_result dut_search(struct dut *dut, const struct search_options *options)
{
    struct search *search = search_new(options);
    if (!search)
        errx(EXIT_FAILURE, "%s", failure_message());
    struct search_trial trial;
    while (search_next(search, &trial))
        search_report(search, dut_run(dut, trial));
    struct search_result result = search_result(search);
    search_free(search);
    return result;
}
