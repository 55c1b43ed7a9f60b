/* How many of the tester's cores it takes to fill a 100 GbE link. */
#pragma once

#include "findings.h"
#include "model/lab_file.h"

/* Times one core on the modelled NICs, in the tester of `file`, or with NULL on this machine. */
void capacity_check(const struct check_output *output, const struct lab_file *file);
