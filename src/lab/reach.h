/* Gets our agent running on a lab file's DUT, under the kernel that a cell asks for. */
#pragma once

#include "cabled.h"

/* reach.c. Copies and starts the agent, and returns how the DUT was booted. A DUT that has answered
 * before is waited for, and then power-cycled. The boot named `old_id`, if any, does not count. */
json_t *reach_dut(struct cabled *cabled, struct agent *agent, const char *old_id);

/* reboot.c. The same, with a restart unless the DUT runs that kernel with those flags already. */
bool reboot_for_cell(struct cabled *cabled, struct lab *lab, const struct cell *cell);
/* Back to the kernel that the DUT ran before, if it has left that. */
bool reboot_home(struct cabled *cabled);
