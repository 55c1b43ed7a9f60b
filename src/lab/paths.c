#include "paths.h"

#include <elf.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "devices.h"
#include "forwarder.h"
#include "host/progress.h"
#include "input/copy.h"
#include "xdp_maps.h"

enum { RULES_IN_A_REQUEST = 1 << 11 };

char *egress_name(unsigned index)
{
    return index ? format_text("out%u", index + 1) : format_text("out");
}

static json_t *next_hop(const struct lab *lab)
{
    json_t *macs = json_object(), *devices = json_object();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        AUTO_FREE char *device = device_name(lab, side);
        json_object_set_new(devices, side_name(side), json_string(device));
        json_object_set_new(macs, side_name(side),
                            json_pack("[s, s]", lab_port_mac(lab, side, HOST_TESTER),
                                      lab_port_mac(lab, side, HOST_DUT)));
    }
    return json_pack("{s:i, s:o, s:o}", "family", lab->space.family, "macs", macs, "devices",
                     devices);
}

static bool read_object(const struct cell *cell, struct attachment *file)
{
    if (!cell->path_file)
        return true;
    const struct attachment *content = input_bytes(cell->path_file);
    if (!content)
        return false;
    *file = *content;
    return (file->bytes >= SELFMAG && memcmp(file->data, ELFMAG, SELFMAG) == 0) ||
           fail("%s is not a BPF object", cell->path_file);
}

static bool set_up_xdp(struct lab *lab, const struct cell *cell)
{
    struct attachment file = {0};
    if (!read_object(cell, &file))
        return false;
    json_t *ports = json_array(), *members = next_hop(lab);
    for (unsigned i = 0; i < cell->egress; i++) {
        AUTO_FREE char *name = egress_name(i);
        json_array_append_new(ports, json_string(name));
    }
    if (cell->both_ways)
        json_array_append_new(ports, json_string("in"));
    const char *program = cell->path_file ? cell->path_file : cell->path->program;
    json_object_update_new(members, json_pack("{s:s, s:b, s:o, s:b}", "program", program, "native",
                                              !cell->xdp_generic, "ports", ports, "stubs",
                                              cell->counts_instructions));
    json_t *result = agent_request(&lab->dut, (struct request){"xdp", members, .attachment = file});
    json_object_set_new(lab->dut_facts, "xdp", result);
    lab->drops_early = true;
    return result && xdp_maps_fill(lab, cell, result);
}

json_t *path_offloads(struct lab *lab, const struct cell *cell)
{
    return agent_ask(
        &lab->dut, "offloads",
        json_pack("{s:i, s:b}", "family", lab->space.family, "flows", cell->path->has_flows));
}

static bool check_hardware(struct lab *lab, const struct cell *cell)
{
    if (!cell->path->in_hardware)
        return true;
    json_auto_t *offloads = path_offloads(lab, cell);
    return offloads &&
           (json_is_true(json_object_get(offloads, "hw_tc_offload")) ||
            fail_unsupported(
                "forward=%s needs ports with the feature hw-tc-offload on, and the DUT's lack it",
                cell->path->name));
}

/* Linux finds the port under a VLAN device, but takes a tunnel's frames only at its own device. */
static bool set_up_flowtable(struct lab *lab, const struct cell *cell)
{
    AUTO_FREE char *ingress = cell->links.decap ? device_name(lab, SIDE_IN) : NULL;
    AUTO_FREE char *text = format_text(
        "table inet fwdlab_path {\n"
        " flowtable fast { hook ingress priority 0; devices = { \"%s\", \"%s\" }; %s }\n"
        " chain forward { type filter hook forward priority 100; meta l4proto udp flow "
        "add @fast; }\n"
        "}\n",
        ingress ?: cell_port_name(cell, SIDE_IN), cell_port_name(cell, SIDE_OUT),
        cell->path->in_hardware ? "flags offload;" : "");
    if (!check_hardware(lab, cell))
        return false;
    json_auto_t *result =
        agent_request(&lab->dut, (struct request){"nft", json_pack("{s:s}", "file", "nft"),
                                                  .attachment = {text, strlen(text)}});
    lab->filters = true;
    return result || (!lab->dut.lost && fail_unsupported("the DUT has no %sflowtable: %s",
                                                         cell->path->in_hardware ? "hardware " : "",
                                                         failure_message()));
}

static bool set_up_flower(struct lab *lab, const struct cell *cell)
{
    const struct table *table = &lab->table;
    if (!check_hardware(lab, cell))
        return false;
    int64_t rules = 0;
    for (size_t done = 0; done < table->count; done += RULES_IN_A_REQUEST) {
        progress_activity("adding tc rules, %zu%%", 100 * done / table->count);
        json_t *members = next_hop(lab);
        json_object_set_new(members, "hardware", json_boolean(cell->path->in_hardware));
        size_t bytes = MIN(table->count - done, RULES_IN_A_REQUEST) * sizeof(struct prefix);
        json_auto_t *result = agent_request(
            &lab->dut,
            (struct request){"flower", members, .attachment = {table->prefixes + done, bytes}});
        if (!result)
            return false;
        rules = json_get_count(result, "path.rules");
    }
    json_add_count(lab->dut_facts, "tc_rules", rules);
    lab->drops_early = true;
    return (size_t)rules == table->count ||
           fail("%zu tc rules were added, and the kernel counts %jd", table->count,
                (intmax_t)rules);
}

static bool set_up_tc_redirect(struct lab *lab, const struct cell *cell)
{
    json_t *members = next_hop(lab);
    json_object_set_new(members, "both_ways", json_boolean(cell->both_ways));
    lab->drops_early = true;
    return agent_tell(&lab->dut, "tc_redirect", members);
}

#define SKB_ONLY "tc-redirect"
#define XDP_ONLY "xdp-redirect"

static const struct path paths[] = {
    {"stack", SKB_ONLY, .set_up = NULL},
    {"xdp", XDP_ONLY, "xdp_lookup", .set_up = set_up_xdp},
    {"xdp-redirect", XDP_ONLY, "xdp_redirect", .set_up = set_up_xdp},
    {"xdp-broadcast", XDP_ONLY, "xdp_broadcast", .one_way = true, .fans_out = true,
     .set_up = set_up_xdp},
    {"xdp-blocklist", SKB_ONLY, "xdp_blocklist", .has_maps = true, .set_up = set_up_xdp},
    {"flowtable", SKB_ONLY, .has_flows = true, .set_up = set_up_flowtable},
    {"flowtable-hw", .in_hardware = true, .has_flows = true, .set_up = set_up_flowtable},
    {"tc", SKB_ONLY, .one_way = true, .set_up = set_up_flower},
    {"tc-hw", .in_hardware = true, .one_way = true, .set_up = set_up_flower},
    {"tc-redirect", SKB_ONLY, .set_up = set_up_tc_redirect},
    {"testpmd", .in_user_space = true, .set_up = forwarder_set_up},
};
static const struct path own_program = {"xdp:FILE.o", XDP_ONLY, .fans_out = true, .has_maps = true,
                                        .set_up = set_up_xdp};
static const struct path own_script = {"run:FILE", .in_user_space = true,
                                       .set_up = forwarder_set_up};

const struct path *path_find(const char *text, const char **file)
{
    *file = strncmp(text, "xdp:", strlen("xdp:")) == 0 ? text + strlen("xdp:") : NULL;
    if (*file)
        return &own_program;
    *file = strncmp(text, "run:", strlen("run:")) == 0 ? text + strlen("run:") : NULL;
    if (*file)
        return &own_script;
    struct suggestion suggestion = {.typed = text};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (strcmp(text, paths[i].name) == 0)
            return &paths[i];
        suggestion_offer(&suggestion, paths[i].name);
    }
    failure_set("unknown value '%s'", text);
    suggestion_append(&suggestion);
    return NULL;
}

bool path_check(const struct cell *cell)
{
    const struct path *path = cell->path;
    if (cell->egress > 1 && (!path->fans_out || cell->both_ways))
        return fail(
            "egress above 1 goes with forward=xdp-broadcast or xdp:FILE.o, in one direction");
    if (path->in_user_space)
        return forwarder_check(cell);
    if (!read_object(cell, &(struct attachment){0}) || !xdp_maps_check(cell, path->has_maps))
        return false;
    return !(cell->both_ways && path->one_way) ||
           fail("forward=%s forwards one way only", path->name);
}
