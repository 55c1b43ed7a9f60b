/* The order of records, and the groups that they are taken in. */
#include "unit.h"

#include "campaign/schedule.h"
#include "common/memory.h"
#include "common/random.h"
#include "results/store/members.h"

/* Each group as its cells, after "B" where the baseline is measured again. */
static void assert_groups(const struct cell_outline *cells, size_t count, double memory_bytes,
                          const char *expected)
{
    AUTO(schedule_free)
    struct schedule schedule = schedule_make(cells, count, (struct shard){0, 1});
    AUTO_FREE char *text = NULL;
    for (size_t first = 0; first < schedule.count;) {
        struct group group = schedule_group(&schedule, first, cells, memory_bytes);
        text_append(&text, " ", group.adds_baseline ? "B" : "");
        for (size_t i = 0; i < group.count; i++, first++)
            text_append(&text, "", (char[]){(char)('0' + group.steps[i].cell), '\0'});
    }
    assert_string_equal(text, expected);
}

static void a_repeat_is_one_group_as_far_as_memory_allows(void **state)
{
    (void)state;
    const struct cell_outline cells[] = {{.router = 0, .repeats = 2, .router_bytes = 1},
                                         {.router = 1, .repeats = 2, .router_bytes = 4},
                                         {.router = 2, .repeats = 2, .router_bytes = 4},
                                         {.router = 1, .repeats = 1, .router_bytes = 4}};
    assert_groups(cells, COUNT_OF(cells), 9, "0132 210");
    assert_groups(cells, COUNT_OF(cells), 5, "013 B2 B2 10");
    assert_groups(cells, COUNT_OF(cells), 4, "0 13 2 2 1 0");
}

static void routers_that_cannot_stand_together_go_in_abba_order(void **state)
{
    (void)state;
    const struct cell_outline cells[] = {
        {.reboots_in_place = true, .repeats = 3},
        {.reboots_in_place = true,
         .repeats = 3,
         .boot = 1,
         .router = 1,
         .wave = 1,
         .excludes_baseline = true},
        {.reboots_in_place = true, .repeats = 3, .router = 2, .wave = 2, .excludes_baseline = true},
        {.reboots_in_place = true, .repeats = 3}};
    assert_groups(cells, COUNT_OF(cells), 1, "03 2 1 1 2 03 03 2 1");
}

static void exact_counts_boot_once_and_stand_alone(void **state)
{
    (void)state;
    const struct cell_outline cells[] = {
        {.is_exact = true, .repeats = 2, .boot_s = 5, .set_up_s = 1},
        {.is_exact = true, .repeats = 2, .boot_s = 5, .set_up_s = 1, .boot = 1, .router = 1}};
    assert_groups(cells, COUNT_OF(cells), 1, "0 0 1 1");
    AUTO(schedule_free) struct schedule schedule = schedule_make(cells, 2, (struct shard){0, 1});
    assert_int_equal(schedule_seconds(&schedule, cells, 1), 12);
}

static void every_group_fits_and_meets_its_baseline(void **state)
{
    (void)state;
    enum { CELLS = 200, MEMORY_BYTES = 20 };
    uint64_t seed = 1;
    struct cell_outline cells[CELLS];
    for (unsigned i = 0; i < CELLS; i++) {
        unsigned router = (unsigned)random_below(&seed, 40);
        cells[i] = (struct cell_outline){
            .baseline = i % 2, .router = router, .repeats = 3, .router_bytes = 1 + router % 7};
    }
    AUTO(schedule_free)
    struct schedule schedule = schedule_make(cells, CELLS, (struct shard){0, 1});
    assert_int_equal(schedule.count, 3 * CELLS);
    for (size_t first = 0; first < schedule.count;) {
        struct group group = schedule_group(&schedule, first, cells, MEMORY_BYTES);
        uint32_t baseline = cells[group.steps->cell].baseline;
        double bytes[40] = {0}, total = 0;
        unsigned baselines = group.adds_baseline;
        bytes[cells[baseline].router] = cells[baseline].router_bytes;
        for (size_t i = 0; i < group.count; i++, first++) {
            const struct cell_outline *cell = &cells[group.steps[i].cell];
            assert_int_equal(cell->baseline, baseline);
            assert_int_equal(group.steps[i].repeat, group.steps->repeat);
            baselines += group.steps[i].cell == baseline;
            bytes[cell->router] = cell->router_bytes;
        }
        for (size_t i = 0; i < COUNT_OF(bytes); i++)
            total += bytes[i];
        assert_int_equal(baselines, 1);
        assert_in_range(group.count, 1, GROUP_CELLS_MAX);
        assert_true(total <= MEMORY_BYTES);
    }
}

static void shards_share_every_record_once_and_whole_repeats_first(void **state)
{
    (void)state;
    for (unsigned count = 1; count < 12; count++)
        for (unsigned repeats = 1; repeats < 8; repeats++)
            for (unsigned repeat = 1; repeat <= repeats; repeat++)
                for (size_t cell = 0; cell < 20; cell++) {
                    unsigned owners = 0;
                    for (struct shard shard = {0, count}; shard.index < count; shard.index++) {
                        bool has = shard_has(shard, cell, repeat, repeats);
                        owners += has;
                        assert_true(count > repeats || has == shard_has(shard, 0, repeat, repeats));
                    }
                    assert_int_equal(owners, 1);
                }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeat_is_one_group_as_far_as_memory_allows),
        cmocka_unit_test(routers_that_cannot_stand_together_go_in_abba_order),
        cmocka_unit_test(exact_counts_boot_once_and_stand_alone),
        cmocka_unit_test(every_group_fits_and_meets_its_baseline),
        cmocka_unit_test(shards_share_every_record_once_and_whole_repeats_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
