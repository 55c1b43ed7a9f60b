#include "keys.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "headers.h"
#include "lab/lab.h"
#include "lab/paths.h"
#include "measure/measure.h"
#include "packet/next_hops.h"
#include "results/store/members.h"
#include "values.h"

static void *member(const struct key *key, struct cell *cell)
{
    return (char *)cell + key->offset;
}

static bool as_choice(const struct key *key, const char *text, struct cell *cell)
{
    return parse_choice(text, key->choices, member(key, cell));
}

static bool as_count(const struct key *key, const char *text, struct cell *cell)
{
    return parse_count(text, key->least, key->most, member(key, cell));
}

static bool as_duration(const struct key *key, const char *text, struct cell *cell)
{
    return parse_duration(text, (int64_t)key->least, member(key, cell));
}

static bool as_rate(const struct key *key, const char *text, struct cell *cell)
{
    return parse_rate(text, member(key, cell));
}

static bool as_share(const struct key *key, const char *text, struct cell *cell)
{
    return parse_share(text, member(key, cell));
}

static bool as_precision(const struct key *key, const char *text, struct cell *cell)
{
    return as_share(key, text, cell) &&
           (cell->precision > 0 || fail("'%s' can never be reached; try 0.5%%", text));
}

static bool as_size(const struct key *key, const char *text, struct cell *cell)
{
    return parse_size(text, member(key, cell));
}

static bool as_pattern(const struct key *key, const char *text, struct cell *cell)
{
    return parse_pattern(text, member(key, cell));
}

static bool as_speed(const struct key *key, const char *text, struct cell *cell)
{
    return parse_speed(text, member(key, cell));
}

static bool as_cores(const struct key *key, const char *text, struct cell *cell)
{
    return parse_cores(text, member(key, cell));
}

static bool as_text(const struct key *key, const char *text, struct cell *cell)
{
    *(const char **)member(key, cell) = text;
    return true;
}

static bool as_family(const struct key *key, const char *text, struct cell *cell)
{
    if (!as_choice(key, text, cell))
        return false;
    cell->table.family = cell->table.family ? 6 : 4;
    return true;
}

/* A lab file holds keys itself, so it is left to cell_resolve(). */
static bool as_lab(const struct key *key, const char *text, struct cell *cell)
{
    (void)key;
    if (has_ending(text, ".lua"))
        return true;
    cell->lab = lab_kind_find(text, &cell->lab_argument);
    return cell->lab;
}

static bool as_path(const struct key *key, const char *text, struct cell *cell)
{
    (void)key;
    cell->path = path_find(text, &cell->path_file);
    return cell->path;
}

static bool as_port_names(const struct key *key, const char *text, struct cell *cell)
{
    (void)key;
    return parse_port_names(text, cell->port_names);
}

static bool as_switch(const struct key *key, const char *text, struct cell *cell)
{
    (void)key, (void)cell;
    return parse_switch(text, &(uint64_t){0});
}

static bool as_measure(const struct key *key, const char *text, struct cell *cell)
{
    (void)key;
    cell->measure = measure_find(text);
    return cell->measure;
}

/* For text that stays in `params`, such as the members of a group: see cell_group(). */
static bool as_line(const struct key *key, const char *text, struct cell *cell)
{
    (void)key, (void)cell;
    return !strpbrk(text, "\r\n") || fail("the value has more than one line");
}

#define AT(member) offsetof(struct cell, member)
#define TUNNELS "vxlan, geneve, gre, ipip, mpls, srv6"
#define BOOTS .needs = CAN_BOOT, .cost = COST_BOOT
#define CHOICES(...)                 \
    .choices = (const char *const[]) \
    {                                \
        __VA_ARGS__, NULL            \
    }

/* clang-format off */
const struct key keys[] = {
    {"lab", "netns", "netns, vm, NAME.lua, null, loop, nic:SPEED, pcap:FILE", "where the frames go",
     as_lab, .cost = COST_BOOT},
    {"measure", "max", NULL, "what to find; a rate alone implies load", .parse = as_measure},
    {"routes", "view4:1k", "view4:N, view6:N, hosts4:N, sites6:N, hosts6:N, FILE",
     "the route table", as_text, AT(table.name), .cost = COST_TABLE},
    {"family", "", NULL, "IPv4 or IPv6; by default the table's, and 4 where it has both",
     as_family, AT(table.family), CHOICES("4", "6"), .cost = COST_TABLE},
    {"subset", "", "N", "keep N of the table's prefixes, chosen by the seed",
     as_count, AT(table.subset), .least = 1, .most = 100000000, .cost = COST_TABLE},
    {"src", "valid", "valid, random, PREFIX, FILE", "the tester's own address, or a new one for every frame",
     as_addresses, AT(traffic.source), CHOICES("valid", "random")},
    {"dst", "table", "table, valid, random, zipf, deepest, neighbors, on-link, PREFIX, FILE", "how destinations are drawn",
     as_addresses, AT(traffic.destination), CHOICES("table", "valid", "random", "zipf", "deepest", "neighbors", "on-link")},
    {"hits", "1", "2/3, 1/400, 50%", "the share of dst=table that has a route",
     as_share, .offset = AT(traffic.hits)},
    {"size", "", "64 to 9018, imix", "frame bytes with the FCS; by default 64, or 78 for IPv6",
     as_size, .offset = AT(traffic.shape)},
    {"proto", "udp", NULL, "what the frames carry",
     as_choice, AT(traffic.shape.protocol), CHOICES("udp", "tcp-syn", "icmp")},
    {"sport", "", "N, N-M, random", "the source port; by default 49184, or one for each flow",
     as_ports, AT(traffic.shape.source_ports), .least = 1024, .most = 65535},
    {"dport", "", "N, N-M, random", "the destination port; by default 7",
     as_ports, AT(traffic.shape.destination_ports), .least = 1, .most = 49151},
    {"flows", "", "1 to 16M", "fix N five-tuples, drawn as src and dst say, and send them in turn",
     as_count, AT(traffic.shape.flows), .least = 1, .most = 16000000},
    {"pattern", "constant", "constant, poisson, burst:N", "the gaps between paced frames",
     as_pattern, .offset = AT(traffic.pattern)},
    {"rate", "100k", "100k, 1.5Mpps, 10Gbps, 50%, max",
     "the load; for the other measures their highest load, by default max",
     as_rate, .offset = AT(traffic.rate)},
    {"replay", "", "FILE", "a pcap or pcapng file to send instead, over and over",
     as_text, AT(replay), .cost = COST_NAMESPACE},
    {"replay_speed", "", "1, 10, 0.5", "send the capture with its own gaps, that many times as fast",
     as_speed, .offset = AT(replay_speed)},
    {"capture", "", "FILE", "a pcap file for the first 1,000 frames that come back",
     as_text, AT(capture), .needs = CAN_RECEIVE},
    {"flood.", "", "VALUE", "any key from src to rate, for the flood; by default random and max",
     .parse = as_line},
    {"churn_rate", "1k", "1 to 10M", "route changes a second, for measure=churn",
     as_count, AT(churn_rate), .least = 1, .most = 10000000, .needs = CAN_CONFIGURE},
    {"direction", "one-way", NULL, "half of the rate goes back: to the tester's own address, or as replies to the flows",
     as_direction, CHOICES("one-way", "both", "reply"), .cost = COST_NAMESPACE},
    {"vlan", "", "100, 100.200", "a tag on both links, or an 802.1ad tag and one inside it",
     as_vlans, .cost = COST_NAMESPACE},
    {"encap", "", TUNNELS, "the tunnel that the DUT puts frames into", as_choice, AT(links.encap),
     .choices = tunnel_names, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"decap", "", TUNNELS, "the tunnel in which frames are sent, for the DUT to take them out", as_choice,
     AT(links.decap), .choices = tunnel_names, .cost = COST_NAMESPACE},
    {"nexthops", "1", "1 to 64", "equal-cost next hops for each route, each counted on its own", as_count,
     AT(links.next_hops), .least = 1, .most = NEXT_HOPS_MAX, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"tester_cores", "1", "N, cpus:2-5", "the generator's cores, each with a queue of its own",
     as_cores, AT(tester_cores), .needs = CAN_SCALE, .cost = COST_BOOT},
    {"timestamps", "software", NULL, "hardware: the NICs also time probes inside the load",
     as_choice, AT(hardware_timestamps), CHOICES("software", "hardware"), .needs = CAN_RECEIVE, .cost = COST_BOOT},
    {"dut_cores", "1", "N, cpus:2-5", "the DUT's cores, each with a queue of its own and that queue's IRQ",
     as_cores, AT(dut_cores), .needs = CAN_PIN, .cost = COST_NAMESPACE},
    {"duration", "1s", "500ms, 1s, 2m", "the measured time; for max and lookup by default 500ms",
     as_duration, AT(duration_ns), .least = 1000000},
    {"warmup", "100ms", "0, 100ms, 1s", "an uncounted lead-in",
     as_duration, .offset = AT(warmup_ns)},
    {"loss_goal", "0.5%", "0.5%, 0", "the loss that the PDR allows",
     as_share, .offset = AT(loss_goal)},
    {"duration_sum", "", "21s", "the trial time that decides a load; by default 21 trials",
     as_duration, AT(duration_sum_ns), .least = 1000000},
    {"exceed_ratio", "50%", "50%, 0", "the share of that time that may miss the goal",
     as_share, .offset = AT(exceed_ratio)},
    {"width", "0.5%", "0.5%, 2%", "how close a search brings its bounds",
     as_share, .offset = AT(width)},
    {"min_rate", "1k", "1k, 1Mbps", "the lowest load that a search tries",
     as_rate, .offset = AT(min_rate)},
    {"shortcuts", "on", NULL, "off: a plain bisection, in whole trials",
     as_choice, AT(shortcuts), CHOICES("off", "on")},
    {"forward", "stack", "stack, xdp, xdp-redirect, xdp-broadcast, xdp-blocklist, xdp:FILE.o, flowtable, flowtable-hw, tc, tc-hw, tc-redirect, testpmd, run:FILE",
     "the DUT's forwarding path", as_path, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"xdp_mode", "native", NULL, "in the driver, or after the kernel has made an skb", as_choice,
     AT(xdp_generic), CHOICES("native", "generic"), .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"xdp_map.", "", "FILE, PREFIX, view4:N", "the entries of a map of forward=xdp:FILE.o or xdp-blocklist",
     as_line, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"egress", "1", "1 to 8", "the DUT's output ports, each of which should get a copy", as_count,
     AT(egress), .least = 1, .most = 8, .needs = CAN_FAN_OUT, .cost = COST_NAMESPACE},
    {"ethtool.", "", "on, off, N", "feature.NAME, ring.NAME, channel.NAME or coalesce.NAME of both ports",
     as_switch, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"profile", "off", NULL, "sample the DUT's kernel in a further trial, or count each function's instructions",
     as_choice, AT(profiles), CHOICES("off", "on"), .needs = CAN_CONFIGURE},
    {"sysctl.", "", "VALUE", "a sysctl of the DUT, whose ports are named in and out",
     as_line, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"nft", "", "FILE, conntrack, notrack, conntrack-rpf, masquerade, synproxy", "an nftables ruleset for the DUT",
     as_text, AT(nft), .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"qdisc", "", "fq_codel, \"tbf rate 20mbit ...\"", "the egress port's root qdisc, in tc's words",
     as_text, AT(qdisc), .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"iptables", "", "FILE", "the output of iptables-save, or of ip6tables-save for IPv6",
     as_text, AT(iptables), .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"sysctl_file", "", "FILE", "a sysctl.conf for the DUT",
     as_text, AT(sysctl_file), .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"setup", "", "FILE", "a shell script to run in the router, as root; only on the command line",
     as_text, AT(setup), .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"port_names", "", "INGRESS,EGRESS", "what the DUT's ports are called, in place of in and out",
     as_port_names, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"rules", "0", "0 to 10k", "custom FIB rules, none of which matches",
     as_count, AT(rules), .most = 10000, .needs = CAN_CONFIGURE, .cost = COST_NAMESPACE},
    {"kernel", "running", "running, BZIMAGE, FILE.deb, BUILD_DIR, debian:SUITE, git:REV",
     "the DUT's kernel; this and the next five imply lab=vm", as_text, AT(kernel), BOOTS},
    {"kernel_repo", "", "DIR", "the clone of Linux that git:REV is built from",
     as_text, AT(kernel_repo), BOOTS},
    {"mitigations", "", "auto, off, auto,nosmt", "the value of the kernel's mitigations=",
     as_text, AT(mitigations), BOOTS},
    {"cmdline", "", "TEXT", "further boot arguments", as_text, AT(cmdline), BOOTS},
    {"cpu", "", "MODEL", "a QEMU CPU model; by default host under KVM, and max otherwise",
     as_text, AT(cpu), BOOTS},
    {"clock", "time", NULL, "instructions counts the work for each lookup or packet exactly",
     as_choice, AT(counts_instructions), CHOICES("time", "instructions"), BOOTS},
    {"addresses", "lab", NULL, "addresses folded into ranges that reach nobody, or the table's own",
     as_choice, AT(real_addresses), CHOICES("lab", "real"), .cost = COST_TABLE},
    {"repeats", "3", "1 to 1k", "records for each cell; for max and lookup by default 5",
     as_count, AT(repeats), .least = 1, .most = 1000},
    {"precision", "", "0.5%, 2%", "add repeats until every difference is known this closely",
     as_precision, .offset = AT(precision)},
    {"time_limit", "10m", "30s, 10m, 2h", "when precision stops adding repeats",
     as_duration, AT(time_limit_ns), .least = 1000000},
    {"label", "", "TEXT", "a name that changes nothing; cells that differ in it get routers of their own",
     as_line, .cost = COST_NAMESPACE},
    {"seed", "1", "N", "decides the synthetic tables and the order of addresses",
     as_count, AT(table.seed), .most = UINT64_C(1) << 53, .cost = COST_TABLE},
};
/* clang-format on */
const size_t key_count = COUNT_OF(keys);

static bool is_member_name(const char *name)
{
    const char *rest = name;
    while (isalnum((unsigned char)*rest) || (*rest && strchr("._-", *rest)))
        rest++;
    return *name && !*rest && !strstr(name, "..");
}

const struct key *key_find(const char *name)
{
    for (size_t i = 0; i < key_count; i++) {
        if (*name != *keys[i].name)
            continue;
        size_t length = strlen(keys[i].name);
        if (key_is_group(&keys[i])
                ? strncmp(name, keys[i].name, length) == 0 && is_member_name(name + length)
                : strcmp(name, keys[i].name) == 0)
            return &keys[i];
    }
    const char *dot = strchr(name, '.');
    AUTO_FREE char *head = format_text("%.*s", (int)strcspn(name, ".") + 1, name);
    struct suggestion suggestion = {.typed = head};
    for (size_t i = 0; i < key_count; i++)
        if (!dot || key_is_group(&keys[i]))
            suggestion_offer(&suggestion, keys[i].name);
    if (dot && !suggestion.nearest && strncmp(name, "net.", strlen("net.")) == 0)
        suggestion = (struct suggestion){.nearest = "sysctl.", .after = name};
    else if (suggestion.nearest && strchr(suggestion.nearest, '.'))
        suggestion.after = dot && is_member_name(dot + 1) ? dot + 1 : "NAME";
    failure_set("unknown key '%s'", name);
    if (suggestion.nearest)
        suggestion_append(&suggestion);
    else
        failure_append("; 'fwdlab list' names the keys");
    return NULL;
}

bool key_describes_traffic(const struct key *key)
{
    return key->offset >= AT(traffic) && key->offset < AT(traffic) + sizeof(struct traffic);
}

/* The same key, writing to the flood's stream. */
static bool find_flood_key(const char *name, struct key *key)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < key_count; i++) {
        if (!key_describes_traffic(&keys[i]))
            continue;
        *key = keys[i];
        key->offset += AT(flood) - AT(traffic);
        if (strcmp(name, key->name) == 0)
            return true;
        suggestion_offer(&suggestion, key->name);
    }
    suggestion.before = "flood.";
    return fail_suggesting(&suggestion, "unknown key 'flood.%s'", name);
}

bool key_apply(const char *name, const char *text, struct cell *cell)
{
    const struct key *key = key_find(name);
    struct key flood_key;
    if (!key)
        return false;
    if (strcmp(key->name, "flood.") == 0) {
        if (!find_flood_key(name + strlen(key->name), &flood_key))
            return false;
        key = &flood_key;
    }
    if (!*text)
        return true;
    if (key->parse(key, text, cell))
        return true;
    if (*text == '{' && strchr(text, ','))
        failure_set("the shell did not expand '%s'; use bash, or give the key once for each value",
                    text);
    else if (strchr(text, ',') && key->parse != as_port_names)
        failure_set("'%s' is one value; for several, write %s={%s}", text, name, text);
    return fail_context("%s", name);
}

char *key_values(const struct key *key)
{
    char *text = key->values ? format_text("%s", key->values) : NULL;
    for (size_t i = 0; !key->values && key->choices && key->choices[i]; i++)
        text_append(&text, ", ", key->choices[i]);
    for (size_t i = 0; key->parse == as_measure && measures[i]; i++)
        text_append(&text, ", ", measures[i]->name);
    return text;
}

bool grid_add(json_t *grid, const char *name, const char *text)
{
    json_auto_t *value = json_string(text);
    if (!key_apply(name, text, &(struct cell){0}))
        return false;
    if (!value)
        return fail("%s: '%s' is not UTF-8", name, text);
    if (!json_object_get(grid, name))
        json_object_set_new(grid, name, json_array());
    json_array_append(json_object_get(grid, name), value);
    return true;
}
