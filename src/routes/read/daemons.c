/* What routing daemons show as text: FRR's `show ip route` and `show ip bgp`, and BIRD's
 * `show route`. A line with no prefix is a legend, a total or a prompt; one with a prefix must be a
 * route. */
#include <ctype.h>
#include <fnmatch.h>
#include <sys/param.h>

#include "common/fail.h"
#include "formats.h"

enum { ZEBRA_FLAGS_BYTES = 3, BGP_NETWORK_AT = 3, BGP_NEXT_HOP_AT = 20 };

static bool matches(const char *pattern, const char *line)
{
    return fnmatch(pattern, line, 0) == 0;
}

static bool pass_over(const char *line)
{
    struct word word = word_first_address(line);
    return !word_has(word, '/') ||
           fail("'%.*s' is not where this format has its prefixes", WORD_SHOWN(word));
}

/* "B>* 10.0.0.0/8 [20/0] via ...": the protocol, '>' if selected, and '*' if in the FIB. Some
 * protocols have an instance number, as in "O[2]>*". */
static const char *zebra_flags(const char *line)
{
    size_t instance = line[0] && line[1] == '[' ? strspn(line + 1, "[0123456789]") : 0;
    const char *flags = line + 1 + instance;
    return isalpha((unsigned char)*line) && matches("[> ][*qrbto= ] *", flags) ? flags : NULL;
}

static bool zebra_recognize(const char *line)
{
    return matches("Codes: K - kernel route*", line) || (zebra_flags(line) && line[1] == '>');
}

static bool zebra_read_line(struct text_state *state, const char *line)
{
    const char *flags = zebra_flags(line), *rest = flags ? flags + ZEBRA_FLAGS_BYTES : "";
    struct word prefix = word_next(&rest);
    if (*line == ' ') { /* a further next hop, or the legend */
        state->route.next_hops += matches("  [*] *", line);
        return true;
    }
    if (matches("*VRF *:", line))
        state->in_other_table = !matches("*VRF default:", line);
    if (!word_has(prefix, '/'))
        return pass_over(line);
    if (!text_begin_route(state, prefix))
        return false;
    state->route.local = *line == 'L';
    state->route.inactive = flags[0] != '>';
    state->route.next_hops = flags[1] == '*';
    state->route.discards = strstr(rest, " unreachable");
    state->route.has_encap = strstr(rest, " label ") || strstr(rest, " seg6");
    return true;
}

const struct text_format format_zebra = {"show ip route", zebra_recognize, zebra_read_line};

static bool is_bgp_heading(const char *line)
{
    return matches("  * Network *Next Hop *", line);
}

static bool bgp_recognize(const char *line)
{
    return is_bgp_heading(line) || matches("BGP table version is *", line) ||
           (line[0] == '*' && matches("?[>=][ i][0-9a-f:]*", line));
}

/* Cisco's IOS and Quagga leave out a length that is that of the address's class. */
static bool give_classful_length(struct word word, struct destination *destination)
{
    unsigned first_byte = (unsigned)(destination->bits >> 120);
    destination->length = !destination->bits ? 0
                          : first_byte < 128 ? 8
                          : first_byte < 192 ? 16
                                             : 24;
    return (destination->family == 4 && !destination_has_host_bits(destination)) ||
           fail("the network '%.*s' has no length", WORD_SHOWN(word));
}

/* The status codes may touch the network, as in "*>i10.0.0.0/8". */
static struct word bgp_first_word(const char *line, size_t network_at)
{
    const char *rest = line + strnlen(line, network_at);
    rest += strspn(rest, " *>=i");
    return word_next(&rest);
}

/* A path's line has a network only if it is that network's first. */
static bool bgp_read_line(struct text_state *state, const char *line)
{
    if (is_bgp_heading(line)) {
        state->network_at = (size_t)(strstr(line, "Network") - line);
        state->next_hop_at = (size_t)(strstr(line, "Next Hop") - line);
        return true;
    }
    if (*line == 'I' && matches("Instance *:", line))
        state->in_other_table = !matches("Instance default:", line);
    if (*line == 'R' && matches("Route Distinguisher:*", line))
        state->in_other_table = true;
    struct word word = bgp_first_word(line, state->network_at ?: BGP_NETWORK_AT);
    size_t at = (size_t)(word.start - line);
    if (!word_resembles_address(word))
        return pass_over(line);
    if (at + 2 < (state->next_hop_at ?: BGP_NEXT_HOP_AT)) {
        if (!text_begin_route(state, word) ||
            (!word_has(word, '/') && !give_classful_length(word, &state->route.destination)))
            return false;
        state->route.inactive = true;
    }
    struct word status = {line, at};
    state->route.inactive &= !word_has(status, '*') && !word_has(status, '>');
    state->route.next_hops += word_has(status, '>') || word_has(status, '=');
    return true;
}

const struct text_format format_bgp = {"show ip bgp", bgp_recognize, bgp_read_line};

static bool bird_recognize(const char *line)
{
    static const char *const kinds[] = {"unicast", "blackhole", "unreachable", "prohibited",
                                        "via",     "dev",       "multipath",   NULL};
    const char *rest = line;
    struct word prefix = word_next(&rest);
    return matches("BIRD * ready.", line) ||
           (word_has(prefix, '/') && word_among(word_next(&rest), kinds) &&
            matches("* [[]*] *([0-9]*)*", rest));
}

/* A network's first route is the one in use. Its next hops follow, each after a tab, and its other
 * routes after spaces. */
static bool bird_read_line(struct text_state *state, const char *line)
{
    const char *rest = line;
    struct word first = word_next(&rest);
    if (first.start != line) {
        bool is_next_hop = word_is(first, "via") || word_is(first, "dev");
        state->in_best_path &= !strstr(rest, " [");
        state->route.next_hops += state->in_best_path && is_next_hop;
        state->route.has_encap |= state->in_best_path && is_next_hop && strstr(rest, " mpls ");
        return true;
    }
    if (word_is(first, "Table"))
        state->in_other_table = !matches("Table master[46]:", line);
    if (!word_resembles_address(first))
        return pass_over(line);
    if (!text_begin_route(state, first))
        return false;
    struct word kind = word_next(&rest);
    state->in_best_path = true;
    state->route.has_selector = word_is(kind, "from");
    state->route.discards =
        word_is(kind, "blackhole") || word_is(kind, "unreachable") || word_is(kind, "prohibited");
    return true;
}

const struct text_format format_bird = {"BIRD show route", bird_recognize, bird_read_line};
