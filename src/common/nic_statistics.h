/* The counters that a NIC's kernel driver keeps, which lag behind the frames. ixgbe, i40e and ice
 * fetch their drops every second or two, and mlx5 after each reading; but all four fetch them when
 * asked for `ethtool -S`. bnxt cannot be asked: its NIC sends them every stats-block-usecs. */
#pragma once

#include "json.h"

/* The counts of `ethtool -S` by name. Reading them refreshes the link's standard statistics. */
json_t *nic_statistics(const char *link);

/* Asks a NIC that sends its counters by itself to do that often. ethtool_restore() undoes it. */
void nic_statistics_hasten(const char *link);
/* How long after a frame that NIC's counters are sure to include it; 0 for any other. */
int64_t nic_statistics_delay_ns(const char *link);

/* The frames that each of the first `count` receive queues has had; null if `statistics` lack any.
 */
json_t *nic_queue_frames(const json_t *statistics, size_t count);
