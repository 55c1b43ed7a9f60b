/* The sequence window and the latency histogram, against plain reference counts. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/histogram.h"
#include "common/memory.h"
#include "common/random.h"
#include "rx/seq_window.h"

enum { FRAMES = 5000, FLOWS = 700 };

static void check_against_reference(struct seq_window *window, uint64_t base, uint64_t seed)
{
    unsigned copies[FRAMES] = {0}, intact_copies[FRAMES] = {0};
    uint64_t highest = 0, highest_of_flow[FLOWS] = {0}, reordered = 0, in_flow = 0, arrivals = 0;
    for (uint64_t place = 0; place < FRAMES; place++) {
        for (uint64_t n = random_below(&seed, 8) ? 1 : random_below(&seed, 4); n; n--) {
            uint64_t frame = random_below(&seed, 10) ? place : random_below(&seed, place + 1);
            bool intact = random_below(&seed, 10);
            enum arrival arrival =
                seq_window_add(window, (uint32_t)(base + frame), base + place + 1, intact);
            assert_int_equal(arrival == ARRIVAL_FIRST_INTACT, intact && !intact_copies[frame]);
            reordered += !copies[frame] && frame < highest;
            uint64_t *own = &highest_of_flow[frame % FLOWS];
            in_flow += !copies[frame] && frame < *own;
            *own = frame > *own ? frame : *own;
            highest = frame > highest ? frame : highest;
            copies[frame]++;
            intact_copies[frame] += intact;
            arrivals++;
        }
    }
    uint64_t received = 0, corrupted = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        received += intact_copies[frame] > 0;
        corrupted += copies[frame] && !intact_copies[frame];
    }
    assert_int_equal(window->received, received);
    assert_int_equal(window->corrupted, corrupted);
    assert_int_equal(window->duplicated, arrivals - received - corrupted);
    assert_int_equal(window->reordered, reordered);
    assert_int_equal(window->reordered_in_flow, in_flow);
}

static void every_frame_is_counted_exactly_also_across_two_to_the_32(void **state)
{
    (void)state;
    static const uint64_t bases[] = {0, SEQ_WINDOW_FRAMES - 2500, (UINT64_C(1) << 32) - 2500,
                                     (UINT64_C(7) << 32) - 100};
    struct seq_window window = {0};
    for (uint64_t seed = 0; seed < 40; seed++) {
        seq_window_reset(&window, FLOWS); /* with the last round's bits still in it */
        check_against_reference(&window, bases[seed % COUNT_OF(bases)], seed);
    }
    seq_window_free(&window);
}

static void frames_never_sent_or_too_late_are_refused(void **state)
{
    (void)state;
    struct seq_window window = {0};
    seq_window_reset(&window, 0);
    assert_int_equal(seq_window_add(&window, 0, 1, true), ARRIVAL_FIRST_INTACT);
    assert_int_equal(seq_window_add(&window, 1, 1, true), ARRIVAL_IMPOSSIBLE);
    uint64_t sent = 2 * SEQ_WINDOW_FRAMES;
    assert_int_equal(seq_window_add(&window, (uint32_t)sent - 1, sent, true), ARRIVAL_FIRST_INTACT);
    assert_int_equal(seq_window_add(&window, 5, sent, true), ARRIVAL_IMPOSSIBLE);
    assert_int_equal(seq_window_add(&window, SEQ_WINDOW_FRAMES, sent, true), ARRIVAL_FIRST_INTACT);
    assert_int_equal(window.received, 3);
    seq_window_free(&window);
}

static void batches_with_gaps_count_as_their_frames_would(void **state)
{
    (void)state;
    struct seq_window batched = {0}, single = {0};
    seq_window_reset(&batched, 0);
    seq_window_reset(&single, 0);
    seq_window_reserve(&batched, 16, 0);
    uint64_t seed = 1, number = (UINT64_C(1) << 32) - 5000000, whole = 0;
    for (int batch = 0; batch < 20000; batch++) { /* several times around the smaller ring */
        uint32_t numbers[64];
        size_t count = 1 + random_below(&seed, 64), spread = 1 + 15 * random_below(&seed, 4);
        for (size_t i = 0; i < count; i++)
            numbers[i] = (uint32_t)(number += 1 + random_below(&seed, spread));
        if (!random_below(&seed, 4))
            numbers[random_below(&seed, count)] = (uint32_t)(number - random_below(&seed, 3000));
        bool entered = seq_window_add_rising(&batched, numbers, count, number + 1);
        whole += entered;
        for (size_t i = 0; i < count; i++) {
            enum arrival arrival = seq_window_add(&single, numbers[i], number + 1, true);
            assert_int_equal(arrival, entered
                                          ? ARRIVAL_FIRST_INTACT
                                          : seq_window_add(&batched, numbers[i], number + 1, true));
        }
    }
    assert_true(whole > 14000 && single.duplicated > 100);
    assert_int_equal(batched.received, single.received);
    assert_int_equal(batched.duplicated, single.duplicated);
    assert_int_equal(batched.reordered, single.reordered);
    assert_false(seq_window_add_rising(
        &batched, (uint32_t[]){(uint32_t)number + 1, (uint32_t)number + 2}, 2, number + 2));
    seq_window_free(&batched);
    seq_window_free(&single);
}

static void a_reserved_window_takes_no_page_fault(void **state)
{
    (void)state;
    const uint32_t frames = 14880952; /* 900 pages */
    struct seq_window window = {0};
    seq_window_reset(&window, 0);
    seq_window_reserve(&window, 1, frames);
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    for (uint32_t number = 0; number < frames; number += 1000)
        seq_window_add(&window, number, frames, true);
    getrusage(RUSAGE_THREAD, &after);
    assert_in_range(after.ru_minflt - before.ru_minflt, 0, 200); /* a sanitizer has its own */
    seq_window_free(&window);
}

static int ascending(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

static void quantiles_are_good_to_half_a_percent(void **state)
{
    (void)state;
    static const double shares[] = {0.01, 0.5, 0.9, 0.99, 0.999};
    AUTO_FREE struct histogram *histogram = allocate(1, sizeof *histogram);
    assert_true(isnan(histogram_quantile(histogram, 0.5)));
    for (uint64_t seed = 0, bits = 4; bits <= 32; bits++) {
        uint32_t values[FRAMES];
        *histogram = (struct histogram){0};
        for (size_t i = 0; i < FRAMES; i++) {
            values[i] = (uint32_t)pow(2, (double)bits * random_fraction(&seed));
            histogram_add(histogram, values[i], 1);
        }
        qsort(values, FRAMES, sizeof *values, ascending);
        assert_int_equal(histogram_quantile(histogram, 0), values[0]);
        assert_int_equal(histogram_quantile(histogram, 1), values[FRAMES - 1]);
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            double exact = values[(size_t)ceil(shares[i] * FRAMES) - 1];
            assert_true(fabs(histogram_quantile(histogram, shares[i]) - exact) <= 0.005 * exact);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_is_counted_exactly_also_across_two_to_the_32),
        cmocka_unit_test(frames_never_sent_or_too_late_are_refused),
        cmocka_unit_test(batches_with_gaps_count_as_their_frames_would),
        cmocka_unit_test(a_reserved_window_takes_no_page_fault),
        cmocka_unit_test(quantiles_are_good_to_half_a_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
