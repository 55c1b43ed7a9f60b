/* Sets a managed DUT up as a router, in the same way in every lab. */
#pragma once

#include "lab.h"

/* Links, rules, routes, a probe frame, and then the cell's own settings. */
bool router_set_up(struct lab *lab, const struct cell *cell);
/* Removes a large table now, so that the kernel does not do it beside the next measurement. */
void router_take_down(struct lab *lab);

/* Applies the cell's ethtool keys to both of the DUT's ports. */
bool router_apply_ethtool(struct lab *lab, const struct cell *cell);
/* Only the cell's forwarding path, if the lab has a table, and its ruleset and sysctls. */
bool router_apply_settings(struct lab *lab, const struct cell *cell);

/* What a record says about the DUT as it is now, or NULL. The caller releases it. */
json_t *router_describe(struct lab *lab);
