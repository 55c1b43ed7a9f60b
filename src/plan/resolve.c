#include "resolve.h"

#include <math.h>

#include "common/memory.h"
#include "common/text.h"
#include "headers.h"
#include "keys.h"
#include "lab/config.h"
#include "lab/firewall.h"
#include "lab/lab.h"
#include "lab/paths.h"
#include "lab_reader.h"
#include "measure/destinations.h"
#include "measure/measure.h"
#include "model/lab_file.h"
#include "replaying.h"
#include "routes/load.h"

enum { TRIALS_IN_A_SUM = 21 };

static const char *value_of(const json_t *values, const char *name)
{
    const char *text = json_string_value(json_object_get(values, name));
    return text ? text : "";
}

/* Every key at its default. Parsed once, since a plan may have very many cells. */
static const struct cell *defaults(void)
{
    static struct cell cell;
    if (cell.params)
        return &cell;
    cell.params = json_object();
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (!key_is_group(key)) {
            json_object_set_new(cell.params, key->name, json_string(key->fallback));
            key_apply(key->name, key->fallback, &cell);
        }
    return &cell;
}

/* The cell's keys that are not at their defaults. */
static json_t *changed_params(const struct cell *cell)
{
    json_t *changed = json_object(), *value;
    const char *name;
    json_object_foreach(cell->params, name, value)
        if (!json_equal(value, json_object_get(defaults()->params, name)))
            json_object_set(changed, name, value);
    return changed;
}

/* An empty value leaves its key at the default. The key still implies its lab or measure, so that
 * an axis such as mitigations={,off} varies one thing. */
static bool apply_all(struct cell *cell, json_t *given)
{
    const char *name;
    json_t *value;
    json_object_foreach(given, name, value) {
        if (json_string_length(value))
            json_object_set(cell->params, name, value);
        if (!key_apply(name, json_string_value(value), cell))
            return false;
    }
    return true;
}

/* Gives a key another default. A NULL `text` changes nothing. */
static bool prefer(struct cell *cell, const json_t *given, const char *name, const char *text)
{
    if (!text || *value_of(given, name))
        return true;
    json_object_set_new(cell->params, name, json_string(text));
    return key_apply(name, value_of(cell->params, name), cell);
}

static bool prefer_number(struct cell *cell, const json_t *given, const char *name, double number,
                          const char *unit)
{
    AUTO_FREE char *text = format_text("%.12g%s", number, unit);
    return prefer(cell, given, name, text);
}

static bool choose_lab(struct cell *cell, const json_t *given)
{
    bool boots = false;
    for (size_t i = 0; i < key_count; i++)
        boots |= keys[i].needs & CAN_BOOT && json_object_get(given, keys[i].name);
    return prefer(cell, given, "lab", boots ? "vm" : NULL);
}

static const char *implied_measure(json_t *given)
{
    const char *name;
    json_t *unused;
    for (size_t i = 0; measures[i]; i++)
        json_object_foreach(given, name, unused)
            if (measures[i]->implied_by &&
                strcmp(key_find(name)->name, measures[i]->implied_by) == 0)
                return measures[i]->name;
    return NULL;
}

static bool choose_measure(struct cell *cell, json_t *given)
{
    bool paced = cell->traffic.rate.unit != RATE_MAX && *value_of(given, "rate");
    bool real_clock = cell->lab->capabilities & CAN_KEEP_TIME;
    json_auto_t *flood = cell_group(cell, "flood");
    bool loads = paced || cell->replay_speed > 0 || !real_clock || cell->counts_instructions;
    const char *implied = implied_measure(given) ?: loads ? "load" : NULL;
    if (!prefer(cell, given, "measure", implied))
        return false;
    if (json_object_size(flood) && !cell->measure->floods)
        return fail("flood.%s goes with measure=flood only",
                    json_object_iter_key(json_object_iter(flood)));
    if (cell->counts_instructions && !cell->measure->count)
        return fail("measure=%s needs clock=time; instructions are counted by measure=lookup and "
                    "measure=load",
                    cell->measure->name);
    if (cell->path->in_user_space && (cell->measure->changes_dut || cell->measure->floods))
        return fail("measure=%s is about the kernel's tables and idle time, which say nothing of "
                    "forward=%s",
                    cell->measure->name, cell->path->name);
    cell->sends = cell->measure->sends;
    cell->leaves_state = cell->measure->changes_dut || cell->nft || cell->iptables || cell->setup ||
                         cell->path->has_flows || cell->path_file;
    /* The interval of a paired difference comes from the repeats, so more and shorter is better. */
    bool is_sliced = cell->measure->slice_ns && !cell->counts_instructions && real_clock;
    if (is_sliced &&
        !(prefer(cell, given, "repeats", "5") && prefer(cell, given, "duration", "500ms")))
        return false;
    bool opens = cell->measure->opens_connections;
    double sum_s = fmin(TRIALS_IN_A_SUM * (double)cell->duration_ns / 1e9, 24 * 3600);
    return prefer(cell, given, "rate", cell->measure->default_rate) &&
           prefer(cell, given, "direction", opens ? "reply" : NULL) &&
           prefer(cell, given, "flows",
                  opens           ? "1M"
                  : cell->replies ? "1k"
                                  : NULL) &&
           prefer(cell, given, "repeats", real_clock ? NULL : "1") &&
           prefer(cell, given, "warmup", real_clock ? NULL : "0") &&
           prefer_number(cell, given, "duration_sum", sum_s, "s");
}

static bool choose_table(struct cell *cell, const json_t *given)
{
    struct table outline;
    cell->table.folded = cell->sends && !cell->real_addresses;
    const struct replay *replay = cell->replay && !cell->table.family ? cell_replay(cell, 4) : NULL;
    bool ipv6 = cell->table.family == 6 || (!cell->table.family && headers_need_ipv6(cell)) ||
                (replay && !json_get_count(replay->counts, "kept") &&
                 json_get_count(replay->counts, "ipv6"));
    if (!prefer(cell, given, "routes", ipv6 ? "view6:1k" : NULL) ||
        !table_check(&cell->table, &outline))
        return false;
    cell->route_count = outline.count;
    return prefer_number(cell, given, "family", outline.family, "");
}

static bool lab_can(const struct cell *cell, enum capability needs, const char *name)
{
    static const struct {
        enum capability capability;
        const char *lack;
    } lacks[] = {
        {CAN_CONFIGURE, "has no router to set up"},
        {CAN_BOOT, "boots no kernel; use lab=vm"},
        {CAN_PIN, "has no DUT with several queues; use a lab file with a DUT over SSH"},
        {CAN_FAN_OUT, "has one egress port; use lab=netns"},
        {CAN_SCALE, "has ports with one queue"},
        {CAN_FILL_TABLES, "shares its neighbor table with the host; use lab=vm"},
        {CAN_RECEIVE, "receives no frames"},
        {CAN_KEEP_TIME, "writes frames at their scheduled times, so it has no highest rate"},
        {CAN_SEND_REAL, "passes frames to a network stack; use lab=null, loop or pcap:FILE"},
    };
    enum capability missing = needs & ~cell->lab->capabilities;
    if (cell->lab->file && missing & (CAN_BOOT | CAN_SEND_REAL))
        return fail("%s=%s: %s must say %s", name, value_of(cell->params, name), cell->lab->name,
                    missing & CAN_BOOT ? "reboot = true, of a DUT over SSH"
                    : cell->lab->file->own_namespace
                        ? "isolated = true"
                        : "isolated = true, and not namespace = false");
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        if (missing & lacks[i].capability)
            return fail("%s=%s: lab=%s %s", name, value_of(cell->params, name),
                        value_of(cell->params, "lab"), lacks[i].lack);
    return true;
}

static bool check_capabilities(const struct cell *cell)
{
    const char *name;
    json_t *value;
    json_auto_t *changed = changed_params(cell);
    json_object_foreach(changed, name, value)
        if (!lab_can(cell, key_find(name)->needs, name))
            return false;
    return lab_can(cell, cell->measure->needs, "measure") &&
           lab_can(cell, cell->sends && cell->real_addresses ? CAN_SEND_REAL : 0, "addresses");
}

static bool resolve_shares(struct cell *cell)
{
    double stated_bps = cell->lab->file ? cell->lab->file->link_bps : 0;
    return !cell_set_link(cell, stated_bps > 0 ? stated_bps : ASSUMED_LINK_BPS) ||
           cell->lab->capabilities & CAN_FILL_LINK ||
           fail("a rate in %% is a share of the link's speed, and the links of lab=%s have none; "
                "give a rate such as 100k or 1Gbps",
                cell->lab->name);
}

/* Completes and checks the keys of one stream, whose names start with `group`. */
static bool resolve_traffic(struct cell *cell, const json_t *given, const char *group,
                            const struct traffic *traffic)
{
    AUTO_FREE char *size = format_text("%ssize", group), *rate = format_text("%srate", group);
    AUTO_FREE char *dst = format_text("%sdst", group);
    unsigned least = shape_least_bytes(traffic->shape.protocol, cell->table.family);
    if (!prefer_number(cell, given, size, least, ""))
        return false;
    if (traffic->hits < 1 && traffic->destination.kind != DESTINATION_TABLE)
        return fail("%shits goes with %s=table only", group, dst);
    if (!cell->sends)
        return true;
    if (traffic == &cell->traffic && traffic->hits == 0 && cell->measure->durations)
        return fail("hits=0 leaves measure=%s no frame that could come back", cell->measure->name);
    if (traffic->shape.frame_bytes < least)
        return fail("%s=%s leaves no room for a signature; IPv6 needs %u or more", size,
                    value_of(cell->params, size), least);
    if (traffic->shape.frame_bytes > cell->lab->frame_bytes_max)
        return fail("%s=%s: the ports of lab=%s take at most %u bytes", size,
                    value_of(cell->params, size), cell->lab->name, cell->lab->frame_bytes_max);
    if (traffic->shape.flows && traffic->shape.flows < cell->tester_cores.count)
        return fail("%sflows must be at least tester_cores, since no flow is split", group);
    double pps = traffic_rate_pps(cell, traffic);
    if (pps > 0 && pps * (double)cell->duration_ns / 1e9 < 0.5)
        return fail("%s=%s for duration=%s is less than one frame", rate,
                    value_of(cell->params, rate), value_of(cell->params, "duration"));
    bool on_link = traffic->destination.kind == DESTINATION_NEIGHBORS ||
                   traffic->destination.kind == DESTINATION_ON_LINK;
    cell->leaves_state |= on_link;
    return lab_can(cell, traffic->rate.unit == RATE_MAX ? CAN_KEEP_TIME : 0, rate) &&
           lab_can(cell, on_link && cell->lab->capabilities & CAN_CONFIGURE ? CAN_FILL_TABLES : 0,
                   dst);
}

static bool resolve_flood(struct cell *cell, const json_t *given)
{
    for (const struct key *key = keys; cell->measure->floods && key < keys + key_count; key++) {
        AUTO_FREE char *name = format_text("flood.%s", key->name);
        const char *fallback = strcmp(key->name, "src") == 0    ? "random"
                               : strcmp(key->name, "rate") == 0 ? "max"
                                                                : key->fallback;
        if (key_describes_traffic(key) && !prefer(cell, given, name, fallback))
            return false;
    }
    return !cell->measure->floods || resolve_traffic(cell, given, "flood.", &cell->flood);
}

/* The values of the keys that cost from `least` to `most`, after `start`. */
static char *identity(json_t *changed, enum cost least, enum cost most, json_t *start)
{
    json_auto_t *values = start;
    const char *name;
    json_t *value;
    json_object_foreach(changed, name, value) {
        enum cost cost = key_find(name)->cost;
        if (cost >= least && cost <= most)
            json_object_set(values, name, value);
    }
    return json_dumps(values, JSON_COMPACT | JSON_SORT_KEYS);
}

static void identify(struct cell *cell)
{
    json_auto_t *changed = changed_params(cell);
    const char *traced = cell_is_traced(cell) ? "on" : NULL;
    cell->boot_identity =
        identity(changed, COST_BOOT, COST_BOOT, json_pack("{s:s*}", "traced", traced));
    cell->table_identity =
        identity(changed, COST_TABLE, COST_TABLE, json_pack("{s:b}", "folded", cell->table.folded));
    cell->settings_identity = identity(
        changed, COST_NAMESPACE, COST_BOOT,
        json_pack("{s:s*, s:b, s:i, s:s*}", "traced", traced, "sends", cell->sends, "mtu",
                  lab_mtu(cell), "routed_back", cell->replies ? cell->traffic.source.list : NULL));
    cell->router_identity = format_text("%s%s", cell->settings_identity, cell->table_identity);
}

/* What a lab file sets counts as given, unless it is given otherwise. */
static bool use_lab_file(struct cell *cell, json_t *given)
{
    if (!has_ending(value_of(given, "lab"), ".lua"))
        return true;
    cell->lab = lab_read(value_of(given, "lab"));
    if (!cell->lab)
        return fail_context("lab");
    json_object_update_missing(given, cell->lab->file->defaults);
    return true;
}

bool cell_resolve(json_t *own, struct cell *cell)
{
    json_auto_t *given = json_copy(own);
    *cell = *defaults();
    cell->params = json_copy(cell->params);
    if (!use_lab_file(cell, given) || !apply_all(cell, given) || !choose_lab(cell, given) ||
        !choose_measure(cell, given) || !check_capabilities(cell) || !resolve_shares(cell) ||
        !choose_table(cell, given) || !resolve_traffic(cell, given, "", &cell->traffic) ||
        !replay_resolve(cell, given) || !resolve_flood(cell, given) || !path_check(cell) ||
        !headers_resolve(cell) || !firewall_check(cell) || !config_check(cell) ||
        (cell->measure->check && !cell->measure->check(cell)))
        return false;
    identify(cell);
    return true;
}
