/* Lists what else differed between the two sides of a comparison, and so might explain it. */
#pragma once

#include "pairing.h"

/* An array of {"name", "baseline", "candidate", "pairs"}: a key or a path such as "dut.kernel",
 * its value on each side as text, and the number of pairs that differ in just that way. */
json_t *pairing_differences(const struct pairing *pairing);
