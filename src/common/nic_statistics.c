#include "nic_statistics.h"

#include <linux/ethtool.h>

#include "interface.h"
#include "memory.h"

enum { BLOCK_USECS = 250000 }; /* the least that bnxt takes */

json_t *nic_statistics(const char *link)
{
    json_t *statistics = json_object();
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    if (!interface_ethtool(link, &driver) || !driver.n_stats)
        return statistics;
    AUTO_FREE struct ethtool_gstrings *names =
        allocate(1, sizeof *names + (size_t)driver.n_stats * ETH_GSTRING_LEN);
    AUTO_FREE struct ethtool_stats *values =
        allocate(1, sizeof *values + driver.n_stats * sizeof *values->data);
    *names = (struct ethtool_gstrings){ETHTOOL_GSTRINGS, ETH_SS_STATS, driver.n_stats};
    *values = (struct ethtool_stats){ETHTOOL_GSTATS, driver.n_stats};
    bool has_read = interface_ethtool(link, names) && interface_ethtool(link, values);
    for (size_t i = 0; has_read && i < driver.n_stats; i++) {
        AUTO_FREE char *name =
            format_text("%.*s", ETH_GSTRING_LEN, (const char *)names->data + i * ETH_GSTRING_LEN);
        json_object_set_new(statistics, name, json_integer((json_int_t)values->data[i]));
    }
    return statistics;
}

void nic_statistics_hasten(const char *link)
{
    struct ethtool_coalesce settings = {.cmd = ETHTOOL_GCOALESCE};
    if (!interface_ethtool(link, &settings) || settings.stats_block_coalesce_usecs <= BLOCK_USECS)
        return;
    settings.cmd = ETHTOOL_SCOALESCE;
    settings.stats_block_coalesce_usecs = BLOCK_USECS;
    interface_ethtool(link, &settings);
}

/* The NIC writes them once in a period, and the driver's timer adds them up once in a period. The
 * last quarter is for that timer, which the kernel may run an eighth late. */
int64_t nic_statistics_delay_ns(const char *link)
{
    struct ethtool_coalesce settings = {.cmd = ETHTOOL_GCOALESCE};
    interface_ethtool(link, &settings);
    return settings.stats_block_coalesce_usecs * INT64_C(1000) * 9 / 4;
}

static json_t *queue_frames(const json_t *statistics, size_t queue)
{
    static const char *const around_number[][2] = {
        {"rx_queue_", "_packets"},    /* igb, ixgbe, ice, and virtio_net before Linux 6.10 */
        {"rx-", ".packets"},          /* i40e */
        {"rx", "_packets"},           /* mlx4, mlx5 */
        {"[", "]: rx_ucast_packets"}, /* bnxt */
        {"queue_", "_rx_cnt"},        /* ENA */
    };
    json_t *frames = NULL;
    for (size_t i = 0; !frames && i < COUNT_OF(around_number); i++) {
        AUTO_FREE char *name =
            format_text("%s%zu%s", around_number[i][0], queue, around_number[i][1]);
        frames = json_object_get(statistics, name);
    }
    return frames;
}

json_t *nic_queue_frames(const json_t *statistics, size_t count)
{
    json_auto_t *frames = json_array();
    for (size_t queue = 0; queue < count; queue++)
        if (json_array_append(frames, queue_frames(statistics, queue)) != 0)
            return json_null();
    return json_incref(frames);
}
