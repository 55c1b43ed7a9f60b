/* What a record says about its load, whatever the measure. */
#pragma once

#include "measure.h"

/* Adds what RFC 9971 wants stated: how many directions a rate is the sum of, and the waits around a
 * trial. Where the tester's cores were the limit, it adds how many would fill the link. */
void load_facts_add(struct measurement *measurement);

/* How many cores send and check `link_pps`, if `cores` did `pps`. */
double cores_to_fill(double link_pps, double pps, size_t cores);
