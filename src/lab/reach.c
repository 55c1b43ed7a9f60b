#include "reach.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"
#include "host/shipped.h"
#include "site.h"

#define RETRY_NS SECOND_NS
#define CLAIM_NS (HEARTBEAT_LOST_NS + 30 * SECOND_NS)

/* The program comes as the attachment of a first request, so one connection does it all. Its file
 * is deleted before it is filled, so nothing can leave it behind. The loop passes over heartbeats
 * and that request's line; $1 is the program's size. */
static const char bootstrap[] = "set -e; f=$(mktemp \"${TMPDIR:-/var/tmp}/fwdlab.XXXXXX\"); "
                                "exec 8>\"$f\" 9<\"$f\"; rm \"$f\"; chmod 700 /proc/self/fd/9; "
                                "while read -r line && [ -z \"$line\" ]; do :; done; "
                                "head -c \"$1\" >&8; exec 8>&-; exec /proc/self/fd/9 --greet";

static json_t *start_agent(const struct site *site, struct agent *agent)
{
    AUTO_FREE char *path = shipped_path("dut-config/fwdlab-dut");
    AUTO(file_unmap) struct attachment program = {0};
    if (!file_map(path, &program))
        return NULL;
    json_auto_t *words = json_pack("[s, s, s, s, o]", "sh", "-c", bootstrap, "sh",
                                   json_sprintf("%zu", program.bytes));
    json_auto_t *greeting =
        site_start_agent(site, words, agent, "the DUT's agent")
            ? agent_request(agent, (struct request){"copy", .attachment = program})
            : NULL;
    return greeting ? agent_request(agent, (struct request){"claim", .lasts_ns = CLAIM_NS}) : NULL;
}

/* `*is_silent` tells a DUT that does not answer from one that refuses. */
static json_t *await_dut(const struct cabled *cabled, struct agent *agent, const char *old_id,
                         bool *is_silent)
{
    int64_t end_ns = now_ns() + (cabled->was_reached ? cabled->file.boot_timeout_ns : 0);
    for (;;) {
        json_auto_t *boot = start_agent(&cabled->file.dut, agent);
        const char *id = json_string_value(json_object_get(boot, "id"));
        if (id && !(old_id && strcmp(id, old_id) == 0))
            return json_incref(boot);
        if (id)
            failure_set("it still runs the old kernel");
        *is_silent = id || agent->lost;
        agent->lost = true; /* how its connection ends is of no interest */
        agent_stop(agent);
        if (!*is_silent || now_ns() >= end_ns || !pause_for(RETRY_NS))
            return NULL;
        progress_activity("waiting for the DUT");
    }
}

json_t *reach_dut(struct cabled *cabled, struct agent *agent, const char *old_id)
{
    const struct lab_file *file = &cabled->file;
    bool is_silent = false;
    json_t *boot = await_dut(cabled, agent, old_id, &is_silent);
    if (!boot && is_silent && cabled->was_reached && file->power_cycle && !stop_requested()) {
        progress_notice("%s does not answer, so it is power-cycled", file->dut.ssh);
        if (site_run(&(struct site){0}, file->power_cycle, (struct attachment){0}))
            boot = await_dut(cabled, agent, old_id, &is_silent);
        else
            failure_prepend("dut.power_cycle");
    }
    if (!stop_requested())
        cabled->was_reached = boot; /* so that the remaining records do not each wait again */
    if (!boot)
        failure_prepend("%s", file->dut.ssh);
    return boot;
}
