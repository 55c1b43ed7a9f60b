/* fwdlab live: sends until stopped, shows each second's figures, and takes changes from the keys.
 */
#include <signal.h>

#include "commands.h"
#include "common/memory.h"
#include "common/stop.h"
#include "common/text.h"
#include "folder.h"
#include "host/launcher.h"
#include "host/progress.h"
#include "live/session.h"
#include "report/report.h"
#include "results/render/show.h"

/* Its cells are not known beforehand, so it has no plan that could be resumed. */
static struct store *open_store(const char *folder, const struct plan *plan,
                                const struct survey *survey, struct operands words)
{
    json_auto_t *campaign = describe_campaign("live", plan, survey, words);
    json_object_set_new(campaign, "plan", json_pack("{s:[]}", "grids"));
    struct store *store = store_open(folder, campaign);
    if (!store || !store_find(store, 0, 1))
        return store;
    store_close(store);
    failure_set("%s holds a live run already; choose another --out", folder);
    return NULL;
}

static int run_live(struct live_run *run)
{
    stop_on_signals();
    AUTO_FREE char *limit = format_seconds((double)run->settings->limit_ns / 1e9);
    progress_notice("Results in %s: sending for %s at most", run->folder, limit);
    bool stored = live_run(run);
    store_close(run->store);
    if (!stored ||
        (run->records && !run->prints_json &&
         !show_folders(&run->folder, 1, OUTPUT_TABLE, stdout)) ||
        (run->records && !report_write(&run->folder, 1, NULL)))
        return report_failure(EXIT_BAD_RESULT);
    if (run->signal && (run->signal != SIGINT || stop_requested())) /* Ctrl-C is one way to quit */
        return EXIT_SIGNAL_BASE + run->signal;
    return run->bad ? EXIT_BAD_RESULT : EXIT_DONE;
}

int command_live(int argc, const char **argv)
{
    AUTO_FREE char *folder = NULL;
    int json = 0;
    const struct poptOption table[] = {
        {"out", 'o', POPT_ARG_STRING, &folder, 0, "the folder for the results", "DIR"},
        {"json", 0, POPT_ARG_NONE, &json, 0, "print a line of JSON each second, also on a terminal",
         NULL},
        POPT_TABLEEND};
    struct operands words = parse_options(argc, argv, table, "[KEY=VALUE]...");
    AUTO(plan_free) struct plan plan = {0};
    AUTO(settings_free) struct settings settings = {0};
    AUTO(survey_free) struct survey survey = {0};
    if (!plan_build(words.words, (size_t)words.count, &plan) || !settings_make(&settings, &plan) ||
        !survey_plan(&plan, (struct shard){0, 1}, &survey) ||
        (survey.rights && !launcher_start_as_root()) || !survey_try_settings(&survey, &plan))
        return report_failure(EXIT_BAD_USAGE);
    folder = folder ?: make_new_folder("live");
    struct live_run run = {&settings, folder,
                           folder ? open_store(folder, &plan, &survey, words) : NULL,
                           .prints_json = json};
    return run.store ? run_live(&run) : report_failure(EXIT_BAD_USAGE);
}
