/* Which of the user's rules the traffic meets. */
#pragma once

#include "measure.h"

/* Sets the metric `rule_hits` from a further trial, and notes what it shows. The router is no
 * longer the cell's afterwards. It does nothing for a shipped ruleset or none. */
bool rule_hits_take(struct measurement *measurement);
