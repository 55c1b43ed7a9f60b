/* Prints how a bisection ended, with its evidence. */
#pragma once

#include <stdio.h>

#include "bisection.h"

void conclusion_write(const struct conclusion *conclusion, const struct checkpoint *checkpoint,
                      FILE *out);
/* docs/bisect.md gives the fields. */
void conclusion_write_json(const struct conclusion *conclusion, const struct checkpoint *checkpoint,
                           FILE *out);
