/* What a record says about the machine that a program runs on. */
#pragma once

#include "json.h"

/* {"kernel", "cmdline", "cpu", "cpus", "vulnerabilities": {NAME: STATE}} */
json_t *machine_describe(void);
