/* Draws prefixes by recursive subdivision: a range is halved again and again, and its prefixes are
 * split between the halves. Skewed splits make clusters. The lengths come out exactly as asked, and
 * the prefixes distinct and in order, with no sorting and no retries. */
#pragma once

#include "model/table.h"

enum { DISTINCT_LENGTHS_MAX = 48 };

/* How blocks are split, from the previous row's length up to and including `until_length`. */
struct skew {
    unsigned until_length;
    double one_sided; /* the chance that one half gets all that fits in it */
    double spread;    /* otherwise, its share is uniform in 0.5 +- spread */
    double flip;      /* the chance that the next longer length favours the other half */
    double nesting;   /* above 0: the weight of a half that is covered already, if an uncovered one
                         has 1 */
};

struct length_weight {
    unsigned length;
    double weight;
};

struct distribution {
    struct prefix range;
    const struct prefix *avoided; /* disjoint; no prefix lies inside one of these */
    size_t avoided_count;
    const struct length_weight *lengths; /* ascending; the last takes whatever finds no room */
    size_t length_count;
    const struct skew *skew; /* the last row reaches 128 */
};

/* Writes exactly `count` prefixes, which must fit in the range. */
void subdivide(const struct distribution *distribution, uint64_t seed, struct prefix *prefixes,
               size_t count);
