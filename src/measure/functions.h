/* profile=on with clock=instructions: what each kernel function executes for the median lookup or
 * packet. QEMU traces the very operations that the guest counts. */
#pragma once

#include "measure.h"

/* Drops what has been traced so far, such as a warm-up. Does nothing where nothing is traced. */
bool functions_forget(const struct lab *lab);

/* Adds "profile" to metrics that have "instructions". */
bool functions_count(struct measurement *measurement);
