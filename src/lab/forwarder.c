#include "forwarder.h"

#include "common/file.h"
#include "common/memory.h"
#include "host/progress.h"
#include "host/shipped.h"
#include "input/copy.h"
#include "tester.h"

#define START_NS (20 * SECOND_NS)
#define START_NS_PER_ROUTE 200000

static const char *name_of(const struct cell *cell)
{
    return json_string_value(json_object_get(cell->params, "forward"));
}

static char *read_script(const struct cell *cell)
{
    AUTO_FREE char *name = format_text("lua/forwarders/%s.sh", name_of(cell));
    AUTO_FREE char *shipped = shipped_path(name);
    return cell->path_file ? input_text(cell->path_file) : file_read_text("%s", shipped);
}

bool forwarder_check(const struct cell *cell)
{
    if (cell->lab != &lab_netns)
        return fail("forward=%s needs lab=netns", name_of(cell));
    json_auto_t *maps = cell_group(cell, "xdp_map");
    if (json_object_size(maps))
        return fail("xdp_map goes with forward=xdp:FILE.o only");
    if (cell->profiles)
        return fail("profile=on samples the kernel's own forwarding, not forward=%s",
                    name_of(cell));
    AUTO_FREE char *script = read_script(cell);
    return script;
}

static void set_variable(json_t *variables, enum side side, const char *name, const char *value)
{
    AUTO_FREE char *full = format_text("%s%s", side == SIDE_IN ? "IN" : "OUT", name);
    json_object_set_new(variables, full, json_string(value));
}

static json_t *describe_router(const struct lab *lab, const struct cell *cell)
{
    json_t *variables = json_pack("{s:o, s:o}", "CPU", json_sprintf("%d", lab->dut_cpu), "MTU",
                                  json_sprintf("%d", lab_mtu(cell)));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        char text[PREFIX_TEXT_BYTES];
        struct prefix own = space_host(&lab->space, side, HOST_DUT);
        struct prefix peer = space_host(&lab->space, side, HOST_TESTER);
        own.length = space_link(&lab->space, side).length;
        set_variable(variables, side, "_MAC", lab_port_mac(lab, side, HOST_DUT));
        set_variable(variables, side, "_PEER_MAC", lab_port_mac(lab, side, HOST_TESTER));
        set_variable(variables, side, "_ADDRESS", prefix_format(&own, lab->space.family, text));
        prefix_format(&peer, lab->space.family, text);
        text[strcspn(text, "/")] = '\0';
        set_variable(variables, side, "_PEER", text);
    }
    return variables;
}

/* Otherwise the stack would answer the probe, and send on a copy of what a packet socket takes. */
static bool stop_the_stack(struct lab *lab)
{
    const char *name =
        lab->space.family == 4 ? "net.ipv4.ip_forward" : "net.ipv6.conf.all.forwarding";
    return agent_tell(&lab->dut, "sysctl", json_pack("{s:{s:s}}", "settings", name, "0"));
}

static bool await_probe(struct lab *lab)
{
    int64_t start_ns = now_ns(),
            limit_ns = START_NS + START_NS_PER_ROUTE * (int64_t)lab->table.count;
    while (!tester_probe(lab)) {
        if (failure_code() != FAILURE_NO_LINK || !agent_tell(&lab->dut, "forwarder_state", NULL))
            return false;
        if (now_ns() - start_ns > limit_ns)
            return fail("no probe frame came back through the forwarder within %.0f s",
                        seconds_since(start_ns));
    }
    lab->dut_is_silent = false;
    return true;
}

bool forwarder_set_up(struct lab *lab, const struct cell *cell)
{
    if (!cell->sends)
        return true;
    AUTO_FREE char *script = read_script(cell);
    if (!script || !stop_the_stack(lab))
        return false;
    progress_activity("starting the forwarder");
    json_t *members = json_pack("{s:i, s:[i, i], s:o}", "cpu", lab->dut_cpu, "threads",
                                lab->napi_threads[SIDE_IN], lab->napi_threads[SIDE_OUT],
                                "variables", describe_router(lab, cell));
    json_auto_t *started = agent_request(
        &lab->dut, (struct request){"forwarder", members, .attachment = {script, strlen(script)}});
    lab->dut.has_forwarder = lab->drops_early = started;
    return started && await_probe(lab);
}
