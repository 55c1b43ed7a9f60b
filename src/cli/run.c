/* fwdlab run: checks a plan, runs it into a folder, and shows the results. */
#include <stdlib.h>
#include <unistd.h>

#include "campaign/runner.h"
#include "commands.h"
#include "common/memory.h"
#include "common/stop.h"
#include "common/text.h"
#include "folder.h"
#include "host/launcher.h"
#include "host/progress.h"
#include "host/put_off.h"
#include "report/report.h"
#include "results/render/show.h"

enum { SHARDS_MAX = 10000 };

struct run_options {
    char *folder, *shard;
    int json, dry_run;
};

static bool print_cell(const struct plan *plan, const struct survey *survey, size_t index,
                       bool json)
{
    AUTO(cell_free) struct cell cell = {0};
    if (!plan_cell(plan, index, &cell))
        return false;
    json_auto_t *object = json_pack("{s:I, s:O}", "cell", (json_int_t)index, "params", cell.params);
    AUTO_FREE char *label = json ? record_line(object) : survey_label(survey, &cell);
    AUTO_FREE char *shown = printable(label);
    puts(json ? label : shown);
    return true;
}

static void print_size(FILE *out, const struct plan *plan, const struct survey *survey)
{
    size_t records = survey->schedule.count;
    AUTO_FREE char *time = format_seconds(survey_seconds(survey, &survey->schedule));
    fprintf(out, "%zu cell%s, %zu record%s, about %s\n", plan->cell_count,
            plan->cell_count == 1 ? "" : "s", records, records == 1 ? "" : "s", time);
}

static void mention_idle_keys(const struct survey *survey)
{
    const char *name;
    json_t *unused;
    json_object_foreach(survey->idle, name, unused)
        progress_notice("Note: %s has no effect on any cell of this campaign", name);
}

static int dry_run(const struct plan *plan, const struct survey *survey, bool json)
{
    mention_idle_keys(survey);
    put_off_print();
    for (size_t i = 0; i < plan->cell_count; i++)
        if (!print_cell(plan, survey, i, json))
            return report_failure(EXIT_BAD_USAGE);
    print_size(json ? stderr : stdout, plan, survey);
    return EXIT_DONE;
}

static int conclude(const struct campaign_run *run, const struct run_options *options, bool stored)
{
    int status = !stored ? report_failure(EXIT_BAD_RESULT) : run->bad ? EXIT_BAD_RESULT : EXIT_DONE;
    const char *folder = options->folder;
    if (!options->json && run->finished && !show_folders(&folder, 1, OUTPUT_TABLE, stdout))
        status = report_failure(EXIT_BAD_RESULT);
    fflush(stdout);
    if (run->finished && !report_write(&folder, 1, NULL))
        status = report_failure(EXIT_BAD_RESULT);
    if (run->finished == run->planned)
        return status;
    progress_notice(
        "Stopped after %zu of %zu records. To go on, run the same command with --out %s",
        run->finished, run->planned, folder);
    return stop_requested() ? EXIT_SIGNAL_BASE + stop_signal : status;
}

static int run_campaign(const struct plan *plan, const struct survey *survey, struct operands words,
                        struct run_options *options)
{
    if (!options->folder)
        options->folder = make_new_folder(plan->name ?: "run");
    json_auto_t *campaign = describe_campaign("run", plan, survey, words);
    struct campaign_run run = {.plan = plan,
                               .survey = survey,
                               .folder = options->folder,
                               .store =
                                   options->folder ? store_open(options->folder, campaign) : NULL,
                               .print_records = options->json};
    if (!run.store)
        return report_failure(EXIT_BAD_USAGE);
    if (!campaign_can_resume(&run)) {
        store_close(run.store);
        return report_failure(EXIT_BAD_USAGE);
    }
    stop_on_signals();
    mention_idle_keys(survey);
    AUTO_FREE char *shown = printable(options->folder);
    fprintf(stderr, "Results in %s: ", shown);
    print_size(stderr, plan, survey);
    bool stored = campaign_run(&run);
    store_close(run.store);
    return conclude(&run, options, stored);
}

static bool parse_shard(const char *text, struct shard *shard)
{
    AUTO_FREE char *copy = format_text("%s", text ? text : "1/1");
    char *rest = copy;
    const char *first = strsep(&rest, "/");
    uint64_t index = 1, count = 1;
    bool parsed =
        rest && parse_count(rest, 1, SHARDS_MAX, &count) && parse_count(first, 1, count, &index);
    *shard = (struct shard){(unsigned)index - 1, (unsigned)count};
    return parsed ||
           fail("--shard %s is not I/N, with I from 1 to N and N up to %d", text, SHARDS_MAX);
}

int command_run(int argc, const char **argv)
{
    struct run_options options = {0};
    const struct poptOption table[] = {
        {"out", 'o', POPT_ARG_STRING, &options.folder, 0,
         "the folder for the results; one that holds this campaign is resumed", "DIR"},
        {"json", 0, POPT_ARG_NONE, &options.json, 0, "print each record as a line of JSON", NULL},
        {"shard", 0, POPT_ARG_STRING, &options.shard, 0,
         "run only the Ith of N parts of the campaign, from 1", "I/N"},
        {"dry-run", 'n', POPT_ARG_NONE, &options.dry_run, 0,
         "print the cells and an estimate of the time", NULL},
        POPT_TABLEEND};
    struct operands words = parse_options(argc, argv, table, "[SCENARIO] [KEY=VALUE]...");
    AUTO(plan_free) struct plan plan = {0};
    AUTO(survey_free) struct survey survey = {0};
    struct shard shard;
    int status;
    if (!plan_build(words.words, (size_t)words.count, &plan) ||
        !parse_shard(options.shard, &shard) || !survey_plan(&plan, shard, &survey) ||
        (survey.rights && (!options.dry_run || geteuid() == 0) && !launcher_start_as_root()) ||
        !survey_try_settings(&survey, &plan))
        status = report_failure(EXIT_BAD_USAGE);
    else if (options.dry_run)
        status = dry_run(&plan, &survey, options.json);
    else
        status = run_campaign(&plan, &survey, words, &options);
    free(options.folder);
    free(options.shard);
    return status;
}
