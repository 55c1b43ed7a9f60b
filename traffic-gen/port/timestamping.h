/* Hardware timestamps on an interface: the kernel's SO_TIMESTAMPING and PTP hardware clock. */
#pragma once

#include "port.h"

/* Whether its driver offers them. It changes nothing. */
bool timestamping_check(const char *name);
/* A descriptor of the XDP program's object file, which DPDK must load in place of its own; or -1.
 */
int timestamping_program(void);
/* Once that program runs. */
bool timestamping_open(struct port *port);
/* The journal's undo for "timestamping". */
bool timestamping_restore(const json_t *state);
