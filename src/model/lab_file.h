/* What a lab file says: a tester, and the DUT that it is cabled to. */
#pragma once

#include "cell.h"

/* A machine on either end of the cables. Absent text and lists are NULL. */
struct site {
    const char *ssh, *ssh_config; /* with no `ssh`, it is this machine */
    bool sudo;
    json_t *ports; /* those on the DUT's ingress and egress link, as are the next two */
    json_t *ipv4, *ipv6;
    struct core_wish cores; /* none if the file lists none */
};

/* A command is a list of words. */
struct lab_file {
    const char *path;
    bool isolated;
    double link_bps;  /* 0 leaves it to the tester's ports */
    json_t *defaults; /* keys, with one string each */

    struct site tester;
    const char *program; /* fwdlab-gen on a remote tester */
    const char *devargs; /* for DPDK's driver of the tester's two ports */
    json_t *loop;        /* two spare ports of the tester, cabled to each other */
    int64_t latency_ns;  /* the tester's own, as measured earlier; or 0 */

    bool has_dut, managed;
    struct site dut;
    json_t *macs;
    json_t *setup, *teardown; /* lists of commands */
    bool own_namespace, may_reboot;
    int64_t boot_timeout_ns;
    json_t *power_cycle;

    json_t *owner; /* holds all the text and lists above */
};

/* The address that the file gives a host, if it gives one. */
bool lab_file_address(const struct lab_file *file, int family, enum side side, enum host host,
                      struct prefix *address);

/* A PCI address, and not an interface's name. */
bool port_is_pci(const char *name);

static inline const char *list_text(const json_t *list, size_t index)
{
    return json_string_value(json_array_get(list, index));
}
