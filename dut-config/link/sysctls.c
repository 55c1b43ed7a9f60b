#include "sysctls.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/journal.h"
#include "common/memory.h"
#include "common/sysctl.h"
#include "common/text.h"
#include "modprobe.h"
#include "names.h"
#include "namespace.h"
#include "sysctl_scope.h"

static json_t *all_names; /* nftw() passes no context */

static int collect_name(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    if (type == FTW_F) {
        AUTO_FREE char *name = sysctl_name(path);
        json_array_append_new(all_names, json_text(name));
    }
    return 0;
}

static bool refuse_unknown(const char *name)
{
    json_auto_t *names = all_names = json_array();
    nftw("/proc/sys", collect_name, 16, FTW_PHYS);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < json_array_size(names); i++)
        suggestion_offer(&suggestion, json_string_value(json_array_get(names, i)));
    (void)fail_as(FAILURE_NO_SUCH_NAME, "the DUT has no sysctl %s", name);
    suggestion_append(&suggestion);
    return false;
}

/* "in" and "out" stand for the ports, and "in-100" for a VLAN, whatever they are called. */
static char *router_path(const char *name)
{
    AUTO_FREE char *path = sysctl_path(name);
    if (fnmatch("*/@(conf|neigh)/@(in|out)?(-+([-0-9]))/+([!/])", path, FNM_EXTMATCH) != 0)
        return format_text("%s", path);
    char *last = strrchr(path, '/'), own[IF_NAMESIZE];
    *last = '\0';
    char *port = strrchr(path, '/');
    *port = '\0';
    return format_text("%s/%s/%s", path, link_own_name(port + 1, own), last + 1);
}

/* A setting of the whole host may be hidden or read-only in the router's namespace. This thread
 * then goes home, where it is not. */
static void go_where_it_is(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 || !(status.st_mode & S_IWUSR))
        namespace_enter_home();
}

static bool write_here(const char *name, const char *path, const char *value)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return refuse_unknown(name);
    if (!(status.st_mode & S_IWUSR))
        return fail_unsupported("sysctl %s is read-only on the DUT", name);
    return file_write_text(value, "%s", path) ||
           fail("the DUT refused sysctl %s=%s: %s", name, value, strerror(errno));
}

static char *read_at_home(const char *path)
{
    namespace_enter_home();
    char *text = namespace_home() >= 0 ? file_read_text("%s", path) : NULL;
    namespace_enter_router();
    return text;
}

/* Which settings belong to a namespace depends on the kernel, so the journal gets each that is seen
 * to change at home. One that is `optional` is set in the router's namespace or not at all. */
static bool write_setting(const char *name, const char *value, bool optional)
{
    AUTO_FREE char *path = router_path(name);
    struct stat status;
    if (namespace_dut() != DUT_NETNS && strstr(name, "nf_conntrack") && stat(path, &status) < 0)
        modprobe((const char *[]){MODPROBE, "-q", "nf_conntrack", NULL});
    AUTO_FREE char *before = read_at_home(path);
    if (before && !journal_record("writes", json_pack("{s:o}", path, json_text(before))))
        return false;
    if (optional)
        file_write_text(value, "%s", path);
    else
        go_where_it_is(path);
    bool written = optional || write_here(name, path, value);
    namespace_enter_router();
    AUTO_FREE char *after = before ? read_at_home(path) : NULL;
    if (after && strcmp(before, after) == 0)
        journal_drop_last();
    return written;
}

/* Word by word, since the kernel puts tabs between them; numbers may be in any base. */
static bool same_value(const char *left, const char *right)
{
    for (;;) {
        left += strspn(left, " \t");
        right += strspn(right, " \t");
        size_t left_bytes = strcspn(left, " \t"), right_bytes = strcspn(right, " \t");
        if (!left_bytes || !right_bytes)
            return left_bytes == right_bytes;
        char *left_end, *right_end;
        bool same_number = strtoull(left, &left_end, 0) == strtoull(right, &right_end, 0) &&
                           left_end == left + left_bytes && right_end == right + right_bytes;
        if (!same_number && (left_bytes != right_bytes || memcmp(left, right, left_bytes) != 0))
            return false;
        left += left_bytes;
        right += right_bytes;
    }
}

static bool read_back(const char *name, const char *value, json_t *found)
{
    AUTO_FREE char *path = router_path(name);
    go_where_it_is(path);
    AUTO_FREE char *text = file_read_text("%s", path);
    namespace_enter_router();
    if (!text)
        return false;
    json_object_set_new(found, name, json_text(text));
    return same_value(text, value) ||
           fail("sysctl %s was set to '%s' but reads back as '%s'", name, value, text);
}

/* Turning forwarding on or off resets other settings, so those switches go first. */
static bool resets_others(const char *name)
{
    return strcmp(name, "net.ipv4.ip_forward") == 0 || strstr(name, ".all.forwarding");
}

/* "settings" maps names to strings. Those in "optional" are left out where the kernel lacks them.
 */
json_t *op_sysctl(const struct message *request)
{
    json_t *settings, *optional = NULL, *value;
    const char *name;
    if (!unpack(request->body, "{s:o, s?o}", "settings", &settings, "optional", &optional) ||
        !sysctl_confine(settings) || !sysctl_confine(optional))
        return NULL;
    for (int first = 1; first >= 0; first--)
        json_object_foreach(settings, name, value)
            if (resets_others(name) == first &&
                !write_setting(name, json_string_value(value), false))
                return NULL;
    json_object_foreach(optional, name, value)
        if (!write_setting(name, json_string_value(value), true))
            return NULL;
    json_auto_t *found = json_object();
    json_object_foreach(settings, name, value)
        if (!read_back(name, json_string_value(value), found))
            return NULL;
    return json_incref(found);
}
