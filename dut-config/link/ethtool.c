#include "ethtool.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/ethtool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "common/interface.h"
#include "common/memory.h"
#include "common/text.h"

enum { FEATURES_MAX = 256, FEATURE_BLOCKS = FEATURES_MAX / 32 };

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

static json_t *originals; /* [[link, name, value], ...], in the order of the changes */

static void remember(const char *link, const char *group, const char *name, unsigned value)
{
    if (!originals)
        originals = json_array();
    json_array_append_new(originals, json_pack("[s, s+, I]", link, group, name, (json_int_t)value));
}

static bool set_parameter(const char *link, const struct parameter *parameter, unsigned value)
{
    uint32_t words[32] = {parameter->get}, *word = &words[parameter->offset / 4];
    if (!interface_ethtool(link, words))
        return fail_unsupported("the driver of link %s has no %s: %m", link, parameter->name);
    unsigned before = *word;
    words[0] = parameter->set;
    *word = value;
    if (before != value && !interface_ethtool(link, words))
        return errno == EOPNOTSUPP
                   ? fail_unsupported("the driver of link %s cannot change %s", link,
                                      parameter->name)
                   : fail("link %s refused %s=%u: %m", link, parameter->name, value);
    remember(link, "", parameter->name, before);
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
    AUTO_FREE struct ethtool_sfeatures *change =
        allocate(1, sizeof *change + FEATURE_BLOCKS * sizeof *change->features);
    *change = (struct ethtool_sfeatures){ETHTOOL_SFEATURES, features.states->size};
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
        if (bit)
            remember(link, "feature.", feature_name(&features, i), !!(state->requested & bit));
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

void ethtool_restore(void)
{
    json_auto_t *changes = originals;
    originals = NULL;
    for (size_t left = json_array_size(changes); left; left--) {
        const char *link, *name;
        json_int_t value;
        if (unpack(json_array_get(changes, left - 1), "[s, s, I]", &link, &name, &value))
            ethtool_set(link, name, (unsigned)value);
    }
    json_decref(originals);
    originals = NULL;
}

/* "settings" maps names to whole numbers. */
json_t *op_ethtool(const struct message *request)
{
    const char *link, *name;
    json_t *settings, *value;
    if (!unpack(request->body, "{s:s, s:o}", "name", &link, "settings", &settings))
        return NULL;
    json_object_foreach(settings, name, value)
        if (!ethtool_set(link, name, (unsigned)json_integer_value(value)))
            return NULL;
    return json_object();
}
