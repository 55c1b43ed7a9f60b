#include "machine.h"

#include <glob.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "file.h"
#include "memory.h"

static json_t *file_text(const char *path)
{
    AUTO_FREE char *text = file_read_text("%s", path);
    return text ? json_text(text) : json_null();
}

static json_t *cpu_model(void)
{
    AUTO_FREE char *text = file_read_text("/proc/cpuinfo");
    char *model = text ? strstr(text, "model name") : NULL;
    if (!model)
        return json_null();
    model += strcspn(model, ":");
    model += strspn(model, ": ");
    return json_text(strsep(&model, "\n"));
}

static json_t *vulnerabilities(void)
{
    json_t *states = json_object();
    glob_t files = {0};
    glob("/sys/devices/system/cpu/vulnerabilities/*", 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        json_object_set_new(states, basename(files.gl_pathv[i]), file_text(files.gl_pathv[i]));
    globfree(&files);
    return states;
}

json_t *machine_describe(void)
{
    struct utsname system;
    uname(&system);
    return json_pack("{s:o, s:o, s:o, s:i, s:o}", "kernel", json_text(system.release), "cmdline",
                     file_text("/proc/cmdline"), "cpu", cpu_model(), "cpus",
                     (int)sysconf(_SC_NPROCESSORS_ONLN), "vulnerabilities", vulnerabilities());
}
