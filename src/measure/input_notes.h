/* Whatever a record's table, capture or configuration held that was not used as it was given. */
#pragma once

#include "measure.h"

/* A list of sentences, or NULL if there is nothing to say. */
json_t *input_notes(const struct measurement *measurement);
