/* A flood as it unfolded: the tester's counts and the DUT's health, in any stretch of time. */
#pragma once

#include "health.h"

#define FLOOD_SLOT_NS (10 * MILLISECOND_NS)
enum { STREAM_VALID, STREAM_FLOOD };

/* Times are in slots. Frames count in the slot in which they were sent. */
struct flood_timeline {
    const struct tester_report *report;
    struct health_samples samples;
    bool receives;
    int64_t flood_from, flood_end, end;
};

struct span {
    int64_t from, end;
};

/* Those with a route. The second is NaN in a lab that receives nothing. */
double flood_sent(const struct flood_timeline *flood, int stream, struct span span);
double flood_received(const struct flood_timeline *flood, int stream, struct span span);
/* Of both streams: all that were sent, and those that the DUT could go on forwarding. */
double flood_offered(const struct flood_timeline *flood, struct span span);
double flood_sustained(const struct flood_timeline *flood, struct span span);

double flood_survival(const struct flood_timeline *flood, struct span span);
struct health flood_health(const struct flood_timeline *flood, struct span span);

/* From the flood's end to the first moment after which valid frames fare as they did before it. */
double flood_recovery_ms(const struct flood_timeline *flood);
/* CPU time for each packet while conntrack was evicting, less that while its table still filled. */
double flood_eviction_ns(const struct flood_timeline *flood);

/* The members "userland_delay_ns" and "timeline" of a record. */
json_t *flood_userland_delays(const struct flood_timeline *flood);
json_t *flood_rows(const struct flood_timeline *flood);
