/* Waits, with a deadline, for what the kernel or a NIC does in its own time. */
#pragma once

#include "common/clock.h"
#include "common/stop.h"

/* At the deadline, the failure is that of the last attempt. */
static inline bool keep_trying(bool (*attempt)(const void *context), const void *context,
                               int64_t timeout_ns)
{
    for (int64_t end_ns = now_ns() + timeout_ns; !attempt(context);)
        if (now_ns() >= end_ns || !pause_for(20 * MILLISECOND_NS))
            return false;
    return true;
}
