#include "headers.h"

#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"
#include "lab/lab.h"
#include "lab/paths.h"
#include "measure/measure.h"
#include "model/lab_file.h"
#include "packet/ports.h"
#include "routes/listed.h"
#include "routes/load.h"
#include "values.h"

enum { VLAN_ID_MAX = 4094 };

bool as_addresses(const struct key *key, const char *text, struct cell *cell)
{
    struct address_choice *choice = (struct address_choice *)((char *)cell + key->offset);
    choice->list = NULL;
    if (parse_choice(text, key->choices, &choice->kind))
        return true;
    *choice = (struct address_choice){ADDRESSES_LISTED, text};
    return strpbrk(text, "./:") || access(text, F_OK) == 0;
}

/* RFC 4814 draws source ports from 1024 up, and destination ports below the dynamic ones. */
bool as_ports(const struct key *key, const char *text, struct cell *cell)
{
    AUTO_FREE char *copy = format_text("%s", text);
    char *rest = copy;
    const char *first_text = strsep(&rest, "-");
    uint64_t first = key->least, last = key->most;
    if (strcmp(text, "random") != 0 &&
        (!parse_count(first_text, 0, UINT16_MAX, &first) ||
         !parse_count(rest ? rest : first_text, first, UINT16_MAX, &last)))
        return fail("'%s' is not a port up to 65535, a rising range such as 1000-1999, or random",
                    text);
    *(struct port_range *)((char *)cell + key->offset) =
        (struct port_range){(uint32_t)first, (uint32_t)(last - first + 1)};
    return true;
}

bool as_direction(const struct key *key, const char *text, struct cell *cell)
{
    int index;
    if (!parse_choice(text, key->choices, &index))
        return false;
    cell->both_ways = index > 0;
    cell->replies = strcmp(text, "reply") == 0;
    return true;
}

bool as_vlans(const struct key *key, const char *text, struct cell *cell)
{
    (void)key;
    AUTO_FREE char *copy = format_text("%s", text);
    char *rest = copy;
    for (size_t tag = 0; rest; tag++) {
        uint64_t id;
        if (tag == VLANS_MAX || !parse_count(strsep(&rest, "."), 1, VLAN_ID_MAX, &id))
            return fail(
                "'%s' is not a VLAN from 1 to %d, or an outer and an inner one as in 100.200", text,
                VLAN_ID_MAX);
        cell->links.vlans[tag] = (uint16_t)id;
    }
    return true;
}

static bool is_ipv6(const struct address_choice *choice)
{
    return choice->list && listed_literal_family(choice->list) == 6;
}

bool headers_need_ipv6(const struct cell *cell)
{
    return is_ipv6(&cell->traffic.source) || is_ipv6(&cell->traffic.destination) ||
           cell->links.encap == TUNNEL_SRV6 || cell->links.decap == TUNNEL_SRV6;
}

static bool check_list(const struct cell *cell, const char *group, const char *key,
                       const char *list)
{
    AUTO(table_free) struct table prefixes = {0};
    return !list || listed_load(list, &cell->table, &prefixes) || fail_context("%s%s", group, key);
}

static bool check_stream(const struct cell *cell, const char *group, const struct traffic *traffic)
{
    const struct shape *shape = &traffic->shape;
    struct port_sampler ports = ports_make(shape, 0);
    if (ports.given && shape->protocol == PROTOCOL_ICMP)
        return fail("%sproto=icmp has no ports for sport and dport", group);
    if (shape->flows > ports_pairs(&ports) && traffic->source.kind == SOURCE_VALID &&
        traffic->destination.kind == DESTINATION_VALID)
        return fail("%sflows=%ju needs more than the %ju pairs of ports that sport and dport give",
                    group, (uintmax_t)shape->flows, (uintmax_t)ports_pairs(&ports));
    bool on_link = traffic->destination.kind == DESTINATION_NEIGHBORS ||
                   traffic->destination.kind == DESTINATION_ON_LINK;
    if (on_link && !links_are_plain(&cell->links))
        return fail("%sdst=neighbors and on-link do not go with vlan, encap, decap or nexthops",
                    group);
    return check_list(cell, group, "src", traffic->source.list) &&
           check_list(cell, group, "dst", traffic->destination.list);
}

static bool check_replies(const struct cell *cell)
{
    const struct traffic *traffic = &cell->traffic;
    if (!cell->replies)
        return true;
    if (traffic->shape.protocol == PROTOCOL_TCP_SYN && !cell->measure->opens_connections)
        return fail("direction=reply answers udp and icmp; measure=connections completes TCP's "
                    "handshake");
    if (traffic->source.kind == SOURCE_RANDOM && cell->lab->capabilities & CAN_CONFIGURE)
        return fail("replies need a route back, which src=random has not; give src a prefix");
    return traffic->hits == 1 || fail("replies need hits=1, since a flow with no route has none");
}

/* A path that names the ports and the next hop itself would pass tags, tunnels and ECMP by. */
static bool path_carries(const struct cell *cell)
{
    const struct link_options *links = &cell->links;
    const struct path *path = cell->path;
    const bool tunnels = links->encap || links->decap;
    if (!path->set_up || cell->path_file)
        return true;
    if (path->program)
        return (path->has_maps || strcmp(path->name, "xdp") == 0) && !links->vlans[0] && !tunnels;
    if (path->in_user_space || (links->encap && !tunnel_has_device(links->encap)))
        return false;
    if (path->has_flows) /* IPv6 would need a route back through the tunnel, and there is none */
        return !links->decap || (tunnel_has_device(links->decap) && cell->table.family == 4);
    /* tc redirects an Ethernet frame to one device; the way back has no tunnel. */
    return links->next_hops <= 1 && (!links->decap || tunnel_has_ethernet(links->decap)) &&
           !(tunnels && (cell->both_ways || path->in_hardware));
}

static bool check_links(const struct cell *cell)
{
    const struct link_options *links = &cell->links;
    const struct lab_file *file = cell->lab->file;
    if (links_are_plain(links))
        return true;
    const char *key = links->vlans[0] ? "vlan"
                      : links->encap  ? "encap"
                      : links->decap  ? "decap"
                                      : "nexthops";
    if (!cell->sends || cell->counts_instructions)
        return fail("%s goes with a measure that sends frames, and with clock=time", key);
    if (file && (!(cell->lab->capabilities & CAN_CONFIGURE) || !file->own_namespace))
        return fail("%s needs a DUT that fwdlab sets up, in a namespace of its own", key);
    if (cell->table.family == 4 && (links->encap == TUNNEL_SRV6 || links->decap == TUNNEL_SRV6))
        return fail("srv6 carries IPv6 here; use family=6");
    if (links->encap && links->next_hops > 1)
        return fail("a tunnel has one far end, so encap does not go with nexthops");
    if (cell->replay && (links->vlans[0] || links->decap))
        return fail("a capture is replayed bare, so replay does not go with vlan or decap");
    if (cell->egress > 1)
        return fail("%s does not go with egress above 1", key);
    return path_carries(cell) ||
           fail("forward=%s does not go with these values of vlan, encap, decap and nexthops",
                cell->path->name);
}

bool headers_resolve(struct cell *cell)
{
    const int family = cell->table.family;
    cell->traffic.shape.outer_bytes = link_outer_bytes(&cell->links, SIDE_IN, family);
    cell->flood.shape.outer_bytes = cell->traffic.shape.outer_bytes;
    if (cell->sends && !links_are_plain(&cell->links) &&
        lab_frame_bytes(cell) > cell->lab->frame_bytes_max)
        return fail(
            "with its tags and tunnel a frame has %u bytes, and the ports of lab=%s take at "
            "most %u",
            lab_frame_bytes(cell), cell->lab->name, cell->lab->frame_bytes_max);
    return check_links(cell) && check_replies(cell) && check_stream(cell, "", &cell->traffic) &&
           (!cell->measure->floods || check_stream(cell, "flood.", &cell->flood));
}
