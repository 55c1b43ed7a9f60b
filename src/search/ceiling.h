/* The highest load that a search may ask of the tester, lowered when the tester falls short. */
#pragma once

#include <stdbool.h>

/* Set the first three members and zero the rest. */
struct ceiling {
    double pps;
    double min_pps;
    double proven_pps; /* the most that the tester has been seen to offer */

    bool exhausted;      /* the tester cannot even do `min_pps` */
    unsigned shortfalls; /* in a row */
    double reached_pps;  /* the best rate among those */
    unsigned lowerings;
};

/* The tester did what a trial at `load_pps` asked of it. */
void ceiling_held(struct ceiling *ceiling, double load_pps);
/* It did not, and reached `offered_pps`. Only several of these in a row lower the ceiling. */
void ceiling_missed(struct ceiling *ceiling, double load_pps, double offered_pps);
