/* A firewall's rules as one text, which a DUT can load without reading any file. */
#pragma once

#include <stdint.h>

#include "common/json.h"

enum ruleset_kind { RULESET_NFT, RULESET_IPTABLES, RULESET_KINDS };

struct ruleset {
    enum ruleset_kind kind;
    const char *name;
    bool is_shipped;
    char *text;      /* with what it includes; it ends with a newline */
    uint64_t digest; /* of all the files that it came from */
    json_t *ports;   /* see ports.h */
    json_t *origins; /* [LINE OF TEXT, FILE, LINE OF FILE] for the start of each stretch */
};

/* `name` is a file, or a shipped ruleset. Any thread may ask, and the result lasts until the
 * program ends. */
const struct ruleset *ruleset_get(enum ruleset_kind kind, const char *name);

/* The file that a line of the text came from. `line` becomes the line in that file. */
const char *ruleset_origin(const struct ruleset *ruleset, size_t *line);
