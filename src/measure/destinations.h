/* Which addresses a cell's frames or lookups have. */
#pragma once

#include "common/sampler.h"
#include "measure.h"

/* Gives the agent the prefixes that `dst` and `hits` ask for, unless it has them already. */
bool destinations_load(struct lab *lab, const struct cell *cell, struct agent *agent);

/* Refuses `hits` below 1 where every address has a route. It has to load the table. */
bool destinations_check(const struct cell *cell);

/* For the measurement's next trial. The same seed gives the same series of trials. */
struct sampler_options destinations_next(struct measurement *measurement);
struct prefix sources_of(const struct measurement *measurement);
