#include "link_snapshot.h"

#include <glob.h>
#include <linux/ethtool.h>
#include <string.h>

#include "ethtool.h"
#include "file.h"
#include "interface.h"
#include "journal.h"
#include "mac.h"
#include "memory.h"
#include "stop.h"

/* For a driver to make its interface, and for the kernel to free what a dead process had. */
#define RESTORE_TIMEOUT_NS (10 * SECOND_NS)
enum { KEPT_FLAGS = IFF_UP | IFF_PROMISC | IFF_ALLMULTI };

static json_t *read_sysctls(const char *name)
{
    json_t *texts = json_object();
    AUTO(globfree) glob_t files = {0};
    AUTO_FREE char *pattern = format_text("/proc/sys/net/ipv[46]/{conf,neigh}/%s/*", name);
    glob(pattern, GLOB_BRACE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        /* These two are older names, in other units, whose use the kernel complains of. */
        const char *leaf = basename(files.gl_pathv[i]);
        if (strcmp(leaf, "retrans_time") == 0 || strcmp(leaf, "base_reachable_time") == 0)
            continue;
        AUTO_FREE char *text = file_read_text("%s", files.gl_pathv[i]);
        if (text)
            json_object_set_new(texts, files.gl_pathv[i], json_text(text));
    }
    return texts;
}

json_t *link_snapshot(const char *name)
{
    struct interface link;
    if (!interface_read(name, &link))
        return NULL;
    return json_pack("{s:o, s:o, s:o, s:o, s:i, s:i, s:o, s:o}", "name", json_text(name), "driver",
                     json_text(link.driver), "bus", json_text(link.bus), "mac", json_mac(&link.mac),
                     "mtu", link.mtu, "flags", link.flags & KEPT_FLAGS, "ethtool",
                     ethtool_snapshot(name), "sysctls", read_sysctls(name));
}

static const char *text_of(const json_t *snapshot, const char *member)
{
    return json_string_value(json_object_get(snapshot, member));
}

static bool matches(const json_t *snapshot, const char *member, const char *text)
{
    return !text_of(snapshot, member) || strcmp(text_of(snapshot, member), text) == 0;
}

static bool is_on_a_bus(const json_t *snapshot)
{
    const char *bus = text_of(snapshot, "bus");
    AUTO(globfree) glob_t found = {0};
    AUTO_FREE char *pattern = format_text("/sys/bus/*/devices/%s", bus ?: "");
    return bus && *bus && glob(pattern, 0, NULL, &found) == 0;
}

/* A device's only link may have another address, as a driver that is bound again can draw one. */
bool link_find(const json_t *snapshot, char name[IF_NAMESIZE])
{
    struct if_nameindex *links = if_nameindex();
    size_t candidates = 0;
    bool found = false;
    for (const struct if_nameindex *each = links; !found && each && each->if_name; each++) {
        struct interface link;
        if (!interface_read(each->if_name, &link) || !matches(snapshot, "driver", link.driver) ||
            !matches(snapshot, "bus", link.bus))
            continue;
        json_auto_t *mac = json_mac(&link.mac);
        found = matches(snapshot, "mac", json_string_value(mac));
        snprintf(name, IF_NAMESIZE, "%s", each->if_name);
        candidates++;
    }
    if (links)
        if_freenameindex(links);
    return found || (candidates == 1 && is_on_a_bus(snapshot));
}

/* The MTU sets IPv6's own, so it goes before the sysctls. */
static bool try_restore(const void *snapshot)
{
    char found[IF_NAMESIZE];
    const char *name = text_of(snapshot, "name");
    if (!link_find(snapshot, found))
        return !is_on_a_bus(snapshot) || fail("%s has no interface", text_of(snapshot, "bus"));
    if (strcmp(found, name) != 0 && !interface_rename(found, name))
        return false;
    bool restored = ethtool_restore(name, json_object_get(snapshot, "ethtool"));
    restored &= interface_set_mtu(name, (unsigned)json_get_count(snapshot, "mtu"));
    restored &= journal_undo_writes(json_object_get(snapshot, "sysctls"));
    return interface_set_flags(name, KEPT_FLAGS, (unsigned)json_get_count(snapshot, "flags")) &&
           restored;
}

bool link_restore(const json_t *snapshot)
{
    return keep_trying(try_restore, snapshot, RESTORE_TIMEOUT_NS);
}
