/* The search for one goal: the trials seen so far, the bounds that they prove, and the load that
 * is most worth trying next. Every trial here is a full-length one. */
#pragma once

#include "classify.h"

struct load {
    double pps;
    struct tally tally;
    struct sample *samples;
    size_t sample_count;
};

/* Set the first four members and zero the rest. A rate of 0 means "none" throughout. */
struct bracket {
    struct goal goal;
    double min_pps;
    double anchor_pps; /* loads lie whole widths from this one, so that neighbors end a search */
    double guess_pps;  /* where to start; with none, it bisects the whole range */

    struct load *loads; /* ascending */
    size_t load_count;
    int64_t trials; /* those that it chose itself */
};

struct span {
    double lower_pps, upper_pps;
};

void bracket_free(struct bracket *bracket);

/* Adds a trial as evidence. `chosen` says that bracket_next() asked for it. */
void bracket_add(struct bracket *bracket, double load_pps, double loss_ratio, bool chosen);

/* The next load, or 0 once the bounds are close enough or have run into either end. */
double bracket_next(const struct bracket *bracket, double max_pps);

/* RFC 9971's relevant bounds: the lowest upper bound, and the highest lower bound below it. */
struct span bracket_bounds(const struct bracket *bracket);
/* The conditional throughput at the relevant lower bound. */
double bracket_conditional_pps(const struct bracket *bracket);

/* Whether both bounds exist and lie within the goal's width. */
bool bracket_is_narrow(const struct bracket *bracket, struct span span);

/* The most trials that bracket_next() asks for while `max_pps` stays as it is. */
int64_t bracket_most_trials(const struct bracket *bracket, double max_pps);
