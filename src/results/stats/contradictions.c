#include "contradictions.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "results/store/members.h"
#include "results/store/parse.h"
#include "series.h"

#define MARGIN 0.1       /* rates closer than this differ by an ordinary machine's noise */
#define GROSS_LOSS 0.005 /* more than the edge of a DUT's capacity explains */
#define ROUNDING 1e-4
#define FULL_LENGTH 0.99 /* of the search's trials; a shorter one may pass by luck */

/* A search or a loss curve. Rates are of the frames that have a route. */
struct witness {
    const struct result *cell;
    char *setting; /* the keys that make the DUT and the traffic, but for the size */
    double frame_bytes;
    double pps, upper_pps; /* of a search; 0 and NaN if it found none, and NaN for a curve */
};

/* What the trials of one frame size showed. */
struct extremes {
    double claimed_pps; /* the result that is being checked */
    double lossless_pps, lossy_pps, loss;
    const char *lossless_in, *lossy_in;
};

static char *setting_of(const struct result *cell)
{
    static const char *const methods[] = {
        "measure",   "size",         "rate",         "duration", "warmup",    "repeats", "width",
        "loss_goal", "duration_sum", "exceed_ratio", "min_rate", "shortcuts", "profile"};
    json_auto_t *keys = json_copy(cell->params);
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        json_object_del(keys, methods[i]);
    AUTO_FREE char *text = json_dumps(keys, JSON_COMPACT | JSON_SORT_KEYS);
    return format_text("%zu %s", cell->plan, text);
}

static bool is_strict_search(const struct result *cell)
{
    double exceed_ratio;
    return member_is(cell->params, "measure", "throughput") &&
           scan_scaled(member_text(cell->params, "exceed_ratio"), &exceed_ratio) &&
           exceed_ratio == 0;
}

static struct witness witness_of(const struct result *cell)
{
    struct witness witness = {cell, setting_of(cell), .pps = NAN,
                              .upper_pps = result_estimate(cell, "ndr_upper_pps").value};
    if (!scan_scaled(member_text(cell->params, "size"), &witness.frame_bytes))
        witness.frame_bytes = NAN;
    if (is_strict_search(cell))
        witness.pps = fmax(0, result_figure(cell, metric_at("ndr_pps")).value);
    return witness;
}

static int by_setting(const void *left, const void *right)
{
    const struct witness *a = left, *b = right;
    return strcmp(a->setting, b->setting) ?: a->cell < b->cell ? -1 : 1;
}

static json_t *valid_trials(const struct result *cell)
{
    json_t *valid = json_array(), *record, *trial;
    size_t i, j;
    json_array_foreach(cell->ok, i, record) {
        json_t *metrics = json_object_get(record, "metrics");
        json_auto_t *trials = parse_deferred(metrics, "trials");
        json_array_foreach(trials, j, trial)
            if (json_is_null(json_object_get(trial, "discarded")) &&
                !json_is_true(json_object_get(trial, "scouting")))
                json_array_append(valid, trial);
    }
    return valid;
}

static double trial_seconds(const struct result *cell)
{
    json_auto_t *trials = valid_trials(cell);
    double seconds = NAN;
    for (size_t i = 0; i < json_array_size(trials); i++)
        seconds = fmax(seconds, json_get_number(json_array_get(trials, i), "seconds"));
    return seconds;
}

static void note_loss(struct extremes *seen, double pps, double loss, const char *where)
{
    double most_pps = seen->claimed_pps * (loss > GROSS_LOSS ? 1 + ROUNDING : 1 - MARGIN);
    if (pps < most_pps && pps < seen->lossy_pps) {
        seen->loss = loss;
        seen->lossy_pps = pps;
        seen->lossy_in = where;
    }
}

static void hear_trials(struct extremes *seen, const struct witness *witness, double seconds)
{
    const char *where = isnan(witness->pps) ? "the loss curve" : "the search";
    json_auto_t *trials = valid_trials(witness->cell);
    json_t *trial;
    size_t i;
    json_array_foreach(trials, i, trial) {
        double loss = json_get_number(trial, "loss_ratio");
        double pps = json_get_number(trial, "forwarded_pps") / (1 - loss);
        if (loss > 0) {
            note_loss(seen, pps, loss, where);
        } else if (pps > seen->lossless_pps &&
                   json_get_number(trial, "seconds") >= FULL_LENGTH * seconds) {
            seen->lossless_pps = pps;
            seen->lossless_in = where;
        }
    }
}

static void hear_latency_trials(struct extremes *seen, const struct result *cell)
{
    json_t *record, *loss;
    const char *percentage;
    size_t i;
    json_array_foreach(cell->ok, i, record) {
        json_t *metrics = json_object_get(record, "metrics");
        json_t *losses = json_object_get(metrics, "latency_loss_at");
        json_object_foreach(losses, percentage, loss)
            if (json_number_value(loss) > 0)
                note_loss(seen,
                          json_get_number(metrics, "pdr_pps") * strtod(percentage, NULL) / 100,
                          json_number_value(loss), "the latency test");
    }
}

static struct phrase load_text(const struct result *cell, double pps)
{
    bool is_sum = member_is(cell->params, "direction", "both") ||
                  member_is(cell->params, "direction", "reply");
    return phrase_of("%s%s", quantity(pps, UNIT_PPS).text,
                     is_sum ? ", both directions together" : "");
}

/* `kin` have the same setting. A larger frame is no less work, so it bounds the rate from below. */
static json_t *contradict(const struct witness *own, const struct witness *kin, size_t count)
{
    const struct witness *larger = NULL;
    const char *size = member_text(own->cell->params, "size");
    double seconds = trial_seconds(own->cell);
    struct extremes seen = {.claimed_pps = own->pps, .lossy_pps = INFINITY};
    hear_latency_trials(&seen, own->cell);
    for (const struct witness *other = kin; other < kin + count; other++) {
        if (other->frame_bytes > own->frame_bytes) {
            if (other->pps > (larger ? larger->pps : 0))
                larger = other;
        } else if (member_is(other->cell->params, "size", size)) {
            hear_trials(&seen, other, seconds);
        }
    }
    double too_high_pps = result_limit(own->cell, metric_at("ndr_pps"))
                              ? INFINITY
                              : (1 + MARGIN) * fmax(own->pps, own->upper_pps);
    if (seen.lossless_pps > too_high_pps)
        return json_sprintf("Probably too low: a trial of %s lost nothing at %s.", seen.lossless_in,
                            load_text(own->cell, seen.lossless_pps).text);
    if (larger && larger->pps > too_high_pps)
        return json_sprintf("Probably too low: larger frames, of %.0f bytes, lost nothing at %s.",
                            larger->frame_bytes, load_text(own->cell, larger->pps).text);
    if (seen.lossy_in)
        return json_sprintf("Not repeatable: a trial of %s lost %s at %s.", seen.lossy_in,
                            quantity(seen.loss, UNIT_RATIO).text,
                            load_text(own->cell, seen.lossy_pps).text);
    return NULL;
}

static struct phrase name_of(const struct result *cell)
{
    return phrase_of("%zu", cell->arrival);
}

json_t *contradictions_find(const struct campaign *campaign)
{
    json_t *found = json_object();
    AUTO_FREE struct witness *all = allocate(campaign->cell_count + 1, sizeof *all);
    size_t count = 0;
    for (const struct result *cell = campaign->cells; cell < campaign->cells + campaign->cell_count;
         cell++)
        if (json_array_size(cell->ok) &&
            (is_strict_search(cell) || member_is(cell->params, "measure", "curve")))
            all[count++] = witness_of(cell);
    qsort(all, count, sizeof *all, by_setting);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(all[end].setting, all[first].setting) == 0)
            end++;
        for (const struct witness *own = all + first; own < all + end; own++)
            if (!isnan(own->pps))
                json_object_set_new(found, name_of(own->cell).text,
                                    contradict(own, all + first, end - first));
    }
    for (size_t i = 0; i < count; i++)
        free(all[i].setting);
    return found;
}

const char *contradiction_of(const json_t *contradictions, const struct result *cell)
{
    return json_string_value(json_object_get(contradictions, name_of(cell).text));
}
