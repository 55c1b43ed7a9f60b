/* The addresses that a measurement lives in: either the lab ranges, which reach nobody, or the
 * real ones. It says where the lab's links lie and which addresses a router would not forward. */
#pragma once

#include <stddef.h>

#include "prefix.h"

enum side { SIDE_IN, SIDE_OUT, SIDE_COUNT }; /* the DUT's ingress and egress link */
/* The host number on each link. The third is the DUT's SRv6 segment. */
enum host { HOST_DUT = 1, HOST_TESTER = 2, HOST_DUT_SID = 3 };
enum { RESERVED_MAX = 6 };

struct space {
    int family;
    bool folded;
    struct prefix range; /* random addresses come from here */
    struct prefix links; /* both links together */
    /* The links and the martians. No generated address lies in one of these. */
    struct prefix reserved[RESERVED_MAX];
    size_t reserved_count;
    /* The DUT's and the tester's address on each link, where a lab has its own; or zeros. */
    struct prefix given_hosts[SIDE_COUNT][2];
};

struct space space_make(int family, bool folded);

/* Moves a real prefix into the lab range of its family. Bits that fall off the end are lost. */
struct prefix prefix_fold(const struct prefix *real, int family);

/* Whether all of `prefix` lies inside one reserved prefix. */
bool space_reserves(const struct space *space, const struct prefix *prefix);

struct prefix space_link(const struct space *space, enum side side);
/* The address of the DUT or the tester on a link, at full length. */
struct prefix space_host(const struct space *space, enum side side, enum host host);

/* Two sets of further hosts on the egress link: 512 that the tester answers for, and many that
 * nobody does. Neither holds the link's broadcast address. */
struct prefix space_answered_hosts(const struct space *space);
enum { SILENT_HOST_PREFIXES = 2 };
void space_silent_hosts(const struct space *space, struct prefix hosts[SILENT_HOST_PREFIXES]);
