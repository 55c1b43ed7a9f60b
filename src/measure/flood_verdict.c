#include "flood_verdict.h"

#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "results/stats/units.h"

#define UNHARMED_SHARE 0.99 /* of what survived before the flood */
#define CHANCE_SIGMAS 4     /* a filter that drops a share of all frames has varying luck */
#define DEAD_USERLAND_NS 500e6
#define SATURATED_IDLE_MAX 0.1
#define NOTABLE_MISSES 0.1

static bool is(const char *name, const char *other)
{
    return name && strcmp(name, other) == 0;
}

static double survival_before(const struct flood_findings *findings)
{
    return isnan(findings->survival_before) ? 1 : findings->survival_before;
}

static double ring_share(const struct flood_findings *findings)
{
    return (double)findings->losses.not_admitted / findings->offered;
}

/* Of the causes that may pick their victims, one that dropped at least half as many frames as the
 * valid stream lost. A full table goes first, since the others may be defences at work. */
static const char *selective_cause(const struct flood_findings *findings, double harm)
{
    struct losses inside = findings->losses;
    inside.counts[CAUSE_DUT_RING_FULL] = 0;
    double least = fmax(1, harm * findings->valid_frames / 2);
    if ((double)inside.counts[CAUSE_ROUTE_CACHE_FULL] >= least)
        return "route_cache";
    if ((double)inside.counts[CAUSE_CONNTRACK_FULL] >= least)
        return "conntrack";
    if (findings->neighbor_refusals >= least)
        return "neighbor_table";
    enum cause most = losses_largest(&inside);
    return (double)inside.counts[most] >= least && inside.counts[most] >= inside.unexplained
               ? cause_names[most]
               : "unknown";
}

/* A filter that drops far more of all frames than the valid stream lost tells the streams apart. A
 * ring that overflowed beside it is then the likelier cause: an unpaced flood slows down while the
 * ring is full and the valid stream does not, so their shares differ. */
static bool defence_hides_ring(const struct flood_findings *findings, double harm)
{
    const int64_t *counts = findings->losses.counts;
    double filtered =
        (double)(counts[CAUSE_FAST_PATH] + counts[CAUSE_RP_FILTER] + counts[CAUSE_NETFILTER]);
    return filtered / findings->offered > 2 * harm && 10 * ring_share(findings) >= harm &&
           !counts[CAUSE_CONNTRACK_FULL] && !(findings->neighbor_refusals > 0);
}

/* A full ring drops frames of both streams alike, so its share of all is that of the valid ones. */
const char *flood_gave_way(const struct flood_findings *findings)
{
    double before = survival_before(findings), harm = before - findings->survival;
    double error =
        CHANCE_SIGMAS * sqrt(before * (1 - before) *
                             (1 / fmax(1, findings->valid_before) + 1 / findings->valid_frames));
    if (findings->survival >= UNHARMED_SHARE * before - error)
        return findings->health.delay_ns > DEAD_USERLAND_NS ? "userland" : NULL;
    if (2 * before * ring_share(findings) < harm && !defence_hides_ring(findings, harm))
        return selective_cause(findings, harm);
    if (2 * (double)findings->losses.counts[CAUSE_ROUTE_CACHE_FULL] >
        findings->offered - (double)findings->losses.not_admitted)
        return "route_cache"; /* it refused most of what the ring let in */
    return findings->health.idle_ratio <= SATURATED_IDLE_MAX ? "cpu"
                                                             : cause_names[CAUSE_DUT_RING_FULL];
}

static char *ring_clause(const struct flood_findings *findings, const char *name)
{
    AUTO_FREE char *idle = format_text(" with its core %s idle",
                                       quantity(findings->health.idle_ratio, UNIT_RATIO).text);
    return format_text("%s: the router's receive ring dropped %s of all frames%s",
                       is(name, "cpu") ? "The CPU was saturated" : "A ring overflowed",
                       quantity(ring_share(findings), UNIT_RATIO).text,
                       isnan(findings->health.idle_ratio) ? "" : idle);
}

static char *overflow_text(const struct flood_findings *findings)
{
    return format_text("full at %.0f entries, it refused %jd packets", findings->route_cache.limit,
                       (intmax_t)findings->losses.counts[CAUSE_ROUTE_CACHE_FULL]);
}

/* Misses and collections are where the CPU's time went, whatever gave way. */
static char *route_cache_clause(const struct flood_findings *findings, const char *name)
{
    const struct route_cache *cache = &findings->route_cache;
    double missed = cache->misses / (cache->hits + cache->misses);
    bool refused = findings->losses.counts[CAUSE_ROUTE_CACHE_FULL] && !is(name, "route_cache");
    if (!(missed >= NOTABLE_MISSES) && !refused)
        return format_text("%s", "");
    AUTO_FREE char *overflow = overflow_text(findings);
    return format_text("; the route cache missed for %s of the packets, with %.0f garbage "
                       "collections%s%s",
                       quantity(missed, UNIT_RATIO).text, cache->collections, refused ? "; " : "",
                       refused ? overflow : "");
}

static char *cause_clause(const struct flood_findings *findings, const char *name)
{
    const struct health *health = &findings->health;
    if (!name)
        return format_text("Nothing gave way");
    if (is(name, "route_cache")) {
        AUTO_FREE char *overflow = overflow_text(findings);
        return format_text("The route cache gave way: %s", overflow);
    }
    if (is(name, "conntrack"))
        return format_text(
            "The conntrack table gave way: full at %.0f entries, it refused %jd packets",
            health->conntrack_limit, (intmax_t)findings->losses.counts[CAUSE_CONNTRACK_FULL]);
    if (is(name, "neighbor_table"))
        return format_text(
            "The neighbor table gave way: full at %.0f entries, it refused %.0f new ones",
            health->neighbor_limit, findings->neighbor_refusals);
    if (is(name, "cpu") || is(name, cause_names[CAUSE_DUT_RING_FULL]))
        return ring_clause(findings, name);
    if (is(name, "userland"))
        return format_text("Userland gave way");
    if (is(name, "unknown"))
        return format_text("Something gave way that no counter shows");
    return format_text("Valid frames were dropped with the flood's, by %s", name);
}

/* No sentence hides a second cause of a tenth of the loss or more. */
static char *other_causes_clause(const struct flood_findings *findings, const char *name)
{
    const struct losses *losses = &findings->losses;
    int64_t total = losses->unexplained;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        total += losses->counts[cause];
    struct losses others = *losses;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (is(name, cause_names[cause]) || (cause == CAUSE_DUT_RING_FULL && is(name, "cpu")) ||
            cause == CAUSE_ROUTE_CACHE_FULL || /* it has a clause of its own */
            (cause == CAUSE_CONNTRACK_FULL && is(name, "conntrack")) ||
            (cause == CAUSE_NEIGHBOR && is(name, "neighbor_table")))
            others.counts[cause] = 0;
    enum cause most = losses_largest(&others);
    bool unexplained = others.unexplained > others.counts[most] && !is(name, "unknown");
    int64_t count = unexplained ? others.unexplained : others.counts[most];
    if (!name || !count || 10 * count < total)
        return format_text("%s", "");
    return format_text("; %jd frames were %s%s", (intmax_t)count,
                       unexplained ? "lost with no counter to say why" : "dropped as ",
                       unexplained ? "" : cause_names[most]);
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
    const char *name = flood_gave_way(findings);
    AUTO_FREE char *cause = cause_clause(findings, name), *evictions = eviction_clause(findings);
    AUTO_FREE char *others = other_causes_clause(findings, name);
    AUTO_FREE char *cache = route_cache_clause(findings, name);
    AUTO_FREE char *userland =
        format_text("; userland woke up to %.1f s late", findings->health.delay_ns / 1e9);
    return format_text("%s%s; %s of the valid frames survived%s%s%s%s.", cause, others,
                       quantity(findings->survival, UNIT_RATIO).text, cache, evictions,
                       findings->health.delay_ns > DEAD_USERLAND_NS ? userland : "",
                       isnan(findings->recovery_ms) ? "; it had not recovered by the end" : "");
}
