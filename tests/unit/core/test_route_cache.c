/* Counters recorded from Linux 3.4.113, under a second of random sources with max_size=4096. */
#include "unit.h"

#include <string.h>

#include "common/memory.h"
#include "measure/flood_verdict.h"

static struct route_cache recorded(int hits, int misses, int collections, int overflows)
{
    json_auto_t *reply =
        json_pack("{s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i}", "route_cache.entries", 4096,
                  "route_cache.limit", 4096, "route_cache.in_hit", hits, "route_cache.in_slow_tot",
                  misses, "route_cache.in_no_route", 0, "route_cache.gc_total", collections,
                  "route_cache.gc_ignored", 0, "route_cache.gc_dst_overflow", overflows);
    return route_cache_of(dut_counters_decode(reply).route_cache);
}

static struct flood_findings flood(double survival, double offered, int64_t ring, int64_t refused)
{
    return (struct flood_findings){
        .survival_before = 1,
        .survival = survival,
        .valid_before = 500,
        .valid_frames = 1000,
        .offered = offered,
        .losses = {.counts = {[CAUSE_DUT_RING_FULL] = ring, [CAUSE_ROUTE_CACHE_FULL] = refused},
                   .not_admitted = ring},
    };
}

static void expect(const struct flood_findings *findings, const char *name, const char *words)
{
    AUTO_FREE char *verdict = flood_verdict(findings);
    assert_string_equal(flood_gave_way(findings) ?: "", name);
    if (!strstr(verdict, words))
        fail_msg("%s\n", verdict);
}

static void a_full_cache_is_named_though_the_ring_dropped_far_more(void **state)
{
    (void)state;
    struct flood_findings findings = flood(0.013, 84144336, 84108741, 31861);
    findings.route_cache = recorded(1516, 35955, 10, 31869);
    expect(&findings, "route_cache",
           "The route cache gave way: full at 4096 entries, it refused 31861 packets");
    findings.losses.counts[CAUSE_ROUTE_CACHE_FULL] = 100;
    expect(&findings, "cpu", "it refused 100 packets");
}

static void misses_are_named_where_the_cpu_gave_way(void **state)
{
    (void)state;
    struct flood_findings findings = flood(0.008, 81993771, 81966765, 0);
    findings.route_cache = recorded(1506, 26997, 0, 0);
    expect(&findings, "cpu", "survived; the route cache missed for 94.7% of the packets");
    findings.route_cache = recorded(38236, 0, 0, 0);
    expect(&findings, "cpu", "survived.");
}

static void a_cache_that_refuses_only_the_flood_has_not_given_way(void **state)
{
    (void)state;
    struct flood_findings findings = flood(1, 21000, 0, 19629);
    findings.route_cache = recorded(2660, 19629, 328, 19629);
    expect(&findings, "", "it refused 19629 packets");
    findings.survival = 0.5;
    expect(&findings, "route_cache", "The route cache gave way");
}

static void a_kernel_without_one_has_null(void **state)
{
    (void)state;
    struct route_cache none = route_cache_of(dut_counters_decode(NULL).route_cache);
    route_cache_add(&none, &none);
    assert_true(json_is_null(route_cache_json(&none)));
}

static void counts_wrap_and_entries_do_not(void **state)
{
    (void)state;
    struct route_cache moved = route_cache_of(
        route_cache_moved((struct route_cache_counters){.entries = 900, .in_hit = 0x1p32 - 5},
                          (struct route_cache_counters){.entries = 7, .in_hit = 5}));
    assert_true(moved.entries == 7 && moved.hits == 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_cache_is_named_though_the_ring_dropped_far_more),
        cmocka_unit_test(misses_are_named_where_the_cpu_gave_way),
        cmocka_unit_test(a_cache_that_refuses_only_the_flood_has_not_given_way),
        cmocka_unit_test(a_kernel_without_one_has_null),
        cmocka_unit_test(counts_wrap_and_entries_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
