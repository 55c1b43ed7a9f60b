/* The summaries of all cells, for programs and spreadsheets. */
#pragma once

#include <stdio.h>

#include "results/store/campaign.h"

void export_json(const struct campaign *campaign, FILE *out);

/* Gives a key's value as a number, and returns its unit; or NULL if it is no number. */
typedef const char *key_to_number(const char *name, const char *text, double *number);
/* A row for each cell of each campaign, which are never pooled. */
bool export_csv(const char *const *paths, size_t count, key_to_number *number_of, FILE *out);
