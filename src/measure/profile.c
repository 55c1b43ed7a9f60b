#include "profile.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "common/memory.h"

/* Not round, so that samples do not fall in step with the traffic or the timer tick. */
#define PERIOD_NS 250007
#define SLOW_PERIOD_NS 2000003 /* where a sample costs an emulated CPU far more */
enum { SAMPLES_MAX = 25000, TOP_SYMBOLS = 50 };

struct share {
    const char *symbol;
    int64_t samples;
};

static int most_first(const void *left, const void *right)
{
    const struct share *first = left, *second = right;
    return first->samples != second->samples
               ? (first->samples < second->samples) - (first->samples > second->samples)
               : strcmp(first->symbol, second->symbol);
}

static json_t *summarize(json_t *stacks, const char *name)
{
    json_auto_t *leaves = json_object();
    const char *stack;
    json_t *samples, *top = json_array();
    int64_t total = 0;
    json_object_foreach(stacks, stack, samples) {
        const char *last = strrchr(stack, ';');
        json_add_count(leaves, last ? last + 1 : stack, json_integer_value(samples));
        total += json_integer_value(samples);
    }
    AUTO_FREE struct share *shares = allocate(json_object_size(leaves), sizeof *shares);
    size_t count = 0;
    json_object_foreach(leaves, stack, samples)
        shares[count++] = (struct share){stack, json_integer_value(samples)};
    qsort(shares, count, sizeof *shares, most_first);
    for (size_t i = 0; i < MIN(count, TOP_SYMBOLS); i++)
        json_array_append_new(
            top, json_pack("{s:s, s:f}", "symbol", shares[i].symbol, "share",
                           round(1e4 * (double)shares[i].samples / (double)total) / 1e4));
    return json_pack("{s:I, s:o, s:s}", "samples", (json_int_t)total, "top", top, "folded", name);
}

static bool write_folded(json_t *stacks, const char *folder, const char *name)
{
    AUTO_FREE char *path = format_text("%s/%s", folder, name), *copy = format_text("%s", path);
    mkdir(dirname(copy), 0777);
    AUTO_FCLOSE FILE *file = fopen(path, "we");
    const char *stack;
    json_t *samples;
    json_object_foreach(stacks, stack, samples)
        if (file)
            fprintf(file, "%s %lld\n", stack, json_integer_value(samples));
    return (file && fflush(file) == 0) || fail("cannot write %s: %m", path);
}

/* A search's trials mix many loads, so its profile is of one trial at its highest. */
bool measure_again(const struct measurement *measurement, int64_t duration_ns)
{
    struct cell cell = *measurement->cell;
    cell.duration_ns = duration_ns;
    cell.warmup_ns = 0;
    cell.capture = NULL;
    struct measurement again = {.lab = measurement->lab,
                                .cell = &cell,
                                .previous = cell.measure->run_again ? measurement->metrics : NULL,
                                .metrics = json_object(),
                                .trials = measurement->trials};
    bool searches = cell.measure->durations && !cell.measure->floods;
    bool done =
        (cell.measure->run_again ?: (searches ? measure_find("load") : cell.measure)->run)(&again);
    json_decref(again.metrics);
    free(again.spoiled);
    free(again.note);
    return done;
}

bool profile_take(struct measurement *measurement, const char *folder, const char *name)
{
    struct lab *lab = measurement->lab;
    bool emulated = json_is_true(json_object_get(lab->dut_facts, "emulated"));
    int64_t period_ns = MAX(emulated ? SLOW_PERIOD_NS : PERIOD_NS,
                            measurement->cell->duration_ns / SAMPLES_MAX | 1);
    if (!agent_tell(&lab->dut, "profile",
                    json_pack("{s:[i, i], s:I}", "threads", lab->napi_threads[SIDE_IN],
                              lab->napi_threads[SIDE_OUT], "period_ns", (json_int_t)period_ns)) ||
        !measure_again(measurement, measurement->cell->duration_ns))
        return false;
    json_auto_t *stacks = agent_ask(&lab->dut, "profile_end", NULL);
    if (!stacks || !write_folded(stacks, folder, name))
        return false;
    measurement_set(measurement, "profile", summarize(stacks, name));
    return true;
}
