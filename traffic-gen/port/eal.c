#include "eal.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_launch.h>

#include "common/clock.h"
#include "common/cpu.h"
#include "common/memory.h"
#include "common/stop.h"
#include "eal_init.h"

#define CALIBRATION_NS (20 * MILLISECOND_NS)
#define PLAIN_MEGABYTES 512 /* for each core, without huge pages; untouched until used */

struct instant {
    uint64_t ticks;
    int64_t ns;
};

static struct instant started;
static bool running;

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

static json_t *lcores_option(const json_t *cpus)
{
    json_t *option = json_string("--lcores=");
    for (size_t i = 0; i < json_array_size(cpus); i++) {
        json_auto_t *before = option;
        option = json_sprintf("%s%s%zu@%d", json_string_value(before), i ? "," : "", i,
                              (int)json_integer_value(json_array_get(cpus, i)));
    }
    return option;
}

/* All of it is mapped at once, and for good. */
static json_t *memory_option(const size_t megabytes[RTE_MAX_NUMA_NODES])
{
    json_t *option = json_string("--socket-mem=");
    for (size_t node = 0; node < RTE_MAX_NUMA_NODES; node++) {
        json_auto_t *before = option;
        option =
            json_sprintf("%s%s%zu", json_string_value(before), node ? "," : "", megabytes[node]);
    }
    return option;
}

static json_t *arguments_for(const struct eal_needs *needs)
{
    json_t *words = json_pack("[s, o, s, s]", "fwdlab-gen", lcores_option(needs->cpus),
                              "--no-telemetry", "--log-level=error");
    size_t devices = json_array_size(needs->pci_addresses);
    json_auto_t *memory =
        devices ? json_pack("[s, o]", "--in-memory", memory_option(needs->megabytes))
                : json_pack("[s, s, s, s, o]", "--no-pci", "--no-huge", "--no-shconf", "-m",
                            json_sprintf("%zu", PLAIN_MEGABYTES * json_array_size(needs->cpus)));
    json_array_extend(words, memory);
    for (size_t i = 0; i < devices; i++) {
        const char *address = json_string_value(json_array_get(needs->pci_addresses, i));
        const char *devargs = json_string_value(json_object_get(needs->devargs, address));
        json_array_append_new(
            words, json_sprintf("--allow=%s%s%s", address, devargs ? "," : "", devargs ?: ""));
    }
    return words;
}

static int favor_this_core(void *unused)
{
    (void)unused;
    cpu_favor(0);
    return 0;
}

bool eal_was_started(void)
{
    return started.ns;
}

bool eal_start(const struct eal_needs *needs)
{
    started = read_clocks();
    setenv("LIBXDP_SKIP_DISPATCHER", "1", true); /* the port is ours alone */
    json_auto_t *words = arguments_for(needs);
    AUTO_FREE const char **argv = allocate(json_array_size(words) + 1, sizeof *argv);
    for (size_t i = 0; i < json_array_size(words); i++)
        argv[i] = json_string_value(json_array_get(words, i));
    const char *cores = argv[1];
    if (eal_init((int)json_array_size(words), (char **)argv,
                 json_array_size(needs->pci_addresses) ? NULL : needs->drivers) < 0)
        return fail("DPDK did not start with %s: %s", cores, rte_strerror(rte_errno));
    running = true;
    AUTO_FREE char *unused_folder = format_text("%s", rte_eal_get_runtime_dir());
    if (rmdir(unused_folder) == 0) /* DPDK makes it even when told to keep no files */
        rmdir(dirname(unused_folder));
    rte_eal_mp_remote_launch(favor_this_core, NULL, CALL_MAIN);
    rte_eal_mp_wait_lcore();
    int64_t left_ns = started.ns + CALIBRATION_NS - now_ns();
    return left_ns <= 0 || pause_for(left_ns);
}

void eal_stop(void)
{
    if (running)
        rte_eal_cleanup();
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* The AF_XDP driver of DPDK 22.11 miscounts the users of this memory, and never frees it. */
const char *__lsan_default_suppressions(void)
{
    return "leak:xsk_umem__create\n";
}
#endif
