/* Load classification, against CSIT's answers and at its edges. */
#include "unit.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "search/classify.h"

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void check_vector(const json_t *vector)
{
    static const char *const names[] = {"undecided", "lower", "upper"};
    struct goal goal = {.loss_ratio = number(vector, "loss_ratio"),
                        .trial_ns = llround(number(vector, "final_trial_s") * 1e9),
                        .sum_ns = llround(number(vector, "duration_sum_s") * 1e9),
                        .exceed_ratio = number(vector, "exceed_ratio")};
    json_t *trials = json_object_get(vector, "trials"), *trial;
    AUTO_FREE struct sample *samples = allocate(json_array_size(trials), sizeof *samples);
    struct tally tally = {0};
    size_t i;
    json_array_foreach(trials, i, trial) {
        samples[i].duration_ns = llround(json_number_value(json_array_get(trial, 0)) * 1e9);
        samples[i].loss_ratio = json_number_value(json_array_get(trial, 1));
        tally_add(&tally, &goal, samples[i]);
    }
    enum bound bound = tally_classify(&tally, &goal);
    assert_string_equal(names[bound], json_string_value(json_object_get(vector, "bound")));
    if (bound == BOUND_LOWER)
        assert_true(fabs(conditional_loss_ratio(&goal, samples, json_array_size(trials)) -
                         number(vector, "conditional_loss_ratio")) < 1e-12);
}

static void matches_csit(void **state)
{
    (void)state;
    const char *folder = getenv("FWDLAB_DATA");
    char *path = format_text("%s/search/classification.jsonl", folder ? folder : "");
    FILE *file = folder ? fopen(path, "r") : NULL;
    free(path);
    if (!file) {
        skip();
        return;
    }
    int count = 0;
    for (json_t *vector; (vector = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); count++) {
        check_vector(vector);
        json_decref(vector);
    }
    fclose(file);
    assert_int_equal(count, 300);
}

static void a_tie_is_a_lower_bound(void **state)
{
    (void)state;
    struct goal goal = {.trial_ns = 100 * MILLISECOND_NS, .sum_ns = SECOND_NS, .exceed_ratio = 0.3};
    struct tally tally = {.good_ns = 600 * MILLISECOND_NS, .bad_ns = 300 * MILLISECOND_NS};
    assert_int_equal(tally_classify(&tally, &goal), BOUND_UNDECIDED);
    tally.good_ns += goal.trial_ns;
    assert_int_equal(tally_classify(&tally, &goal), BOUND_LOWER);
    tally.bad_ns += goal.trial_ns;
    assert_int_equal(tally_classify(&tally, &goal), BOUND_UPPER);
}

static void conditional_loss_is_a_quantile_of_full_trials(void **state)
{
    (void)state;
    struct goal goal = {.loss_ratio = 0.005, .trial_ns = 10, .sum_ns = 30, .exceed_ratio = 0.5};
    struct sample samples[] = {{10, 0.004}, {5, 0}, {10, 0.5}, {10, 0.001}};
    assert_true(conditional_loss_ratio(&goal, samples, 4) == 0.004);
    assert_true(conditional_loss_ratio(&goal, samples, 2) == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_csit),
        cmocka_unit_test(a_tie_is_a_lower_bound),
        cmocka_unit_test(conditional_loss_is_a_quantile_of_full_trials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
