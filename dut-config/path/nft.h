/* Loads an nftables ruleset through the DUT's own nft program. */
#pragma once

#include "common/serve.h"

json_t *op_nft(const struct message *request);
/* Undoes the journal's entries of the kind "nft". */
bool nft_remove(const json_t *unused);
