/* Scatters prefixes over a range of addresses by halving it again and again, and dealing what is
 * left between the halves. Uneven deals make clusters. The lengths come out exactly as asked, and
 * the prefixes distinct and in order, with no sorting and no retries. */
#pragma once

#include "table.h"

enum { CASCADE_LENGTHS_MAX = 48 };

/* How blocks are dealt, from the previous row's length up to and including `until_length`. */
struct unevenness {
    unsigned until_length;
    double lone;    /* the chance that one half gets all that fits in it */
    double spread;  /* otherwise, its share is uniform in 0.5 +- spread */
    double apart;   /* the chance that the next longer length favours the other half */
    double nesting; /* above 0: the pull of a half that is covered already, if a bare one has 1 */
};

struct length_weight {
    unsigned length;
    double weight;
};

struct cascade {
    struct prefix range;
    const struct prefix *avoided; /* disjoint; no prefix lies inside one of these */
    size_t avoided_count;
    const struct length_weight *lengths; /* ascending; the last takes whatever finds no room */
    size_t length_count;
    const struct unevenness *unevenness; /* the last row reaches 128 */
};

/* Writes exactly `count` prefixes, which must fit in the range. */
void cascade_scatter(const struct cascade *cascade, uint64_t seed, struct prefix *prefixes,
                     size_t count);
