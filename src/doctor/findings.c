#include "findings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"

static const char *const health_names[] = {"ok", "unknown", "noise", "lacking", "problem"};

void finding_add(const struct check_output *output, enum health health, const char *fix,
                 const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    json_array_append_new(output->findings,
                          json_pack("{s:s, s:s, s:s, s:o, s:o}", "machine", output->machine,
                                    "check", output->check, "status", health_names[health],
                                    "finding", json_text(text), "fix",
                                    fix ? json_text(fix) : json_null()));
}

char *fix_by_boot_arguments(const char *name, const char *arguments)
{
    return format_text("echo 'GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX %s\"' | sudo tee "
                       "/etc/default/grub.d/fwdlab-%s.cfg && sudo update-grub # then reboot",
                       arguments, name);
}

static const char *member(const json_t *findings, size_t index, const char *name)
{
    return json_string_value(json_object_get(json_array_get(findings, index), name));
}

bool findings_have_problem(const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (strcmp(member(findings, i, "status"), health_names[HEALTH_PROBLEM]) == 0)
            return true;
    return false;
}

/* A fix is never wrapped, so that it can be copied. */
void findings_print(const json_t *findings, FILE *out)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *machine = member(findings, i, "machine"), *fix = member(findings, i, "fix");
        if (!i || strcmp(machine, member(findings, i - 1, "machine")) != 0)
            fprintf(out, "%s%s\n", i ? "\n" : "", machine);
        AUTO_FREE char *text = printable(member(findings, i, "finding"));
        AUTO_FREE char *command = printable(fix ? fix : "");
        fprintf(out, "  %-8s %-11s %s\n", member(findings, i, "status"),
                member(findings, i, "check"), text);
        if (fix)
            fprintf(out, "  %-8s %-11s $ %s\n", "", "", command);
    }
}
