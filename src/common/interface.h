/* The kernel's ioctls on a network interface of this thread's namespace. Failure leaves errno set,
 * and no message. */
#pragma once

#include <stdbool.h>

struct ifreq;

/* It fills the name in. */
bool interface_ioctl(const char *name, unsigned long operation, struct ifreq *request);
/* `command` is one of the structures of linux/ethtool.h. */
bool interface_ethtool(const char *name, void *command);
