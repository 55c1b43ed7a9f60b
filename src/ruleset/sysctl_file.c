#include "sysctl_file.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "common/memory.h"

enum { SETTINGS_MAX = 10000 };

static char *trim(char *text)
{
    size_t size = strlen(text += strspn(text, " \t"));
    while (size && isblank((unsigned char)text[size - 1]))
        text[--size] = '\0';
    return text;
}

/* Parts are divided by dots or by slashes, whichever comes first. The other is part of a name. */
static void use_dots(char *name)
{
    if (name[strcspn(name, "./")] != '/')
        return;
    for (; *name; name++)
        *name = (char)(*name == '/' ? '.' : *name == '.' ? '/' : *name);
}

static void add(json_t *settings, const char *name, const char *value, int line, bool other_port)
{
    json_array_append_new(settings,
                          json_pack("{s:s, s:o, s:i, s:b}", "name", name, "value", json_text(value),
                                    "line", line, "other_port", other_port));
}

/* net.FAMILY.conf.PORT.NAME or net.FAMILY.neigh.PORT.NAME */
static void add_for_ports(json_t *settings, const char *name, const char *value, int line,
                          const char *const ports[2])
{
    const char *port = strchr(strchr(strchr(name, '.') + 1, '.') + 1, '.') + 1,
               *rest = strrchr(name, '.');
    AUTO_FREE char *pattern = format_text("%.*s", (int)(rest - port), port);
    for (char *slash; (slash = strchr(pattern, '/'));)
        *slash = '.';
    bool is_default = strcmp(pattern, "default") == 0,
         is_general = is_default || strcmp(pattern, "all") == 0;
    size_t before = json_array_size(settings);
    if (is_general)
        add(settings, name, value, line, false);
    for (int side = 0; side < 2; side++) {
        AUTO_FREE char *own =
            format_text("%.*s%s%s", (int)(port - name), name, side ? "out" : "in", rest);
        if ((is_default && strncmp(rest, ".gc_thresh", strlen(".gc_thresh")) != 0 &&
             strcmp(rest, ".gc_interval") != 0) ||
            fnmatch(pattern, ports[side], 0) == 0)
            add(settings, own, value, line, false);
    }
    if (json_array_size(settings) == before)
        add(settings, name, value, line, true);
}

static bool is_name(const char *name)
{
    const char *rest = name;
    while (isalnum((unsigned char)*rest) || (*rest && strchr("._-*/", *rest)))
        rest++;
    return !*rest && isalpha((unsigned char)*name) && strchr(name, '.') && !strstr(name, "..");
}

static bool parse_line(json_t *settings, char *text, int line, const char *const ports[2])
{
    char *name = trim(strsep(&text, "="));
    if ((!*name && !text) || *name == '#' || *name == ';')
        return true;
    name += *name == '-'; /* "ignore a failure" */
    use_dots(name);
    if (!text || !is_name(name))
        return fail("'%s' does not start a setting such as net.ipv4.ip_forward = 1", name);
    if (fnmatch("net.+([!.]).@(conf|neigh).+([!.]).*", name, FNM_EXTMATCH) == 0)
        add_for_ports(settings, name, trim(text), line, ports);
    else if (strchr(name, '/'))
        return fail("'%s' has both dots and slashes", name);
    else
        add(settings, name, trim(text), line, false);
    return json_array_size(settings) <= SETTINGS_MAX || fail("more than %d settings", SETTINGS_MAX);
}

json_t *sysctl_file_parse(const char *path, const char *text, const char *const ports[2])
{
    json_auto_t *settings = json_array();
    AUTO_FREE char *copy = format_text("%s", text);
    char *rest = copy;
    for (int line = 1; rest; line++)
        if (!parse_line(settings, strsep(&rest, "\n"), line, ports)) {
            failure_prepend("%s:%d", path, line);
            return NULL;
        }
    return json_incref(settings);
}
