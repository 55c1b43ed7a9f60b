/* A section's cells, as the page's table and charts take them. */
#pragma once

#include "section.h"

/* {"list": [...], "shared": {...}}. A cell is what show --json prints, its `evidence` (see
 * evidence.h), the path of its "headline" metric, and the "texts" of show's table by path. Members
 * of "params", "dut" and "tester" that all cells agree on are kept once, in "shared". */
json_t *section_cells(const struct section *section, const json_t *evidence);
