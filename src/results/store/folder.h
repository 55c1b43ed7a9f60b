/* Reads and checks the two files of a campaign's folder. docs/records.md gives their format. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

#define HEADER_FILE "campaign.json"
#define RECORDS_FILE "records.jsonl"
enum { RECORDS_FORMAT = 1, NO_CELL = -1 };

/* The contents of a campaign.json, if this program knows its format. */
json_t *header_read(const char *path);

/* The paths that `path` stands for: the folders in it, if it is no campaign itself and they are
 * the shards of one; otherwise only itself. NULL if those folders are not all one campaign's. */
json_t *folder_shards(const char *path);

/* In the order of their names. Files are passed over: a report and the logs of jobs may lie beside
 * the shards. A path need not be UTF-8. */
json_t *folder_subfolders(const char *folder);

struct record_reader {
    /* Called for each record in turn. It takes a reference if it keeps the record. */
    void (*visit)(void *context, json_t *record);
    void *context;
    json_t *known;      /* see parse.h */
    off_t intact_bytes; /* set to where a torn last line starts, or else to the file's size */
};

/* Passes over a torn last line. Any other damage fails, with the file and the line. */
bool records_read(const char *path, struct record_reader *reader);

/* Fails unless `record` has what every reader relies on. */
bool record_check(const json_t *record);
/* The index of the record's cell in the plan, or NO_CELL. */
long record_cell(const json_t *record);
unsigned record_repeat(const json_t *record);
