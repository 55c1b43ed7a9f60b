#include "curve.h"

enum { LEAST_STEPS = 10, LOSSLESS_TO_END = 2 };

double curve_next_pps(const struct curve *curve)
{
    unsigned steps = curve->steps < LEAST_STEPS ? LEAST_STEPS : curve->steps;
    if (curve->lossless >= LOSSLESS_TO_END || curve->trials >= steps)
        return 0;
    return curve->max_pps * (steps - curve->trials) / steps;
}

void curve_report(struct curve *curve, enum curve_outcome outcome)
{
    curve->trials++;
    curve->lossless = outcome == CURVE_LOSSLESS ? curve->lossless + 1 : 0;
}
