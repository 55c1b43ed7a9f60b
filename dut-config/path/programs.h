/* Our own forwarding programs, those of bpf/forward.bpf.c. */
#pragma once

#include <bpf/libbpf.h>

#include "common/json.h"

/* Loads those of one type, and gives them the request's next hops. NULL on failure. */
struct bpf_object *programs_load(enum bpf_prog_type type, const json_t *request);
void programs_unload(void);

/* Adds "path.carried", if they are loaded. */
void programs_count(json_t *counters);
