#include "ipdv.h"

#include <math.h>

void ipdv_merge(struct ipdv *into, const struct ipdv *from)
{
    into->steady += from->steady;
    histogram_merge(&into->rises, &from->rises);
    histogram_merge(&into->falls, &from->falls);
}

/* Rank 1 is the least. */
static double at_rank(const struct histogram *histogram, double rank, double total)
{
    return histogram_quantile(histogram, rank == 1 ? 0 : rank == total ? 1 : (rank - 0.5) / total);
}

double ipdv_quantile(const struct ipdv *ipdv, double share)
{
    double falls = (double)histogram_total(&ipdv->falls), steady = (double)ipdv->steady;
    double rises = (double)histogram_total(&ipdv->rises);
    double rank = fmax(1, ceil(share * (falls + steady + rises)));
    if (rank <= falls)
        return -at_rank(&ipdv->falls, falls + 1 - rank, falls);
    return rank <= falls + steady ? 0 : at_rank(&ipdv->rises, rank - falls - steady, rises);
}
