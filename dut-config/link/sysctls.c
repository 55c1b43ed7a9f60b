#include "sysctls.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/sysctl.h"
#include "common/text.h"
#include "modprobe.h"
#include "namespace.h"
#include "sysctl_scope.h"

static json_t *all_names; /* nftw() passes no context */
static json_t *originals; /* [[name, value], ...], in the order of the changes */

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

/* In a guest, a setting of the whole host may be hidden or read-only in the router's namespace.
 * Returns whether this thread has gone home, where it is not. */
static bool go_where_it_is(const char *name)
{
    AUTO_FREE char *path = sysctl_path(name);
    struct stat status;
    if (namespace_dut() != DUT_NETNS && strstr(name, "nf_conntrack") && stat(path, &status) < 0)
        modprobe((const char *[]){MODPROBE, "-q", "nf_conntrack", NULL});
    return (stat(path, &status) < 0 || !(status.st_mode & S_IWUSR)) && namespace_enter_home();
}

static void keep_original(const char *name, const char *path)
{
    AUTO_FREE char *text = namespace_home() >= 0 ? file_read_text("%s", path) : NULL;
    if (text && !originals)
        originals = json_array();
    if (text)
        json_array_append_new(originals, json_pack("[s, o]", name, json_text(text)));
}

static bool write_here(const char *name, const char *value)
{
    AUTO_FREE char *path = sysctl_path(name);
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return refuse_unknown(name);
    if (!(status.st_mode & S_IWUSR))
        return fail_unsupported("sysctl %s is read-only on the DUT", name);
    keep_original(name, path);
    return file_write_text(value, "%s", path) ||
           fail("the DUT refused sysctl %s=%s: %s", name, value, strerror(errno));
}

static bool write_setting(const char *name, const char *value)
{
    bool gone = go_where_it_is(name), written = write_here(name, value);
    if (gone)
        namespace_leave_home();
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
    AUTO_FREE char *path = sysctl_path(name);
    bool gone = go_where_it_is(name);
    AUTO_FREE char *text = file_read_text("%s", path);
    if (gone)
        namespace_leave_home();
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
            if (resets_others(name) == first && !write_setting(name, json_string_value(value)))
                return NULL;
    json_object_foreach(optional, name, value) {
        AUTO_FREE char *path = sysctl_path(name);
        if (namespace_is_shared()) /* its namespace will stay */
            keep_original(name, path);
        file_write_text(json_string_value(value), "%s", path);
    }
    json_auto_t *found = json_object();
    json_object_foreach(settings, name, value)
        if (!read_back(name, json_string_value(value), found))
            return NULL;
    return json_incref(found);
}

bool sysctl_restore(void)
{
    json_auto_t *changes = originals, *found = json_object();
    originals = NULL;
    bool restored = true;
    for (size_t left = json_array_size(changes); left; left--) {
        const char *name, *value;
        restored &= unpack(json_array_get(changes, left - 1), "[s, s]", &name, &value) &&
                    write_setting(name, *value ? value : "\n") && read_back(name, value, found);
    }
    return restored;
}
