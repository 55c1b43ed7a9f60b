/* The kernel's ioctls on a network interface of this thread's namespace. */
#pragma once

#include <net/ethernet.h>
#include <net/if.h>
#include <stdbool.h>

enum { INTERFACE_TEXT_BYTES = 32 };

struct interface {
    char driver[INTERFACE_TEXT_BYTES];
    char bus[INTERFACE_TEXT_BYTES]; /* such as a PCI address; "" for a virtual link */
    struct ether_addr mac;
    unsigned mtu, flags;
};

bool interface_read(const char *name, struct interface *interface);

bool interface_set_mtu(const char *name, unsigned mtu);
/* Gives the IFF_ flags in `mask` the values that they have in `flags`. */
bool interface_set_flags(const char *name, unsigned mask, unsigned flags);
/* It takes the interface down. */
bool interface_rename(const char *name, const char *new_name);

/* `command` is one of the structures of linux/ethtool.h. Failure leaves errno set, and no message.
 */
bool interface_ethtool(const char *name, void *command);
/* The same for any ioctl on an interface. It fills the name in. */
bool interface_control(const char *name, unsigned long operation, struct ifreq *request);
