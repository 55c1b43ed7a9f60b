/* The hardware timestamps of a trial: probes from the first port to the second. */
#pragma once

#include "tester.h"

/* Sets `tester->probes` as the trial's "probes" say: "udp", "ethernet", or absent for none. The
 * ports have their addresses. */
bool timestamps_prepare(struct tester *tester, const json_t *description);
