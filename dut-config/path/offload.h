/* What the kernel says has been offloaded: routes, and the flows of a flowtable. */
#pragma once

#include "common/serve.h"

json_t *op_offloads(const struct message *request);
