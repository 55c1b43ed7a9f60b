/* Loads the few modules that the kernel does not ask for itself. */
#pragma once

#define MODPROBE "/sbin/modprobe"

/* A module that is missing shows later, as what it would have provided. */
void modprobe(const char *const *argv);
