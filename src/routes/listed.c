#include "listed.h"

#include "common/fail.h"
#include "common/memory.h"
#include "load.h"
#include "synthetic.h"

int listed_literal_family(const char *text)
{
    size_t address = strcspn(text, "/");
    const char *length = text + address + (text[address] == '/');
    if (length[strspn(length, "0123456789")])
        return 0;
    if (strspn(text, "0123456789.") == address && memchr(text, '.', address) && *text != '.')
        return 4;
    return strspn(text, "0123456789abcdefABCDEF:") == address && strchr(text, ':') ? 6 : 0;
}

bool listed_is_file(const char *text)
{
    return !table_is_synthetic(text) && !listed_literal_family(text);
}

/* One that lies in the lab range is meant as it stands. */
static bool load_literal(const char *text, const struct table_request *table,
                         struct table *prefixes)
{
    const int family = table->family;
    AUTO_FREE char *whole = strchr(text, '/') ? format_text("%s", text)
                                              : format_text("%s/%u", text, family_bits(family));
    struct prefix prefix;
    if (!prefix_parse(whole, family, &prefix))
        return fail("'%s' is not an IPv%d address or prefix", text, family);
    prefix = prefix_make(prefix_bits(&prefix), prefix.length);
    struct space space = space_make(family, table->folded);
    if (table->folded && !prefix_contains(&space.range, &prefix))
        prefix = prefix_fold(&prefix, family);
    *prefixes = (struct table){.family = family};
    table_append(prefixes, &prefix);
    return true;
}

bool listed_load(const char *text, const struct table_request *table, struct table *prefixes)
{
    struct table_request request = *table;
    request.name = text;
    request.subset = 0;
    return listed_literal_family(text) ? load_literal(text, table, prefixes)
                                       : table_load(&request, prefixes);
}

const struct prefix *listed_first_inside(const struct table *inner, const struct table *outer)
{
    for (size_t i = 0, o = 0; i < inner->count && o < outer->count;) {
        const struct prefix *prefix = &inner->prefixes[i];
        if (prefix_contains(&outer->prefixes[o], prefix))
            return prefix;
        if (memcmp(&outer->prefixes[o], prefix, sizeof *prefix) < 0)
            o++;
        else
            i++;
    }
    return NULL;
}
