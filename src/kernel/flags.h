/* Whether a kernel took its boot arguments. It has no list of those that it did, so this looks for
 * the traces that the others leave. */
#pragma once

#include "common/json.h"

struct boot_evidence {
    const char *cmdline;     /* as the kernel shows it */
    const char *log;         /* its messages during the boot */
    const json_t *unclaimed; /* the words that it passed on to init, which it does not know */
};

/* Fails as unsupported for the first of `flags`, a command line, that was ignored. */
bool flags_check(const char *flags, const struct boot_evidence *evidence);
