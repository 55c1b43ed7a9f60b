/* A ruleset of either kind, and a sysctl.conf, through all that reads or rewrites their text. */
#include "fuzz.h"

#include <assert.h>
#include <string.h>

#include "common/memory.h"
#include "ruleset/counters.h"
#include "ruleset/fold.h"
#include "ruleset/ports.h"
#include "ruleset/sysctl_file.h"

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = format_text("%.*s\n", (int)size, size ? (const char *)data : "");
    json_decref(nft_ports(text));
    json_decref(iptables_ports(text));
    json_decref(sysctl_file_parse("input", text, (const char *[]){"eth0", "wan0.7"}));
    AUTO_FREE char *folded = ruleset_fold(text, &(struct folding){0});
    assert(count_lines(folded) == count_lines(text));
    for (enum ruleset_kind kind = 0; kind < RULESET_KINDS; kind++) {
        json_auto_t *rules = json_array();
        struct ruleset ruleset = {.kind = kind, .name = "input", .text = text};
        AUTO_FREE char *counting = ruleset_add_counters(&ruleset, folded, rules);
        ruleset_read_counters(kind, counting, rules);
    }
    return 0;
}
