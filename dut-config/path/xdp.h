/* Attaches an XDP program: one of bpf/forward.bpf.c, or the user's own. */
#pragma once

#include "common/serve.h"

json_t *op_xdp(const struct message *request);
/* Readies the stubs for counting frames that the program passes to the stack, or does not. */
bool xdp_equip_stubs(bool by_stack);
/* Adds "path.carried", if one of our own programs forwards, be it in tc. */
void xdp_count(json_t *counters);
/* Detaches the programs. */
void xdp_release(void);
