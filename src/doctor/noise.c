/* What changes a CPU's speed during a measurement, or takes the CPU away. */
#include <stdlib.h>

#include "checks.h"
#include "common/cpu_times.h"
#include "common/memory.h"

#define STEAL_SHARE_MAX 0.001

static cpu_set_t cores_in_use(const struct inventory *inventory)
{
    return CPU_COUNT(&inventory->cores)
               ? inventory->cores
               : cpu_list_parse(reading(inventory->readings, CPU_FOLDER "online"));
}

void check_governor(const struct inventory *inventory, const struct check_output *output)
{
    cpu_set_t cores = cores_in_use(inventory), scaling = cpu_list_parse(NULL);
    const char *name = NULL;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        const char *governor =
            reading(inventory->readings, CPU_FOLDER "cpu%d/cpufreq/scaling_governor", cpu);
        if (governor && CPU_ISSET(cpu, &cores) && strcmp(governor, "performance") != 0) {
            CPU_SET(cpu, &scaling);
            name = governor;
        }
    }
    AUTO_FREE char *list = cpu_list_format(&scaling);
    if (name)
        finding_add(output, HEALTH_NOISE,
                    "echo performance | sudo tee " CPU_FOLDER "cpu*/cpufreq/scaling_governor",
                    "%s lets the clock follow the load on CPUs %s", name, list);
    else if (readings_find(inventory->readings, "*/scaling_governor", NULL))
        finding_add(output, HEALTH_OK, NULL, "performance");
    else
        finding_add(output, HEALTH_UNKNOWN, NULL, "the firmware or a hypervisor sets the clock");
}

void check_boost(const struct inventory *inventory, const struct check_output *output)
{
    static const struct {
        const char *path, *off;
    } switches[] = {{CPU_FOLDER "intel_pstate/no_turbo", "1"}, {CPU_FOLDER "cpufreq/boost", "0"}};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (!reading(inventory->readings, "%s", switches[i].path))
            continue;
        AUTO_FREE char *fix =
            format_text("echo %s | sudo tee %s", switches[i].off, switches[i].path);
        if (reading_is(inventory->readings, switches[i].path, switches[i].off))
            finding_add(output, HEALTH_OK, NULL, "off");
        else
            finding_add(output, HEALTH_NOISE, fix,
                        "on, so the clock follows heat and the other cores' load");
        return;
    }
    finding_add(output, HEALTH_UNKNOWN, NULL,
                "the kernel has no switch for it; look in the firmware or on the host");
}

void check_irqbalance(const struct inventory *inventory, const struct check_output *output)
{
    if (readings_find(inventory->readings, "/proc/*/comm", "irqbalance"))
        finding_add(output, HEALTH_NOISE, "sudo systemctl stop irqbalance",
                    "it is running, and moves interrupts between cores");
    else if (reading(inventory->readings, "/proc/1/comm"))
        finding_add(output, HEALTH_OK, NULL, "not running");
    else
        finding_add(output, HEALTH_UNKNOWN, "sudo pgrep irqbalance",
                    "other users' processes are hidden");
}

/* The listed cores, or else the last two, if that leaves any for the rest of the machine. */
static cpu_set_t cores_to_isolate(const struct inventory *inventory)
{
    cpu_set_t online = cpu_list_parse(reading(inventory->readings, CPU_FOLDER "online"));
    cpu_set_t chosen = inventory->cores;
    for (int cpu = CPU_SETSIZE - 1;
         cpu >= 0 && !CPU_COUNT(&inventory->cores) && CPU_COUNT(&chosen) < 2; cpu--)
        if (CPU_ISSET(cpu, &online))
            CPU_SET(cpu, &chosen);
    return CPU_COUNT(&chosen) < CPU_COUNT(&online) ? chosen : cpu_list_parse(NULL);
}

void check_isolation(const struct inventory *inventory, const struct check_output *output)
{
    const char *list = reading(inventory->readings, CPU_FOLDER "isolated");
    cpu_set_t isolated = cpu_list_parse(list), wanted = cores_to_isolate(inventory), both;
    CPU_AND(&both, &isolated, &inventory->cores);
    AUTO_FREE char *cores = cpu_list_format(&wanted);
    AUTO_FREE char *arguments = format_text("isolcpus=%s nohz_full=%s", cores, cores);
    AUTO_FREE char *fix = fix_by_boot_arguments("isolation", arguments);
    if (CPU_COUNT(&isolated) && CPU_EQUAL(&both, &inventory->cores))
        finding_add(output, HEALTH_OK, NULL, "CPUs %s are isolated", list);
    else if (*cores)
        finding_add(output, HEALTH_NOISE, fix, "other tasks may run on CPUs %s", cores);
    else
        finding_add(output, HEALTH_NOISE,
                    "ps -eo pcpu,pid,comm --sort=-pcpu | head # and stop what is busy",
                    "no CPU is left over for other tasks, so they will interrupt");
}

void check_siblings(const struct inventory *inventory, const struct check_output *output)
{
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        cpu_set_t shared = cpu_list_parse(
            reading(inventory->readings, CPU_FOLDER "cpu%d/topology/thread_siblings_list", cpu));
        CPU_AND(&shared, &shared, &inventory->cores);
        if (CPU_COUNT(&shared) < 2)
            continue;
        AUTO_FREE char *list = cpu_list_format(&shared);
        finding_add(output, HEALTH_NOISE,
                    "lscpu --extended=cpu,core,node # and list one CPU of each core",
                    "CPUs %s are threads of one physical core", list);
        return;
    }
}

void check_steal(const struct inventory *inventory, const struct check_output *output)
{
    struct cpu_times times;
    cpu_times_find(reading(inventory->readings, "/proc/stat"), ALL_CPUS, &times);
    double total = (double)times.total_ns, stolen = (double)times.steal_ns;
    if (stolen > STEAL_SHARE_MAX * total)
        finding_add(output, HEALTH_NOISE,
                    "virsh vcpupin GUEST VCPU CPU # on the host, for a CPU that nothing else uses",
                    "a hypervisor has taken %.1f%% of the CPUs' time since the boot",
                    100 * stolen / total);
    else
        finding_add(output, HEALTH_OK, NULL,
                    "no more than %g%% of the CPUs' time has gone to a hypervisor",
                    100 * STEAL_SHARE_MAX);
}
