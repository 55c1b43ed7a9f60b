/* Moves a link's receive work into a kernel thread on a CPU of its own. */
#pragma once

#include "common/serve.h"

json_t *op_napi_thread(const struct message *request);
