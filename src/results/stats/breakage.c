#include "breakage.h"

#include <math.h>

#include "common/memory.h"
#include "results/store/members.h"

#define NEGLIGIBLE_LOSS 0.001
#define STALL_LOSS 0.02 /* what a stall of the machine may take from a short trial */
enum { LOSS_FACTOR = 3 };

static bool mostly_has(const struct result *cell, const struct metric *metric)
{
    AUTO(samples_free) struct samples samples = result_samples(cell, metric->path);
    return 2 * samples.count >= json_array_size(cell->ok);
}

static bool agree_in(struct pair pair, const char *key)
{
    return strcmp(result_key(pair.before, key), result_key(pair.after, key)) == 0;
}

char *pair_lost_result(struct pair pair, const struct metric *metric)
{
    /* Another lab may be unable to measure it, and then has another main result. */
    bool could_measure = agree_in(pair, "measure") && agree_in(pair, "clock") &&
                         (agree_in(pair, "lab") || !result_headline(pair.after));
    if (!could_measure || !mostly_has(pair.before, metric) || mostly_has(pair.after, metric))
        return NULL;
    return format_text("The baseline has a result for %s, and the candidate has none%s.",
                       metric->path,
                       result_has(pair.after, metric->path) ? " in most repeats" : "");
}

/* Any router drops at its queues when it is offered more than it can take. */
static bool comes_with_overload(const char *cause)
{
    static const char *const causes[] = {"dut_ring_full", "dut_egress_full",  "qdisc",
                                         "neighbor",      "tester_ring_full", "tester_unsent"};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strcmp(cause, causes[i]) == 0)
            return true;
    return false;
}

/* The share of the frames that the router handled which it dropped or damaged. */
static double inner_loss(const json_t *metrics)
{
    double lost = json_number_value(json_object_get(metrics, "corrupted"));
    const char *cause;
    json_t *frames;
    json_object_foreach(json_object_get(metrics, "drops"), cause, frames)
        lost += comes_with_overload(cause) ? 0 : json_number_value(frames);
    return lost / (lost + json_get_number(metrics, "received"));
}

static double whole_loss(const json_t *metrics)
{
    return json_get_number(metrics, "loss_ratio");
}

/* With fmin() or fmax(), over the ok repeats. */
static double extreme(const struct result *cell, double (*loss)(const json_t *metrics),
                      double (*pick)(double, double))
{
    double found = NAN;
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        found = pick(found, loss(json_object_get(json_array_get(cell->ok, i), "metrics")));
    return found;
}

static char *describe(const char *which, double before, double after)
{
    return format_text("The candidate lost %s%s of the frames%s, and the baseline %s%s.",
                       after < 1 ? "at least " : "", quantity(after, UNIT_RATIO).text, which,
                       before > 0 ? "at most " : "none",
                       before > 0 ? quantity(before, UNIT_RATIO).text : "");
}

char *pair_lost_frames(struct pair pair)
{
    /* Where the main result is itself a share of the frames, others are meant to be dropped. */
    const struct metric *headline = result_headline(pair.before);
    if (!headline || headline->unit == UNIT_RATIO || !agree_in(pair, "measure"))
        return NULL;
    double before = extreme(pair.before, inner_loss, fmax);
    double after = extreme(pair.after, inner_loss, fmin);
    if (after > LOSS_FACTOR * before + NEGLIGIBLE_LOSS)
        return describe(" that it took in", before, after);
    const char *rate = result_key(pair.before, "rate");
    if (!*rate || strcmp(rate, "max") == 0 || !agree_in(pair, "rate"))
        return NULL;
    before = extreme(pair.before, whole_loss, fmax);
    after = extreme(pair.after, whole_loss, fmin);
    return before <= NEGLIGIBLE_LOSS && after > STALL_LOSS ? describe("", before, after) : NULL;
}
