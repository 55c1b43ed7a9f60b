/* The loads of RFC 2544's frame loss curve (section 26.3): from the maximum down, in equal steps,
 * until two trials in a row lose nothing. */
#pragma once

enum curve_outcome {
    CURVE_LOSSLESS,
    CURVE_LOST,
    CURVE_TESTER_SHORT, /* no point of the curve, and no lossless trial either */
};

/* Set the options and zero the rest. Then alternate curve_next_pps() and curve_report(). */
struct curve {
    double max_pps;
    unsigned steps; /* from the maximum to zero, so also the most trials; fewer than 10 means 10 */

    unsigned trials;
    unsigned lossless; /* in a row */
};

/* The next load, or 0 when the curve is complete. */
double curve_next_pps(const struct curve *curve);
void curve_report(struct curve *curve, enum curve_outcome outcome);
