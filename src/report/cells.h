/* A section's cells, as the page's table and charts take them. */
#pragma once

#include <stdio.h>

#include "section.h"

/* The members of "params", "dut" and "tester" that all cells agree on. */
json_t *cells_shared(const struct section *section);

/* Writes the elements of a JSON array. A cell is what show --json prints, less what is `shared`,
 * with its evidence (see evidence.h), its "plan", its "command", the keys that it has only
 * "implied", the path of its "headline" metric, the "texts" of show's table by path, and those of
 * its change "against" its baseline. It may have a "contradiction", and the "spread" of its bursts.
 */
void cells_write(const struct section *section, const json_t *shared, FILE *out);
