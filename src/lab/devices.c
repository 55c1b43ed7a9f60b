#include "devices.h"

#include <net/ethernet.h>
#include <sys/param.h>

#include "common/memory.h"
#include "packet/next_hops.h"

static char *with_tags(const char *port, char separator, const uint16_t *vlans, size_t tags)
{
    char *name = format_text("%s", port);
    for (size_t tag = 0; tag < tags && vlans[tag]; tag++) {
        AUTO_FREE char *before = name;
        name = format_text("%s%c%u", before, separator, vlans[tag]);
    }
    return name;
}

/* Hyphens, since a dot in a name would be read as a separator in its sysctls' names. */
static char *tagged_name(const struct lab *lab, enum side side, size_t tags)
{
    return with_tags(side_name(side), '-', lab->links.vlans, tags);
}

static char *tunnel_name(const struct link_options *links, enum side side)
{
    return format_text("%s-%s", side_name(side), tunnel_names[link_tunnel(links, side)]);
}

char *device_shown_name(const struct cell *cell, enum side side, size_t depth)
{
    if (depth > VLANS_MAX && tunnel_has_device(link_tunnel(&cell->links, side)))
        return tunnel_name(&cell->links, side);
    const char *port = cell_port_name(cell, side);
    size_t tags = MIN(depth, VLANS_MAX);
    AUTO_FREE char *dotted = with_tags(port, '.', cell->links.vlans, tags);
    return strcmp(port, side_name(side)) != 0 && strlen(dotted) < PORT_NAME_BYTES
               ? format_text("%s", dotted)
               : with_tags(side_name(side), '-', cell->links.vlans, tags);
}

char *device_name(const struct lab *lab, enum side side)
{
    return tunnel_has_device(link_tunnel(&lab->links, side)) ? tunnel_name(&lab->links, side)
                                                             : tagged_name(lab, side, VLANS_MAX);
}

static json_t *prefix_json(const struct lab *lab, struct prefix prefix)
{
    char text[PREFIX_TEXT_BYTES];
    return json_string(prefix_format(&prefix, lab->space.family, text));
}

/* The hosts that the tester answers for are the next hops, or else a tunnel's inside. */
static struct prefix further_host(const struct lab *lab, unsigned number)
{
    struct prefix hosts = space_answered_hosts(&lab->space);
    unsigned length = family_bits(lab->space.family);
    return prefix_make(prefix_bits(&hosts) | (address_bits)number << (128 - length), length);
}

static bool raise_device(struct lab *lab, const char *name, struct prefix address, unsigned length)
{
    address.length = (uint8_t)length;
    return agent_tell(&lab->dut, "link",
                      json_pack("{s:s, s:i, s:o*}", "name", name, "family", lab->space.family,
                                "address", length ? prefix_json(lab, address) : NULL));
}

/* The tester answers no ARP or ND inside a tag or a tunnel, so such neighbors are permanent. */
static bool add_neighbor(struct lab *lab, const char *name, struct prefix address, const char *mac)
{
    return agent_tell(&lab->dut, "neighbor",
                      json_pack("{s:s, s:i, s:o, s:s}", "name", name, "family", lab->space.family,
                                "address", prefix_json(lab, address), "mac", mac));
}

static bool add_vlans(struct lab *lab, const struct cell *cell, enum side side)
{
    const uint16_t *vlans = lab->links.vlans;
    /* A veth would hand the tag over beside the frame, where AF_XDP does not see it. */
    if (vlans[0] && agent_running(&lab->far_ends) &&
        !agent_tell(&lab->dut, "ethtool",
                    json_pack("{s:s, s:{s:i, s:i}}", "name", side_name(side), "settings",
                              "feature.tx-vlan-hw-insert", 0, "feature.tx-vlan-stag-hw-insert", 0)))
        return false;
    for (size_t tag = 0; tag < VLANS_MAX && vlans[tag]; tag++) {
        AUTO_FREE char *parent = tagged_name(lab, side, tag),
                       *name = tagged_name(lab, side, tag + 1);
        if (!raise_device(lab, parent, (struct prefix){0}, 0) ||
            !agent_tell(&lab->dut, "vlan",
                        json_pack("{s:s, s:s, s:i, s:b, s:i}", "name", name, "parent", parent, "id",
                                  vlans[tag], "outer", !tag && vlans[1], "mtu",
                                  lab_mtu(cell) - VLAN_TAG_BYTES * (int)(tag + 1))))
            return false;
        AUTO_FREE char *shown = device_shown_name(cell, side, tag + 1);
        if (strcmp(shown, name) != 0 &&
            !agent_tell(&lab->dut, "rename",
                        json_pack("{s:s, s:s}", "name", name, "new_name", shown)))
            return false;
    }
    return true;
}

static json_t *tunnel_members(const struct lab *lab, enum side side)
{
    struct encapsulation tunnel =
        encapsulation_make(lab->links.vlans, link_tunnel(&lab->links, side), &lab->space, side);
    return json_pack("{s:i, s:o}", "family", lab->space.family, "encapsulation",
                     encapsulation_pack(&tunnel, lab->space.family));
}

static bool add_tunnel_device(struct lab *lab, const struct cell *cell, enum side side)
{
    AUTO_FREE char *name = device_name(lab, side);
    int mtu = lab_mtu(cell) - (int)link_outer_bytes(&lab->links, side, lab->space.family);
    json_t *members = tunnel_members(lab, side);
    json_object_update_new(members, json_pack("{s:s, s:b, s:s, s:i}", "name", name, "incoming",
                                              side == SIDE_IN, "mac",
                                              lab_port_mac(lab, side, HOST_DUT), "mtu", mtu));
    unsigned length = side == SIDE_IN ? 0 : space_answered_hosts(&lab->space).length;
    return agent_tell(&lab->dut, "tunnel", members) &&
           raise_device(lab, name, further_host(lab, HOST_DUT), length) &&
           (side == SIDE_IN || !tunnel_has_ethernet(lab->links.encap) ||
            add_neighbor(lab, name, further_host(lab, HOST_TESTER),
                         lab_port_mac(lab, side, HOST_TESTER)));
}

static bool add_tunnel(struct lab *lab, const struct cell *cell, enum side side, const char *link)
{
    enum tunnel tunnel = link_tunnel(&lab->links, side);
    if (tunnel_has_device(tunnel))
        return add_tunnel_device(lab, cell, side);
    if (!tunnel || side == SIDE_OUT)
        return true;
    json_t *members = tunnel_members(lab, side);
    json_object_set_new(members, "link", json_string(link));
    return agent_tell(&lab->dut, "decapsulate", members);
}

static bool add_next_hops(struct lab *lab, const char *link)
{
    for (unsigned hop = 0; lab->links.next_hops > 1 && hop < lab->links.next_hops; hop++) {
        AUTO_FREE char *mac = format_text(NEXT_HOP_MAC_FORMAT, hop);
        if (!add_neighbor(lab, link, further_host(lab, HOST_TESTER + hop), mac))
            return false;
    }
    return true;
}

bool devices_raise(struct lab *lab, const struct cell *cell, enum side side)
{
    const struct space *space = &lab->space;
    AUTO_FREE char *link = tagged_name(lab, side, VLANS_MAX);
    return add_vlans(lab, cell, side) &&
           raise_device(lab, link, space_host(space, side, HOST_DUT),
                        space_link(space, side).length) &&
           (!lab->links.vlans[0] || add_neighbor(lab, link, space_host(space, side, HOST_TESTER),
                                                 lab_port_mac(lab, side, HOST_TESTER))) &&
           add_tunnel(lab, cell, side, link) && (side == SIDE_IN || add_next_hops(lab, link));
}

json_t *devices_next_hop(const struct lab *lab)
{
    AUTO_FREE char *link = device_name(lab, SIDE_OUT);
    bool is_further = lab->links.next_hops > 1 || tunnel_has_device(lab->links.encap);
    struct prefix gateway = is_further ? further_host(lab, HOST_TESTER)
                                       : space_host(&lab->space, SIDE_OUT, HOST_TESTER);
    json_t *members = tunnel_members(lab, SIDE_OUT);
    json_object_update_new(members, json_pack("{s:s, s:o, s:i}", "link", link, "gateway",
                                              prefix_json(lab, gateway), "next_hops",
                                              (int)lab->links.next_hops));
    return members;
}

json_t *devices_way_back(const struct lab *lab)
{
    AUTO_FREE char *link = tagged_name(lab, SIDE_IN, VLANS_MAX);
    return json_pack("{s:i, s:s, s:o}", "family", lab->space.family, "link", link, "gateway",
                     prefix_json(lab, space_host(&lab->space, SIDE_IN, HOST_TESTER)));
}
