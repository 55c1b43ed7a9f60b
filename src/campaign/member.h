/* One measurement of a group, in a thread of its own, from fetching its kernel to its record. */
#pragma once

#include "host/speed.h"
#include "measure/measure.h"
#include "survey.h"

/* Its thread stops twice before it measures: once it has what its lab's start needs, for `lab` to
 * be set; and once its router is set up. It may finish at either, with a record of the failure. */
struct member {
    const struct survey *survey;
    const char *folder;
    struct cell cell;
    unsigned repeat;
    json_t *previous; /* the metrics of the cell's last repeat, or NULL */
    bool is_stored;   /* its record is the campaign's, and not only a reference for the others */
    bool sets_up;     /* it is the first of those that share its router */
    size_t router;    /* its number within the group */
    struct lab *lab;
    const struct member *lab_share; /* whose router does only the lab's own work; or NULL */

    struct turn turn;
    struct host_speed speed; /* sampled after each of its turns */
    pthread_t thread;
    json_t *record; /* once it has finished, unless a stop came first */
};

/* Returns at the thread's first stop. */
void member_start(struct member *member);

/* For one that has finished, or was never started. */
void member_free(struct member *member);

/* Makes the record, and takes over what the measurement holds. After a failure, the lab's next user
 * gets a new router. */
json_t *member_record(const struct member *member, struct measurement *measurement, bool done);

bool record_has_status(const json_t *record, const char *status);

/* The time now, as in "2027-01-02T09:30:00Z". */
json_t *timestamp(void);
