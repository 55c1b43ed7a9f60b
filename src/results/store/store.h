/* Writes a campaign's folder: campaign.json once, then records.jsonl a synced line at a time. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct store;

/* Makes the folder, or resumes it if it holds the same "plan" and "inputs" as `campaign`.
 * Refuses, changing nothing, a folder that holds anything else or that another run is writing. */
struct store *store_open(const char *folder, const json_t *campaign);
void store_close(struct store *store);

/* The newest record of that cell and repeat, or NULL. It is valid until the next call. */
const json_t *store_find(struct store *store, size_t cell, unsigned repeat);

/* On failure, such as a full disk, the file is left as it was. */
bool store_append(struct store *store, json_t *record);

/* The record as its line in records.jsonl, without the newline. The caller frees it. */
char *record_line(const json_t *record);
