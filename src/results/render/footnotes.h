/* Numbered remarks under a table. A remark that many rows share is printed once. */
#pragma once

#include <jansson.h>

#include "grid.h"
#include "results/store/result.h"

#define EMULATION_WARNING "An emulated DUT's rates and times are not those of hardware."
#define NULL_PORT_WARNING \
    "A null port reads no frame, so the rate is the generator's CPU cost, not a NIC's."

/* How much of these cells' time for a packet is the virtual lab's own, as a string; or NULL. */
json_t *lab_share_sentence(const struct result *cells, size_t count);

/* `footnotes` starts as an empty JSON object. Adds the remark's "[N]" to `*marks` unless it is
 * there already; the caller frees `*marks`, which starts as NULL. */
void footnote_add(json_t *footnotes, char **marks, const char *remark);
/* Adds the reasons and notes of the repeats, and returns their marks, or NULL. */
char *footnote_reasons(json_t *footnotes, const struct result *cell);
void footnotes_write(json_t *footnotes, enum output_format format, FILE *out);
