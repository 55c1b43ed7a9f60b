/* Numbers as people read them. */
#pragma once

#include <stdbool.h>

enum unit {
    UNIT_PPS,
    UNIT_BPS,
    UNIT_NS,
    UNIT_PACKET_NS, /* the cost of one packet or lookup */
    UNIT_MS,        /* found in steps of 10 ms, as a flood's recovery is */
    UNIT_RATIO,
    UNIT_BYTES,
    UNIT_WORK, /* instructions or cycles */
    UNIT_PLAIN,
};

/* Whether a change in such a quantity makes something faster or slower. */
static inline bool unit_is_speed(enum unit unit)
{
    return unit != UNIT_RATIO && unit != UNIT_BYTES && unit != UNIT_PLAIN;
}

/* Returned by value, so that it needs no freeing. */
struct phrase {
    char text[128];
};

struct phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Three significant digits and a prefix, such as "612 kpps". NAN gives "-". */
struct phrase quantity(double value, enum unit unit);
/* The same, with "≥" in front of a lower bound. */
struct phrase bounded_quantity(double value, enum unit unit, bool is_bound);
/* How many decimals leave three significant digits. */
int significant_decimals(double value);
