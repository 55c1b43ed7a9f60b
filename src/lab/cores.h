/* Chooses this machine's CPUs for a lab, and shares them with other runs of fwdlab. The locks are
 * on folders of /sys, so no file is made and none outlives its process. */
#pragma once

#include "model/cell.h"

/* In a lab with a DUT on this machine. Without one, all cores are the tester's. */
enum core_role { CORE_TESTER, CORE_DUT, CORE_ROLES };

/* Empty when all zeros. */
struct cores {
    size_t count;
    int cpus[CORES_MAX];
    int claims[CORES_MAX], locks[CORES_MAX];
};

/* How many CPUs this process may use. */
size_t cores_available(void);
/* Fails unless it has all that are wished for. */
bool cores_check(const struct core_wish *wish);

/* The cores of a lab file's list that a key's value picks: the first N, or those that it names. */
struct core_wish cores_among(const struct core_wish *wish, const struct core_wish *listed);
/* A list of CPUs, or only their number where the agent is to choose. */
json_t *cores_pack(const struct core_wish *wish);

/* Prefers CPUs that no other run has chosen, on different physical cores. With a single CPU
 * available, both roles get that one. */
void cores_choose(struct cores *cores, const struct core_wish *wish);
void cores_release(struct cores *cores);

/* Where runs have had to choose the same CPU, one waits until the other has finished a group. */
bool cores_lock(struct cores *cores);
void cores_unlock(struct cores *cores);
