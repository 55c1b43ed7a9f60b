/* Seeded campaigns on a simulated machine, judged from their records as compare judges them. The
 * machine flips between 1,270 and 1,750 ns a packet, slices scatter and now and then stall, and
 * each router has an offset of its own. */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/memory.h"
#include "measure/measure.h"
#include "results/stats/averages.h"
#include "results/stats/precision.h"
#include "unit.h"

enum { CAMPAIGNS = 1000, CELLS_MAX = 8, ROUNDS = 25, REPEATS_MAX = 200 };
#define FLIP_CHANCE 0.02 /* before each slice */
#define STALL_CHANCE 0.03
#define SLICE_NOISE 0.005
#define ROUTER_NOISE 0.003

struct design {
    size_t cell_count;
    double costs[CELLS_MAX]; /* as shares of the time for a packet */
    double cost_noise;       /* how much all those vary together, from repeat to repeat */
    const char *precision;
    bool splits; /* each cell is in a group of its own with the baseline */
};

struct simulation {
    struct design design;
    FILE *records;
    unsigned repeats;
    bool is_slow;
    struct campaign campaign;
    struct pairing pairing;
    struct comparison comparison;
};

static gsl_rng *generator;

static double take_slice(struct simulation *run, double factor)
{
    run->is_slow ^= gsl_rng_uniform(generator) < FLIP_CHANCE;
    double stall = gsl_rng_uniform(generator) < STALL_CHANCE ? 1 + gsl_rng_uniform(generator) : 1;
    return 1e9 / ((run->is_slow ? 1750 : 1270) * factor * stall *
                  (1 + gsl_ran_gaussian_ziggurat(generator, SLICE_NOISE)));
}

static void write_measurement(FILE *out, size_t cell, const double *rates)
{
    double sum = 0;
    fprintf(out, "\"cell\":%zu,\"status\":\"ok\",\"slices\":{\"round\":[", cell);
    for (int round = 0; round < ROUNDS; round++)
        fprintf(out, round ? ",%d" : "%d", round);
    fputs("],\"forwarded_pps\":[", out);
    for (int round = 0; round < ROUNDS; sum += rates[round++])
        fprintf(out, round ? ",%d" : "%d", (int)rates[round]);
    fprintf(out, "]},\"metrics\":{\"forwarded_pps\":%d}", (int)(sum / ROUNDS));
}

/* The baseline, and the cells from `first` up to `end`. */
static void take_group(struct simulation *run, size_t first, size_t end, double cost_scale)
{
    size_t order[CELLS_MAX] = {0}, count = 1;
    double rates[CELLS_MAX][ROUNDS], factors[CELLS_MAX];
    for (size_t cell = first; cell < end; cell++)
        order[count++] = cell;
    for (size_t i = 0; i < count; i++)
        factors[order[i]] = (1 + cost_scale * run->design.costs[order[i]]) *
                            (1 + gsl_ran_gaussian_ziggurat(generator, ROUTER_NOISE));
    for (int round = 0; round < ROUNDS; round++) {
        gsl_ran_shuffle(generator, order, count, sizeof *order);
        for (size_t i = 0; i < count; i++)
            rates[order[i]][round] = take_slice(run, factors[order[i]]);
    }
    for (size_t cell = first == 1 ? 0 : first; cell < end; cell++) {
        fprintf(
            run->records,
            "{\"params\":{\"measure\":\"max\",\"a\":\"%zu\",\"b\":\"%zu\",\"precision\":\"%s\"},"
            "\"repeat\":%u,\"group\":\"%zu\",",
            cell % 2, cell / 2, run->design.precision ?: "", run->repeats, first);
        write_measurement(run->records, cell, rates[cell]);
        if (first > 1) {
            fputs(",\"baseline\":{", run->records);
            write_measurement(run->records, 0, rates[0]);
        }
        fputs(first > 1 ? "}}\n" : "}\n", run->records);
    }
}

static void unload(struct simulation *run)
{
    comparison_free(&run->comparison);
    pairing_free(&run->pairing);
    campaign_free(&run->campaign);
}

/* Takes repeats until there are that many, and judges the pairs that differ in the key "a". */
static void extend(struct simulation *run, unsigned repeats, double threshold)
{
    size_t cells = run->design.cell_count, step = run->design.splits ? 1 : cells;
    while (run->repeats < repeats) {
        run->repeats++;
        double cost_scale = 1 + gsl_ran_gaussian_ziggurat(generator, run->design.cost_noise);
        for (size_t first = 1; first < cells; first += step)
            take_group(run, first, step == 1 ? first + 1 : cells, cost_scale);
    }
    fflush(run->records);
    unload(run);
    AUTO_FREE char *path = format_text("/proc/self/fd/%d", fileno(run->records));
    assert_true(campaign_load(&run->campaign, (const char *[]){path}, 1));
    assert_true(pair_along(&run->pairing, &run->campaign, "a"));
    assert_true(comparison_make(&run->comparison, &run->pairing, NULL, threshold));
}

static struct simulation simulate(struct design design, unsigned repeats, double threshold)
{
    struct simulation run = {design, .records = fdopen(memfd_create("records", 0), "w"),
                             .is_slow = gsl_rng_uniform(generator) < 0.5};
    extend(&run, repeats, threshold);
    return run;
}

static void simulation_free(struct simulation *run)
{
    unload(run);
    fclose(run->records);
}

struct tally {
    int covered, proven, verdicts;
};

static void count(struct tally *tally, const struct change *change, double cost)
{
    double truth = 1 / (1 + cost) - 1;
    tally->covered += change->low <= truth && truth <= change->high;
    tally->proven += change->proven;
    tally->verdicts += change->verdict == VERDICT_BETTER || change->verdict == VERDICT_WORSE;
}

static struct tally tally_of(double cost, unsigned repeats)
{
    struct tally tally = {0};
    for (int i = 0; i < CAMPAIGNS; i++) {
        AUTO(simulation_free)
        struct simulation run = simulate((struct design){2, .costs = {0, cost}}, repeats, 0.001);
        count(&tally, &run.comparison.findings->change, cost);
    }
    print_message("cost %g%%, %u repeats: covered %d, verdicts %d, of %d\n", 100 * cost, repeats,
                  tally.covered, tally.verdicts, CAMPAIGNS);
    return tally;
}

static void like_routers_seldom_get_a_verdict(void **state)
{
    (void)state;
    for (unsigned repeats = 3; repeats <= 5; repeats += 2)
        assert_in_range(tally_of(0, repeats).verdicts, 0, CAMPAIGNS * 5 / 100);
}

static void a_cost_of_one_percent_is_covered_and_found(void **state)
{
    (void)state;
    struct tally tally = tally_of(0.01, 7);
    assert_in_range(tally.covered, CAMPAIGNS * 94 / 100, CAMPAIGNS * 98 / 100);
    assert_in_range(tally.verdicts, CAMPAIGNS * 90 / 100, CAMPAIGNS);
}

/* Its three intervals hold together, so each may miss a third of 5%. */
static void cells_of_different_groups_are_compared_through_the_baseline(void **state)
{
    (void)state;
    struct design design = {4, .costs = {0, 0, 0.2, 0.2 + 1.2 * 0.03}, .splits = true};
    struct tally tally = {0};
    for (int i = 0; i < CAMPAIGNS / 4; i++) {
        AUTO(simulation_free) struct simulation run = simulate(design, 5, 0.001);
        count(&tally, &run.comparison.findings[1].change, 0.03);
    }
    assert_in_range(tally.covered, CAMPAIGNS / 4 * 97 / 100, CAMPAIGNS / 4);
    assert_in_range(tally.proven, CAMPAIGNS / 4 * 90 / 100, CAMPAIGNS / 4);
}

static struct tally tally_averages(double cost, double cost_noise, struct tally *of_one_pair)
{
    struct design design = {CELLS_MAX, .cost_noise = cost_noise};
    struct tally tally = {0};
    for (size_t cell = 1; cell < CELLS_MAX; cell += 2)
        design.costs[cell] = cost;
    for (int i = 0; i < CAMPAIGNS / 4; i++) {
        AUTO(simulation_free) struct simulation run = simulate(design, 3, 0.001);
        AUTO(averages_free) struct averages averages = averages_find(run.campaign.cells, CELLS_MAX);
        assert_int_equal(averages.items->used, 4);
        const struct finding *mean = &averages.items->finding;
        struct change alone = change_judge(mean->difference, mean->metric, (struct criteria){0, 1});
        count(&tally, &alone, cost);
        count(of_one_pair, &run.comparison.findings->change, cost);
    }
    print_message("cost %g%%: the average covered %d and proved %d, one pair proved %d, of %d\n",
                  100 * cost, tally.covered, tally.proven, of_one_pair->proven, CAMPAIGNS / 4);
    return tally;
}

static void a_keys_average_proves_what_its_pairs_cannot(void **state)
{
    (void)state;
    struct tally pair = {0}, average = tally_averages(0.01, 0, &pair);
    assert_in_range(average.covered, CAMPAIGNS / 4 * 94 / 100, CAMPAIGNS / 4);
    assert_in_range(average.proven, CAMPAIGNS / 4 * 80 / 100, CAMPAIGNS / 4);
    assert_in_range(pair.proven, 0, average.proven / 2);
}

static void a_keys_average_allows_for_what_moves_all_its_pairs(void **state)
{
    (void)state;
    assert_in_range(tally_averages(0.2, 0.03, &(struct tally){0}).covered, CAMPAIGNS / 4 * 93 / 100,
                    CAMPAIGNS / 4);
}

/* At this precision, which takes a dozen repeats or so, stopping does most harm. */
static void stopping_at_a_precision_keeps_the_confidence(void **state)
{
    (void)state;
    struct tally tally = {0};
    unsigned repeats = 0;
    for (int i = 0; i < CAMPAIGNS; i++) {
        AUTO(simulation_free)
        struct simulation run = simulate((struct design){2, .precision = "0.3%"}, 2, 0.001);
        bool wanted[2] = {0};
        while (precision_unmet(&run.campaign, 0.003, wanted)) {
            assert_true(wanted[0] && wanted[1] && run.repeats < REPEATS_MAX);
            extend(&run, run.repeats + 1, 0.001);
        }
        const struct change *change = &run.comparison.findings->change;
        assert_true((1 + change->high) / (1 + change->share) <= 1.003);
        count(&tally, change, 0);
        repeats += run.repeats;
    }
    print_message("%.1f repeats: covered %d, verdicts %d, of %d\n", (double)repeats / CAMPAIGNS,
                  tally.covered, tally.verdicts, CAMPAIGNS);
    assert_in_range(tally.covered, CAMPAIGNS * 94 / 100, CAMPAIGNS * 99 / 100);
    assert_in_range(tally.verdicts, 0, CAMPAIGNS * 5 / 100);
}

static void the_repeats_that_it_advises_settle_the_question(void **state)
{
    (void)state;
    int advised = 0, settled = 0;
    while (advised < 100) {
        AUTO(simulation_free)
        struct simulation run = simulate((struct design){.cell_count = 2}, 3, 0.01);
        unsigned needed = run.comparison.findings->change.repeats_needed;
        if (!needed)
            continue;
        AUTO(simulation_free) struct simulation again = simulate(run.design, needed, 0.01);
        advised++;
        settled += again.comparison.findings->change.verdict == VERDICT_SAME;
    }
    print_message("settled %d of %d\n", settled, advised);
    assert_in_range(settled, 90, 100);
}

static int seed(void **state)
{
    (void)state;
    gsl_rng_set(generator, 1);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(like_routers_seldom_get_a_verdict, seed),
        cmocka_unit_test_setup(a_cost_of_one_percent_is_covered_and_found, seed),
        cmocka_unit_test_setup(cells_of_different_groups_are_compared_through_the_baseline, seed),
        cmocka_unit_test_setup(a_keys_average_proves_what_its_pairs_cannot, seed),
        cmocka_unit_test_setup(a_keys_average_allows_for_what_moves_all_its_pairs, seed),
        cmocka_unit_test_setup(stopping_at_a_precision_keeps_the_confidence, seed),
        cmocka_unit_test_setup(the_repeats_that_it_advises_settle_the_question, seed),
    };
    measures_declare();
    generator = gsl_rng_alloc(gsl_rng_mt19937);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gsl_rng_free(generator);
    return failed;
}
