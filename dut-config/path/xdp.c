#include "xdp.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <stdlib.h>
#include <unistd.h>

#include "bpf/forward.h"
#include "common/memory.h"
#include "link/guest_ports.h"
#include "programs.h"
#include "user_program.h"

extern const unsigned char blocklist_object[];
extern const size_t blocklist_object_bytes;

static struct {
    struct bpf_object *ours;
    int links[EGRESS_PORTS_MAX + 3]; /* a program stays attached only while its link is open */
    size_t link_count;
    const struct bpf_program *on_stubs; /* the router's, if it is native and its ports are stubs */
} xdp;

static void detach_all(void)
{
    while (xdp.link_count)
        close(xdp.links[--xdp.link_count]);
}

void xdp_release(void)
{
    detach_all();
    xdp.on_stubs = NULL;
    programs_unload();
    user_program_unload();
    xdp.ours = NULL;
}

/* A hash gets each port under its index; an array gets them from 0, and also under their indexes.
 */
static void fill_device_maps(const struct bpf_object *object, const json_t *ports)
{
    for (const struct bpf_map *map = NULL; (map = bpf_object__next_map(object, map));) {
        enum bpf_map_type type = bpf_map__type(map);
        for (uint32_t i = 0; i < json_array_size(ports); i++) {
            uint32_t value[2] = {if_nametoindex(json_string_value(json_array_get(ports, i))),
                                 UINT32_MAX};
            if (type == BPF_MAP_TYPE_DEVMAP)
                bpf_map_update_elem(bpf_map__fd(map), &i, value, BPF_ANY);
            if (type == BPF_MAP_TYPE_DEVMAP_HASH ||
                (type == BPF_MAP_TYPE_DEVMAP && value[0] >= json_array_size(ports)))
                bpf_map_update_elem(bpf_map__fd(map), &value[0], value, BPF_ANY);
        }
    }
}

/* A kernel that does not know BPF_F_BROADCAST loads the program, and then drops every frame. */
static bool check_broadcast(const struct bpf_program *program)
{
    const uint8_t frame[ETH_ZLEN] = {[12] = ETHERTYPE_IP >> 8};
    LIBBPF_OPTS(bpf_test_run_opts, options, .data_in = frame, .data_size_in = sizeof frame);
    return (bpf_prog_test_run_opts(bpf_program__fd(program), &options) == 0 &&
            options.retval == XDP_REDIRECT) ||
           fail_unsupported("the kernel cannot broadcast from XDP (Linux 5.14 or later)");
}

static bool attach(const char *link, const struct bpf_program *program, bool native)
{
    int ifindex = (int)if_nametoindex(link),
        mode = native ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE;
    LIBBPF_OPTS(bpf_link_create_opts, options, .flags = (uint32_t)mode);
    int attached = bpf_link_create(bpf_program__fd(program), ifindex, BPF_XDP, &options);
    if (attached < 0)
        return fail_unsupported("link %s takes no %s XDP program: %m", link,
                                native ? "native" : "generic");
    xdp.links[xdp.link_count++] = attached;
    uint32_t id = 0;
    return (bpf_xdp_query_id(ifindex, mode, &id) == 0 && id) ||
           fail("link %s shows no XDP program", link);
}

static const struct bpf_program *find_ours(const char *name)
{
    const struct bpf_program *program = bpf_object__find_program_by_name(xdp.ours, name);
    if (!program)
        failure_set("there is no XDP program '%s'", name);
    return program && (strcmp(name, "xdp_broadcast") != 0 || check_broadcast(program)) ? program
                                                                                       : NULL;
}

/* The blocklist has maps to fill, so it is loaded as a user's program is. */
static const struct bpf_program *find_program(const char *name, struct attachment file)
{
    if (!file.bytes && strcmp(name, "xdp_blocklist") == 0)
        file = (struct attachment){(void *)blocklist_object, blocklist_object_bytes};
    return file.bytes ? user_program_load(&file, name) : find_ours(name);
}

/* A veth with a program copies each skb, which no NIC does, so the idle stub does that once too. A
 * far end needs a program to take redirected frames. Frames that go on to the stack would pay for
 * its copy and for a second NAPI run, so those are counted in generic mode, which has neither. */
bool xdp_equip_stubs(bool by_stack)
{
    if (!xdp.on_stubs)
        return true;
    detach_all();
    if (by_stack)
        return attach("in", xdp.on_stubs, false) && attach(IDLE_LINK, find_ours("xdp_pass"), false);
    return attach("in", xdp.on_stubs, true) && attach("out" FAR_END, find_ours("xdp_drop"), true) &&
           attach(IDLE_LINK, find_ours("xdp_drop"), true);
}

static bool check_ports(const json_t *ports)
{
    size_t names = 0;
    while (json_is_string(json_array_get(ports, names)))
        names++;
    return (names && names == json_array_size(ports) && names <= EGRESS_PORTS_MAX) ||
           fail("XDP forwards to 1 to %d links", EGRESS_PORTS_MAX);
}

static bool attach_to_egress(const json_t *ports, const struct bpf_program *program, bool native)
{
    size_t count = json_array_size(ports);
    bool both_ways = strcmp(json_string_value(json_array_get(ports, count - 1)), "in") == 0;
    for (size_t i = 0; i < count - both_ways; i++)
        if (!attach(json_string_value(json_array_get(ports, i)),
                    both_ways ? program : find_ours("xdp_pass"), native))
            return false;
    return true;
}

/* "program" names one of ours, or the attached file. "ports" are the links that frames may leave
 * by; if the last is "in", the program runs on both links. "stubs" says that they are stubs. */
json_t *op_xdp(const struct message *request)
{
    const char *name;
    int native, stubs;
    json_t *ports;
    xdp_release();
    if (!unpack(request->body, "{s:s, s:b, s:o, s:b}", "program", &name, "native", &native, "ports",
                &ports, "stubs", &stubs) ||
        !check_ports(ports) || !(xdp.ours = programs_load(BPF_PROG_TYPE_XDP, request->body)))
        return NULL;
    const struct bpf_program *program = find_program(name, request->attachment);
    if (!program || !attach("in", program, native) || !attach_to_egress(ports, program, native))
        return NULL;
    xdp.on_stubs = native && stubs ? program : NULL;
    fill_device_maps(user_program_object() ?: xdp.ours, ports);
    return json_pack("{s:s, s:o}", "program", bpf_program__name(program), "maps",
                     user_program_maps());
}

void xdp_count(json_t *counters)
{
    if (!user_program_object())
        programs_count(counters);
}
