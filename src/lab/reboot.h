/* Takes a lab file's DUT to the kernel that a cell asks for, and back. */
#pragma once

#include "cabled.h"

/* Starts the lab's DUT agent, after a restart unless the DUT runs that kernel with those flags. */
bool reboot_for_cell(struct cabled *cabled, struct lab *lab, const struct cell *cell);
/* Back to the kernel that the DUT ran before, if it has left that. */
bool reboot_home(struct cabled *cabled);
