#include "flood_verdict.h"

#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "results/stats/units.h"

#define UNHARMED_SHARE 0.99 /* of what survived before the flood */
#define DEAD_USERLAND_NS 500e6

static bool is(const char *name, const char *other)
{
    return name && strcmp(name, other) == 0;
}

/* A full ring drops frames of both streams alike, so its share of the flood is that of the valid
 * frames too. The other causes may pick their victims, and count only if it does not suffice. */
const char *flood_gave_way(const struct flood_findings *findings)
{
    const int64_t *drops = findings->losses.counts;
    double before = isnan(findings->survival_before) ? 1 : findings->survival_before;
    double error = 3 * sqrt(before * (1 - before) / fmax(1, findings->valid_before));
    if (findings->survival >= UNHARMED_SHARE * before - error)
        return findings->health.delay_ns > DEAD_USERLAND_NS ? "userland" : NULL;
    double overflow = (double)(drops[CAUSE_DUT_RING_FULL] + drops[CAUSE_DUT_EGRESS_FULL]) /
                      findings->flood_frames;
    if (2 * overflow >= before - findings->survival)
        return "cpu";
    if (drops[CAUSE_CONNTRACK_FULL])
        return "conntrack";
    if (findings->neighbor_refusals)
        return "neighbor_table";
    enum cause most = losses_largest(&findings->losses);
    if (!drops[most] || drops[most] < findings->losses.unexplained)
        return "unknown";
    return most == CAUSE_DUT_RING_FULL || most == CAUSE_DUT_EGRESS_FULL ? "cpu" : cause_names[most];
}

static char *cause_clause(const struct flood_findings *findings)
{
    const char *name = flood_gave_way(findings);
    const struct health *health = &findings->health;
    const int64_t *drops = findings->losses.counts;
    if (!name)
        return format_text("Nothing gave way");
    if (is(name, "conntrack"))
        return format_text(
            "The conntrack table gave way: full at %.0f entries, it refused %jd packets",
            health->conntrack_limit, (intmax_t)drops[CAUSE_CONNTRACK_FULL]);
    if (is(name, "neighbor_table"))
        return format_text(
            "The neighbor table gave way: full at %.0f entries, it refused %jd new ones",
            health->neighbor_limit, (intmax_t)findings->neighbor_refusals);
    if (is(name, "cpu"))
        return format_text("The CPU gave way: the router's rings overflowed with %jd frames",
                           (intmax_t)(drops[CAUSE_DUT_RING_FULL] + drops[CAUSE_DUT_EGRESS_FULL]));
    if (is(name, "userland"))
        return format_text("Userland gave way");
    if (is(name, "unknown"))
        return format_text("Something gave way that no counter shows");
    return format_text("Valid frames were dropped with the flood's, by %s", name);
}

static char *eviction_clause(const struct flood_findings *findings)
{
    if (!(findings->health.evictions > 0))
        return format_text("%s", "");
    AUTO_FREE char *cost = format_text(", at %+.0f ns of CPU a packet", findings->eviction_ns);
    return format_text("; conntrack evicted %.0f flows%s", findings->health.evictions,
                       isnan(findings->eviction_ns) ? "" : cost);
}

char *flood_verdict(const struct flood_findings *findings)
{
    if (findings->survival_before == 0)
        return format_text("No valid frame got through even before the flood.");
    AUTO_FREE char *cause = cause_clause(findings), *evictions = eviction_clause(findings);
    AUTO_FREE char *userland =
        format_text("; userland woke up to %.1f s late", findings->health.delay_ns / 1e9);
    return format_text("%s; %s of the valid frames survived%s%s%s.", cause,
                       quantity(findings->survival, UNIT_RATIO).text, evictions,
                       findings->health.delay_ns > DEAD_USERLAND_NS ? userland : "",
                       isnan(findings->recovery_ms) ? "; it had not recovered by the end" : "");
}
