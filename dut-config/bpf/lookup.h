/* What the lookup program and the agent share: one map value that holds a round of lookups. */
#pragma once

#include <linux/types.h>

enum { ROUND_LOOKUPS = 1024 };

struct lookup {
    __u32 source[4], destination[4];
    __u32 duration_ns;
    __s32 result;
};

struct lookup_round {
    __u32 next;
    __u32 ifindex;
    __u32 family; /* AF_UNSPEC makes the helper return at once, which times the harness */
    struct lookup lookups[ROUND_LOOKUPS];
};
