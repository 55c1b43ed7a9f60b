#include "noise.h"

#include <linux/ethtool.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/interface.h"
#include "common/memory.h"
#include "link/tasks.h"

static bool is_running(const char *program)
{
    json_auto_t *ids = tasks_named(program);
    return json_object_size(ids);
}

static json_t *cpu_boost(void)
{
    AUTO_FREE char *boost = file_read_text("/sys/devices/system/cpu/cpufreq/boost");
    AUTO_FREE char *no_turbo = file_read_text("/sys/devices/system/cpu/intel_pstate/no_turbo");
    return no_turbo ? json_boolean(*no_turbo == '0')
           : boost  ? json_boolean(*boost == '1')
                    : json_null();
}

static json_t *pause_frames(const char *link)
{
    struct ethtool_pauseparam pause = {.cmd = ETHTOOL_GPAUSEPARAM};
    if (!interface_ethtool(link, &pause))
        return json_null();
    return json_pack("{s:b, s:b, s:b}", "autoneg", pause.autoneg, "rx", pause.rx_pause, "tx",
                     pause.tx_pause);
}

/* The first question gives the size. */
static json_t *rss_key(const char *link)
{
    struct ethtool_rxfh sizes = {.cmd = ETHTOOL_GRSSH};
    if (!interface_ethtool(link, &sizes) || !sizes.key_size)
        return json_null();
    AUTO_FREE struct ethtool_rxfh *hash = allocate(1, sizeof *hash + sizes.key_size);
    *hash = (struct ethtool_rxfh){.cmd = ETHTOOL_GRSSH, .key_size = sizes.key_size};
    if (!interface_ethtool(link, hash))
        return json_null();
    AUTO_FREE char *digits = allocate(sizes.key_size + 1, 2);
    for (size_t i = 0; i < sizes.key_size; i++)
        snprintf(digits + 2 * i, 3, "%02x", ((const uint8_t *)hash->rss_config)[i]);
    return json_string(digits);
}

static json_t *describe_port(const char *link)
{
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    struct ethtool_channels channels = {.cmd = ETHTOOL_GCHANNELS};
    json_t *name = interface_ethtool(link, &driver) ? json_text(driver.driver) : json_null();
    json_t *queues = interface_ethtool(link, &channels)
                         ? json_integer(channels.combined_count + channels.rx_count)
                         : json_null();
    return json_pack("{s:o, s:o, s:o, s:o}", "driver", name, "queues", queues, "pause",
                     pause_frames(link), "rss_key", rss_key(link));
}

json_t *noise_describe(void)
{
    return json_pack("{s:b, s:o, s:{s:o, s:o}}", "irqbalance", is_running("irqbalance"),
                     "cpu_boost", cpu_boost(), "ports", "in", describe_port("in"), "out",
                     describe_port("out"));
}
