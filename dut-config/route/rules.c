#include "rules.h"

#include <linux/fib_rules.h>
#include <netlink/route/rule.h>

#include "common/journal.h"
#include "link/namespace.h"
#include "link/netlink.h"

enum { RULE_TABLE = 100, FIRST_RULE_PRIORITY = 1000 };

/* Returns -1 on failure. */
static int count_rules(int family)
{
    struct nl_cache *rules;
    if (!netlink_checked(rtnl_rule_alloc_cache(netlink_socket(), socket_family(family), &rules),
                         "list", "the FIB rules"))
        return -1;
    int count = nl_cache_nitems(rules);
    nl_cache_free(rules);
    return count;
}

static struct rtnl_rule *make_rule(int family, uint32_t index)
{
    struct rtnl_rule *rule = rtnl_rule_alloc();
    rtnl_rule_set_family(rule, socket_family(family));
    rtnl_rule_set_prio(rule, FIRST_RULE_PRIORITY + index);
    rtnl_rule_set_mark(rule, index + 1);
    rtnl_rule_set_action(rule, FR_ACT_TO_TBL);
    rtnl_rule_set_table(rule, RULE_TABLE);
    return rule;
}

bool rules_remove(const json_t *state)
{
    bool removed = true;
    for (uint32_t i = 0; i < json_get_count(state, "count"); i++) {
        struct rtnl_rule *rule = make_rule((int)json_get_count(state, "family"), i);
        int result = rtnl_rule_delete(netlink_socket(), rule, 0);
        rtnl_rule_put(rule);
        if (result == -NLE_OBJ_NOTFOUND || result == -NLE_AF_NOSUPPORT || result == -NLE_OPNOTSUPP)
            continue;
        removed &= netlink_checked(result, "remove", "a FIB rule");
    }
    return removed;
}

static bool add_rule(int family, uint32_t index)
{
    struct rtnl_rule *rule = make_rule(family, index);
    int result = rtnl_rule_add(netlink_socket(), rule, 0);
    rtnl_rule_put(rule);
    if (result == -NLE_AF_NOSUPPORT || result == -NLE_OPNOTSUPP)
        return fail_unsupported("the kernel has no IPv%d policy routing", family);
    return netlink_checked(result, "add", "a FIB rule");
}

/* Adds rules that match a firewall mark which no frame has, so every lookup passes them all. */
json_t *op_rules(const struct message *request)
{
    int family, count;
    if (!unpack(request->body, "{s:i, s:i}", "family", &family, "count", &count) ||
        (namespace_is_shared() && !journal_record("rules", json_incref(request->body))))
        return NULL;
    int before = count_rules(family);
    for (int i = 0; i < count; i++)
        if (!add_rule(family, (uint32_t)i))
            return NULL;
    int added = count_rules(family) - before;
    return result_of(added == count || fail("%d FIB rules were added, not %d", added, count));
}
