/* The cheapest path that an skb can take: a BPF filter on the ingress hands it to the other port.
 */
#pragma once

#include "common/serve.h"

/* With "both_ways" it runs on both ports. */
json_t *op_tc_redirect(const struct message *request);
