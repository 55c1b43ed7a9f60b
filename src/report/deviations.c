#include "deviations.h"

#include <math.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "plan/values.h"
#include "results/stats/metric.h"
#include "results/store/members.h"

#define TITLE "RFC 2544"
#define TRIAL_NS (60 * SECOND_NS)
#define BURST_TRIAL_NS (2 * SECOND_NS)
enum { BURST_REPEATS = 50, LATENCY_REPEATS = 20 };

static const char *const sizes[] = {"64", "128", "256", "512", "1024", "1280", "1518"};

static const struct {
    const char *measure, *section, *name;
} tests[] = {
    {"throughput", "26.1", "throughput and latency"},
    {"curve", "26.3", "frame loss rate"},
    {"burst", "26.4", "back-to-back frames"},
};

bool campaign_is_rfc2544(const struct campaign *campaign)
{
    json_t *header;
    size_t i;
    json_array_foreach(campaign->headers, i, header)
        if (strncmp(member_text(header, "title"), TITLE, strlen(TITLE)) != 0)
            return false;
    return campaign->cell_count;
}

static bool measures(const struct result *cell, const char *measure)
{
    return member_is(cell->params, "measure", measure);
}

static bool differs(const struct result *cell, const char *key, const char *standard)
{
    return *member_text(cell->params, key) && !member_is(cell->params, key, standard);
}

static bool is_positive(const struct result *cell, const char *key)
{
    double value;
    return scan_scaled(member_text(cell->params, key), &value) && value > 0;
}

static bool is_shorter(const struct result *cell, int64_t standard_ns)
{
    int64_t ns;
    return !parse_duration(member_text(cell->params, "duration"), 0, &ns) || ns < standard_ns;
}

static bool has_short_trials(const struct result *cell)
{
    return !measures(cell, "burst") && is_shorter(cell, TRIAL_NS);
}

static bool has_short_bursts(const struct result *cell)
{
    return measures(cell, "burst") && is_shorter(cell, BURST_TRIAL_NS);
}

static bool takes_shortcuts(const struct result *cell)
{
    return differs(cell, "shortcuts", "off");
}

static bool has_short_waits(const struct result *cell)
{
    return takes_shortcuts(cell) || is_shorter(cell, TRIAL_NS);
}

static bool allows_loss(const struct result *cell)
{
    return measures(cell, "throughput") && is_positive(cell, "loss_goal");
}

static bool allows_bad_trials(const struct result *cell)
{
    return measures(cell, "throughput") && is_positive(cell, "exceed_ratio");
}

static bool has_virtual_link(const struct result *cell)
{
    return !json_is_number(json_object_get(result_machine(cell, "tester"), "link_bps"));
}

static bool has_modelled_nics(const struct result *cell)
{
    return strncmp(member_text(cell->params, "lab"), "nic:", strlen("nic:")) == 0;
}

/* These report a speed that no wire enforces. */
static bool has_virtual_ports(const struct result *cell)
{
    const json_t *port = member_at(result_machine(cell, "dut"), "ports.in");
    return !has_virtual_link(cell) &&
           (member_is(port, "driver", "veth") || member_is(port, "driver", "virtio_net"));
}

static bool has_timed_probes(const struct result *cell)
{
    return result_has(cell, "hardware_latency_at.100.p50");
}

static bool has_software_timestamps(const struct result *cell)
{
    return measures(cell, "throughput") && !has_timed_probes(cell);
}

static bool has_few_latencies(const struct result *cell)
{
    return measures(cell, "throughput") && json_array_size(cell->ok) < LATENCY_REPEATS;
}

static bool has_few_bursts(const struct result *cell)
{
    return measures(cell, "burst") && json_array_size(cell->ok) < BURST_REPEATS;
}

static bool is_burst(const struct result *cell)
{
    return measures(cell, "burst");
}

static bool was_held_back(const struct result *cell)
{
    const struct metric *headline = result_headline(cell);
    const char *limit = headline ? result_limit(cell, headline) : NULL;
    return limit && strcmp(limit, "tester") == 0;
}

static bool has_own_top_rate(const struct result *cell)
{
    return differs(cell, "rate", "max") && differs(cell, "rate", "100%");
}

static bool is_not_udp(const struct result *cell)
{
    return differs(cell, "proto", "udp");
}

static bool is_uneven(const struct result *cell)
{
    return differs(cell, "pattern", "constant");
}

static bool replays(const struct result *cell)
{
    return *member_text(cell->params, "replay");
}

static bool always(const struct result *cell)
{
    (void)cell;
    return true;
}

/* The values that `key` has where it applies go between the two texts. */
static const struct deviation {
    const char *section;
    bool (*applies)(const struct result *cell);
    const char *text, *key, *rest;
} deviations[] = {
    {"6", result_is_emulated, .text = "The DUT was emulated, so no figure is that of hardware."},
    {"6, 20", has_virtual_link,
     .text = "The links are virtual. They have no speed, so the highest load is the tester's own."},
    {"6", has_modelled_nics, .text = "The ports, the cable and any DUT were modelled in software."},
    {"6, 20", has_virtual_ports,
     .text = "The DUT's ports are virtual, and their speed is nominal."},
    {"20", was_held_back,
     .text = "The tester could not offer more at some sizes. Those results are lower bounds (≥)."},
    {"20", has_own_top_rate, "The highest load was ", "rate", ", not the link's maximum."},
    {"24", has_short_trials, "Trials lasted ", "duration",
     ", not 60 s, and latency trials were as much shorter than 120 s."},
    {"23", has_short_waits, "The waits before and after trials of ", "duration",
     " were shorter than the standard's."},
    {"26.1", takes_shortcuts,
     .text = "The search ended failing trials early, and took no latency at the throughput."},
    {"26.1", allows_bad_trials, "A load passed although up to ", "exceed_ratio",
     " of its trials lost frames."},
    {"26.2", allows_loss, "Latency was taken at the load that loses up to ", "loss_goal",
     ", not at the throughput."},
    {"26.2", has_software_timestamps,
     .text = "Timestamps were taken in software, so latency includes the tester's ports and is "
             "neither of RFC 1242's two kinds."},
    {"26.2", has_timed_probes,
     .text = "The NICs timed small probes inside the load, from wire to wire, and not the test "
             "frames."},
    {"26.2", has_few_latencies,
     .text = "Latency is the median of all timed frames of fewer than 20 trials, not the average "
             "of one "
             "tagged frame from each of 20."},
    {"26.4", has_short_bursts, "Bursts lasted at most ", "duration", ", not 2 s."},
    {"26.4", has_few_bursts,
     .text = "The longest burst was searched for fewer than 50 times; its table says how often."},
    {"26.4", is_burst,
     .text = "Bursts went one way at the highest rate that the tester and the link allowed, which "
             "their table gives. The buffer "
             "time is corrected by the rate under overload, where RFC 9004 takes the throughput."},
    {"8", is_not_udp, "Frames carried ", "proto", ", not UDP."},
    {"8", replays, "Frames came from the capture ", "replay", "."},
    {"21", is_uneven, "The gaps between frames were ", "pattern", ", not constant."},
    {"12", always, "Addresses were drawn as under Conditions (dst=", "dst",
     "), not as one pair and then 256 networks of 198.18.0.0/15."},
    {"11, 23", always,
     .text = "Routes were static. No routing updates, learning frames, broadcasts or management "
             "frames were sent."},
};

static void add(json_t *list, const char *section, json_t *sentence)
{
    json_array_append_new(list, json_pack("[so]", section, sentence));
}

static void add_if_applies(json_t *list, const struct deviation *deviation,
                           const struct campaign *campaign)
{
    json_auto_t *values = json_object();
    for (const struct result *cell = campaign->cells; cell < campaign->cells + campaign->cell_count;
         cell++)
        if (json_array_size(cell->ok) && deviation->applies(cell))
            member_ensure(values, deviation->key ? member_text(cell->params, deviation->key) : "",
                          json_true);
    if (!json_object_size(values))
        return;
    AUTO_FREE char *listed = list_members(values);
    add(list, deviation->section,
        json_sprintf("%s%s%s", deviation->text, listed, deviation->rest ?: ""));
}

/* With `key` NULL, any result of the measure will do. */
static bool has_result(const struct campaign *campaign, const char *measure, const char *key,
                       const char *value)
{
    for (const struct result *cell = campaign->cells; cell < campaign->cells + campaign->cell_count;
         cell++)
        if (json_array_size(cell->ok) && measures(cell, measure) &&
            (!key || member_is(cell->params, key, value)))
            return true;
    return false;
}

static void add_omissions(json_t *list, const struct campaign *campaign)
{
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        AUTO_FREE char *missing = NULL;
        for (size_t j = 0; j < COUNT_OF(sizes); j++)
            if (!has_result(campaign, tests[i].measure, "size", sizes[j]))
                text_append(&missing, ", ", sizes[j]);
        if (!has_result(campaign, tests[i].measure, NULL, NULL))
            add(list, tests[i].section, json_sprintf("There is no result for %s.", tests[i].name));
        else if (missing)
            add(list, "9.1",
                json_sprintf("There is no result for %s at %s bytes.", tests[i].name, missing));
    }
    if (!has_result(campaign, "throughput", "direction", "both"))
        add(list, "14", json_string("Traffic was not offered in both directions at once."));
    add(list, "26.5, 26.6", json_string("System recovery and reset were not tested."));
}

json_t *campaign_deviations(const struct campaign *campaign)
{
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(deviations); i++)
        add_if_applies(list, &deviations[i], campaign);
    add_omissions(list, campaign);
    return list;
}
