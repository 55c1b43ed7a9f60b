/* The files that a campaign reads and writes, beside its folder. */
#pragma once

#include "model/cell.h"

/* Adds a digest of each file that the cell reads to `inputs`, by path, and the commit of a kernel
 * from git. With `again`, it fails if the kernel has changed; all else is read only once. */
bool inputs_note(json_t *inputs, const struct cell *cell, bool again);

/* Adds the files that the cell writes to `outputs`, and refuses one that is written twice. */
bool outputs_note(json_t *outputs, const struct cell *cell);

/* Refuses an output that is one of the inputs, under whatever name. */
bool outputs_spare(json_t *outputs, const char *input);
