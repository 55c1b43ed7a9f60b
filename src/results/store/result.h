/* What was recorded for one cell, and what can be asked of it without statistics. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct result {
    long index;         /* in the plan, or NO_CELL */
    size_t plan;        /* folders with the same plan and inputs share this number */
    size_t arrival;     /* how many cells were met before this one */
    const char *folder; /* the first that has this cell; one of campaign_load()'s arguments */
    json_t *params;
    const json_t *grid; /* of the plan, with the keys that were asked for; NULL if unknown */
    bool named_by_grid; /* those keys are enough to tell it from the other cells */
    json_t *records;    /* the newest record of each repeat in each folder */
    json_t *ok;         /* those of them that may enter statistics */
    /* The plan's first cell with a result that has the same measure, lab and clock. */
    const struct result *baseline;
    size_t compared_count; /* the campaign's cells that have a result and are no baseline */
};

static inline bool result_is_baseline(const struct result *cell)
{
    return cell->baseline->arrival == cell->arrival;
}

/* A key's value in the cell's records, even if its own `params` were narrowed; "" if unset. */
const char *result_key(const struct result *cell, const char *key);

/* An object from values of `kernel` to the version that their DUTs ran, such as "6.1.0", or to null
 * if they ran several. */
json_t *results_kernel_versions(const struct result *cells, size_t count);

/* An object with a member for each key of these cells, which holds the set of its values, both in
 * order of appearance. A cell that lacks a key has the value "". In the set, a kernel maps to its
 * version if that is known. */
json_t *results_values(const struct result *cells, size_t count);
/* The same, for only the keys that have several values, or that the plan lists twice. */
json_t *results_axes(const struct result *cells, size_t count);

/* Whether nobody asked for the key's value, which is a default or follows from other keys. */
bool result_implies(const struct result *cell, const char *key);
/* Removes the keys that all these cells only imply, such as the family of a table. */
void axes_drop_implied(json_t *axes, const struct result *cells, size_t count);
/* Removes all keys but "label" if each of the `count` cells has a label of its own. */
void axes_prefer_labels(json_t *axes, size_t count);

/* "ok" if any repeat is; otherwise the gravest status among them. */
const char *result_status(const struct result *cell);
/* The last "reason" or "note" (`member`) among the records with that status, or NULL. */
const char *result_last_text(const struct result *cell, const char *status, const char *member);
/* The member "dut" or "tester" of the cell's last good record, or NULL. */
json_t *result_machine(const struct result *cell, const char *member);
/* What was left out of the cell's table, capture or ruleset: an array of sentences, or NULL. */
json_t *result_input_notes(const struct result *cell);
/* Adds to `notes`, an object, the number of these cells that have each such sentence. */
void count_input_notes(json_t *notes, const struct result *cells, size_t count);
bool result_is_emulated(const struct result *cell);
bool result_used_null_port(const struct result *cell);
/* Whether the ok repeats ran on several kernels, as they may if resumed or pooled. */
bool result_mixes_kernels(const struct result *cell);
