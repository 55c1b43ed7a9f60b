/* DPDK's libraries find the two functions below before the C library's. Should a later DPDK do
 * these things in another way, it only starts slowly again. */
#include "eal_init.h"

#include <dlfcn.h>
#include <string.h>

#include <rte_eal.h>

#include "common/clock.h"

#define DPDK_CALIBRATION_NS (100 * MILLISECOND_NS)
#define OUR_CALIBRATION_NS (2 * MILLISECOND_NS)

static _Thread_local const json_t *only_drivers;

/* Each driver's file brings those that it needs, such as its bus. */
static bool is_unused_driver(const char *path)
{
    if (!strstr(path, "/librte_") || strstr(path, "/librte_mempool_ring."))
        return false;
    for (size_t i = 0; i < json_array_size(only_drivers); i++)
        if (strstr(path, json_string_value(json_array_get(only_drivers, i))))
            return false;
    return true;
}

/* DPDK loads every driver that is installed, and Debian has well over a hundred. */
void *dlopen(const char *file, int mode)
{
    void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    return next(only_drivers && file && is_unused_driver(file) ? NULL : file, mode);
}

/* Where the CPU does not state the TSC's rate, DPDK counts ticks across a sleep, whose true length
 * it measures. Nothing that we time rests on its result. */
int nanosleep(const struct timespec *requested_time, struct timespec *remaining)
{
    bool calibrates =
        only_drivers && !requested_time->tv_sec && requested_time->tv_nsec == DPDK_CALIBRATION_NS;
    int (*next)(const struct timespec *, struct timespec *) = dlsym(RTLD_NEXT, "nanosleep");
    return next(calibrates ? &(struct timespec){.tv_nsec = OUR_CALIBRATION_NS} : requested_time,
                remaining);
}

int eal_init(int argc, char **argv, const json_t *drivers)
{
    only_drivers = drivers;
    int result = rte_eal_init(argc, argv);
    only_drivers = NULL;
    return result;
}
