/* The requests that read what the router does, and change nothing. */
#pragma once

#include "common/serve.h"

json_t *op_counters(const struct message *request);
json_t *op_describe(const struct message *request);
json_t *op_inject(const struct message *request);
json_t *op_profile(const struct message *request);
json_t *op_profile_end(const struct message *request);
json_t *op_symbols(const struct message *request);
json_t *op_watch(const struct message *request);
json_t *op_watch_end(const struct message *request);
