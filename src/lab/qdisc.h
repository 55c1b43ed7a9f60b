/* The key `qdisc`: the root qdisc of each of the router's egress ports. */
#pragma once

#include "lab.h"

/* Does nothing for a cell with none. */
bool qdisc_apply(struct lab *lab, const struct cell *cell);
