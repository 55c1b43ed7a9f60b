/* forward=testpmd and forward=run:FILE: a shell script starts a program that takes the stack's
 * place, on the router's core. */
#pragma once

#include "lab.h"

bool forwarder_check(const struct cell *cell);

/* Returns once a probe frame has come back through it. */
bool forwarder_set_up(struct lab *lab, const struct cell *cell);
