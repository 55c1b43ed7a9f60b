/* Forwards with tc: a flower rule for each prefix, longest first. All rules share their actions,
 * which rewrite the frame as a router would and send it out, and so share one count. */
#pragma once

#include "common/serve.h"

json_t *op_flower(const struct message *request);
/* Adds "path.carried", if this path is the one in use. */
void flower_count(json_t *counters);
