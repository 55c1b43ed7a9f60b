#include "nft.h"

#include <stdlib.h>
#include <string.h>

#include "common/journal.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/stop.h"
#include "link/namespace.h"

#define NFT_TIMEOUT_NS (120 * SECOND_NS)
#define STANDARD_INPUT "/dev/stdin"

/* Of what the kernel refuses, nft can give only the errno. */
static void explain_errno(const char *message)
{
    if (strstr(message, "not supported, in: chain"))
        failure_append("; a nat chain needs a priority above -200, and any chain a hook that its "
                       "type and family have");
    else if (strstr(message, "rule: No such file") || strstr(message, "not supported"))
        failure_append("; unless something that this names is missing, the DUT's kernel may lack "
                       "the feature: try kernel=debian:stable");
    else if (strstr(message, "in: delete ") || strstr(message, "in: flush "))
        failure_append("; the router starts with no tables, so add it first");
}

/* nft starts with "FILE:LINE:COLUMNS: Error: ...", and goes on to draw the line. */
static void restate_error(const char *file)
{
    const char *message = failure_message();
    bool in_file = strncmp(message, STANDARD_INPUT, strlen(STANDARD_INPUT)) == 0;
    const char *rest = in_file ? message + strlen(STANDARD_INPUT) : message;
    const char *line = rest + strcspn(rest, "\n");
    line += strspn(line, "\n\t ");
    failure_set("%s%s%.*s%s%.*s", file, in_file || !*file ? "" : ": ", (int)strcspn(rest, "\n"),
                rest, *line ? ", in: " : "", (int)strcspn(line, "\n"), line);
    explain_errno(failure_message());
}

/* A kernel that cannot even list its tables has no nftables, whatever the ruleset. */
static void explain_refusal(const char *file)
{
    AUTO_FREE char *refusal = format_text("%s", failure_message());
    AUTO_FREE char *tables = process_run((const char *[]){"nft", "list", "tables", NULL},
                                         (struct attachment){0}, NFT_TIMEOUT_NS);
    if (!tables && !stop_requested()) {
        (void)fail_unsupported("the kernel has no nftables (Linux 3.13 or later, with NF_TABLES)");
        return;
    }
    failure_set("%s", refusal);
    restate_error(file);
}

/* The ruleset is attached, or nothing. The result is the one that the kernel then has, with its
 * "counters" or with its sets' elements. An error starts with "file", if that is given, and the
 * line. */
json_t *op_nft(const struct message *request)
{
    const char *file = "";
    int counters = false;
    if (!unpack(request->body, "{s?s, s?b}", "file", &file, "counters", &counters) ||
        (namespace_is_shared() && !journal_record("nft", json_null())))
        return NULL;
    AUTO_FREE char *printed = process_run((const char *[]){"nft", "-f", STANDARD_INPUT, NULL},
                                          request->attachment, NFT_TIMEOUT_NS);
    if (!printed) {
        if (!failure_is_unsupported())
            explain_refusal(file);
        return NULL;
    }
    AUTO_FREE char *ruleset =
        process_run((const char *[]){"nft", counters ? "-t" : "-s", "list", "ruleset", NULL},
                    (struct attachment){0}, NFT_TIMEOUT_NS);
    return ruleset ? json_pack("{s:o}", "ruleset", json_text(ruleset)) : NULL;
}

/* The table is the only one that a shared namespace gets. It may not have come about. */
bool nft_remove(const json_t *unused)
{
    (void)unused;
    free(process_run((const char *[]){"nft", "delete", "table", "inet", "fwdlab_path", NULL},
                     (struct attachment){0}, NFT_TIMEOUT_NS));
    return true;
}
