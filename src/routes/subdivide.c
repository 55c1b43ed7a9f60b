#include "subdivide.h"

#include <math.h>
#include <sys/param.h>

#include "common/random.h"

/* A length has run out once this share of its places is taken, so that gaps remain. */
static const double FULL_SHARE = 0.6;

enum {
    ROOM_BITS_MAX = 40, /* more room than any table needs, and far from overflow */
    COIN_TOSSES_MAX = 8,
};

struct generator {
    const struct distribution *distribution;
    uint64_t random;
    struct prefix *next;
};

/* A block of addresses, and the prefixes that are still to be placed in it. */
struct block {
    address_bits bits;
    unsigned length;
    bool clear; /* it is known to overlap nothing avoided */
    size_t total;
    size_t first, end; /* the rows of `counts` that are in use */
    uint32_t counts[DISTINCT_LENGTHS_MAX];
};

static uint64_t places(unsigned outer_length, unsigned length)
{
    return UINT64_C(1) << MIN(length - outer_length, ROOM_BITS_MAX);
}

/* How many prefixes of `length` fit in the block. */
static uint64_t room(const struct distribution *distribution, const struct block *block,
                     unsigned length)
{
    uint64_t all = places(block->length, length), left = all;
    if (block->clear)
        return all;
    struct prefix whole = prefix_make(block->bits, block->length);
    for (size_t i = 0; i < distribution->avoided_count; i++) {
        const struct prefix *avoided = &distribution->avoided[i];
        if (avoided->length <= length && prefix_contains(avoided, &whole))
            return 0;
        if (avoided->length <= length && prefix_contains(&whole, avoided))
            left -= all >> MIN(avoided->length - block->length, 63);
    }
    return left;
}

static bool is_clear(const struct distribution *distribution, const struct block *block)
{
    struct prefix whole = prefix_make(block->bits, block->length);
    for (size_t i = 0; i < distribution->avoided_count; i++)
        if (prefix_contains(&whole, &distribution->avoided[i]) ||
            prefix_contains(&distribution->avoided[i], &whole))
            return false;
    return true;
}

/* About `share` of `count`. */
static uint64_t draw(uint64_t *random, uint32_t count, double share)
{
    if (count > COIN_TOSSES_MAX) {
        double noise = (random_fraction(random) - 0.5) * sqrt(12 * count * share * (1 - share));
        double drawn = count * share + noise + 0.5;
        return drawn < 0 ? 0 : MIN((uint64_t)drawn, count);
    }
    uint64_t tosses = random_next(random), heads = 0, threshold = (uint64_t)(share * 256 + 0.5);
    for (uint32_t i = 0; i < count; i++, tosses >>= 8)
        heads += (tosses & 0xff) < threshold;
    return heads;
}

static double draw_share(uint64_t *random, const struct skew *skew)
{
    double chance = random_fraction(random);
    if (chance < skew->one_sided)
        return chance < skew->one_sided / 2;
    return 0.5 + skew->spread * (2 * random_fraction(random) - 1);
}

static void begin_half(const struct distribution *distribution, const struct block *block,
                       unsigned side, struct block *half)
{
    half->bits = block->bits | (side ? address_bit(block->length) : 0);
    half->length = block->length + 1;
    half->clear = block->clear || is_clear(distribution, half);
    half->total = half->first = half->end = 0;
}

static void assign(struct block *block, size_t row, uint64_t count)
{
    block->counts[row] = (uint32_t)count;
    block->first = block->total ? block->first : row;
    block->end = count ? row + 1 : block->end;
    block->total += count;
}

/* Splits the shortest first, so that longer ones can keep away from what those cover. */
static void split_block(struct generator *generator, const struct block *block,
                        struct block halves[2])
{
    const struct distribution *distribution = generator->distribution;
    const struct skew *skew = distribution->skew;
    while (skew->until_length < block->length)
        skew++;
    double share = draw_share(&generator->random, skew), uncovered[2] = {1, 1};
    begin_half(distribution, block, 0, &halves[0]);
    begin_half(distribution, block, 1, &halves[1]);
    for (size_t row = block->first; row < block->end; row++) {
        unsigned length = distribution->lengths[row].length;
        uint64_t count = block->counts[row], low = 0;
        if (count) {
            if (random_fraction(&generator->random) < skew->flip)
                share = 1 - share;
            double low_weight = share * MAX(uncovered[0], skew->nesting);
            double high_weight = (1 - share) * MAX(uncovered[1], skew->nesting);
            low =
                draw(&generator->random, (uint32_t)count, low_weight / (low_weight + high_weight));
            low = MIN(low, room(distribution, &halves[0], length));
            low = MAX(low, count - MIN(count, room(distribution, &halves[1], length)));
            double size = 1 / (double)places(halves[0].length, length);
            uncovered[0] -= size * (double)low;
            uncovered[1] -= size * (double)(count - low);
        }
        assign(&halves[0], row, low);
        assign(&halves[1], row, count - low);
    }
}

static void fill_block(struct generator *generator, struct block *block)
{
    unsigned shortest = generator->distribution->lengths[block->first].length;
    if (block->total == 1 && block->clear) {
        address_bits anywhere = (address_bits)random_next(&generator->random) << 64;
        anywhere |= random_next(&generator->random);
        *generator->next++ =
            prefix_make(block->bits | (anywhere & ~length_mask(block->length)), shortest);
        return;
    }
    if (shortest == block->length) {
        *generator->next++ = prefix_make(block->bits, block->length);
        block->first++;
        if (--block->total == 0)
            return;
    }
    struct block halves[2];
    split_block(generator, block, halves);
    for (unsigned side = 0; side < 2; side++)
        if (halves[side].total)
            fill_block(generator, &halves[side]);
}

/* Shares `count` among the lengths by weight. What a length has no room for goes to the next. */
static void apportion(const struct distribution *distribution, size_t count, struct block *root)
{
    double total_weight = 0, weight = 0;
    for (size_t row = 0; row < distribution->length_count; row++)
        total_weight += distribution->lengths[row].weight;
    for (size_t row = 0; row + 1 < distribution->length_count; row++) {
        weight += distribution->lengths[row].weight;
        double due = round((double)count * weight / total_weight) - (double)root->total;
        double most =
            FULL_SHARE * (double)room(distribution, root, distribution->lengths[row].length);
        assign(root, row, (uint64_t)fmin(due, most));
    }
    assign(root, distribution->length_count - 1, count - root->total);
}

void subdivide(const struct distribution *distribution, uint64_t seed, struct prefix *prefixes,
               size_t count)
{
    struct generator generator = {.distribution = distribution, .random = seed, .next = prefixes};
    struct block root = {.bits = prefix_bits(&distribution->range),
                         .length = distribution->range.length};
    apportion(distribution, count, &root);
    fill_block(&generator, &root);
}
