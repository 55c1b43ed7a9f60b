#include "rule_hits.h"

#include <sys/param.h>

#include "common/memory.h"
#include "lab/config.h"
#include "lab/firewall.h"
#include "lab/paths.h"
#include "profile.h"
#include "results/store/members.h"
#include "run_trial.h"

#define TRIAL_NS (250 * MILLISECOND_NS)
enum { FRAMES_MIN = 100, STRAY_SHARE = 1000 };

static bool is_users(const struct cell *cell, enum ruleset_kind kind)
{
    const char *name = firewall_name(cell, kind);
    return name && !ruleset_get(kind, name)->is_shipped;
}

static bool is_policy(const json_t *rule)
{
    const char *text = member_text(rule, "rule");
    return *text == ':' || strncmp(text, "policy ", strlen("policy ")) == 0;
}

static void note_hits(struct lab *lab, const char *name, json_t *rules)
{
    const json_t *dropper = NULL;
    json_t *rule;
    size_t i, count = 0, idle = 0;
    int64_t most = 0;
    json_array_foreach(rules, i, rule) {
        most = MAX(most, json_get_count(rule, "packets"));
        count += !is_policy(rule);
        idle += !is_policy(rule) && json_get_number(rule, "packets") == 0;
        if (json_get_count(rule, "dropped") > json_get_count(dropper, "dropped"))
            dropper = rule;
    }
    if (!most)
        config_note(lab, "%s saw none of the traffic", name);
    else if (idle)
        config_note(lab,
                    "%s: %zu of %zu rules matched no frame; the report lists every rule's hits",
                    name, idle, count);
    /* The router's own ARP and neighbor discovery meet the rules too. */
    if (dropper && json_get_count(dropper, "dropped") * STRAY_SHARE >= most)
        config_note(lab, "%s:%jd dropped the most frames: %s", member_text(dropper, "file"),
                    (intmax_t)json_get_count(dropper, "line"), member_text(dropper, "rule"));
}

/* Exactly one trial: a disturbed one counts as well as any. */
static bool send_traffic(const struct measurement *measurement)
{
    struct cell cell = *measurement->cell;
    double pps = cell_rate_pps(&cell), least_ns = pps > 0 ? 1e9 * FRAMES_MIN / pps : 0;
    int64_t duration_ns = (int64_t)MIN((double)cell.duration_ns, MAX((double)TRIAL_NS, least_ns));
    if (cell.measure->floods || cell.measure->run_again)
        return measure_again(measurement, duration_ns);
    cell.warmup_ns = 0;
    cell.capture = NULL;
    struct measurement untimed = {
        .lab = measurement->lab, .cell = &cell, .trials = measurement->trials};
    struct trial trial;
    return trial_warm_up(&untimed, pps) &&
           trial_run(&untimed, (struct trial_plan){.rate_pps = pps, .duration_ns = duration_ns},
                     &trial);
}

bool rule_hits_take(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    if (!cell->sends || cell->counts_instructions ||
        !(is_users(cell, RULESET_NFT) || is_users(cell, RULESET_IPTABLES)))
        return true;
    json_auto_t *nft = json_array(), *iptables = json_array(), *hits = json_array();
    json_t *rules[RULESET_KINDS] = {nft, iptables};
    if (!firewall_start_counting(lab, cell, rules)) {
        config_note(lab, "rule_hits were not counted: %s", failure_message());
        return !lab->dut.lost;
    }
    /* A NAT chain sees only a flow's first frame. A DUT that cannot forget its flows keeps them. */
    if (!cell->path->has_flows && !agent_tell(&lab->dut, "conntrack_flush", NULL) && lab->dut.lost)
        return false;
    /* The new ruleset took the path's flowtable too. */
    if ((cell->nft && cell->path->has_flows && !cell->path->set_up(lab, cell)) ||
        !send_traffic(measurement) || !firewall_read_counts(lab, cell, rules))
        return false;
    for (enum ruleset_kind kind = 0; kind < RULESET_KINDS; kind++)
        if (is_users(cell, kind)) {
            note_hits(lab, firewall_name(cell, kind), rules[kind]);
            json_array_extend(hits, rules[kind]);
        }
    measurement_set(measurement, "rule_hits", json_incref(hits));
    return true;
}
