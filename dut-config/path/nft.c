#include "nft.h"

#include <stdlib.h>
#include <string.h>

#include "common/journal.h"
#include "common/memory.h"
#include "common/process.h"
#include "link/namespace.h"

#define NFT_TIMEOUT_NS (120 * SECOND_NS)
#define STANDARD_INPUT "/dev/stdin"

/* nft starts with "FILE:LINE:COLUMNS: Error: ...", and goes on to draw the line. */
static void restate_error(const char *file)
{
    const char *message = failure_message();
    bool in_file = strncmp(message, STANDARD_INPUT, strlen(STANDARD_INPUT)) == 0;
    const char *rest = in_file ? message + strlen(STANDARD_INPUT) : message;
    const char *line = rest + strcspn(rest, "\n");
    line += strspn(line, "\n\t ");
    failure_set("%s%s%.*s%s%.*s", file, in_file ? "" : ": ", (int)strcspn(rest, "\n"), rest,
                *line ? ", in: " : "", (int)strcspn(line, "\n"), line);
}

/* The ruleset is attached. The result is the one that the kernel then has. */
json_t *op_nft(const struct message *request)
{
    const char *file;
    if (!unpack(request->body, "{s:s}", "file", &file) ||
        (namespace_is_shared() && !journal_record("nft", json_null())))
        return NULL;
    AUTO_FREE char *printed = process_run((const char *[]){"nft", "-f", STANDARD_INPUT, NULL},
                                          request->attachment, NFT_TIMEOUT_NS);
    if (!printed) {
        if (!failure_is_unsupported())
            restate_error(file);
        return NULL;
    }
    AUTO_FREE char *ruleset = process_run((const char *[]){"nft", "-st", "list", "ruleset", NULL},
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
