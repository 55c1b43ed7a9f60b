/* The router's table of tracked connections. */
#pragma once

#include "common/serve.h"

/* Empties it. A router that tracks nothing is left alone. */
json_t *op_conntrack_flush(const struct message *request);
