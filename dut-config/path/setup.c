#include "setup.h"

#include <signal.h>
#include <string.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/process.h"
#include "link/names.h"

#define SETUP_TIMEOUT_NS (240 * SECOND_NS)
#define IPTABLES_TIMEOUT_NS (120 * SECOND_NS)

static char *one_line(char *text)
{
    for (char *end; (end = strchr(text, '\n'));)
        *end = ' ';
    return text;
}

/* The script is read whole first, so that its commands cannot take it for their input. */
json_t *op_setup(const struct message *request)
{
    const char *file;
    char own[IF_NAMESIZE];
    if (!unpack(request->body, "{s:s}", "file", &file))
        return NULL;
    AUTO_FREE char *in = format_text("%s", link_own_name("in", own));
    const char *argv[] = {"/bin/sh", "-ec", "export IN=\"$1\" OUT=\"$2\"; shift 2; eval \"$(cat)\"",
                          file,      in,    link_own_name("out", own),
                          NULL};
    AUTO(printed_free) struct printed printed = {0};
    if (!process_capture((struct launch){.argv = argv, .death_signal = SIGKILL},
                         request->attachment, SETUP_TIMEOUT_NS, &printed))
        return NULL;
    if (printed.status)
        return result_of(fail("it ended with status %d%s%s", printed.status,
                              *printed.errors ? ": " : "", one_line(printed.errors)));
    AUTO_FREE char *ruleset = process_run((const char *[]){"nft", "-st", "list", "ruleset", NULL},
                                          (struct attachment){0}, IPTABLES_TIMEOUT_NS);
    return json_pack("{s:b}", "filters", ruleset && strstr(ruleset, " hook "));
}

/* Its comments have the time, and its chains their counters even without -c. */
static char *without_remarks(char *listing, bool counters)
{
    char *out = listing;
    for (char *rest = listing; rest;) {
        const char *line = strsep(&rest, "\n");
        size_t size = *line == ':' && !counters ? strcspn(line, "[") : strlen(line);
        if (*line == '#' || !size)
            continue;
        if (out > listing)
            *out++ = '\n';
        out = (char *)memmove(out, line, size) + size;
    }
    *out = '\0';
    return listing;
}

json_t *op_iptables(const struct message *request)
{
    int family, counters;
    if (!unpack(request->body, "{s:i, s:b}", "family", &family, "counters", &counters))
        return NULL;
    const char *restore[] = {family == 4 ? "iptables-restore" : "ip6tables-restore", "-c", NULL};
    const char *save[] = {family == 4 ? "iptables-save" : "ip6tables-save", counters ? "-c" : NULL,
                          NULL};
    AUTO_FREE char *printed = request->attachment.bytes
                                  ? process_run(restore, request->attachment, IPTABLES_TIMEOUT_NS)
                                  : format_text("%s", "");
    if (!printed) {
        one_line((char *)failure_message());
        return NULL;
    }
    AUTO_FREE char *listing = process_run(save, (struct attachment){0}, IPTABLES_TIMEOUT_NS);
    return listing ? json_pack("{s:o}", "ruleset", json_text(without_remarks(listing, counters)))
                   : NULL;
}
