/* The user's own configuration of a router, beside its rulesets: `port_names`, `setup` and
 * `sysctl_file`. */
#pragma once

#include "common/fail.h"
#include "lab.h"

/* Refuses a `sysctl_file` that cannot be read. */
bool config_check(const struct cell *cell);

/* It must come before the links are up. */
bool config_name_ports(struct lab *lab, const struct cell *cell);

bool config_run_setup(struct lab *lab, const struct cell *cell);

/* What the DUT lacks, or shares with this machine, is left out and noted. */
bool config_apply_sysctl_file(struct lab *lab, const struct cell *cell);

/* Whether a setting holds for the whole host, although a namespace may be able to write it. */
bool sysctl_is_host_wide(const char *name);

/* Adds a sentence for the `input_notes` of this router's records. */
void config_note(struct lab *lab, const char *format, ...) PRINTF_LIKE(2);
