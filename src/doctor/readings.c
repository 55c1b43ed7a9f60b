#include "readings.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/memory.h"
#include "lab/site.h"

#define BEFORE_PATH "==> "
#define AFTER_PATH " <==\n"
#define TIMEOUT_NS (30 * SECOND_NS)

/* The shell is there only to expand these, on whichever machine has the files. */
static const char script[] =
    "head -n 4096 /dev/null"
    " /proc/stat /proc/meminfo /proc/[0-9]*/comm /proc/sys/kernel/numa_balancing"
    " /run/fwdlab-gen.undo.*"
    " /sys/class/iommu/*/uevent /sys/class/misc/kvm/dev /sys/class/net/*/device/numa_node"
    " /sys/class/net/*/ifindex /sys/bus/pci/devices/*/class /sys/bus/pci/devices/*/numa_node"
    " /sys/bus/pci/devices/*/uevent /sys/bus/pci/devices/*/net/*/ifindex"
    " /sys/bus/pci/devices/*/virtio*/net/*/ifindex /sys/devices/system/node/node*/cpulist"
    " /sys/class/net/*/device/uevent /sys/class/net/*/device/infiniband/*/node_type"
    " /sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages"
    " /sys/devices/system/cpu/online /sys/devices/system/cpu/isolated"
    " /sys/devices/system/cpu/cpufreq/boost /sys/devices/system/cpu/intel_pstate/no_turbo"
    " /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor"
    " /sys/devices/system/cpu/cpu*/topology/thread_siblings_list 2>/dev/null;"
    " head -n 0 /dev/null /lib/firmware/intel/ice/ddp/* /lib/firmware/updates/intel/ice/ddp/*"
    " 2>/dev/null; true";

static void add_file(json_t *readings, const char *path, const char *end)
{
    const char *text = strstr(path, AFTER_PATH);
    if (!text || text > end)
        return;
    AUTO_FREE char *name = format_text("%.*s", (int)(text - path), path);
    text += strlen(AFTER_PATH);
    while (end > text && end[-1] == '\n')
        end--;
    AUTO_FREE char *content = format_text("%.*s", end > text ? (int)(end - text) : 0, text);
    json_object_set_new(readings, name, json_text(content));
}

json_t *readings_parse(const char *printed)
{
    json_t *readings = json_object();
    for (const char *at = strstr(printed, BEFORE_PATH); at;) {
        const char *next = strstr(at, "\n" BEFORE_PATH);
        add_file(readings, at + strlen(BEFORE_PATH), next ? next : at + strlen(at));
        at = next ? next + 1 : NULL;
    }
    return readings;
}

json_t *readings_take(const struct site *site)
{
    struct site unprivileged = {.ssh = site->ssh, .ssh_config = site->ssh_config};
    json_auto_t *words = json_pack("[s, s, s]", "sh", "-c", script);
    AUTO(command_free) struct command command = site_command(&unprivileged, words);
    AUTO(printed_free) struct printed printed = {0};
    if (!process_capture((struct launch){.argv = command.argv}, (struct attachment){0}, TIMEOUT_NS,
                         &printed))
        return NULL;
    if (printed.status != 0) {
        failure_set("%s",
                    *printed.errors ? printed.errors : "the connection ended before all was read");
        return NULL;
    }
    json_auto_t *readings = readings_parse(printed.output);
    if (reading(readings, "/proc/stat"))
        return json_incref(readings);
    failure_set("it has no /proc of Linux's");
    return NULL;
}

const char *reading(const json_t *readings, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    return json_string_value(json_object_get(readings, path));
}

bool reading_is(const json_t *readings, const char *path, const char *text)
{
    const char *found = reading(readings, "%s", path);
    return found && strcmp(found, text) == 0;
}

const char *readings_find(const json_t *readings, const char *pattern, const char *text)
{
    const char *path;
    json_t *content;
    json_object_foreach((json_t *)readings, path, content)
        if (fnmatch(pattern, path, 0) == 0 &&
            (!text || strcmp(json_string_value(content), text) == 0))
            return path;
    return NULL;
}
