/* Fields parted by '|': `bgpdump -m`, and the RIRs' statistics exchange format. */
#include "cells.h"
#include "common/fail.h"
#include "formats.h"
#include "readers.h"

enum { BGPDUMP_PREFIX = 5 };
enum { RIR_COUNTRY = 1, RIR_TYPE, RIR_START, RIR_VALUE, RIR_DATE, RIR_STATUS };

static struct word field(const char *line, size_t index)
{
    return cell_word(line, '|', index);
}

static bool bgpdump_recognize(const char *line)
{
    return strchr(line, '|') &&
           (strncmp(line, "TABLE_DUMP", 10) == 0 || strncmp(line, "BGP4MP", 6) == 0);
}

/* TYPE|TIME|B|PEER|PEER AS|PREFIX|...| */
static bool bgpdump_read_line(struct text_state *state, const char *line)
{
    struct destination destination;
    if (strncmp(line, "BGP4MP", 6) == 0)
        return fail(UPDATES_REFUSAL);
    if (state->unended && line[strlen(line) - 1] != '|')
        return fail("truncated: the file ends inside it");
    return destination_parse(field(line, BGPDUMP_PREFIX), &destination) &&
           route_file_add(state->file, &destination);
}

const struct text_format format_bgpdump = {"bgpdump -m", bgpdump_recognize, bgpdump_read_line};

static bool delegations_recognize(const char *line)
{
    static const char *const registries[] = {"afrinic", "apnic",   "arin", "iana",
                                             "lacnic",  "ripencc", "nro",  NULL};
    static const char *const types[] = {"asn", "ipv4", "ipv6", NULL};
    return word_among(field(line, 0), registries) && word_among(field(line, RIR_TYPE), types);
}

/* REGISTRY|COUNTRY|TYPE|START|VALUE|DATE|STATUS. The value counts IPv4 addresses, and is an IPv6
 * prefix's length. Files that were joined repeat their version line, which has the registry second.
 */
static bool delegations_read_line(struct text_state *state, const char *line)
{
    static const char *const unused[] = {"available", "reserved", "ietf", NULL};
    struct destination start;
    if (word_is(field(line, RIR_TYPE), "asn") || word_is(field(line, RIR_DATE), "summary") ||
        (*line == '2' && field(line, RIR_STATUS).size))
        return true;
    if (!field(line, RIR_STATUS).size)
        return fail("a delegation has at least 7 fields, of which the last is its status");
    if (!destination_parse(field(line, RIR_START), &start))
        return false;
    if (word_among(field(line, RIR_STATUS), unused)) {
        state->file->counts[ENTRY_INACTIVE]++;
        return true;
    }
    if (start.family == 4)
        return route_file_add_block(state->file, &start, field(line, RIR_VALUE));
    return destination_parse_length(field(line, RIR_VALUE), &start) &&
           route_file_add(state->file, &start);
}

const struct text_format format_delegations = {"RIR delegations", delegations_recognize,
                                               delegations_read_line};
