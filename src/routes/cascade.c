#include "cascade.h"

#include <math.h>
#include <sys/param.h>

#include "common/random.h"
#include "sorted.h"

/* A length has run out once this share of its places is taken, so that gaps remain. */
static const double FULL_SHARE = 0.6;

enum {
    ROOM_BITS_MAX = 40, /* more room than any table needs, and far from overflow */
    COIN_TOSSES_MAX = 8,
};

struct dealer {
    const struct cascade *cascade;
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
    uint32_t counts[CASCADE_LENGTHS_MAX];
};

static uint64_t places(unsigned outer_length, unsigned length)
{
    return UINT64_C(1) << MIN(length - outer_length, ROOM_BITS_MAX);
}

/* How many prefixes of `length` fit in the block. */
static uint64_t room(const struct cascade *cascade, const struct block *block, unsigned length)
{
    uint64_t all = places(block->length, length), left = all;
    if (block->clear)
        return all;
    struct prefix whole = prefix_make(block->bits, block->length);
    for (size_t i = 0; i < cascade->avoided_count; i++) {
        const struct prefix *avoided = &cascade->avoided[i];
        if (avoided->length <= length && prefix_contains(avoided, &whole))
            return 0;
        if (avoided->length <= length && prefix_contains(&whole, avoided))
            left -= all >> MIN(avoided->length - block->length, 63);
    }
    return left;
}

static bool is_clear(const struct cascade *cascade, const struct block *block)
{
    struct prefix whole = prefix_make(block->bits, block->length);
    for (size_t i = 0; i < cascade->avoided_count; i++)
        if (prefix_contains(&whole, &cascade->avoided[i]) ||
            prefix_contains(&cascade->avoided[i], &whole))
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

static double draw_share(uint64_t *random, const struct unevenness *unevenness)
{
    double chance = random_fraction(random);
    if (chance < unevenness->lone)
        return chance < unevenness->lone / 2;
    return 0.5 + unevenness->spread * (2 * random_fraction(random) - 1);
}

static void begin_half(const struct cascade *cascade, const struct block *block, unsigned side,
                       struct block *half)
{
    half->bits = block->bits | (side ? address_bit(block->length) : 0);
    half->length = block->length + 1;
    half->clear = block->clear || is_clear(cascade, half);
    half->total = half->first = half->end = 0;
}

static void give(struct block *block, size_t row, uint64_t count)
{
    block->counts[row] = (uint32_t)count;
    block->first = block->total ? block->first : row;
    block->end = count ? row + 1 : block->end;
    block->total += count;
}

/* Deals the shortest first, so that longer ones can keep away from what those cover. */
static void deal(struct dealer *dealer, const struct block *block, struct block halves[2])
{
    const struct cascade *cascade = dealer->cascade;
    const struct unevenness *unevenness = cascade->unevenness;
    while (unevenness->until_length < block->length)
        unevenness++;
    double share = draw_share(&dealer->random, unevenness), bare[2] = {1, 1};
    begin_half(cascade, block, 0, &halves[0]);
    begin_half(cascade, block, 1, &halves[1]);
    for (size_t row = block->first; row < block->end; row++) {
        unsigned length = cascade->lengths[row].length;
        uint64_t count = block->counts[row], low = 0;
        if (count) {
            if (random_fraction(&dealer->random) < unevenness->apart)
                share = 1 - share;
            double low_pull = share * MAX(bare[0], unevenness->nesting);
            double high_pull = (1 - share) * MAX(bare[1], unevenness->nesting);
            low = draw(&dealer->random, (uint32_t)count, low_pull / (low_pull + high_pull));
            low = MIN(low, room(cascade, &halves[0], length));
            low = MAX(low, count - MIN(count, room(cascade, &halves[1], length)));
            double size = 1 / (double)places(halves[0].length, length);
            bare[0] -= size * (double)low;
            bare[1] -= size * (double)(count - low);
        }
        give(&halves[0], row, low);
        give(&halves[1], row, count - low);
    }
}

static void scatter(struct dealer *dealer, struct block *block)
{
    unsigned shortest = dealer->cascade->lengths[block->first].length;
    if (block->total == 1 && block->clear) {
        address_bits anywhere = (address_bits)random_next(&dealer->random) << 64;
        anywhere |= random_next(&dealer->random);
        *dealer->next++ =
            prefix_make(block->bits | (anywhere & ~length_mask(block->length)), shortest);
        return;
    }
    if (shortest == block->length) {
        *dealer->next++ = prefix_make(block->bits, block->length);
        block->first++;
        if (--block->total == 0)
            return;
    }
    struct block halves[2];
    deal(dealer, block, halves);
    for (unsigned side = 0; side < 2; side++)
        if (halves[side].total)
            scatter(dealer, &halves[side]);
}

/* Shares `count` among the lengths by weight. What a length has no room for goes to the next. */
static void apportion(const struct cascade *cascade, size_t count, struct block *root)
{
    double total_weight = 0, weight = 0;
    for (size_t row = 0; row < cascade->length_count; row++)
        total_weight += cascade->lengths[row].weight;
    for (size_t row = 0; row + 1 < cascade->length_count; row++) {
        weight += cascade->lengths[row].weight;
        double due = round((double)count * weight / total_weight) - (double)root->total;
        double most = FULL_SHARE * (double)room(cascade, root, cascade->lengths[row].length);
        give(root, row, (uint64_t)fmin(due, most));
    }
    give(root, cascade->length_count - 1, count - root->total);
}

void cascade_scatter(const struct cascade *cascade, uint64_t seed, struct prefix *prefixes,
                     size_t count)
{
    struct dealer dealer = {.cascade = cascade, .random = seed, .next = prefixes};
    struct block root = {.bits = prefix_bits(&cascade->range), .length = cascade->range.length};
    apportion(cascade, count, &root);
    scatter(&dealer, &root);
}
