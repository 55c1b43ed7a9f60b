/* Gets our agent running on a lab file's DUT. */
#pragma once

#include "cabled.h"

/* Copies and starts the agent, and returns how the DUT was booted. A DUT that has answered
 * before is waited for, and then power-cycled. The boot named `old_id`, if any, does not count. */
json_t *reach_dut(struct cabled *cabled, struct agent *agent, const char *old_id);
