/* Decides whether a run may add to a campaign that is already on disk. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Whether two campaign.json agree in "plan" and "inputs". A failure names what differs. */
bool same_campaign(const json_t *stored, const json_t *wanted);

/* The same, but their lab files may differ in content, as those of two testbeds do. */
bool same_experiment(const json_t *first, const json_t *second);
