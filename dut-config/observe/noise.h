/* The settings of a real machine that change a result without being any key's. */
#pragma once

#include "common/json.h"

/* {"irqbalance", "cpu_boost", "ports": {"in": {"driver", "queues", "pause", "rss_key"}, ...}}. What
 * the machine does not tell is null. */
json_t *noise_describe(void);
