#include "router.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "config.h"
#include "devices.h"
#include "firewall.h"
#include "host/progress.h"
#include "paths.h"
#include "qdisc.h"
#include "routes/listed.h"
#include "tester.h"

enum { ROUTES_IN_A_REQUEST = 1 << 15, LARGE_TABLE_ROUTES = 10000 };
#define SLOW_REQUEST_NS (120 * SECOND_NS)

/* A new namespace inherits the host's IPv4 settings, so those that matter are all stated. */
static const struct setting {
    int family;
    const char *name, *value;
} link_settings[] = {
    {4, "rp_filter", "0"},
    {4, "send_redirects", "0"},
    {4, "log_martians", "0"},
    {4, "arp_ignore", "0"},
    {4, "accept_local", "0"},
    {6, "disable_ipv6", "0"},
    {6, "accept_dad", "0"},
    {6, "router_solicitations", "0"},
    {6, "mldv2_unsolicited_report_interval", "1"}, /* so that they are over before a trial */
};

/* The probe starts the next hop's timers, so the cell's values for them must be there by then. */
static void add_neighbor_settings(json_t *settings, const struct cell *cell)
{
    json_auto_t *own = cell_group(cell, "sysctl");
    AUTO_FREE char *by_name = format_text(".neigh.%s.", cell_port_name(cell, SIDE_OUT));
    const char *name;
    json_t *value;
    json_object_foreach(own, name, value)
        if (strstr(name, ".neigh.out.") || strstr(name, by_name))
            json_object_set(settings, name, value);
}

static bool enable_forwarding(struct lab *lab, const struct cell *cell)
{
    static const char *const links[] = {"all", "in", "out", "default"};
    const size_t link_count = COUNT_OF(links) - links_are_plain(&cell->links); /* for new devices */
    int family = lab->space.family;
    json_t *optional = family == 4 ? json_pack("{s:s}", "net.ipv6.conf.all.disable_ipv6", "1")
                                   : json_pack("{s:s}", "net.ipv6.route.max_size", "2147483647");
    json_t *settings = json_pack(
        "{s:s}", family == 4 ? "net.ipv4.ip_forward" : "net.ipv6.conf.all.forwarding", "1");
    for (size_t i = 0; i < COUNT_OF(link_settings); i++)
        for (size_t link = 0; link_settings[i].family == family && link < link_count; link++) {
            AUTO_FREE char *name =
                format_text("net.ipv%d.conf.%s.%s", family, links[link], link_settings[i].name);
            json_object_set_new(strstr(name, "mldv2") ? optional : settings, name,
                                json_string(link_settings[i].value));
        }
    add_neighbor_settings(optional, cell);
    return agent_tell(&lab->dut, "sysctl",
                      json_pack("{s:o, s:o}", "settings", settings, "optional", optional));
}

bool router_apply_ethtool(struct lab *lab, const struct cell *cell)
{
    json_auto_t *given = cell_group(cell, "ethtool"), *settings = json_object();
    const char *name;
    json_t *text;
    json_object_foreach(given, name, text) {
        uint64_t value;
        if (!parse_switch(json_string_value(text), &value))
            return false;
        json_add_count(settings, name, (int64_t)value);
    }
    for (enum side side = 0; json_object_size(settings) && side < SIDE_COUNT; side++)
        if (!agent_tell(&lab->dut, "ethtool",
                        json_pack("{s:s, s:O}", "name", side_name(side), "settings", settings)))
            return false;
    json_object_set(lab->dut_facts, "ethtool", given);
    return true;
}

static bool raise_links(struct lab *lab, const struct cell *cell)
{
    return devices_raise(lab, cell, SIDE_IN) && devices_raise(lab, cell, SIDE_OUT) &&
           (!lab->kind->connect || lab->kind->connect(lab, cell));
}

static bool add_rules(struct lab *lab, const struct cell *cell)
{
    return !cell->rules || agent_tell(&lab->dut, "rules",
                                      json_pack("{s:i, s:i}", "family", lab->space.family, "count",
                                                (int)cell->rules));
}

static json_t *ask_fib(struct lab *lab)
{
    return agent_request(&lab->dut,
                         (struct request){"fib", json_pack("{s:i}", "family", lab->space.family),
                                          .lasts_ns = SLOW_REQUEST_NS});
}

static bool send_routes(struct lab *lab)
{
    const struct table *table = &lab->table;
    for (size_t done = 0; done < table->count; done += ROUTES_IN_A_REQUEST) {
        progress_activity("installing routes, %zu%%", 100 * done / table->count);
        size_t count = MIN(table->count - done, ROUTES_IN_A_REQUEST);
        json_auto_t *result = agent_request(
            &lab->dut, (struct request){"routes",
                                        devices_next_hop(lab),
                                        {table->prefixes + done, count * sizeof(struct prefix)},
                                        SLOW_REQUEST_NS});
        if (!result)
            return false;
    }
    return true;
}

static bool install_routes(struct lab *lab)
{
    json_auto_t *before = ask_fib(lab);
    int64_t start_ns = now_ns();
    if (!before || !send_routes(lab))
        return false;
    double seconds = seconds_since(start_ns);
    json_auto_t *after = ask_fib(lab);
    if (!after)
        return false;
    /* IPv6 counts the routes of the links too, and may still have been adding the last of them. */
    int64_t added = json_get_count(after, "routes") - json_get_count(before, "routes");
    if (added < (int64_t)lab->table.count)
        return fail("%zu routes were sent, and the kernel counts %jd", lab->table.count,
                    (intmax_t)added);
    json_object_del(after, "routes");
    json_object_update_new(
        lab->dut_facts, json_pack("{s:I, s:I, s:f, s:s, s:s, s:O}", "routes_installed",
                                  (json_int_t)lab->table.count, "routes_set_aside",
                                  (json_int_t)lab->table.set_aside, "install_seconds", seconds,
                                  "route_order", "ascending", "nexthop", "inline", "fib", after));
    return true;
}

/* A capture's destinations are not the table's, so they need a default route behind it. */
static bool route_the_rest(struct lab *lab)
{
    struct prefix everything = lab->space.folded ? lab->space.range : (struct prefix){0};
    if (memcmp(&lab->table.prefixes[0], &everything, sizeof everything) == 0)
        return true;
    json_object_set_new(lab->dut_facts, "default_route", json_true());
    json_auto_t *result =
        agent_request(&lab->dut, (struct request){"routes", devices_next_hop(lab),
                                                  .attachment = {&everything, sizeof everything}});
    return result;
}

/* Replies must find their way to sources that are not on the ingress link. */
static bool route_back(struct lab *lab, const struct cell *cell)
{
    AUTO(table_free) struct table sources = {0};
    if (!cell->replies || !cell->traffic.source.list)
        return true;
    if (!listed_load(cell->traffic.source.list, &cell->table, &sources))
        return false;
    json_auto_t *result = agent_request(
        &lab->dut, (struct request){"routes",
                                    devices_way_back(lab),
                                    {sources.prefixes, sources.count * sizeof(struct prefix)},
                                    SLOW_REQUEST_NS});
    return result || fail_context("routing src=%s back", cell->traffic.source.list);
}

bool router_apply_settings(struct lab *lab, const struct cell *cell)
{
    /* The ruleset goes first: it may flush a flowtable, or load the module that has a sysctl. */
    if (!firewall_load(lab, cell))
        return false;
    if (cell->path->set_up && lab->table.count && !cell->path->set_up(lab, cell))
        return false;
    if (!config_apply_sysctl_file(lab, cell))
        return false;
    json_t *found =
        agent_ask(&lab->dut, "sysctl", json_pack("{s:o}", "settings", cell_group(cell, "sysctl")));
    json_object_set_new(lab->dut_facts, "sysctl", found);
    return found;
}

/* Newer kernels still take these settings, and do nothing with them. */
static bool check_route_cache(struct lab *lab, const struct cell *cell)
{
    json_auto_t *settings = cell_group(cell, "sysctl");
    bool is_needed = false;
    const char *name;
    json_t *unused;
    json_object_foreach(settings, name, unused)
        is_needed |= fnmatch("net.ipv4.route.@(max_size|gc_@(thresh|elasticity|*interval*))", name,
                             FNM_EXTMATCH) == 0;
    json_auto_t *dut = is_needed ? agent_ask(&lab->dut, "describe", NULL) : NULL;
    return !is_needed || json_is_true(json_object_get(dut, "route_cache")) ||
           (dut && fail_unsupported("this kernel has no route cache to tune: since Linux 3.6 each "
                                    "packet is looked up in the FIB, and only conntrack keeps "
                                    "state for a flow"));
}

bool router_set_up(struct lab *lab, const struct cell *cell)
{
    lab->links = cell->links;
    lab->dut_facts = json_pack("{s:i}", "rules", (int)cell->rules);
    if (!check_route_cache(lab, cell) || !config_name_ports(lab, cell) ||
        !enable_forwarding(lab, cell) || !router_apply_ethtool(lab, cell) ||
        !raise_links(lab, cell))
        return false;
    if (!add_rules(lab, cell) || !install_routes(lab) || !route_back(lab, cell) ||
        (cell->replay && !route_the_rest(lab)))
        return false;
    /* The probe comes before the cell's settings, which may rightly drop every frame. */
    if (cell->sends && agent_running(&lab->tester) && !tester_probe(lab))
        return false;
    return config_run_setup(lab, cell) && router_apply_settings(lab, cell) &&
           qdisc_apply(lab, cell) && (!lab->kind->reconnect || lab->kind->reconnect(lab, cell));
}

void router_take_down(struct lab *lab)
{
    /* A lab file's ports are real, and their routes go when the agent gives them back. */
    if (lab->dut.lost || !agent_running(&lab->dut) || lab->kind->file ||
        json_get_count(lab->dut_facts, "routes_installed") < LARGE_TABLE_ROUTES)
        return;
    progress_activity("removing routes");
    AUTO_FREE char *link = device_name(lab, SIDE_OUT);
    json_decref(
        agent_request(&lab->dut, (struct request){"unlink", json_pack("{s:s}", "name", link),
                                                  .lasts_ns = SLOW_REQUEST_NS}));
}

json_t *router_describe(struct lab *lab)
{
    if (!lab->dut_facts)
        return NULL;
    json_t *description =
        lab->dut.lost || !agent_running(&lab->dut) ? NULL : agent_ask(&lab->dut, "describe", NULL);
    if (!description)
        description = json_object();
    json_object_update(description, lab->dut_facts);
    json_object_del(description, "input_notes");
    return description;
}
