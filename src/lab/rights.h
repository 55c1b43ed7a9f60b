/* The Linux capabilities that a lab's agents need. Root in a container has only some. */
#pragma once

#include "model/cell.h"

enum right {
    RIGHT_NAMESPACES = 1, /* making and configuring them, and loading BPF */
    RIGHT_AF_XDP = 2,
    RIGHT_PROFILE = 4,
    RIGHT_PINNING = 8, /* where the router's place on its core is more than a matter of noise */
};

/* 0 for a cell that takes no root on this machine. */
enum right rights_needed(const struct cell *cell);

/* Fails, naming every capability that the launcher lacks for these. */
bool rights_check(enum right needed);

/* Whether agents may raise their priority and move a kernel thread. If not, it says so, once. */
bool rights_allow_pinning(void);
