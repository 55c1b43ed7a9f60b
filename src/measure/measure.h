/* A measure is a function from a lab and one cell to metrics. */
#pragma once

#include "common/fail.h"
#include "lab/lab.h"
#include "results/stats/catalog.h"
#include "turn.h"

struct measurement {
    struct lab *lab;
    const struct cell *cell;
    struct turn *turn;      /* NULL outside a group */
    const json_t *previous; /* the metrics of this cell's last repeat, or NULL */
    const char *folder;     /* the campaign's, for files beside the record */
    unsigned repeat;
    const struct watcher *watcher; /* of each second of its trials, or NULL */

    json_t *metrics;
    json_t *slices; /* their results by round, or NULL */
    char *spoiled;  /* why the record is invalid, or NULL */
    bool disturbed; /* by something passing, so that all of it is worth doing again */
    char *note;     /* something that the user should know about a valid one, or NULL */

    /* What a policer or a shaper has been seen to hold a load to; zeros if none has. */
    struct rate_limit {
        double offered_pps, forwarded_pps;
        bool is_one_way, is_way_back; /* it holds one of two directions alone; the second */
    } rate_limit;

    bool sampling;          /* the next trial is the one for capture=FILE */
    unsigned trials;        /* so far; each gets addresses of its own */
    int64_t flows_since_ns; /* when the tester last forgot what it knew of the cell's flows; or 0 */
};

struct measure {
    const char *name;
    const struct view *view;
    /* Keys that matter only to the measures that list them, and then NULL; or NULL for none. */
    const char *const *keys;
    const char *implied_by; /* a key, or a group such as "flood.", that chooses it; or NULL */
    enum capability needs;
    bool takes_turns; /* it lets the other routers of its group run between its trials or slices */
    int64_t slice_ns; /* how long those are; 0 where trials must be unbroken */
    bool sends, floods, opens_connections;
    bool changes_dut;         /* so the next record needs a fresh one */
    const char *default_rate; /* NULL for the key's own */
    /* Optional. Refuses settings that make no sense for it. */
    bool (*check)(const struct cell *cell);
    /* Roughly how many times the cell's `duration` it takes; NULL for once. */
    double (*durations)(const struct cell *cell);
    /* Fails where an agent does. A result that cannot be trusted is spoiled, not failed. */
    bool (*run)(struct measurement *measurement);
    /* Optional. One more trial, for a profile or for rule_hits; `previous` is what `run` found. */
    bool (*run_again)(struct measurement *measurement);
    /* Optional. Takes the place of `run` with clock=instructions. */
    bool (*count)(struct measurement *measurement);
};

/* Ends with NULL. */
extern const struct measure *const measures[];

/* Tells src/results how each measure is shown. A program calls it once, before it reads any. */
void measures_declare(void);

/* Fails with the nearest name. */
const struct measure *measure_find(const char *name);

/* How many of the cell's frames fill the link each second; infinite where it has no speed. */
double measurement_link_pps(const struct measurement *measurement);

/* Keeps the first reason that it is given. */
void measurement_spoil(struct measurement *measurement, const char *reason);
/* Steals `members`, and adds them to the metrics. */
void measurement_add(struct measurement *measurement, json_t *members);
/* The same for one member. */
void measurement_set(struct measurement *measurement, const char *name, json_t *value);
