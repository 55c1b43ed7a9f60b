#include "pci.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/journal.h"
#include "common/link_snapshot.h"
#include "common/memory.h"
#include "common/nic_use.h"
#include "common/process.h"
#include "common/stop.h"
#include "link.h"

#define DEVICES "/sys/bus/pci/devices/"
#define DRIVERS "/sys/bus/pci/drivers/"
#define VFIO "vfio-pci"
#define NETWORK_CLASS "0x02"
#define MODPROBE_TIMEOUT_NS (30 * SECOND_NS)
#define RELEASE_TIMEOUT_NS (10 * SECOND_NS)

/* These drivers keep the NIC, and DPDK gets queues from them. */
static const char *const bifurcated[] = {"mlx4_core", "mlx5_core", "mana", NULL};
/* The kernel lets these stay in an IOMMU group that a process uses. */
static const char *const harmless[] = {"", VFIO, "pci-stub", "pcieport", NULL};

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words;
}

/* The last part of what a link of the device points to, or "". */
static char *linked_name(const char *address, const char *link)
{
    char target[PATH_MAX] = "";
    AUTO_FREE char *path = format_text(DEVICES "%s/%s", address, link);
    return format_text("%s", readlink(path, target, sizeof target - 1) < 0 ? "" : basename(target));
}

static bool attribute_starts_with(const char *address, const char *attribute, const char *start)
{
    AUTO_FREE char *text = file_read_text(DEVICES "%s/%s", address, attribute);
    return text && strncmp(text, start, strlen(start)) == 0;
}

static int read_number(const char *address, const char *attribute, int otherwise)
{
    AUTO_FREE char *text = file_read_text(DEVICES "%s/%s", address, attribute);
    return text ? atoi(text) : otherwise;
}

static bool exists(const char *address)
{
    return attribute_starts_with(address, "class", "");
}

bool pci_find(const char *text, char address[PCI_ADDRESS_BYTES])
{
    unsigned domain, bus, slot, function;
    int end = 0;
    AUTO_FREE char *whole =
        format_text("%s%s", strchr(text, ':') == strrchr(text, ':') ? "0:" : "", text);
    if (sscanf(whole, "%8x:%2x:%2x.%1x%n", &domain, &bus, &slot, &function, &end) != 4 ||
        whole[end])
        return fail("it is not a PCI address, such as 0000:03:00.0");
    snprintf(address, PCI_ADDRESS_BYTES, "%04x:%02x:%02x.%x", domain, bus, slot, function);
    return exists(address) || fail("there is no such device; 'fwdlab doctor' lists the NICs");
}

int pci_numa_node(const char *address)
{
    return read_number(address, "numa_node", -1);
}

/* A virtio NIC has them one level down. */
static void find_interfaces(const char *address, glob_t *found)
{
    AUTO_FREE char *pattern = format_text(DEVICES "%s/{,virtio*/}net/*", address);
    glob(pattern, GLOB_BRACE, NULL, found);
}

static bool check_interfaces(const char *address, const char *driver)
{
    AUTO(globfree) glob_t found = {0};
    find_interfaces(address, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!nic_check_unused(basename(found.gl_pathv[i])) ||
            !link_check(basename(found.gl_pathv[i])))
            return false;
    return found.gl_pathc || is_among(driver, harmless) ||
           fail("its driver is %s, but it has no interface in this network namespace, so something "
                "else may be using it",
                driver);
}

/* Only one process can have a group open. */
static bool is_released(const void *address)
{
    AUTO_FREE char *group = linked_name(address, "iommu_group");
    AUTO_FREE char *path = format_text("/dev/vfio/%s", group);
    AUTO_CLOSE int file = open(path, O_RDWR | O_CLOEXEC);
    return file >= 0 || errno != EBUSY ||
           fail("another program is using it; 'fuser -v %s' names that", path);
}

static bool is_taken(const char *address, const json_t *taken)
{
    for (size_t i = 0; i < json_array_size(taken); i++)
        if (strcmp(address, json_string_value(json_array_get(taken, i))) == 0)
            return true;
    return false;
}

static bool check_group(const char *address, const json_t *taken)
{
    AUTO_FREE char *pattern = format_text(DEVICES "%s/iommu_group/devices/*", address);
    AUTO(globfree) glob_t members = {0};
    glob(pattern, 0, NULL, &members);
    for (size_t i = 0; i < members.gl_pathc; i++) {
        const char *other = basename(members.gl_pathv[i]);
        AUTO_FREE char *driver = linked_name(other, "driver");
        if (!is_taken(other, taken) && !is_among(driver, harmless))
            return fail(
                "it shares its IOMMU group with %s, which %s drives; move the NIC to another "
                "slot, or give the port as an interface",
                other, driver);
    }
    AUTO_FREE char *unsafe =
        file_read_text("/sys/module/vfio/parameters/enable_unsafe_noiommu_mode");
    return members.gl_pathc || (unsafe && *unsafe == 'Y') ||
           fail("it is behind no IOMMU; 'fwdlab doctor' says how to turn that on");
}

bool pci_check(const char *address, const json_t *taken)
{
    AUTO_FREE char *driver = linked_name(address, "driver");
    if (!attribute_starts_with(address, "class", NETWORK_CLASS))
        return fail("it is not a network controller");
    if (!check_interfaces(address, driver))
        return false;
    if (is_among(driver, bifurcated))
        return true;
    if (read_number(address, "sriov_numvfs", 0))
        return fail("it has virtual functions, which would go with its driver");
    return check_group(address, taken) && is_released(address);
}

static bool load_vfio(void)
{
    if (access(DRIVERS VFIO, F_OK) == 0)
        return true;
    AUTO_FREE char *printed = process_run((const char *[]){"/sbin/modprobe", VFIO, NULL},
                                          (struct attachment){0}, MODPROBE_TIMEOUT_NS);
    return printed || fail_context("cannot load " VFIO);
}

/* `driver` and `override` may be "", for none. */
static bool rebind(const char *address, const char *driver, const char *override)
{
    AUTO_FREE char *current = linked_name(address, "driver");
    AUTO_FREE char *line = format_text("%s\n", override);
    bool stays = strcmp(current, driver) == 0;
    return file_write_text(line, DEVICES "%s/driver_override", address) &&
           (stays || !*current || file_write_text(address, DRIVERS "%s/unbind", current)) &&
           (stays || !*driver || file_write_text(address, DRIVERS "%s/bind", driver));
}

bool pci_take(const char *address)
{
    AUTO_FREE char *driver = linked_name(address, "driver");
    AUTO(globfree) glob_t found = {0};
    find_interfaces(address, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!journal_record("link", link_snapshot(basename(found.gl_pathv[i]))))
            return false;
    if (is_among(driver, bifurcated) || strcmp(driver, VFIO) == 0)
        return true;
    AUTO_FREE char *override = file_read_text(DEVICES "%s/driver_override", address);
    return override && load_vfio() &&
           journal_record("driver",
                          json_pack("{s:s, s:s, s:s}", "address", address, "driver", driver,
                                    "override", strcmp(override, "(null)") ? override : "")) &&
           rebind(address, VFIO, VFIO);
}

/* Unbinding a device that a process has open would wait for ever. */
bool pci_restore_driver(const json_t *state)
{
    const char *address, *driver, *override;
    if (!unpack(state, "{s:s, s:s, s:s}", "address", &address, "driver", &driver, "override",
                &override))
        return false;
    return !exists(address) ||
           (keep_trying(is_released, address, RELEASE_TIMEOUT_NS) &&
            rebind(address, driver, override)) ||
           fail_context("%s", address);
}
