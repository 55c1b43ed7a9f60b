/* Transmit packet steering. Drivers give send queue N to CPU N, so that cores of any other number
 * would share queues, and their locks. */
#pragma once

#include "common/json.h"

/* Notes each send queue's CPUs in the journal, while the link is at home under its own name. */
bool xps_record(const char *link);
/* Gives send queue N to the Nth of `cpus`, and reads that back. */
bool xps_set(const char *link, const json_t *cpus);
