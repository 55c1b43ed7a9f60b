/* What fwdlab-dut does on somebody's machine, reached over SSH: it takes two ports for one router,
 * and leaves the machine as it found it when its input ends. */
#pragma once

#include "common/serve.h"

/* The first words of an agent that has just been copied here, and runs from a nameless file. */
void cabled_greet(void);
json_t *op_claim(const struct message *request);
json_t *op_take_ports(const struct message *request);
/* Undoes the journal's entries of the kind "teardown". */
bool cabled_tear_down(const json_t *commands);
/* Undoes the whole journal. */
bool cabled_end(void);
