/* Loads the cell's `nft` and `iptables` rulesets into a router. */
#pragma once

#include "lab.h"
#include "ruleset/ruleset.h"

/* The file or name that the cell gives for this kind, or NULL. */
const char *firewall_name(const struct cell *cell, enum ruleset_kind kind);

/* Refuses a ruleset that names ports, but neither of the router's, or is of the other family. */
bool firewall_check(const struct cell *cell);

bool firewall_load(struct lab *lab, const struct cell *cell);

/* Replaces each ruleset with one that counts every rule, and so costs more. `rules` are lists,
 * which the second fills in with the counts so far. */
bool firewall_start_counting(struct lab *lab, const struct cell *cell,
                             json_t *rules[RULESET_KINDS]);
bool firewall_read_counts(struct lab *lab, const struct cell *cell, json_t *rules[RULESET_KINDS]);
