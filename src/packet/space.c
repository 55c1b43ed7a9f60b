#include "space.h"

#include "common/memory.h"

static const struct prefix lab_range4 = {{240}, 4};
static const struct prefix lab_range6 = {{0x20, 0x01, 0x00, 0x02}, 48};
static const struct prefix global_unicast6 = {{0x20}, 3};
static const struct prefix benchmark4 = {{198, 18}, 15}; /* RFC 2544; IPv6's is lab_range6 */
static const struct prefix broadcast4 = {{255, 255, 255, 255}, 32};

static const struct prefix martians4[] = {
    {{0}, 8}, {{127}, 8}, {{224}, 4}, {{255, 255, 255, 255}, 32}};
static const struct prefix martians6[] = {{{0}, 8}, {{0xfe, 0x80}, 10}, {{0xff}, 8}};

struct prefix prefix_fold(const struct prefix *real, int family)
{
    const struct prefix *range = family == 4 ? &lab_range4 : &lab_range6;
    unsigned dropped = family == 4 ? 0 : 3;
    unsigned length = range->length + (real->length > dropped ? real->length - dropped : 0);
    if (length > family_bits(family))
        length = family_bits(family);
    return prefix_make(prefix_bits(range) | prefix_bits(real) << dropped >> range->length, length);
}

static void reserve(struct space *space, const struct prefix *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        space->reserved[space->reserved_count++] = prefixes[i];
}

struct space space_make(int family, bool folded)
{
    struct space space = {.family = family, .folded = folded};
    space.links = family == 4 ? benchmark4 : lab_range6;
    if (folded) {
        space.links = prefix_fold(&space.links, family);
        space.range = family == 4 ? lab_range4 : lab_range6;
    } else if (family == 6) {
        space.range = global_unicast6;
    }
    reserve(&space, &space.links, 1);
    if (family == 4 && folded)
        reserve(&space, &broadcast4, 1);
    else if (family == 4)
        reserve(&space, martians4, COUNT_OF(martians4));
    else if (!folded)
        reserve(&space, martians6, COUNT_OF(martians6));
    return space;
}

bool space_reserves(const struct space *space, const struct prefix *prefix)
{
    for (size_t i = 0; i < space->reserved_count; i++)
        if (prefix_contains(&space->reserved[i], prefix))
            return true;
    return false;
}

struct prefix space_link(const struct space *space, enum side side)
{
    unsigned length = space->links.length + 1U;
    return prefix_make(prefix_bits(&space->links) | (address_bits)side << (128 - length), length);
}

struct prefix space_host(const struct space *space, enum side side, enum host host)
{
    if (space->given_hosts[side][host == HOST_TESTER].length)
        return space->given_hosts[side][host == HOST_TESTER];
    struct prefix link = space_link(space, side);
    unsigned length = family_bits(space->family);
    return prefix_make(prefix_bits(&link) | (address_bits)host << (128 - length), length);
}

static struct prefix quarter_of_egress(const struct space *space, unsigned index, unsigned length)
{
    struct prefix link = space_link(space, SIDE_OUT);
    return prefix_make(prefix_bits(&link) | (address_bits)index << (126 - link.length), length);
}

struct prefix space_answered_hosts(const struct space *space)
{
    return quarter_of_egress(space, 3, family_bits(space->family) - 9);
}

void space_silent_hosts(const struct space *space, struct prefix hosts[SILENT_HOST_PREFIXES])
{
    for (unsigned i = 0; i < SILENT_HOST_PREFIXES; i++)
        hosts[i] = quarter_of_egress(space, i + 1, space_link(space, SIDE_OUT).length + 2U);
}
