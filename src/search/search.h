/* One RFC 9971 search for both the NDR and the PDR. It decides, and its caller runs the trials:
 *
 *     struct search_trial trial;
 *     while (search_next(search, &trial))
 *         search_report(search, run(trial));
 *     struct search_result result = search_result(search);
 */
#pragma once

#include "classify.h"
#include "limit.h"

enum search_goal { SEARCH_NDR, SEARCH_PDR, SEARCH_GOALS };

struct search_options {
    struct goal goal; /* the PDR's; the NDR's is the same with a loss ratio of 0 */
    double min_pps;
    double max_pps; /* the link's or the user's maximum; INFINITY needs `offered_pps` */
    bool shortcuts;

    /* The rest is 0 where it is not known. */
    double offered_pps, forwarded_pps; /* from a trial at the tester's full speed */
    double hint_pps[SEARCH_GOALS];     /* the previous repeat's lower bounds */
};

#define SEARCH_NEVER_END_EARLY UINT64_MAX

struct search_trial {
    double load_pps;
    int64_t duration_ns;
    /* It may be ended once more frames than this are surely lost (not merely in flight). */
    uint64_t loss_allowance;
    enum search_goal goal; /* what it is run for */
    bool scouting;         /* it only guides the choice of loads, and proves no bound */
};

struct search_outcome {
    uint64_t sent, lost; /* frames that were never sent are in neither */
    int64_t elapsed_ns;  /* the time spent sending */
    bool ended_early;    /* if `lost` is within the allowance after all, it is run again */
    /* The tester could not offer the load, or its own receive drops decided the trial. */
    bool tester_short;
    double offered_pps; /* the rate that it reached; read only with `tester_short` */
};

enum search_shortcut {
    SHORTCUT_FORWARDING_RATE,
    SHORTCUT_HINT,
    SHORTCUT_SCOUTING,
    SHORTCUT_STRETCH,
    SHORTCUT_EARLY_END,
    SHORTCUT_NDR_EARLY_END,
    SHORTCUT_COUNT,
};
/* For records, such as "early_end". */
const char *search_shortcut_name(enum search_shortcut shortcut);

/* A rate is NAN where it is unknown: the lower bound and the conditional throughput if even the
 * minimum load fails, and the upper bound if no load fails. */
struct search_bounds {
    double lower_pps, upper_pps, conditional_pps;
    bool regular; /* both bounds exist, and lie within the goal's width */
    enum search_limit limited_by;
};

struct search_result {
    struct search_bounds goals[SEARCH_GOALS];
    double trial_seconds; /* elapsed, in every trial reported */
    int64_t trials;
    int64_t tester_shortfalls;
    double ceiling_pps; /* the highest load that the search was still willing to try */
    bool used[SHORTCUT_COUNT];
};

/* CSIT's goals and short cuts on, from 10 kpps up, with no maximum. */
struct search_options search_defaults(void);

/* Fails on options that make no sense. */
struct search *search_new(const struct search_options *options);
void search_free(struct search *search);

/* False when the search is over. Otherwise run `trial`, and report it before asking again. */
bool search_next(struct search *search, struct search_trial *trial);
void search_report(struct search *search, struct search_outcome outcome);

struct search_result search_result(const struct search *search);
/* search_next() gives no more trials than this, whatever their outcomes. */
int64_t search_most_trials(const struct search *search);
