/* A simulated machine, which has two ways to be slow and stays in each for seconds: a core's other
 * thread is busy, or the two CPUs share no cache. The test first defines REPEATS and SLICES. */
#pragma once

#include <gsl/gsl_randist.h>
#include <math.h>

#include "results/stats/drift.h"

/* The first two say how many times longer the router takes in each slow state. */
struct world {
    double shared_core, far_cpus;
    double flip_chance;  /* before each slice */
    double noise;        /* of a record, which no probe sees */
    bool is_probed_once; /* at the end of a record, as for a measure with one trial */
};

static const struct world shared_host = {1.38, 1.45, 0.02, .noise = 0.015};

struct simulated {
    double rates[REPEATS], expected[REPEATS];
};

static gsl_rng *generator;

static bool happens(double chance)
{
    return gsl_rng_uniform(generator) < chance;
}

/* `probed` is NULL, or gets each repeat's probes. */
static struct simulated simulate(struct world world, double cost, struct host_probes *probed)
{
    struct simulated campaign;
    bool is_shared = happens(0.5), is_far = happens(0.15);
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        double rate = 0, nop = 0, round_trip = 0;
        for (size_t slice = 0; slice < SLICES; slice++) {
            is_shared ^= happens(world.flip_chance);
            is_far ^= happens(world.flip_chance * (is_far ? 1.7 : 0.3));
            rate +=
                1e9 / 1270 / (is_shared ? world.shared_core : 1) / (is_far ? world.far_cpus : 1);
            double weight = world.is_probed_once ? slice == SLICES - 1 : 1.0 / SLICES;
            nop += weight * (log(is_shared ? 0.066 : 0.035) + gsl_ran_gaussian(generator, 0.15));
            round_trip += weight * (log(is_far ? 450 : 100) + gsl_ran_gaussian(generator, 0.15));
        }
        struct host_probes probes = {exp(nop), exp(round_trip)};
        if (probed)
            probed[repeat] = probes;
        campaign.rates[repeat] =
            rate / SLICES / cost * exp(gsl_ran_gaussian(generator, world.noise));
        campaign.expected[repeat] = -host_slowness(probes, true);
    }
    return campaign;
}
