/* A NIC on the PCI bus, as /sys shows it: whether it may be taken, and its way to vfio-pci and
 * back.
 */
#pragma once

#include "common/json.h"

enum { PCI_ADDRESS_BYTES = 20 };

/* "3:00.0" and the like, in the kernel's spelling. Fails unless there is such a device. */
bool pci_find(const char *text, char address[PCI_ADDRESS_BYTES]);

/* -1 where the machine does not say, or there is no such device. */
int pci_numa_node(const char *address);

/* Refuses a device that is no NIC, is in use, or cannot be given to DPDK. `taken` is an array of
 * all the addresses that are about to be taken. */
bool pci_check(const char *address, const json_t *taken);

/* Binds it to vfio-pci, unless it is bound to that or its driver shares it with DPDK. */
bool pci_take(const char *address);
bool pci_restore_driver(const json_t *state);
