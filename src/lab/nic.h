/* lab=nic:SPEED: two modelled NICs and a cable, with no router. */
#pragma once

#include "lab.h"

/* Opens the two ports in a tester that has been started. `model` is what follows "nic:". It steals
 * `cpus`. */
bool nic_open(struct lab *lab, const char *model, json_t *cpus, unsigned frame_bytes);
