/* The summaries of all cells, for programs and spreadsheets. */
#pragma once

#include <stdio.h>

#include "results/store/campaign.h"

void export_json(const struct campaign *campaign, FILE *out);
void export_csv(const struct campaign *campaign, FILE *out);
