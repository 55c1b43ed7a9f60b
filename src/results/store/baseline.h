/* Ties each cell and record to what it was measured against. */
#pragma once

#include <stdint.h>

#include "result.h"

/* Sets each cell's `baseline` and `compared_count`. */
void baselines_link(struct result *cells, size_t count);

/* The baseline's ok measurement that took turns with this record, with "metrics" and perhaps
 * "slices"; NULL if there was none. */
const json_t *record_baseline(const json_t *record);
/* A number that the records which took turns have in common. It is 0 if none did. */
uint64_t record_group(const json_t *record);
/* An object that starts empty, for what is costly to work out from the record. */
json_t *record_cache(const json_t *record);
