/* The operation "open": takes the tester's cores, memory and ports. */
#pragma once

#include "tester.h"

/* `request` is {"cpus": LIST or COUNT, "frame_bytes", "ports"}, and may give "link_timeout_ns".
 * Returns {"dpdk", "port", "cpus", "ports", "huge_megabytes", "warnings"}. Nothing is changed
 * unless every port may be taken. */
json_t *open_tester(struct tester *tester, const json_t *request);
