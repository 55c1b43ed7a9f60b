#include "steps.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/memory.h"
#include "estimate.h"

#define SLOPE_DOUBT 0.5        /* of each probe's slope around 1, before any data */
#define LEAST_SLOPE_DOUBT 0.05 /* since a router follows the probes only roughly */
#define LEAST_NOISE 1e-6       /* for counts that repeat exactly */
#define SPELL_GROWTH 1.25      /* from one length of a spell that is tried to the next */
enum { STEPS_MAX = 100 };

struct search {
    const struct level *levels;
    size_t count;
    double threshold, risk;
    double slopes[PROBE_TERMS], slope_variances[PROBE_TERMS];
    double least_variance; /* of a level, which its own repeats show */
    struct sums {
        double value, squares, expected[PROBE_TERMS];
    } * sums;     /* of the steadied levels before each one */
    bool *starts; /* whether a stretch starts at each level, and past the last */
    size_t stretches;
};

/* The levels from `from` and before `end`, against the others from `first` and before `last`. */
struct split {
    size_t first, from, end, last;
    double difference, score; /* the latter is Student's t */
    double error, freedom;
};

static void add_deviation(struct moments *moments, double y, const double *x, double weight)
{
    for (size_t i = 0; i < PROBE_TERMS; i++) {
        moments->xy[i] += weight * x[i] * y;
        for (size_t j = 0; j < PROBE_TERMS; j++)
            moments->xx[i][j] += weight * x[i] * x[j];
    }
    moments->yy += weight * y * y;
}

struct level level_of(const double *values, const double (*expected)[PROBE_TERMS], size_t count)
{
    struct level level = {.repeats = count, .within.freedom = (double)count - 1};
    for (size_t i = 0; i < count; i++) {
        level.value += values[i] / (double)count;
        for (size_t term = 0; expected && term < PROBE_TERMS; term++)
            level.expected[term] += expected[i][term] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        double x[PROBE_TERMS] = {0};
        for (size_t term = 0; expected && term < PROBE_TERMS; term++)
            x[term] = expected[i][term] - level.expected[term];
        add_deviation(&level.within, values[i] - level.value, x, 1);
    }
    return level;
}

static struct moments within_campaigns(const struct search *search)
{
    struct moments sum = {0};
    for (const struct level *level = search->levels; level < search->levels + search->count;
         level++) {
        for (size_t i = 0; i < PROBE_TERMS; i++) {
            sum.xy[i] += level->within.xy[i];
            for (size_t j = 0; j < PROBE_TERMS; j++)
                sum.xx[i][j] += level->within.xx[i][j];
        }
        sum.yy += level->within.yy;
        sum.freedom += level->within.freedom;
    }
    return sum;
}

static size_t next_start(const struct search *search, size_t at)
{
    while (!search->starts[++at])
        continue;
    return at;
}

static void add_between_campaigns(const struct search *search, struct moments *moments)
{
    for (size_t first = 0, last; first < search->count; first = last) {
        last = next_start(search, first);
        double count = (double)(last - first), mean = 0, x[PROBE_TERMS];
        for (size_t i = first; i < last; i++)
            mean += search->levels[i].value / count;
        for (size_t i = first; i < last; i++) {
            const struct level *level = &search->levels[i];
            for (size_t term = 0; term < PROBE_TERMS; term++)
                x[term] = level->expected[term] -
                          (search->sums[last].expected[term] - search->sums[first].expected[term]) /
                              count;
            add_deviation(moments, level->value - mean, x, (double)level->repeats);
        }
        moments->freedom += count - 1;
    }
}

static double residual_variance(const struct moments *moments, const double *slopes)
{
    double squares = moments->yy;
    for (size_t i = 0; i < PROBE_TERMS; i++)
        squares += slopes[i] * (moments->xx[i][0] * slopes[0] + moments->xx[i][1] * slopes[1] -
                                2 * moments->xy[i]);
    return fmax(squares, 0) / fmax(moments->freedom, 1);
}

/* Ridge regression toward 1, in turn with the variance of its residuals. */
static void fit_slopes(struct search *search, const struct moments *moments)
{
    double *slopes = search->slopes;
    for (int round = 0; round < 10; round++) {
        double variance = fmax(residual_variance(moments, slopes), LEAST_NOISE * LEAST_NOISE);
        double ridge = variance / (SLOPE_DOUBT * SLOPE_DOUBT), shared = moments->xx[0][1];
        const double own[PROBE_TERMS] = {moments->xx[0][0] + ridge, moments->xx[1][1] + ridge};
        double determinant = own[0] * own[1] - shared * shared;
        for (size_t i = 0; i < PROBE_TERMS; i++) {
            slopes[i] = (own[!i] * (moments->xy[i] + ridge) - shared * (moments->xy[!i] + ridge)) /
                        determinant;
            search->slope_variances[i] =
                variance * own[!i] / determinant + LEAST_SLOPE_DOUBT * LEAST_SLOPE_DOUBT;
        }
    }
}

static void steady(struct search *search, const struct moments *within, double *steadied)
{
    double center[PROBE_TERMS] = {0}, inverse_repeats = 0;
    for (size_t i = 0; i < search->count; i++) {
        inverse_repeats += 1.0 / (double)(search->levels[i].repeats * search->count);
        for (size_t term = 0; term < PROBE_TERMS; term++)
            center[term] += search->levels[i].expected[term] / (double)search->count;
    }
    search->least_variance = fmax(residual_variance(within, search->slopes) * inverse_repeats,
                                  LEAST_NOISE * LEAST_NOISE);
    for (size_t i = 0; i < search->count; i++) {
        const struct level *level = &search->levels[i];
        struct sums sums = search->sums[i];
        steadied[i] = level->value;
        for (size_t term = 0; term < PROBE_TERMS; term++) {
            steadied[i] -= search->slopes[term] * (level->expected[term] - center[term]);
            sums.expected[term] += level->expected[term];
        }
        sums.value += steadied[i] - steadied[0]; /* so that the squares keep their digits */
        sums.squares += pow(steadied[i] - steadied[0], 2);
        search->sums[i + 1] = sums;
    }
}

static double mean_of(const struct search *search, size_t first, size_t last)
{
    return (search->sums[last].value - search->sums[first].value) / (double)(last - first);
}

/* Around the mean of each stretch. */
static double all_squares(const struct search *search)
{
    double squares = search->sums[search->count].squares;
    for (size_t first = 0, last; first < search->count; first = last) {
        last = next_start(search, first);
        squares -= (double)(last - first) * pow(mean_of(search, first, last), 2);
    }
    return squares;
}

/* `squares` is all_squares(), with the split's levels as one stretch. */
static struct split try_split(const struct search *search, double squares, struct split split)
{
    const struct sums *first = &search->sums[split.first], *from = &search->sums[split.from],
                      *end = &search->sums[split.end], *last = &search->sums[split.last];
    double inside = (double)(split.end - split.from), all = (double)(split.last - split.first);
    double spread = 1 / inside + 1 / (all - inside);
    split.difference =
        spread * (end->value - from->value - inside / all * (last->value - first->value));
    split.freedom = (double)search->count - (double)search->stretches - 1;
    squares -= split.difference * split.difference / spread;
    double variance = spread * fmax(squares / split.freedom, search->least_variance);
    for (size_t term = 0; term < PROBE_TERMS; term++) {
        double moved = spread * (end->expected[term] - from->expected[term] -
                                 inside / all * (last->expected[term] - first->expected[term]));
        variance += search->slope_variances[term] * moved * moved;
    }
    split.error = sqrt(variance);
    split.score = split.freedom < 1 ? 0 : fabs(split.difference) / split.error;
    return split;
}

static void keep_better(const struct search *search, struct split *best, struct split split)
{
    if (split.score > best->score && fabs(split.difference) > search->threshold)
        *best = split;
}

static double chance_of(struct split split, double tries)
{
    return split.score > 0 ? tries * 2 * gsl_cdf_tdist_Q(split.score, split.freedom) : INFINITY;
}

/* A spell that ends again hides from the test for one step. Each of the two gets half the risk. */
static bool add_step(struct search *search)
{
    struct split step = {0}, spell = {0};
    double squares = all_squares(search), spells = 0;
    for (size_t first = 0, last; first < search->count; first = last) {
        last = next_start(search, first);
        for (size_t from = first + 1; from < last; from++) {
            struct split split = {first, from, last, .last = last};
            keep_better(search, &step, try_split(search, squares, split));
            for (size_t length = 1; (split.end = from + length) < last; spells++) {
                keep_better(search, &spell, try_split(search, squares, split));
                length = MAX(length + 1, (size_t)((double)length * SPELL_GROWTH));
            }
        }
    }
    double step_chance = chance_of(step, (double)search->count - 1),
           spell_chance = chance_of(spell, spells);
    struct split best = spell_chance < step_chance ? spell : step;
    if (fmin(step_chance, spell_chance) > search->risk / 2)
        return false;
    search->stretches += 1 + !search->starts[best.end];
    search->starts[best.from] = search->starts[best.end] = true;
    return true;
}

/* Each step was placed before its neighbors were known. This moves it to where it fits best between
 * them, and drops it if they have left it too little to explain. */
static void settle(struct search *search)
{
    for (size_t first = 0, at; (at = next_start(search, first)) < search->count;) {
        size_t last = next_start(search, at);
        search->starts[at] = false;
        search->stretches--;
        double squares = all_squares(search), most = -1;
        struct split best = {0};
        for (size_t from = first + 1; from < last; from++) {
            struct split split =
                try_split(search, squares, (struct split){first, from, last, .last = last});
            double explained = pow(split.difference, 2) * (double)((from - first) * (last - from));
            best = explained > most ? split : best;
            most = fmax(most, explained);
        }
        if (fabs(best.difference) <= search->threshold || chance_of(best, 1) > search->risk)
            continue;
        search->starts[first = best.from] = true;
        search->stretches++;
    }
}

static void find_stretches(struct search *search)
{
    memset(search->starts, 0, search->count * sizeof *search->starts);
    search->starts[0] = search->starts[search->count] = true;
    search->stretches = 1;
    while (search->stretches < STEPS_MAX && add_step(search))
        continue;
    settle(search);
}

static void describe(struct search *search, struct steps *steps)
{
    double count = (double)search->count, freedom = count - (double)search->stretches;
    steps->items = allocate(search->stretches, sizeof *steps->items);
    if (search->count > 2) {
        steps->noise = sqrt(fmax(all_squares(search) / freedom, search->least_variance));
        double score = gsl_cdf_tdist_Qinv(search->risk / 4 / (count - 1), count - 2);
        steps->detectable = fmax(search->threshold, score * steps->noise * sqrt(4 / count));
    }
    for (size_t first = 0, at; (at = next_start(search, first)) < search->count; first = at) {
        size_t last = next_start(search, at);
        search->starts[at] = false;
        search->stretches--;
        struct split split =
            try_split(search, all_squares(search), (struct split){first, at, last, .last = last});
        search->starts[at] = true;
        search->stretches++;
        steps->items[steps->count++] = (struct level_step){
            at, steps->steadied[0] + mean_of(search, first, at),
            steps->steadied[0] + mean_of(search, at, last),
            split.error * gsl_cdf_tdist_Qinv((1 - CONFIDENCE) / 2, fmax(1, split.freedom))};
    }
}

/* The slopes come first from within the campaigns, where no step can enter them, and then also from
 * between those that no step has been found to part. */
struct steps steps_find(const struct level *levels, size_t count, double threshold, double risk)
{
    AUTO_FREE struct sums *sums = allocate(count + 1, sizeof *sums);
    AUTO_FREE bool *starts = allocate(count + 1, sizeof *starts);
    struct search search = {levels, count, threshold, risk, {1, 1}, .sums = sums, .starts = starts};
    struct steps steps = {
        .steadied = allocate(count, sizeof(double)), .noise = NAN, .detectable = NAN};
    const struct moments within = within_campaigns(&search);
    struct moments all = within;
    for (int pass = 0; count && pass < 2; pass++) {
        if (pass)
            add_between_campaigns(&search, &all);
        fit_slopes(&search, &all);
        steady(&search, &within, steps.steadied);
        find_stretches(&search);
    }
    if (count)
        describe(&search, &steps);
    return steps;
}

void steps_free(struct steps *steps)
{
    free(steps->items);
    free(steps->steadied);
}
