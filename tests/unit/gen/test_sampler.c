#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"
#include "packet/sampler.h"

struct drawing {
    struct prefix_set set;
    struct space space;
    struct sampler sampler;
    struct address_batch batch;
};

static struct drawing drawing;

static void begin(int family, bool folded, const struct prefix *prefixes, size_t count,
                  size_t unrouted, struct sampler_options options)
{
    prefix_set_free(&drawing.set);
    drawing.set = prefix_set_make(family, prefixes, count, unrouted);
    drawing.space = space_make(family, folded);
    sampler_init(&drawing.sampler, &drawing.set, &drawing.space, &options);
}

static void draw_batch(uint32_t first)
{
    uint32_t numbers[BATCH];
    for (uint32_t i = 0; i < BATCH; i++)
        numbers[i] = first + i;
    sampler_draw(&drawing.sampler, numbers, BATCH, NULL, drawing.batch.words);
}

/* Frames must be asked for in order. */
static struct prefix address_of(uint32_t number)
{
    if (number % BATCH == 0)
        draw_batch(number);
    struct prefix address = {.length = (uint8_t)family_bits(drawing.set.family)};
    for (size_t word = 0; word < address_words(drawing.set.family); word++)
        memcpy(&address.address[4 * word], &drawing.batch.words[word][number % BATCH], 4);
    return address;
}

/* Consecutive /28s from 240.0.0.0. */
static struct prefix *blocks(size_t count)
{
    struct prefix *prefixes = allocate(count, sizeof *prefixes);
    for (size_t i = 0; i < count; i++)
        prefixes[i] = prefix_make((address_bits)(0xf0000000 + 16 * i) << 96, 28);
    return prefixes;
}

static size_t block_of(uint32_t number)
{
    struct prefix address = address_of(number);
    return ((uint32_t)(prefix_bits(&address) >> 96) - 0xf0000000) / 16;
}

/* Prefixes that are half reserved make a mistake show at once. */
static void no_address_is_ever_a_martian_or_on_a_link(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        struct space space = space_make(variant & 1 ? 6 : 4, variant & 2);
        for (size_t r = 0; r <= space.reserved_count; r++) {
            struct prefix around =
                r == space.reserved_count
                    ? space.range
                    : prefix_make(prefix_bits(&space.reserved[r]), space.reserved[r].length - 1U);
            for (size_t count = 1; count <= 2; count++) {
                begin(space.family, space.folded, (struct prefix[]){around, around}, count, 0,
                      (struct sampler_options){.seed = r, .hits = 1});
                for (uint32_t number = 0; number < 100000; number++) {
                    struct prefix address = address_of(number);
                    assert_true(prefix_contains(&around, &address));
                    assert_false(space_reserves(&space, &address));
                }
            }
        }
    }
}

static void every_prefix_of_a_million_is_hit_evenly(void **state)
{
    (void)state;
    enum { PREFIXES = 1000000, EACH = 24 };
    AUTO_FREE struct prefix *prefixes = blocks(PREFIXES);
    AUTO_FREE uint8_t *hits = allocate(PREFIXES, 1);
    begin(4, true, prefixes, PREFIXES, 0, (struct sampler_options){.seed = 1, .hits = 1});
    for (uint32_t number = 0; number < EACH * PREFIXES; number++)
        hits[block_of(number)]++;
    double squares = 0;
    for (size_t i = 0; i < PREFIXES; i++) {
        assert_true(hits[i]);
        squares += (hits[i] - EACH) * (hits[i] - EACH);
    }
    assert_true(fabs(squares / PREFIXES / EACH - 1) < 0.02); /* as independent draws would vary */
}

static void sources_do_not_repeat_as_a_sequence_within_two_to_the_28(void **state)
{
    (void)state;
    struct space space = space_make(4, true);
    begin(4, true, &space.range, 1, 0, (struct sampler_options){.seed = 1, .hits = 1});
    draw_batch(0);
    uint32_t opening[2] = {drawing.batch.words[0][0], drawing.batch.words[0][1]}, previous = 0;
    unsigned openings = 0;
    for (uint32_t first = 0; first <= UINT32_C(1) << 28; first += BATCH) {
        draw_batch(first);
        for (size_t i = 0; i < BATCH; previous = drawing.batch.words[0][i++])
            openings += previous == opening[0] && drawing.batch.words[0][i] == opening[1];
    }
    assert_int_equal(openings, 1);
}

static void zipf_weighs_rank_k_by_one_over_k(void **state)
{
    (void)state;
    enum { PREFIXES = 100000, DRAWS = 4000000 };
    AUTO_FREE struct prefix *prefixes = blocks(PREFIXES);
    AUTO_FREE unsigned *hits = allocate(PREFIXES, sizeof *hits);
    begin(4, true, prefixes, PREFIXES, 0, (struct sampler_options){1, true, 1});
    for (uint32_t number = 0; number < DRAWS; number++)
        hits[block_of(number)]++;
    double whole = 0;
    for (int rank = 1; rank <= PREFIXES; rank++)
        whole += 1.0 / rank;
    for (size_t first = 1; first <= PREFIXES; first *= 2) {
        double found = 0, expected = 0;
        for (size_t rank = first; rank < 2 * first && rank <= PREFIXES; rank++) {
            found += hits[rank - 1];
            expected += DRAWS / whole / (double)rank;
        }
        assert_true(fabs(found / expected - 1) < 0.01);
    }
}

static void misses_come_at_their_share_and_are_counted(void **state)
{
    (void)state;
    enum { DRAWS = 1 << 20 };
    AUTO_FREE struct prefix *prefixes = blocks(30);
    begin(4, true, prefixes, 30, 10, (struct sampler_options){.seed = 1, .hits = 1.0 / 400});
    size_t misses = 0;
    for (uint32_t number = 0; number < DRAWS; number++)
        misses += block_of(number) >= 20;
    assert_int_equal(sampler_misses(&drawing.sampler, 0, DRAWS), misses);
    assert_in_range(DRAWS - misses, DRAWS / 400 - 200, DRAWS / 400 + 200);
}

/* A sender looks ahead and takes whole runs; a receiver gets any few of the frames. */
static void an_address_does_not_depend_on_the_frames_around_it(void **state)
{
    (void)state;
    enum { PREFIXES = LARGE_SET_PREFIXES + 5, ROUNDS = 1500 };
    AUTO_FREE struct prefix *prefixes = allocate(PREFIXES, sizeof *prefixes);
    for (int variant = 0; variant < 8; variant++) {
        const int family = variant & 1 ? 6 : 4;
        struct space space = space_make(family, variant & 4);
        uint64_t seed = 1;
        for (size_t i = 0; i < PREFIXES; i++) { /* a few of them hold the links */
            address_bits bits = (address_bits)random_next(&seed) << 64 >> space.range.length;
            prefixes[i] = i % 999 ? prefix_make(prefix_bits(&space.range) | bits,
                                                space.range.length + 1U + (unsigned)i % 2)
                                  : prefix_make(prefix_bits(&space.links), space.links.length - 1U);
        }
        begin(family, space.folded, prefixes, PREFIXES, 0,
              (struct sampler_options){9, variant & 2, 1});
        struct lookahead ahead = {0};
        for (uint32_t round = 0, first = UINT32_MAX - 10 * BATCH + 1; round < ROUNDS; round++) {
            const uint32_t count = round % 100 < 98 ? BATCH : 8;
            word_column rising, falling;
            struct address_batch sent;
            for (uint32_t i = 0; i < BATCH; i++) {
                rising[i] = first + i;
                falling[i] = first + count - 1 - i;
            }
            sampler_draw(&drawing.sampler, rising, count, &ahead, sent.words);
            sampler_draw(&drawing.sampler, falling, count, NULL, drawing.batch.words);
            for (size_t i = 0; i < count; i++)
                for (size_t word = 0; word < address_words(family); word++)
                    assert_int_equal(sent.words[word][i], drawing.batch.words[word][count - 1 - i]);
            first += count;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_address_is_ever_a_martian_or_on_a_link),
        cmocka_unit_test(every_prefix_of_a_million_is_hit_evenly),
        cmocka_unit_test(sources_do_not_repeat_as_a_sequence_within_two_to_the_28),
        cmocka_unit_test(zipf_weighs_rank_k_by_one_over_k),
        cmocka_unit_test(an_address_does_not_depend_on_the_frames_around_it),
        cmocka_unit_test(misses_come_at_their_share_and_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
