/* Times route lookups with bpf/lookup.bpf.c, and returns how often each duration occurred. */
#pragma once

#include "common/serve.h"

struct prefix_set;

json_t *op_destinations(const struct message *request);
json_t *op_lookup(const struct message *request);
const struct address_sets *lookup_addresses(void);
void lookup_release(void);
