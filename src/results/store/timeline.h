/* The timelines of long trials, which are written as they grow: a file for each in the campaign's
 * folder, with a line of JSON for the cell and then one for each second. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { TIMELINE_ROWS_MAX = 600 }; /* in a record or a report; the file has them all */

struct timeline_file {
    char *name; /* within the campaign's folder, once it is finished */
    char *path; /* while it grows */
    int descriptor;
    bool failed;
};

/* `head` has the "cell", "repeat" and "params". Call timeline_close() even on failure. */
bool timeline_open(struct timeline_file *file, const char *folder, json_t *head);
/* Steals `row`. A failure shows when the file is finished. */
void timeline_append(struct timeline_file *file, json_t *row);
/* Marks the file as whole, and returns its rows; or NULL. */
json_t *timeline_finish(struct timeline_file *file, const char *folder);
void timeline_close(struct timeline_file *file);

/* Adds the head of each timeline that was never finished to `list`, with its "file" and its rows as
 * "timeline". It keeps the newest `most` of a folder, and passes over what it cannot read. */
void timelines_unfinished(json_t *list, const char *folder, size_t most);
