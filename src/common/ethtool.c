#include "ethtool.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/ethtool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "interface.h"
#include "memory.h"
#include "text.h"

enum { FEATURES_MAX = 256, FEATURE_BLOCKS = FEATURES_MAX / 32, GROUP_WORDS = 32 };

#define RING(member) \
    ETHTOOL_GRINGPARAM, ETHTOOL_SRINGPARAM, offsetof(struct ethtool_ringparam, member)
#define CHANNEL(member) \
    ETHTOOL_GCHANNELS, ETHTOOL_SCHANNELS, offsetof(struct ethtool_channels, member)
#define COALESCE(member) \
    ETHTOOL_GCOALESCE, ETHTOOL_SCOALESCE, offsetof(struct ethtool_coalesce, member)

static const struct parameter {
    const char *name;
    uint32_t get, set;
    size_t offset;
} parameters[] = {
    {"ring.rx", RING(rx_pending)},
    {"ring.rx-mini", RING(rx_mini_pending)},
    {"ring.rx-jumbo", RING(rx_jumbo_pending)},
    {"ring.tx", RING(tx_pending)},
    {"channel.rx", CHANNEL(rx_count)},
    {"channel.tx", CHANNEL(tx_count)},
    {"channel.other", CHANNEL(other_count)},
    {"channel.combined", CHANNEL(combined_count)},
    {"coalesce.rx-usecs", COALESCE(rx_coalesce_usecs)},
    {"coalesce.rx-frames", COALESCE(rx_max_coalesced_frames)},
    {"coalesce.tx-usecs", COALESCE(tx_coalesce_usecs)},
    {"coalesce.tx-frames", COALESCE(tx_max_coalesced_frames)},
    {"coalesce.adaptive-rx", COALESCE(use_adaptive_rx_coalesce)},
    {"coalesce.adaptive-tx", COALESCE(use_adaptive_tx_coalesce)},
};

/* The program's short names, each for the kernel's features that match. */
static const char *const aliases[][2] = {
    {"rx", "rx-checksum"},
    {"tx", "tx-checksum-*"},
    {"sg", "tx-scatter-gather*"},
    {"tso", "tx-tcp*-segmentation"},
    {"gro", "rx-gro"},
    {"gso", "tx-generic-segmentation"},
    {"lro", "rx-lro"},
    {"rxvlan", "rx-vlan-hw-parse"},
    {"txvlan", "tx-vlan-hw-insert"},
    {"ntuple", "rx-ntuple-filter"},
    {"rxhash", "rx-hashing"},
};

static bool explain_refusal(const char *link, const struct parameter *parameter, unsigned value)
{
    if (errno == EOPNOTSUPP)
        return fail_unsupported("the driver of link %s cannot change %s", link, parameter->name);
    bool is_busy = errno == EBUSY && parameter->set == ETHTOOL_SCHANNELS;
    failure_set("link %s refused %s=%u: %m", link, parameter->name, value);
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    if (is_busy && interface_ethtool(link, &driver) && strcmp(driver.driver, "ice") == 0)
        failure_append("; ice keeps its queues while RDMA is active, so 'modprobe -r irdma' first");
    return false;
}

static bool set_parameter(const char *link, const struct parameter *parameter, unsigned value)
{
    uint32_t words[GROUP_WORDS] = {parameter->get}, *word = &words[parameter->offset / 4];
    if (!interface_ethtool(link, words))
        return fail_unsupported("the driver of link %s has no %s: %m", link, parameter->name);
    unsigned before = *word;
    words[0] = parameter->set;
    *word = value;
    if (before != value && !interface_ethtool(link, words))
        return explain_refusal(link, parameter, value);
    words[0] = parameter->get;
    return (interface_ethtool(link, words) && *word == value) ||
           fail("%s of link %s was set to %u but reads back as %u", parameter->name, link, value,
                *word);
}

struct features {
    struct ethtool_gstrings *names;
    struct ethtool_gfeatures *states;
};

static void features_free(struct features *features)
{
    free(features->names);
    free(features->states);
}

static bool features_read(const char *link, struct features *features)
{
    features_free(features);
    features->names = allocate(1, sizeof *features->names + FEATURES_MAX * ETH_GSTRING_LEN);
    features->states =
        allocate(1, sizeof *features->states + FEATURE_BLOCKS * sizeof *features->states->features);
    *features->names = (struct ethtool_gstrings){ETHTOOL_GSTRINGS, ETH_SS_FEATURES, 0};
    *features->states = (struct ethtool_gfeatures){ETHTOOL_GFEATURES, FEATURE_BLOCKS};
    return (interface_ethtool(link, features->names) &&
            interface_ethtool(link, features->states)) ||
           fail("cannot read the features of link %s: %m", link);
}

/* One that changes nothing yet. The caller frees it. */
static struct ethtool_sfeatures *features_change(const struct features *features)
{
    struct ethtool_sfeatures *change =
        allocate(1, sizeof *change + FEATURE_BLOCKS * sizeof *change->features);
    *change = (struct ethtool_sfeatures){ETHTOOL_SFEATURES, features->states->size};
    return change;
}

static const char *feature_name(const struct features *features, unsigned index)
{
    return (const char *)&features->names->data[index * ETH_GSTRING_LEN];
}

static bool any_active(const struct features *features, const char *pattern)
{
    for (unsigned i = 0; i < features->names->len; i++)
        if (fnmatch(pattern, feature_name(features, i), 0) == 0 &&
            features->states->features[i / 32].active >> i % 32 & 1)
            return true;
    return false;
}

bool ethtool_feature_is_on(const char *link, const char *name)
{
    AUTO(features_free) struct features features = {0};
    return features_read(link, &features) && any_active(&features, name);
}

static bool set_feature(const char *link, const char *name, bool on)
{
    AUTO(features_free) struct features features = {0};
    if (!features_read(link, &features))
        return false;
    struct suggestion suggestion = {.typed = name};
    const char *pattern = name;
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        pattern = strcmp(name, aliases[i][0]) == 0 ? aliases[i][1] : pattern;
        suggestion_offer(&suggestion, aliases[i][0]);
    }
    AUTO_FREE struct ethtool_sfeatures *change = features_change(&features);
    bool known = false;
    for (unsigned i = 0; i < features.names->len; i++) {
        suggestion_offer(&suggestion, feature_name(&features, i));
        if (fnmatch(pattern, feature_name(&features, i), 0) != 0)
            continue;
        const struct ethtool_get_features_block *state = &features.states->features[i / 32];
        uint32_t bit = state->available & 1U << i % 32;
        known = true;
        change->features[i / 32].valid |= bit;
        change->features[i / 32].requested |= on ? bit : 0;
    }
    if (!known) {
        (void)fail_as(FAILURE_NO_SUCH_NAME, "the DUT has no feature %s", name);
        suggestion_append(&suggestion);
        return false;
    }
    if (!interface_ethtool(link, change) || !features_read(link, &features))
        return fail("cannot set feature %s of link %s: %m", name, link);
    return any_active(&features, pattern) == on ||
           fail_unsupported("the driver of link %s keeps feature %s %s", link, name,
                            on ? "off" : "on");
}

bool ethtool_set(const char *link, const char *name, unsigned value)
{
    if (strncmp(name, "feature.", strlen("feature.")) == 0)
        return value > 1 ? fail_as(FAILURE_BAD_USAGE,
                                   "ethtool.%s=%u is not a switch; did you mean on?", name, value)
                         : set_feature(link, name + strlen("feature."), value);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        if (strcmp(name, parameters[i].name) == 0)
            return set_parameter(link, &parameters[i], value);
        suggestion_offer(&suggestion, parameters[i].name);
    }
    suggestion.before = "ethtool.";
    (void)fail_as(FAILURE_BAD_USAGE, "unknown key 'ethtool.%s'", name);
    suggestion_append(&suggestion);
    return false;
}

static const uint32_t udp_flows[] = {UDP_V4_FLOW, UDP_V6_FLOW};
enum { RXH_PORTS = RXH_L4_B_0_1 | RXH_L4_B_2_3 };

/* The RXH_ bits; 0 where the driver does not tell. */
static uint64_t hashed_fields(const char *link, uint32_t flow)
{
    struct ethtool_rxnfc fields = {.cmd = ETHTOOL_GRXFH, .flow_type = flow};
    return interface_ethtool(link, &fields) ? fields.data : 0;
}

static bool hash_fields(const char *link, uint32_t flow, uint64_t fields)
{
    return hashed_fields(link, flow) == fields ||
           interface_ethtool(link, &(struct ethtool_rxnfc){
                                       .cmd = ETHTOOL_SRXFH, .flow_type = flow, .data = fields});
}

json_t *ethtool_hashes_udp_ports(const char *link)
{
    uint64_t fields = hashed_fields(link, UDP_V4_FLOW);
    return fields
               ? json_boolean((fields & hashed_fields(link, UDP_V6_FLOW) & RXH_PORTS) == RXH_PORTS)
               : json_null();
}

/* igb and ixgbe hash only the addresses of UDP until they are told otherwise. */
static void hash_udp_ports(const char *link)
{
    for (size_t i = 0; i < COUNT_OF(udp_flows); i++) {
        uint64_t fields = hashed_fields(link, udp_flows[i]);
        if (fields)
            hash_fields(link, udp_flows[i], fields | RXH_PORTS);
    }
}

/* A NIC spreads frames over all its queues, be they combined or for receiving only. */
bool ethtool_set_queues(const char *link, unsigned count)
{
    struct ethtool_channels channels = {.cmd = ETHTOOL_GCHANNELS};
    interface_ethtool(link, &channels);
    if (count > 1)
        hash_udp_ports(link);
    if (channels.combined_count)
        return ethtool_set(link, "channel.combined", count) && ethtool_set(link, "channel.rx", 0);
    return !channels.max_rx ||
           (ethtool_set(link, "channel.rx", count) &&
            (channels.max_tx < count || ethtool_set(link, "channel.tx", count)));
}

/* Some drivers refuse a change to the negotiation, and take the rest. */
static void set_pause(const char *link, struct ethtool_pauseparam wanted)
{
    struct ethtool_pauseparam found = {.cmd = wanted.cmd = ETHTOOL_GPAUSEPARAM};
    if (!interface_ethtool(link, &found) || memcmp(&found, &wanted, sizeof found) == 0)
        return;
    wanted.cmd = ETHTOOL_SPAUSEPARAM;
    if (!interface_ethtool(link, &wanted)) {
        wanted.autoneg = !wanted.autoneg;
        interface_ethtool(link, &wanted);
    }
}

void ethtool_refuse_pause_frames(const char *link)
{
    set_pause(link, (struct ethtool_pauseparam){0});
}

/* Each is a structure of 32-bit words, which a driver checks as a whole. */
static const struct group {
    const char *name;
    uint32_t get, set;
} groups[] = {
    {"channels", ETHTOOL_GCHANNELS, ETHTOOL_SCHANNELS},
    {"rings", ETHTOOL_GRINGPARAM, ETHTOOL_SRINGPARAM},
    {"coalescing", ETHTOOL_GCOALESCE, ETHTOOL_SCOALESCE},
};

/* All zeros where the driver has none. */
static json_t *group_read(const char *link, const struct group *group)
{
    uint32_t words[GROUP_WORDS] = {group->get};
    interface_ethtool(link, words);
    json_t *list = json_array();
    for (size_t i = 1; i < GROUP_WORDS; i++)
        json_array_append_new(list, json_integer(words[i]));
    return list;
}

static uint32_t word_at(const json_t *list, size_t index)
{
    return (uint32_t)json_integer_value(json_array_get(list, index));
}

static bool group_restore(const char *link, const struct group *group, const json_t *list)
{
    json_auto_t *found = group_read(link, group);
    uint32_t words[GROUP_WORDS] = {group->set};
    for (size_t i = 1; i < GROUP_WORDS; i++)
        words[i] = word_at(list, i - 1);
    return json_equal(found, list) || interface_ethtool(link, words) ||
           fail("link %s does not take its %s back: %m", link, group->name);
}

json_t *ethtool_snapshot(const char *link)
{
    AUTO(features_free) struct features features = {0};
    struct ethtool_pauseparam pause = {.cmd = ETHTOOL_GPAUSEPARAM};
    interface_ethtool(link, &pause);
    if (!features_read(link, &features))
        return NULL;
    json_t *requested = json_array();
    for (size_t i = 0; i < features.states->size; i++)
        json_array_append_new(requested, json_integer(features.states->features[i].requested));
    json_t *snapshot = json_pack("{s:o, s:[i, i, i]}", "features", requested, "pause",
                                 pause.autoneg, pause.rx_pause, pause.tx_pause);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        json_object_set_new(snapshot, groups[i].name, group_read(link, &groups[i]));
    json_object_set_new(snapshot, "udp_hash",
                        json_pack("[I, I]", (json_int_t)hashed_fields(link, udp_flows[0]),
                                  (json_int_t)hashed_fields(link, udp_flows[1])));
    return snapshot;
}

bool ethtool_restore(const char *link, const json_t *snapshot)
{
    AUTO(features_free) struct features features = {0};
    if (!features_read(link, &features))
        return false;
    AUTO_FREE struct ethtool_sfeatures *change = features_change(&features);
    for (size_t i = 0; i < change->size; i++)
        change->features[i] =
            (struct ethtool_set_features_block){features.states->features[i].available,
                                                word_at(json_object_get(snapshot, "features"), i)};
    bool restored = interface_ethtool(link, change) ||
                    fail("link %s does not take its features back: %m", link);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        restored &= group_restore(link, &groups[i], json_object_get(snapshot, groups[i].name));
    for (size_t i = 0; i < COUNT_OF(udp_flows); i++) {
        uint32_t fields = word_at(json_object_get(snapshot, "udp_hash"), i);
        restored &= !fields || hash_fields(link, udp_flows[i], fields) ||
                    fail("link %s does not take its RSS fields back: %m", link);
    }
    const json_t *pause = json_object_get(snapshot, "pause");
    set_pause(link, (struct ethtool_pauseparam){0, word_at(pause, 0), word_at(pause, 1),
                                                word_at(pause, 2)});
    return restored;
}
