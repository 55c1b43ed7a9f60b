#include "ports.h"

#include <ctype.h>
#include <string.h>

#include "common/memory.h"
#include "token.h"

enum { DEFINE_DEPTH_MAX = 8 };

struct finder {
    const char *text;
    json_t *ports;
    json_t *values;   /* the offset in `text` of the value of each $variable and @set */
    json_t *followed; /* each of those with each use, since it adds nothing a second time */
};

static void add_name(struct finder *finder, struct token token, int use)
{
    AUTO_FREE char *name = token_text(token);
    size_t size = strlen(name);
    if (size && name[size - 1] == '+') /* iptables' wildcard */
        name[size - 1] = '*';
    if (size && strcmp(name, "lo") != 0 && name[strspn(name, "0123456789")])
        json_object_set_new(finder->ports, name,
                            json_integer(json_get_count(finder->ports, name) | use));
}

static void add_value(struct finder *finder, struct token value, int use, bool only_quoted,
                      int depth);

static void follow(struct finder *finder, struct token reference, int use, bool only_quoted,
                   int depth)
{
    AUTO_FREE char *name = token_text(reference);
    name[strcspn(name, ":")] = '\0';
    AUTO_FREE char *visit = format_text("%d %s", use, name);
    const json_t *offset = json_object_get(finder->values, name);
    if (!offset || json_object_get(finder->followed, visit) || depth == DEFINE_DEPTH_MAX)
        return;
    json_object_set_new(finder->followed, visit, json_true());
    add_value(finder, token_at(finder->text + json_integer_value(offset)), use, only_quoted,
              depth + 1);
}

/* In a list, a port is an element's first word. In a concatenation, only quotes tell it. */
static void add_value(struct finder *finder, struct token value, int use, bool only_quoted,
                      int depth)
{
    if (*value.start == '$' || *value.start == '@') {
        follow(finder, value, use, only_quoted, depth);
    } else if (token_is_string(value) || (isalpha((unsigned char)*value.start) && !only_quoted)) {
        if (!token_is_string(value))
            value.size =
                strcspn(value.start, ":") < value.size ? strcspn(value.start, ":") : value.size;
        add_name(finder, value, use);
    } else if (*value.start == '{' && depth < DEFINE_DEPTH_MAX) {
        const char *end = token_closing(value).start;
        bool is_key = true;
        for (struct token token = token_after(value); token.start < end;
             token = token_after(token)) {
            if (is_key && !token_is(token, "\n {"))
                add_value(finder, token, use, only_quoted, depth + 1);
            if (!token_is(token, "\n {"))
                is_key = token_is(token, ",") || (only_quoted && token_is(token, "."));
        }
    }
}

static void note_value(struct finder *finder, char sigil, struct token name, struct token value)
{
    AUTO_FREE char *key = format_text("%c%.*s", sigil, TOKEN_SHOWN(name));
    json_object_set_new(finder->values, key, json_integer(value.start - finder->text));
}

static void find_values(struct finder *finder)
{
    struct token set = {"", 0};
    for (struct token token = token_at(finder->text); token.size; token = token_after(token)) {
        struct token next = token_after(token), third = token_after(next);
        if (token_is(token, "define redefine") && token_is(third, "="))
            note_value(finder, '$', next, token_after(third));
        else if (token_is(token, "set map") && token_is(third, "{"))
            set = next;
        else if (token_is(token, "elements") && token_is(next, "="))
            note_value(finder, '@', set, third);
    }
}

static bool is_followed_by_egress(struct token token)
{
    while (!token_ends_statement(token) && !token_is(token, "iif iifname oif oifname"))
        token = token_after(token_closing(token));
    return token_is(token, "oif oifname");
}

/* `key` is such as "iifname", and `before` what precedes it. Returns the last token that it used.
 */
static struct token add_match(struct finder *finder, struct token before, struct token key)
{
    int use = (*key.start == 'i'   ? PORT_AS_INGRESS
               : *key.start == 'o' ? PORT_AS_EGRESS
                                   : 0) |
              (token_is(key, "iifname oifname") ? 0 : PORT_MUST_EXIST);
    struct token value = token_after(key);
    use |= *key.start == 'i' && is_followed_by_egress(value) ? PORT_AS_SOURCE : 0;
    bool is_concatenated = token_is(before, ".") || token_is(value, ".");
    while (is_concatenated && !token_ends_statement(value) && !token_is_string(value) &&
           !strchr("{$@", *value.start))
        value = token_after(value);
    while (token_is(value, "= ! eq ne vmap map"))
        value = token_after(value);
    add_value(finder, value, use, is_concatenated, 0);
    return value;
}

static void find_nft_ports(struct finder *finder)
{
    find_values(finder);
    struct token before = {"", 0};
    for (struct token token = token_at(finder->text); token.size; token = token_after(token)) {
        if (token_is(token, "fib")) /* its iif and oif are inputs and results of a lookup */
            for (token = token_after(token); token_is(token, "saddr daddr mark iif oif oifname .");)
                token = token_after(token);
        else if (token_is(token, "iif oif iifname oifname device devices") &&
                 !token_is(before, "typeof set"))
            token = add_match(finder, before, token);
        else if (token_is(token, "to") && token_is(before, "fwd dup"))
            add_value(finder, token_after(token), PORT_MUST_EXIST, false, 0);
        else if (token_is(token, "typeof"))
            while (!token_ends_statement(token))
                token = token_after(token);
        before = token;
    }
}

json_t *nft_ports(const char *text)
{
    json_auto_t *values = json_object(), *followed = json_object();
    struct finder finder = {text, json_object(), values, followed};
    find_nft_ports(&finder);
    return finder.ports;
}

json_t *iptables_ports(const char *text)
{
    struct finder finder = {.ports = json_object()};
    for (struct token token = token_at(text); token.size; token = token_after(token))
        if (token_is(token, "-i --in-interface"))
            add_name(&finder, token_after(token), PORT_AS_INGRESS);
        else if (token_is(token, "-o --out-interface"))
            add_name(&finder, token_after(token), PORT_AS_EGRESS);
    return finder.ports;
}
