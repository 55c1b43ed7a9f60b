/* Whose fault a trial's result is: the router's, the tester's, or the machine's. */
#pragma once

#include "trial.h"

/* Why the trial says nothing about the DUT at its load, or NULL. The caller frees it. */
char *trial_flaw(const struct trial *trial);

/* Whether the tester missed the rate by so much that trying again is pointless. */
bool trial_is_beyond_tester(const struct trial *trial);

/* Whether the tester was off its core for so long that a DUT at its limit ran out of work. */
bool trial_was_starved(const struct trial *trial);

/* Whether a router overflowed while its core had time to spare, and so was kept from running. */
bool trial_was_preempted(const struct trial *trial);

/* Whether a paced stream missed its rate by more than the one tolerance of all measures. */
bool stream_fell_short(const struct stream_request *asked, const struct stream_report *sent,
                       bool cut_short);

/* Whether the DUT dropped so much past its ring that a lighter trial should tell why; and whether
 * that one shows a policer, which drops a smaller share of a lighter load. */
bool dut_may_be_policing(const struct trial *top);
bool dut_is_policing(const struct trial *top, const struct trial *light);

/* Whether the DUT was the limit in the trial at the highest load. `light` is a trial at a small
 * share of it, or NULL; it tells a policer, which is a limit, from a filter, which is not. */
bool dut_was_the_limit(const struct trial *top, const struct trial *light);

/* Whether the DUT's ring refused a share of all frames, routed or not, that shows overload. */
bool trial_filled_ring(const struct trial *trial);

/* The frames that found no room in the DUT, or would not have in a longer trial. */
int64_t trial_overflow(const struct trial *trial);

/* A value of "limited_by". Unless it was the DUT, it is the link if `pps` of the cell's frames fill
 * that, and otherwise the tester. */
const char *limit_name(const struct measurement *measurement, bool by_dut, double pps);

/* Spoils the measurement for a flawed trial, and says where the frames went if none came back. */
void judge(struct measurement *measurement, const struct trial *trial);

/* Judges a lone trial, and adds its metrics. */
void add_load_metrics(struct measurement *measurement, const struct trial *trial);

/* A forwarder that polls is busy whether frames come or not, between trials too. So a full core
 * tells the cost of a frame only where the ring overflowed; elsewhere `busy_ns` becomes NaN. */
void discount_polling(struct trial *trial);
