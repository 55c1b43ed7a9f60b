#include "probe.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "host/child.h"
#include "host/command.h"
#include "host/launcher.h"
#include "host/progress.h"
#include "host/scratch.h"
#include "kernel/git.h"
#include "results/store/members.h"

#define RUN_TIMEOUT_NS (INT64_C(12) * 3600 * SECOND_NS)
enum { TRIES_IF_INVALID = 3, RUN_BAD_RESULT = 1, RUN_BAD_USAGE = 2 };

/* BOOT_SPOILED is the tester's fault, and so worth another try. */
enum boot { BOOT_MEASURED, BOOT_SPOILED, BOOT_BROKEN, BOOT_ERROR };

static char *commit_folder(const struct checkpoint *checkpoint, const char *commit)
{
    return format_text("%s/" SHORT_ID, checkpoint->folder, commit);
}

static char *boot_folder(const struct checkpoint *checkpoint, const char *commit, unsigned boot)
{
    return format_text("%s/" SHORT_ID "/%u", checkpoint->folder, commit, boot);
}

unsigned probe_boots(const struct checkpoint *checkpoint, const char *commit)
{
    for (unsigned boots = 0;; boots++) {
        AUTO_FREE char *folder = boot_folder(checkpoint, commit, boots + 1);
        if (access(folder, F_OK) != 0)
            return boots;
    }
}

static bool run_campaign(const struct question *question, const char *kernel, const char *out,
                         const char *log_path, int *status)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return fail("fwdlab was replaced while it ran");
    AUTO(command_free) struct command command = {0};
    command_add_all(&command, (const char *[]){program, "run", "--out", out, "--", NULL});
    command_add(&command, "kernel=%s", kernel);
    for (size_t i = 0; i < question->word_count; i++)
        command_add(&command, "%s", question->words[i]);
    AUTO_CLOSE int log = scratch_open_log(log_path);
    struct child child = {.argv = command.argv,
                          .output = log,
                          .errors = log,
                          .timeout_ns = RUN_TIMEOUT_NS,
                          .shares_launcher = launcher_is_root()};
    return log >= 0 && scratch_remove(out) && child_run(&child, status);
}

/* Until the ends have chosen a cell, any will do. */
static enum boot judge_records(const struct checkpoint *checkpoint, const char *folder)
{
    AUTO(campaign_free) struct campaign campaign = {0};
    if (!campaign_load(&campaign, &folder, 1))
        return BOOT_ERROR;
    const struct result *lost = NULL;
    for (size_t i = 0; i < campaign.cell_count; i++) {
        const struct result *cell = &campaign.cells[i];
        if (checkpoint->metric && cell->index != checkpoint->cell)
            continue;
        if (json_array_size(cell->ok))
            return BOOT_MEASURED;
        lost = cell;
    }
    if (!lost) {
        failure_set("%s lacks records", folder);
        return BOOT_ERROR;
    }
    const char *status = result_status(lost), *reason = result_last_text(lost, status, "reason");
    failure_set("%s: %.*s; see %s", status, (int)strcspn(reason ?: "", "\n"), reason ?: "", folder);
    return strcmp(status, "invalid") == 0 ? BOOT_SPOILED : BOOT_BROKEN;
}

/* The keys were checked beforehand, so bad usage means that the build made no kernel. */
static enum boot boot_once(const struct checkpoint *checkpoint, const char *kernel, const char *out,
                           const char *log_path)
{
    int status;
    if (!run_campaign(checkpoint->question, kernel, out, log_path, &status))
        return BOOT_ERROR;
    if (status <= RUN_BAD_RESULT)
        return judge_records(checkpoint, out);
    AUTO_FREE char *log = file_read_text("%s", log_path);
    failure_set("the run ended with status %d: %s", status, log_cause(log));
    return status == RUN_BAD_USAGE ? BOOT_BROKEN : BOOT_ERROR;
}

static bool add_boot(const struct checkpoint *checkpoint, const char *commit, const char *kernel,
                     unsigned number, bool *commit_is_broken)
{
    AUTO_FREE char *folder = commit_folder(checkpoint, commit);
    AUTO_FREE char *out = format_text("%s/unfinished", folder);
    AUTO_FREE char *log_path = format_text("%s/run.log", folder);
    AUTO_FREE char *kept = boot_folder(checkpoint, commit, number);
    if (!folder_make(folder))
        return false;
    enum boot boot = BOOT_SPOILED;
    for (int tries = 0; tries < TRIES_IF_INVALID && boot == BOOT_SPOILED; tries++) {
        progress_notice("Measuring " SHORT_ID ", boot %u", commit, number);
        boot = boot_once(checkpoint, kernel, out, log_path);
    }
    *commit_is_broken = boot == BOOT_SPOILED || boot == BOOT_BROKEN;
    return boot == BOOT_MEASURED && scratch_rename(out, kept);
}

bool probe_measure(const struct checkpoint *checkpoint, const char *commit, unsigned boots,
                   bool *commit_is_broken)
{
    unsigned done = probe_boots(checkpoint, commit);
    *commit_is_broken = false;
    if (done >= boots)
        return true;
    AUTO_FREE char *folder = commit_folder(checkpoint, commit);
    AUTO_FREE char *kernel =
        kernel_build(&checkpoint->question->recipe, commit, folder, commit_is_broken);
    while (kernel && done < boots &&
           add_boot(checkpoint, commit, kernel, done + 1, commit_is_broken))
        done++;
    return done == boots;
}

bool probe_load(struct probe *probe, const struct checkpoint *checkpoint, const char *commit)
{
    *probe = (struct probe){.boots = probe_boots(checkpoint, commit)};
    probe->folders = allocate(probe->boots + 1, sizeof *probe->folders);
    for (unsigned i = 0; i < probe->boots; i++)
        probe->folders[i] = boot_folder(checkpoint, commit, i + 1);
    if (!campaign_load(&probe->campaign, (const char *const *)probe->folders, probe->boots))
        return false;
    return json_array_size(probe->campaign.headers) == 1 ||
           fail("the kernel or an input changed between the boots of " SHORT_ID
                "; remove %s/" SHORT_ID " to measure it again",
                commit, checkpoint->folder, commit);
}

void probe_free(struct probe *probe)
{
    campaign_free(&probe->campaign);
    for (unsigned i = 0; i < probe->boots; i++)
        free(probe->folders[i]);
    free(probe->folders);
}

const struct result *probe_cell(const struct probe *probe, const struct checkpoint *checkpoint)
{
    for (size_t i = 0; i < probe->campaign.cell_count; i++)
        if (probe->campaign.cells[i].index == checkpoint->cell)
            return &probe->campaign.cells[i];
    return NULL;
}

bool contrast_make(struct contrast *contrast, const struct checkpoint *checkpoint,
                   const char *before, const char *after)
{
    contrast_free(contrast);
    return probe_load(&contrast->before, checkpoint, before) &&
           probe_load(&contrast->after, checkpoint, after) &&
           pair_campaigns(&contrast->pairing, &contrast->before.campaign,
                          &contrast->after.campaign) &&
           comparison_make(&contrast->comparison, &contrast->pairing, checkpoint->question->metric,
                           checkpoint->question->threshold);
}

void contrast_free(struct contrast *contrast)
{
    comparison_free(&contrast->comparison);
    pairing_free(&contrast->pairing);
    probe_free(&contrast->before);
    probe_free(&contrast->after);
    *contrast = (struct contrast){0};
}
