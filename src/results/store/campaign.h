/* One or more folders of records, read as a single campaign and grouped into cells. */
#pragma once

#include "result.h"

struct campaign {
    json_t *headers; /* the campaign.json of each distinct plan */
    struct result *cells;
    size_t cell_count;
};

/* Each path is a campaign's folder, a folder of its shards, or a file of records. The records' long
 * lists are deferred (see parse.h). Call campaign_free() even on failure. */
bool campaign_load(struct campaign *campaign, const char *const *paths, size_t count);
void campaign_free(struct campaign *campaign);

/* Copies the cells of one measure to `cells`, which has room for all, and returns their number. */
size_t campaign_select(const struct campaign *campaign, const char *measure, struct result *cells);

/* The folder that a loaded record's own files are in, or NULL if it came through a pipe. */
const char *record_folder(const json_t *record);
