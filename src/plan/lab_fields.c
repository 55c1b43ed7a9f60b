#include "lab_fields.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <net/if.h>
#include <netinet/ether.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "values.h"

static bool as_flag(json_t *value, void *member)
{
    *(bool *)member = json_is_true(value);
    return json_is_boolean(value) || fail("it must be true or false");
}

static bool as_text(json_t *value, void *member)
{
    *(const char **)member = json_string_value(value);
    return json_string_length(value) || fail("it must be text in quotes");
}

/* ssh puts the name into the ProxyCommand of its configuration, which a shell then reads. */
static bool as_destination(json_t *value, void *member)
{
    if (!as_text(value, member))
        return false;
    const char *text = json_string_value(value);
    return (*text != '-' && fnmatch("*[!]A-Za-z0-9_.@:/%[-]*", text, 0) != 0) ||
           fail("'%s' is not a destination such as root@router", text);
}

static bool as_devargs(json_t *value, void *member)
{
    if (!as_text(value, member))
        return false;
    const char *text = json_string_value(value);
    return (fnmatch("[a-z]*=?*", text, 0) == 0 &&
            fnmatch("*[!]A-Za-z0-9_.,:=[-]*", text, 0) != 0) ||
           fail("'%s' is not a list of device arguments such as \"txqs_min_inline=64,mprq_en=1\"",
                text);
}

static bool as_cores(json_t *value, void *member)
{
    if (!json_is_string(value))
        return fail("it must be a list of CPUs in quotes, such as \"2-5,8\"");
    const char *text = json_string_value(value);
    AUTO_FREE char *list = format_text("%s%s", strchr(text, ':') ? "" : "cpus:", text);
    return parse_cores(list, member);
}

static bool as_speed(json_t *value, void *member)
{
    const char *unit = json_is_string(value) ? scan_scaled(json_string_value(value), member) : NULL;
    return (unit && strcmp(unit, "bps") == 0 && *(double *)member >= 1e3 &&
            *(double *)member <= 1e13) ||
           fail("it must be a speed such as \"10Gbps\"");
}

static bool as_duration(json_t *value, void *member)
{
    return as_text(value, &(const char *){NULL}) &&
           parse_duration(json_string_value(value), 1, member);
}

static bool is_interface(const char *name)
{
    return *name && strlen(name) < IF_NAMESIZE && *name != '.' && !strpbrk(name, "/:,= \t\n");
}

static bool is_port(const char *name)
{
    return port_is_pci(name) || is_interface(name);
}

static bool is_ipv4(const char *text)
{
    return inet_pton(AF_INET, text, &(struct in_addr){0}) == 1;
}

static bool is_ipv6(const char *text)
{
    return inet_pton(AF_INET6, text, &(struct in6_addr){0}) == 1;
}

static bool is_mac(const char *text)
{
    return strlen(text) == strlen("02:00:00:00:00:01") &&
           ether_aton_r(text, &(struct ether_addr){0});
}

static bool as_pair(json_t *value, void *member, bool (*is_right)(const char *), const char *what)
{
    *(json_t **)member = value;
    if (json_array_size(value) != SIDE_COUNT || !list_text(value, 0) || !list_text(value, 1))
        return fail("it must be a list of two, each %s in quotes", what);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!is_right(list_text(value, side)))
            return fail("'%s' is not %s", list_text(value, side), what);
    return true;
}

static bool are_distinct(const json_t *pair)
{
    return strcmp(list_text(pair, 0), list_text(pair, 1)) != 0 ||
           fail("%s is listed twice", list_text(pair, 0));
}

static bool as_ports(json_t *value, void *member)
{
    return as_pair(value, member, is_port, "a PCI address or an interface") && are_distinct(value);
}

static bool as_interfaces(json_t *value, void *member)
{
    return as_pair(value, member, is_interface, "an interface") && are_distinct(value);
}

static bool as_ipv4(json_t *value, void *member)
{
    return as_pair(value, member, is_ipv4, "an IPv4 address") && are_distinct(value);
}

static bool as_ipv6(json_t *value, void *member)
{
    return as_pair(value, member, is_ipv6, "an IPv6 address") && are_distinct(value);
}

static bool as_macs(json_t *value, void *member)
{
    return as_pair(value, member, is_mac, "a MAC address");
}

static bool as_command(json_t *value, void *member)
{
    *(json_t **)member = value;
    bool all_text = json_string_length(json_array_get(value, 0));
    for (size_t i = 0; i < json_array_size(value); i++)
        all_text &= list_text(value, i) != NULL;
    return all_text || fail("a command is a list of words in quotes, such as { \"ip\", \"link\" }");
}

static bool as_commands(json_t *value, void *member)
{
    bool right = json_is_array(value);
    for (size_t i = 0; right && i < json_array_size(value); i++)
        right = as_command(json_array_get(value, i), member);
    *(json_t **)member = value;
    return right || fail("it must be a list of commands, each a list of words in quotes, such as "
                         "{ { \"ip\", \"link\" } }");
}

#define AT(member) offsetof(struct lab_file, member)

static const struct field fields[] = {
    {"isolated", as_flag, AT(isolated), FOR_ANY},
    {"link", as_speed, AT(link_bps), FOR_ANY},
    {"tester.ssh", as_destination, AT(tester.ssh), FOR_ANY},
    {"tester.ssh_config", as_text, AT(tester.ssh_config), FOR_ANY},
    {"tester.sudo", as_flag, AT(tester.sudo), FOR_ANY},
    {"tester.program", as_text, AT(program), FOR_ANY},
    {"tester.ports", as_ports, AT(tester.ports), FOR_ANY},
    {"tester.cores", as_cores, AT(tester.cores), FOR_ANY},
    {"tester.devargs", as_devargs, AT(devargs), FOR_ANY},
    {"tester.loop", as_ports, AT(loop), FOR_ANY},
    {"tester.latency", as_duration, AT(latency_ns), FOR_ANY},
    {"tester.ipv4", as_ipv4, AT(tester.ipv4), FOR_UNMANAGED},
    {"tester.ipv6", as_ipv6, AT(tester.ipv6), FOR_UNMANAGED},
    {"dut.managed", as_flag, AT(managed), FOR_ANY},
    {"dut.ssh", as_destination, AT(dut.ssh), FOR_ANY},
    {"dut.ssh_config", as_text, AT(dut.ssh_config), FOR_ANY},
    {"dut.sudo", as_flag, AT(dut.sudo), FOR_ANY},
    {"dut.setup", as_commands, AT(setup), FOR_ANY},
    {"dut.teardown", as_commands, AT(teardown), FOR_ANY},
    {"dut.ports", as_interfaces, AT(dut.ports), FOR_MANAGED},
    {"dut.cores", as_cores, AT(dut.cores), FOR_MANAGED},
    {"dut.namespace", as_flag, AT(own_namespace), FOR_MANAGED},
    {"dut.reboot", as_flag, AT(may_reboot), FOR_MANAGED},
    {"dut.boot_timeout", as_duration, AT(boot_timeout_ns), FOR_MANAGED},
    {"dut.power_cycle", as_command, AT(power_cycle), FOR_MANAGED},
    {"dut.ipv4", as_ipv4, AT(dut.ipv4), FOR_UNMANAGED},
    {"dut.ipv6", as_ipv6, AT(dut.ipv6), FOR_UNMANAGED},
    {"dut.macs", as_macs, AT(macs), FOR_UNMANAGED},
};

const struct field *field_find(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (strcmp(name, fields[i].name) == 0)
            return &fields[i];
        suggestion_offer(&suggestion, fields[i].name);
    }
    failure_set("unknown field '%s'", name);
    suggestion_append(&suggestion);
    return NULL;
}
