#include "eal.h"

#include <stdlib.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_launch.h>

#include "common/clock.h"
#include "common/cpu.h"
#include "common/memory.h"
#include "common/stop.h"

#define CALIBRATION_NS (20 * MILLISECOND_NS)

struct instant {
    uint64_t ticks;
    int64_t ns;
};

static struct instant started;

/* Both clocks at one moment: the tightest of a few tries, in case one is interrupted. */
static struct instant read_clocks(void)
{
    struct instant best = {0};
    uint64_t best_gap = UINT64_MAX;
    for (int i = 0; i < 8; i++) {
        uint64_t before = rte_rdtsc_precise();
        int64_t ns = now_ns();
        uint64_t gap = rte_rdtsc_precise() - before;
        if (gap < best_gap) {
            best = (struct instant){before + gap / 2, ns};
            best_gap = gap;
        }
    }
    return best;
}

double eal_ticks_per_s(void)
{
    struct instant now = read_clocks();
    return (double)(now.ticks - started.ticks) * 1e9 / (double)(now.ns - started.ns);
}

static char *lcores_option(const json_t *cpus)
{
    char *option = format_text("--lcores=");
    for (size_t i = 0; i < json_array_size(cpus); i++) {
        AUTO_FREE char *before = option;
        option = format_text("%s%s%zu@%d", before, i ? "," : "", i,
                             (int)json_integer_value(json_array_get(cpus, i)));
    }
    return option;
}

static int favor_this_core(void *unused)
{
    (void)unused;
    cpu_favor(0);
    return 0;
}

bool eal_start(const json_t *cpus)
{
    if (started.ns)
        return fail("the ports are open already");
    started = read_clocks();
    setenv("LIBXDP_SKIP_DISPATCHER", "1", true); /* the port is ours alone */
    AUTO_FREE char *cores = lcores_option(cpus);
    AUTO_FREE char *megabytes =
        format_text("%zu", 512 * json_array_size(cpus)); /* untouched until used */
    const char *argv[] = {"fwdlab-gen", cores,      "--no-huge",      "--no-shconf",      "-m",
                          megabytes,    "--no-pci", "--no-telemetry", "--log-level=error"};
    if (rte_eal_init(COUNT_OF(argv), (char **)argv) < 0)
        return fail("DPDK did not start with %s: %s", cores, rte_strerror(rte_errno));
    rte_eal_mp_remote_launch(favor_this_core, NULL, CALL_MAIN);
    rte_eal_mp_wait_lcore();
    int64_t left_ns = started.ns + CALIBRATION_NS - now_ns();
    return left_ns <= 0 || pause_for(left_ns);
}

void eal_stop(void)
{
    if (started.ns)
        rte_eal_cleanup();
}
