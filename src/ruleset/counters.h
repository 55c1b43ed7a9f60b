/* Gives each rule a counter, for a trial that is not timed. A counter starts at a number that names
 * its rule, so a listing needs no parsing to be read. */
#pragma once

#include "ruleset.h"

/* `text` is the ruleset's, perhaps folded. Returns it with counters, which the caller frees, and
 * adds {"file", "line", "rule", "packets": null, "dropped": null} to `rules` for each rule and each
 * base chain's policy. An nft text starts by flushing the ruleset. */
char *ruleset_add_counters(const struct ruleset *ruleset, const char *text, json_t *rules);

/* Fills in the counts that are in the output of `nft list ruleset` or `iptables-save -c`. */
void ruleset_read_counters(enum ruleset_kind kind, const char *listing, json_t *rules);
