/* Classifying a load takes many trials, so the search does not classify the loads on its way.
 * It follows where the trials so far lean, one trial at a time, and repeats only the two
 * neighbors between which they turn from good to bad. A fluke is undone by those repeats. */
#include "bracket.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

/* Steps are this much shorter than a width, so that rounding never makes neighbors too wide. */
static const double STEP_SHARE = 1 - 1e-6;
/* In steps: loads this close to a point of the grid are on it. */
static const double SLACK = 1e-7;
/* Each move away from the guess goes this many times as far from it as the last. */
static const double GALLOP = 2;

void bracket_free(struct bracket *bracket)
{
    for (size_t i = 0; i < bracket->load_count; i++)
        free(bracket->loads[i].samples);
    free(bracket->loads);
}

/* The index of the first load that is not below `pps`. */
static size_t index_of(const struct bracket *bracket, double pps)
{
    size_t i = 0;
    while (i < bracket->load_count && bracket->loads[i].pps < pps)
        i++;
    return i;
}

static struct load *find_or_insert(struct bracket *bracket, double pps)
{
    size_t at = index_of(bracket, pps), count = bracket->load_count;
    if (at == count || bracket->loads[at].pps != pps) {
        struct load *loads = reallocate(bracket->loads, ++bracket->load_count, sizeof *loads);
        memmove(&loads[at + 1], &loads[at], (count - at) * sizeof *loads);
        loads[at] = (struct load){.pps = pps};
        bracket->loads = loads;
    }
    return &bracket->loads[at];
}

/* Where noise is as likely at every load, leanings wander and settle nothing. After this many
 * trials the search goes by classified loads alone, which must end. */
static int64_t patience(const struct bracket *bracket)
{
    return 32 + 4 * goal_trials(&bracket->goal);
}

void bracket_add(struct bracket *bracket, double load_pps, double loss_ratio, bool chosen)
{
    struct sample sample = {bracket->goal.trial_ns, loss_ratio};
    struct load *load = find_or_insert(bracket, load_pps);
    load->samples = reallocate(load->samples, load->sample_count + 1, sizeof sample);
    load->samples[load->sample_count++] = sample;
    tally_add(&load->tally, &bracket->goal, sample);
    if (chosen && ++bracket->trials == patience(bracket))
        bracket->guess_pps = load_pps;
}

struct span bracket_bounds(const struct bracket *bracket)
{
    struct span bounds = {0};
    for (size_t i = 0; i < bracket->load_count && !bounds.upper_pps; i++) {
        enum bound bound = tally_classify(&bracket->loads[i].tally, &bracket->goal);
        if (bound == BOUND_LOWER)
            bounds.lower_pps = bracket->loads[i].pps;
        else if (bound == BOUND_UPPER)
            bounds.upper_pps = bracket->loads[i].pps;
    }
    return bounds;
}

double bracket_conditional_pps(const struct bracket *bracket)
{
    double lower_pps = bracket_bounds(bracket).lower_pps;
    if (!lower_pps)
        return 0;
    struct load *load = &bracket->loads[index_of(bracket, lower_pps)];
    return lower_pps *
           (1 - conditional_loss_ratio(&bracket->goal, load->samples, load->sample_count));
}

bool bracket_is_narrow(const struct bracket *bracket, struct span span)
{
    return span.upper_pps && span.lower_pps >= span.upper_pps * (1 - bracket->goal.width);
}

/* Whether no new load is needed inside `span`. */
static bool is_closed(const struct bracket *bracket, struct span span, double max_pps)
{
    return bracket_is_narrow(bracket, span) || span.lower_pps >= max_pps ||
           (span.upper_pps && span.upper_pps <= bracket->min_pps);
}

/* The two neighbors, within `bounds`, that best part the good trials from the bad. */
static struct span leaning(const struct bracket *bracket, struct span bounds, double max_pps)
{
    struct span span = {.lower_pps = bounds.lower_pps};
    double exceed = bracket->goal.exceed_ratio, gain = 0;
    for (size_t i = 0; i < bracket->load_count; i++) {
        const struct load *load = &bracket->loads[i];
        if (load->pps <= bounds.lower_pps)
            continue;
        if (load->pps == bounds.upper_pps || load->pps > max_pps)
            break;
        gain += exceed * (double)load->tally.good_ns - (1 - exceed) * (double)load->tally.bad_ns;
        if (gain >= 0) {
            span = (struct span){.lower_pps = load->pps};
            gain = 0;
        } else if (!span.upper_pps) {
            span.upper_pps = load->pps;
        }
    }
    if (!span.upper_pps)
        span.upper_pps = bounds.upper_pps;
    return span;
}

/* The end of a closed `span` that is still undecided, or the less tried if both are. */
static double end_to_repeat(const struct bracket *bracket, struct span span, struct span bounds,
                            double max_pps)
{
    if (span.lower_pps == bounds.lower_pps)
        return span.upper_pps;
    if (span.upper_pps == bounds.upper_pps || span.lower_pps >= max_pps)
        return span.lower_pps;
    const struct load *lower = &bracket->loads[index_of(bracket, span.lower_pps)];
    return lower[1].sample_count <= lower->sample_count ? span.upper_pps : span.lower_pps;
}

/* The logarithm of the ratio between neighbors. */
static double step_of(const struct bracket *bracket)
{
    return -log1p(-bracket->goal.width) * STEP_SHARE;
}

static double steps_to(const struct bracket *bracket, double pps)
{
    return log(pps / bracket->anchor_pps) / step_of(bracket);
}

/* A load strictly inside an open `span`: the guess, else ever further from it, else the middle. */
static double new_load(const struct bracket *bracket, struct span span, double max_pps)
{
    if (!bracket->guess_pps && (!span.upper_pps || span.upper_pps > max_pps))
        return max_pps;
    double first = span.lower_pps ? floor(steps_to(bracket, span.lower_pps) + SLACK) + 1
                                  : floor(steps_to(bracket, bracket->min_pps));
    double last = ceil(steps_to(bracket, max_pps));
    if (span.upper_pps)
        last = fmin(last, ceil(steps_to(bracket, span.upper_pps) - SLACK) - 1);

    double at = floor((first + last) / 2);
    if (bracket->guess_pps) {
        double guess = floor(steps_to(bracket, fmin(bracket->guess_pps, max_pps)) + 0.01);
        if (guess < first)
            at = fmin(at, fmax(first, guess + (first - 1 - guess) * GALLOP));
        else if (guess > last)
            at = fmax(at, fmin(last, guess - (guess - last - 1) * GALLOP));
        else
            at = guess;
    }
    double pps = bracket->anchor_pps * exp(at * step_of(bracket));
    return fmin(fmax(pps, bracket->min_pps), max_pps);
}

double bracket_next(const struct bracket *bracket, double max_pps)
{
    struct span bounds = bracket_bounds(bracket);
    if (is_closed(bracket, bounds, max_pps))
        return 0;
    struct span span =
        bracket->trials < patience(bracket) ? leaning(bracket, bounds, max_pps) : bounds;
    return is_closed(bracket, span, max_pps) ? end_to_repeat(bracket, span, bounds, max_pps)
                                             : new_load(bracket, span, max_pps);
}

int64_t bracket_most_trials(const struct bracket *bracket, double max_pps)
{
    double steps = log(max_pps / bracket->min_pps) / step_of(bracket);
    int64_t halvings = (int64_t)ceil(log2(steps + 3));
    return patience(bracket) + (2 * halvings + 2) * goal_trials(&bracket->goal);
}
