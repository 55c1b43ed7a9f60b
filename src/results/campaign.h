/* One or more folders of records, read as a single campaign and grouped into cells. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* What was recorded for one cell of the plan. */
struct result {
    long index;         /* in the plan, or NO_CELL */
    size_t plan;        /* folders with the same plan and inputs share this number */
    size_t arrival;     /* how many cells were met before this one */
    const char *folder; /* the first that has this cell; one of campaign_load()'s arguments */
    json_t *params;
    json_t *records; /* the newest record of each repeat in each folder */
    json_t *ok;      /* those of them that may enter statistics */
};

struct campaign {
    json_t *headers; /* the campaign.json of each distinct plan */
    struct result *cells;
    size_t cell_count;
};

/* Each path is a campaign's folder, a folder of its shards, or a file of records. The records'
 * "trials" are left out. Call campaign_free() even on failure. */
bool campaign_load(struct campaign *campaign, const char *const *paths, size_t count);
void campaign_free(struct campaign *campaign);

/* An object with a member for each key of these cells, which holds the set of its values, both in
 * order of appearance. A cell that lacks a key has the value "". */
json_t *results_values(const struct result *cells, size_t count);
/* The same, for only the keys that have several values. */
json_t *results_axes(const struct result *cells, size_t count);

/* "ok" if any repeat is; otherwise the gravest status among them. */
const char *result_status(const struct result *cell);
/* The last "reason" or "note" (`member`) among the records with that status, or NULL. */
const char *result_last_text(const struct result *cell, const char *status, const char *member);
/* The member "dut" or "tester" of the cell's last good record, or NULL. */
json_t *result_machine(const struct result *cell, const char *member);
bool result_is_emulated(const struct result *cell);
/* Whether the ok repeats ran on several kernels, as they may if resumed or pooled. */
bool result_mixes_kernels(const struct result *cell);
