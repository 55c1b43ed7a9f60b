/* What the kernel says about its forwarding table. */
#pragma once

#include "common/serve.h"

json_t *op_fib(const struct message *request);
