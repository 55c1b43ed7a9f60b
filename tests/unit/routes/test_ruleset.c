/* What is found in a ruleset's text, and what folding makes of it. */
#include "unit.h"

#include <string.h>

#include "common/memory.h"
#include "ruleset/fold.h"
#include "ruleset/ports.h"

static void check_fold(const char *text, const char *expected)
{
    AUTO_FREE char *folded = ruleset_fold(text, &(struct folding){0});
    assert_string_equal(folded, expected ? expected : text);
}

static void real_addresses_are_folded(void **state)
{
    (void)state;
    check_fold("ip daddr 10.0.0.0/8 dnat to 192.0.2.1:80",
               "ip daddr 240.160.0.0/12 dnat to 252.0.0.32:80");
    check_fold("{ 10.0.0.0-10.0.1.0, 11.0.0.1-11.0.0.2 }",
               "{ 240.160.0.0-240.160.0.16, 240.176.0.0 }");
    check_fold("{ 10.0.0.1,\n10.0.0.2, 10.0.0.8/29 } { 10.0.0.1 }",
               "{ 240.160.0.0,\n  } { 240.160.0.0 }");
    check_fold("vmap { 2001:db8::/32: drop } [2001:db8::]:80",
               "vmap { 2001:2:0:8:6dc0::/77: drop } [2001:2:0:8:6dc0::]:80");
    check_fold("ip saddr & 255.255.0.0 == 10.1.0.0", "ip saddr & 255.255.240.0 == 240.160.16.0");
    check_fold("{ 10.0.0.0/8, 240.0.0.0/4, 241.0.0.0/8 }",
               "{ 240.160.0.0/12, 255.0.0.0/8, 241.0.0.0/8 }");
}

static void a_list_of_bogons_spares_the_testers_own_address(void **state)
{
    (void)state;
    check_fold("{ 10.0.0.0/8, 198.18.0.0/15 }", "{ 240.160.0.0/12, 252.97.40.0/21 }");
    check_fold("{ 2002::/16, 2001:2::/48 }", "{ 2001:2:0:10::/61, 2001:2:0:8:10:2::/95 }");
    check_fold("198.18.0.0/15", "252.97.32.0/19");
    check_fold("10.0.0.0/8 198.18.0.0/16", "240.160.0.0/12 252.97.32.0/20");
}

static void all_else_stays(void **state)
{
    (void)state;
    check_fold("240.0.0.0/4 2001:2::/48 0.0.0.0/0 ::/0 fe80::/10 ff02::1 ::1 10.0.0.0/33", NULL);
    check_fold("02:fd:00:00:00:01 1-1024 eth0.100 10.0.0.1x \"10.0.0.1\" # 10.0.0.1", NULL);
}

static void check_ports(const char *text, const char *expected)
{
    json_auto_t *ports = nft_ports(text);
    AUTO_FREE char *found = json_dumps(ports, JSON_COMPACT);
    for (char *quote; (quote = strchr(found, '"'));)
        *quote = '\'';
    assert_string_equal(found, expected);
}

static void ports_are_found_with_their_uses(void **state)
{
    (void)state;
    check_ports("iifname != \"a\" oif b iif lo meta oif 3 # iif c", "{'a':9,'b':6}");
    check_ports("define A = a\ndefine B = { $A,\n\"b*\" }\ndefine A2 = x\niifname $B",
                "{'a':1,'b*':1}");
    check_ports("oifname vmap { a: jump x, \"b\" : drop }", "{'a':2,'b':2}");
    check_ports("ip saddr . iifname . tcp dport { 1.1.1.1 . \"a\" . ssh }", "{'a':1}");
    check_ports("set s { typeof iifname\n elements = { a } }\n iifname @s", "{'a':1}");
    check_ports("hook ingress device a priority 0; devices = { b, c }; fwd to d",
                "{'a':4,'b':4,'c':4,'d':4}");
    check_ports("fib saddr . iif oif missing drop; define A = $A; iif $A", "{}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_addresses_are_folded),
        cmocka_unit_test(a_list_of_bogons_spares_the_testers_own_address),
        cmocka_unit_test(all_else_stays),
        cmocka_unit_test(ports_are_found_with_their_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
