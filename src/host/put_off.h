/* Checks that cannot be made before a campaign runs, so that --dry-run does not pass for them. */
#pragma once

#include "common/fail.h"

/* Notes "WHAT, since WHY" or the like, once. It returns true, to stand in a chain of checks. */
bool put_off(const char *format, ...) PRINTF_LIKE(1);

void put_off_print(void);
