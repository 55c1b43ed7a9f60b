/* Runs the members of a group: sets their routers up side by side, and gives them turns in rounds.
 */
#pragma once

#include "lab/testbed.h"
#include "member.h"

struct rounds {
    struct member members[TESTBED_LABS_MAX];
    size_t count;
    uint64_t id; /* names the group in its records, and decides the order of turns */
    /* Called between turns, when a member has finished. False ends the group. */
    bool (*collect)(struct rounds *rounds, void *context);
    void *context;
};

/* Returns once every member has finished, or with the failure of `collect`. */
bool rounds_run(struct rounds *rounds, struct testbed *testbed);
