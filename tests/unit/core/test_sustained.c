/* The sustained rate, against simulated queues and token buckets; and trials that are added up. */
#include "unit.h"

#include <math.h>

#include "common/memory.h"
#include "measure/rate_limit.h"
#include "measure/sustained.h"

enum { SLOTS = 64 };

/* In frames, and frames a slot. */
struct model {
    double load, rate, bucket, queue;
    double dropped_share;
    size_t stall_from, stall_end;
};

static double forwarded_by(struct model model)
{
    struct slot slots[SLOTS];
    double tokens = model.bucket, queued = 0, received = 0;
    for (size_t i = 0; i < SLOTS; i++) {
        double kept = model.load * (1 - model.dropped_share);
        bool stalled = i >= model.stall_from && i < model.stall_end;
        double arrived = stalled ? 0 : fmin(queued + kept, tokens + model.rate);
        double returned = fmin(kept, model.queue - queued + arrived);
        tokens = fmin(model.bucket, tokens + model.rate - arrived);
        queued += returned - arrived;
        received += returned;
        slots[i] = (struct slot){model.load, returned, arrived};
    }
    struct overload overload = overload_find(slots, SLOTS, 0);
    return sustained_frames(&overload, received, SLOTS) / SLOTS;
}

static void no_queue_or_bucket_inflates_the_rate(void **state)
{
    (void)state;
    static const double loads[] = {102, 130, 500, 5000}, queues[] = {0, 40, 1e9};
    for (size_t load = 0; load < COUNT_OF(loads); load++)
        for (size_t queue = 0; queue < COUNT_OF(queues); queue++)
            for (int slots = 0; slots <= 48; slots += 8) { /* for which the bucket lasts */
                struct model model = {loads[load], 100, slots * (loads[load] - 100),
                                      .queue = queues[queue]};
                assert_float_equal(forwarded_by(model), 100, 0.11);
            }
}

static void a_filter_or_a_stall_is_no_overload(void **state)
{
    (void)state;
    assert_float_equal(forwarded_by((struct model){100, 900, .dropped_share = 0.3}), 70, 1e-4);
    for (size_t from = 0; from < SLOTS; from++)
        for (size_t end = from + 1; end <= SLOTS; end++) {
            struct model model = {100, 900, .queue = 1e9, .stall_from = from, .stall_end = end};
            assert_float_equal(forwarded_by(model), 100, 1e-4);
        }
}

/* 100 ms at 30 kpps, of which netfilter drops `lost`. */
static void make_trial(struct trial *trial, int64_t lost, double sustained, uint32_t latency)
{
    *trial = (struct trial){
        .receives = true,
        .counts = {3000, .received = 3000 - lost, .lost = lost, .sustained = sustained,
                   .plateau = sustained},
        .losses.counts[CAUSE_NETFILTER] = lost,
        .processed = 3000,
        .part_count = 1,
        .elapsed_ns = 100 * MILLISECOND_NS,
        .busy_ns = 6e6,
        .surge = 1,
    };
    trial->parts[0].latency.ns_per_unit = 2;
    histogram_add(&trial->parts[0].latency.histogram, latency, (uint64_t)(3000 - lost));
    trial_derive(trial);
}

static void a_bucket_that_one_trial_emptied_limits_the_next(void **state)
{
    (void)state;
    static struct trial trial;
    struct rate_limit limit = {0};
    make_trial(&trial, 1000, 2000, 1); /* a filter */
    rate_limit_apply(&limit, &trial);
    assert_true(limit.forwarded_pps == 0);
    make_trial(&trial, 400, 2000, 1);
    trial.surge = 1.5;
    rate_limit_apply(&limit, &trial);
    make_trial(&trial, 0, 3000, 1);
    rate_limit_apply(&limit, &trial);
    assert_float_equal(trial.forwarded_pps, 20000, 0.01);
    assert_float_equal(trial.loss_ratio, 1. / 3, 1e-6);
}

static void slices_add_up_to_one_trial(void **state)
{
    (void)state;
    static struct trial sum, slice;
    make_trial(&slice, 0, 3000, 10);
    trial_add(&sum, &slice);
    make_trial(&slice, 2000, 900, 100);
    trial_add(&sum, &slice);
    assert_int_equal(sum.losses.counts[CAUSE_NETFILTER], 2000);
    assert_float_equal(sum.offered_pps, 30000, 0.01);
    assert_float_equal(sum.forwarded_pps, 19500, 0.01);
    json_auto_t *cost = trial_ns_per_packet(&sum);
    assert_float_equal(json_number_value(cost), 2000, 0.01);
    assert_float_equal(sum.latency_ns[1], 20, 0.01);  /* p50 */
    assert_float_equal(sum.latency_ns[2], 200, 0.01); /* p90 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_queue_or_bucket_inflates_the_rate),
        cmocka_unit_test(a_filter_or_a_stall_is_no_overload),
        cmocka_unit_test(a_bucket_that_one_trial_emptied_limits_the_next),
        cmocka_unit_test(slices_add_up_to_one_trial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
