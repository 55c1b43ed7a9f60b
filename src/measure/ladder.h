/* Chooses the loads at which measure=max looks for the highest forwarding rate. Past its capacity a
 * router may forward less than at it, so the highest load alone does not show the peak. */
#pragma once

enum { LADDER_RUNGS_MAX = 8 };

struct rung {
    double offered_pps;
    double handled_pps; /* the part of that which did not overflow */
};

/* `rungs` starts with the highest load. Returns the next load, or 0 when the peak is known. */
double ladder_next(const struct rung *rungs, unsigned count);
