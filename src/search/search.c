/* A search is up to two rounds of two brackets each. Scouting finds both rates roughly, in short
 * trials; the final round proves them. In each round the PDR comes first, because its trials
 * also tell about the NDR, and the NDR's own trials can then end at their first loss. */
#include "search.h"

#include <math.h>
#include <stdlib.h>

#include "bracket.h"
#include "ceiling.h"
#include "common/clock.h"
#include "common/memory.h"
#include "timing.h"

/* A scouting trial at a low load is lengthened to hold this many frames. */
enum { SCOUT_MIN_FRAMES = 1000 };
/* Trials allowed on top of the brackets' own, for those in which the tester falls short. */
enum { SPARE_TRIALS = 200 };

struct search {
    struct search_options options;
    struct ceiling ceiling;
    struct bracket scouts[SEARCH_GOALS], finals[SEARCH_GOALS];
    bool scouting;
    int64_t most_trials;
    struct search_trial trial; /* the one that is running */
    struct search_result result;
};

const char *search_shortcut_name(enum search_shortcut shortcut)
{
    static const char *const names[SHORTCUT_COUNT] = {
        [SHORTCUT_FORWARDING_RATE] = "forwarding_rate",
        [SHORTCUT_HINT] = "hint",
        [SHORTCUT_SCOUTING] = "scouting",
        [SHORTCUT_STRETCH] = "stretch",
        [SHORTCUT_EARLY_END] = "early_end",
        [SHORTCUT_NDR_EARLY_END] = "ndr_early_end",
    };
    return names[shortcut];
}

struct search_options search_defaults(void)
{
    return (struct search_options){
        .goal = {.loss_ratio = 0.005,
                 .trial_ns = SECOND_NS,
                 .sum_ns = 21 * SECOND_NS,
                 .exceed_ratio = 0.5,
                 .width = 0.005},
        .min_pps = 10000,
        .max_pps = INFINITY,
        .shortcuts = true,
    };
}

static bool options_check(const struct search_options *options)
{
    if (!goal_check(&options->goal))
        return false;
    if (!(options->min_pps * (double)options->goal.trial_ns >= 1e9))
        return fail("a minimum load of %g pps puts no frame in a trial of %g s", options->min_pps,
                    (double)options->goal.trial_ns / 1e9);
    if (!(options->max_pps >= options->min_pps))
        return fail("the maximum load, %g pps, is below the minimum, %g pps", options->max_pps,
                    options->min_pps);
    if (isinf(options->max_pps) && !(options->offered_pps > 0))
        return fail("a search needs a maximum load, or the rate that the tester can offer");
    return true;
}

static void start_round(struct search *search, struct bracket round[SEARCH_GOALS], struct goal goal)
{
    for (int i = 0; i < SEARCH_GOALS; i++) {
        round[i] = (struct bracket){
            .goal = goal, .min_pps = search->options.min_pps, .anchor_pps = search->ceiling.pps};
        search->most_trials += bracket_most_trials(&round[i], search->ceiling.pps);
    }
    round[SEARCH_NDR].goal.loss_ratio = 0;
}

/* Starts a round at the expected rates. With the NDR on the grid, the fewest loads serve both
 * goals, and the PDR's upper bound is as overloaded, and so ends as early, as it can be. */
static void aim(struct bracket round[SEARCH_GOALS], double ndr_pps, double pdr_pps)
{
    double min_pps = round->min_pps;
    round[SEARCH_NDR].guess_pps = fmax(ndr_pps, min_pps);
    round[SEARCH_PDR].guess_pps = fmax(pdr_pps, min_pps);
    round[SEARCH_NDR].anchor_pps = round[SEARCH_PDR].anchor_pps = round[SEARCH_NDR].guess_pps;
}

static void aim_at_forwarding_rate(struct search *search, double forwarded_pps)
{
    aim(search->scouting ? search->scouts : search->finals, forwarded_pps,
        forwarded_pps / (1 - search->options.goal.loss_ratio));
    search->result.used[SHORTCUT_FORWARDING_RATE] = true;
}

static void plan_shortcuts(struct search *search)
{
    const struct search_options *options = &search->options;
    double ndr_pps = options->hint_pps[SEARCH_NDR], pdr_pps = options->hint_pps[SEARCH_PDR];
    if (pdr_pps > 0) {
        aim(search->finals, ndr_pps > 0 ? ndr_pps : pdr_pps, pdr_pps);
        search->result.used[SHORTCUT_HINT] = true;
        return;
    }
    struct goal goal;
    search->scouting = scouting_goal(options->goal, &goal);
    if (search->scouting)
        start_round(search, search->scouts, goal);
    if (options->forwarded_pps > 0)
        aim_at_forwarding_rate(search, options->forwarded_pps);
}

struct search *search_new(const struct search_options *options)
{
    if (!options_check(options))
        return NULL;
    struct search *search = allocate(1, sizeof *search);
    search->options = *options;
    search->ceiling = (struct ceiling){.pps = options->max_pps, .min_pps = options->min_pps};
    if (options->offered_pps > 0) {
        search->ceiling.pps = fmax(options->min_pps, fmin(options->max_pps, options->offered_pps));
        search->ceiling.proven_pps = options->offered_pps;
    }
    search->most_trials = SPARE_TRIALS;
    struct goal goal = options->shortcuts ? stretched_goal(options->goal) : options->goal;
    search->result.used[SHORTCUT_STRETCH] = goal.trial_ns != options->goal.trial_ns;
    start_round(search, search->finals, goal);
    if (options->shortcuts)
        plan_shortcuts(search);
    return search;
}

void search_free(struct search *search)
{
    for (int i = 0; search && i < SEARCH_GOALS; i++) {
        bracket_free(&search->scouts[i]);
        bracket_free(&search->finals[i]);
    }
    free(search);
}

static struct search_trial make_trial(const struct search *search, enum search_goal which,
                                      const struct goal *goal, double load_pps)
{
    double duration_ns = fmin(fmax((double)goal->trial_ns, SCOUT_MIN_FRAMES * 1e9 / load_pps),
                              (double)search->finals[which].goal.trial_ns);
    double frames = ceil(load_pps * duration_ns / 1e9);
    return (struct search_trial){
        .load_pps = load_pps,
        .duration_ns = (int64_t)duration_ns,
        .loss_allowance = search->options.shortcuts ? (uint64_t)(frames * goal->loss_ratio)
                                                    : SEARCH_NEVER_END_EARLY,
        .goal = which,
        .scouting = search->scouting,
    };
}

static bool choose_trial(struct search *search, const struct bracket round[SEARCH_GOALS])
{
    for (int i = SEARCH_PDR; i >= SEARCH_NDR; i--) {
        double load_pps = bracket_next(&round[i], search->ceiling.pps);
        if (load_pps) {
            search->trial = make_trial(search, i, &round[i].goal, load_pps);
            return true;
        }
    }
    return false;
}

bool search_next(struct search *search, struct search_trial *trial)
{
    if (search->ceiling.exhausted || search->result.trials >= search->most_trials)
        return false;
    if (search->scouting && !choose_trial(search, search->scouts)) {
        search->scouting = false;
        aim(search->finals, bracket_bounds(&search->scouts[SEARCH_NDR]).lower_pps,
            bracket_bounds(&search->scouts[SEARCH_PDR]).lower_pps);
    }
    if (!search->scouting && !choose_trial(search, search->finals))
        return false;
    *trial = search->trial;
    return true;
}

static void add_evidence(struct search *search, struct search_outcome outcome)
{
    const struct search_trial *trial = &search->trial;
    struct bracket *round = trial->scouting ? search->scouts : search->finals;
    double measured_ratio = (double)outcome.lost / (double)outcome.sent;
    double loss_ratio = outcome.ended_early ? 1 : measured_ratio;
    bool for_pdr = trial->goal == SEARCH_PDR;

    bracket_add(&round[SEARCH_NDR], trial->load_pps, loss_ratio, !for_pdr);
    /* A trial that may end at its first loss is kept from the PDR even when it loses nothing:
     * to count only those that ran to their end would be to count only the good ones. */
    if (for_pdr || !search->options.shortcuts)
        bracket_add(&round[SEARCH_PDR], trial->load_pps, loss_ratio, for_pdr);

    if (outcome.ended_early)
        search->result.used[for_pdr ? SHORTCUT_EARLY_END : SHORTCUT_NDR_EARLY_END] = true;
    if (search->options.shortcuts && !round[SEARCH_PDR].guess_pps && outcome.lost)
        aim_at_forwarding_rate(search, trial->load_pps * (1 - measured_ratio));
}

void search_report(struct search *search, struct search_outcome outcome)
{
    search->result.trials++;
    search->result.trial_seconds += (double)outcome.elapsed_ns / 1e9;
    search->result.used[SHORTCUT_SCOUTING] |= search->trial.scouting;
    if (outcome.tester_short || !outcome.sent) {
        search->result.tester_shortfalls++;
        ceiling_missed(&search->ceiling, search->trial.load_pps, outcome.offered_pps);
    } else {
        ceiling_held(&search->ceiling, search->trial.load_pps);
        /* Frames that the tester took for lost may have arrived after it ended the trial. */
        if (!outcome.ended_early || outcome.lost > search->trial.loss_allowance)
            add_evidence(search, outcome);
    }
}

static enum search_limit limit_of(const struct search *search, const struct bracket *bracket)
{
    struct span bounds = bracket_bounds(bracket);
    if (bracket_is_narrow(bracket, bounds) || bounds.upper_pps == bracket->min_pps)
        return SEARCH_LIMIT_DUT;
    if (bounds.lower_pps >= search->options.max_pps)
        return SEARCH_LIMIT_MAXIMUM;
    if (bounds.lower_pps >= search->ceiling.pps || search->ceiling.exhausted)
        return SEARCH_LIMIT_TESTER;
    return SEARCH_LIMIT_TRIALS;
}

static double or_unknown(double pps)
{
    return pps > 0 ? pps : NAN;
}

struct search_result search_result(const struct search *search)
{
    struct search_result result = search->result;
    result.ceiling_pps = search->ceiling.pps;
    for (int i = 0; i < SEARCH_GOALS; i++) {
        const struct bracket *bracket = &search->finals[i];
        struct span bounds = bracket_bounds(bracket);
        result.goals[i] = (struct search_bounds){
            .lower_pps = or_unknown(bounds.lower_pps),
            .upper_pps = or_unknown(bounds.upper_pps),
            .conditional_pps = or_unknown(bracket_conditional_pps(bracket)),
            .regular = bracket_is_narrow(bracket, bounds),
            .limited_by = limit_of(search, bracket),
        };
    }
    return result;
}

int64_t search_most_trials(const struct search *search)
{
    return search->most_trials;
}
