/* Models of Linux's two tries, walked over a sorted table without building them: the LC-trie of
 * net/ipv4/fib_trie.c, and the binary radix tree of net/ipv6/ip6_fib.c. */
#include "depth.h"

#include <sys/param.h>

#include "common/memory.h"

/* fib_trie.c doubles a node while the result would be at least this full, in percent. */
enum { INFLATE_PERCENT = 50, INFLATE_ROOT_PERCENT = 30 };

struct trie_walk {
    const struct space *space;
    size_t entries, depth_sum;
    unsigned depth_max;
    struct table *deepest; /* of the table's own routes, without the links; NULL if unwanted */
    unsigned deepest_depth;
};

/* Lookups of the addresses in `reached`, which `route` covers, end at an entry of this depth. */
static void note(struct trie_walk *walk, const struct prefix *route, const struct prefix *reached,
                 unsigned depth)
{
    walk->entries++;
    walk->depth_sum += depth;
    walk->depth_max = MAX(walk->depth_max, depth);
    if (!walk->deepest || depth < walk->deepest_depth || space_reserves(walk->space, route))
        return;
    if (depth > walk->deepest_depth)
        table_free(walk->deepest);
    walk->deepest_depth = depth;
    table_append(walk->deepest, reached);
}

static unsigned shared_bits(const struct prefix *left, const struct prefix *right)
{
    address_bits differing = prefix_bits(left) ^ prefix_bits(right);
    uint64_t high = (uint64_t)(differing >> 64), low = (uint64_t)differing;
    if (!differing)
        return 128;
    return (unsigned)(high ? __builtin_clzll(high) : 64 + __builtin_clzll(low));
}

/* Where the bits that index an IPv4 node end, given where its keys first differ. */
static unsigned node_end(const struct prefix *routes, size_t count, unsigned start, bool is_root)
{
    size_t splits[129] = {0}; /* by bit: how many neighbors first differ there */
    for (size_t i = 1; i < count; i++)
        splits[shared_bits(&routes[i - 1], &routes[i])]++;
    size_t percent = is_root ? INFLATE_ROOT_PERCENT : INFLATE_PERCENT, children = 2;
    unsigned end = start + 1;
    for (; end < 32; end++) {
        children += splits[end];
        if (100 * children < percent << (end + 1 - start))
            break;
    }
    return end;
}

/* An IPv4 leaf holds every prefix with one address. `known_bits` were checked on the way down. */
static void walk4(struct trie_walk *walk, const struct prefix *routes, size_t count,
                  unsigned known_bits, unsigned depth)
{
    const struct prefix *last = &routes[count - 1];
    unsigned start = shared_bits(routes, last);
    if (start >= 32) {
        struct prefix reached = prefix_make(prefix_bits(last), MAX(last->length, known_bits));
        note(walk, last, &reached, depth);
        return;
    }
    unsigned end = node_end(routes, count, start, depth == 0);
    for (size_t first = 0, next = 1; first < count; first = next++) {
        while (next < count && shared_bits(&routes[first], &routes[next]) >= end)
            next++;
        walk4(walk, routes + first, next - first, end, depth + 1);
    }
}

/* IPv6 has a node for each route and for each fork, and a root at ::/0 in any case. */
static void walk6(struct trie_walk *walk, const struct prefix *routes, size_t count, unsigned depth)
{
    if (!count)
        return;
    unsigned length = depth ? MIN(shared_bits(routes, &routes[count - 1]), routes->length) : 0;
    if (routes->length == length) {
        note(walk, routes, routes, depth);
        routes++;
        count--;
    }
    size_t low = count_bit_clear(routes, count, length);
    walk6(walk, routes, low, depth + 1);
    walk6(walk, routes + low, count - low, depth + 1);
}

/* What the kernel adds for the lab's links. IPv4 keeps its local routes in the same trie. */
static struct table link_routes(const struct space *space)
{
    struct table links = {.family = space->family};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct prefix link = space_link(space, side), own = space_host(space, side, HOST_DUT);
        struct prefix broadcast = prefix_make(prefix_bits(&link) | ~length_mask(link.length), 32);
        table_append(&links, &link);
        if (space->family == 4) {
            table_append(&links, &own);
            table_append(&links, &broadcast);
        }
    }
    return links;
}

static struct trie_walk walk_trie(const struct table *table, const struct space *space,
                                  struct table *deepest)
{
    AUTO(table_free) struct table links = link_routes(space);
    AUTO(table_free) struct table all = table_sorted_with(table, links.prefixes, links.count);
    struct trie_walk walk = {.space = space, .deepest = deepest};
    if (table->family == 4)
        walk4(&walk, all.prefixes, all.count, 0, 0);
    else
        walk6(&walk, all.prefixes, all.count, 0);
    return walk;
}

struct trie_depth table_depth(const struct table *table, const struct space *space)
{
    struct trie_walk walk = walk_trie(table, space, NULL);
    return (struct trie_depth){.average = (double)walk.depth_sum / (double)walk.entries,
                               .max = walk.depth_max};
}

struct table table_deepest(const struct table *table, const struct space *space)
{
    struct table deepest = {.family = table->family};
    walk_trie(table, space, &deepest);
    return deepest;
}
