/* Says in plain sentences what a measure found. */
#pragma once

#include "section.h"

/* An array of sentences: the levels measured, then the effect of each key, the weightiest first. */
json_t *section_findings(const struct section *section);
