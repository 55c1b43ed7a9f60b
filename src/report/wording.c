#include "wording.h"

#include <math.h>

#include "common/memory.h"
#include "results/members.h"

const char *metric_noun(const struct metric *metric)
{
    static const struct {
        const char *path, *noun;
    } nouns[] = {
        {"burst_frames", "the longest burst without loss"},
        {"fast_path_ratio", "the fast path's share of the frames"},
        {"forwarded_pps", "the forwarding rate"},
        {"idle_ratio", "the DUT's idle time"},
        {"instructions.p50", "the instruction count"},
        {"lookup_ns.p50", "the lookup time"},
        {"ndr_pps", "the no-drop rate (NDR)"},
        {"ns_per_packet", "the DUT's CPU time per packet"},
        {"offered_pps", "the offered rate"},
        {"pdr_pps", "the partial-drop rate (PDR)"},
        {"recovery_ms", "the time to recover"},
        {"route_changes_per_s", "the rate of route changes"},
        {"valid_survival", "the survival of valid traffic"},
    };
    for (size_t i = 0; i < COUNT_OF(nouns); i++)
        if (strcmp(nouns[i].path, metric->path) == 0)
            return nouns[i].noun;
    return metric->label;
}

bool is_emulated_figure(const struct result *cell, const struct metric *metric)
{
    return strcmp(metric->path, "instructions.p50") != 0 && result_is_emulated(cell);
}

struct phrase median_text(const struct result *cell, const struct metric *metric)
{
    return phrase_of("%s%s", result_limit(cell, metric) ? "≥" : "",
                     quantity(result_estimate(cell, metric->path).median, metric->unit).text);
}

static bool has_set_load(const struct result *cell)
{
    bool seeks_limit = member_is(cell->params, "measure", "max") ||
                       member_is(cell->params, "measure", "throughput");
    return !seeks_limit && !member_is(cell->params, "rate", "max");
}

double finding_cost(const struct finding *finding, double share)
{
    enum unit unit = finding->metric->unit;
    double before = finding->change.before;
    if (finding->before_is_bound || finding->after_is_bound)
        return NAN;
    if (unit == UNIT_PACKET_NS || unit == UNIT_WORK)
        return before * share;
    if (isnan(finding->packet_ns) || has_set_load(finding->pair.before) || share <= -1)
        return NAN;
    return 1e9 / (before * (1 + share)) - 1e9 / before;
}
