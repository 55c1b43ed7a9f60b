/* The boot arguments that a cell's keys add, in any lab that boots its DUT. */
#pragma once

#include "model/cell.h"

/* One line, which the caller frees. */
char *boot_flags(const struct cell *cell);
/* Refuses those that cannot be given to a kernel. */
bool boot_flags_check(const struct cell *cell);
