/* Prints the mean cost of a throughput search on each simulated DUT, as JSON lines.
 * Usage: search-bench FIRST_SEED SEEDS */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "search_dut.h"

enum mode { MODE_COLD, MODE_HINTED, MODE_BOOK };
static const char *const MODE_NAMES[] = {"cold", "hinted", "book"};

static struct search_result run(enum model model, enum mode mode, uint64_t seed)
{
    struct dut dut = dut_make(model, seed);
    struct search_options options = dut_search_options();
    options.shortcuts = mode != MODE_BOOK;
    if (mode == MODE_HINTED) {
        struct search_result previous = dut_search(&dut, &options);
        for (int i = 0; i < SEARCH_GOALS; i++)
            options.hint_pps[i] = previous.goals[i].lower_pps;
    }
    return dut_search(&dut, &options);
}

static void print_mean(enum model model, enum mode mode, uint64_t first_seed, uint64_t seeds)
{
    double seconds = 0, trials = 0;
    for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++) {
        struct search_result result = run(model, mode, seed);
        if (!result.goals[SEARCH_NDR].regular || !result.goals[SEARCH_PDR].regular)
            errx(EXIT_FAILURE, "%s, seed %ju: no regular result", model_name(model), seed);
        seconds += result.trial_seconds;
        trials += (double)result.trials;
    }
    printf("{\"mode\": \"%s\", \"dut\": \"%s\", \"seconds\": %.2f, \"trials\": %.1f}\n",
           MODE_NAMES[mode], model_name(model), seconds / (double)seeds, trials / (double)seeds);
}

int main(int count, char **arguments)
{
    uint64_t first_seed, seeds;
    if (count != 3)
        errx(2, "usage: search-bench FIRST_SEED SEEDS");
    if (!parse_count(arguments[1], 0, UINT32_MAX, &first_seed) ||
        !parse_count(arguments[2], 1, 1000000, &seeds))
        errx(2, "%s", failure_message());
    for (size_t mode = 0; mode < COUNT_OF(MODE_NAMES); mode++)
        for (int model = 0; model < MODEL_COUNT; model++)
            print_mean(model, mode, first_seed, seeds);
    return 0;
}
