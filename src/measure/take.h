/* Takes one record's measurement: the measure itself, and what goes with every measure. */
#pragma once

#include "measure.h"

/* Bulky evidence goes into `folder`. */
bool measurement_take(struct measurement *measurement, const char *folder, unsigned repeat);
