/* Finds out which probes the tester's NICs time, for timestamps=hardware. */
#pragma once

#include "lab.h"

/* Sets `lab->probes`, in a lab that is otherwise ready. Without any, the failure is "unsupported".
 */
bool timestamps_choose(struct lab *lab, const struct cell *cell);
