/* fwdlab bisect: checks the question, and finds the kernel commit that made a metric worse. */
#include <stdlib.h>

#include "bisect/conclusion.h"
#include "bisect/history.h"
#include "campaign/survey.h"
#include "commands.h"
#include "common/memory.h"
#include "common/stop.h"
#include "common/text.h"
#include "host/command.h"
#include "host/launcher.h"
#include "host/progress.h"
#include "kernel/git.h"
#include "results/store/members.h"

enum { DEFAULT_BOOTS = 6, BOOTS_MAX = 100 };

/* popt fills the first part. It all lasts as long as the program. */
struct request {
    char *repository, *good, *bad, *build, *kernel, *metric, *threshold, *boots, *folder;
    int json;
    struct question question;
};

static bool read_criteria(const struct request *request, struct question *question)
{
    if (!parse_threshold(request->threshold, &question->threshold))
        return false;
    uint64_t boots = DEFAULT_BOOTS;
    if (request->boots && !parse_count(request->boots, 1, BOOTS_MAX, &boots))
        return fail_context("--boots");
    question->boots_max = (unsigned)boots;
    question->metric = request->metric ? metric_find(request->metric) : NULL;
    return !request->metric || question->metric;
}

static bool read_recipe(const struct request *request, struct recipe *recipe)
{
    const char **command = NULL, *product = request->kernel ?: KERNEL_IMAGE;
    if (request->kernel && !request->build)
        return fail("--kernel names the file that --build leaves, so it needs --build");
    AUTO_FREE char *parts = format_text("/%s/", product);
    if (strstr(parts, "//") || strstr(parts, "/../"))
        return fail("--kernel '%s' is not a file's path within the work tree", product);
    int count, error = request->build ? poptParseArgvString(request->build, &count, &command) : 0;
    *recipe = (struct recipe){request->repository, command, product};
    return !error || fail("--build '%s' is not a command: %s", request->build, poptStrerror(error));
}

static bool read_ends(const struct request *request, struct question *question)
{
    if (!request->repository || !request->good || !request->bad)
        return fail("give --repo DIR, --good REV and --bad REV");
    question->good = git_resolve(request->repository, request->good);
    question->bad = question->good ? git_resolve(request->repository, request->bad) : NULL;
    return question->bad && history_check(request->repository, question->good, question->bad);
}

/* The plan is checked as that of the good end, which needs no kernel to exist yet. */
static bool build_plan(const struct question *question, struct plan *plan)
{
    AUTO(command_free) struct command words = {0};
    for (size_t i = 0; i < question->word_count; i++) {
        const char *word = question->words[i];
        if (strstr(word, "kernel=") == word || strstr(word, "kernel_repo=") == word)
            return fail("%s: the kernels come from --repo", word);
        command_add(&words, "%s", word);
    }
    command_add(&words, "kernel=git:%s", question->good);
    command_add(&words, "kernel_repo=%s", question->recipe.repository);
    return plan_build(words.argv, words.count, plan);
}

static bool all_count_instructions(const struct plan *plan)
{
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(cell_free) struct cell cell = {0};
        if (!plan_cell(plan, i, &cell) || !cell.counts_instructions)
            return false;
    }
    return true;
}

static bool read_plan(struct question *question)
{
    AUTO(plan_free) struct plan plan = {0};
    AUTO(survey_free) struct survey survey = {0};
    if (!build_plan(question, &plan) || !survey_plan(&plan, (struct shard){0, 1}, &survey) ||
        (survey.rights && !launcher_start_as_root()) || !survey_try_settings(&survey, &plan))
        return false;
    question->counts_instructions = all_count_instructions(&plan);
    size_t i;
    json_t *grid;
    json_array_foreach(plan.grids, i, grid) /* another path to the same commits may resume */
        json_object_del(grid, "kernel_repo");
    question->plan = json_pack("{s:O, s:O}", "grids", plan.grids, "inputs", survey.inputs);
    return true;
}

static int bisect(const struct request *request)
{
    AUTO(checkpoint_close) struct checkpoint checkpoint;
    AUTO(conclusion_free) struct conclusion conclusion = {0};
    if (!checkpoint_open(&checkpoint, &request->question, request->folder))
        return report_failure(EXIT_BAD_USAGE);
    stop_on_signals();
    progress_notice("Results in %s", checkpoint.folder);
    if (bisection_run(&checkpoint, &conclusion) && !stop_requested()) {
        (request->json ? conclusion_write_json : conclusion_write)(&conclusion, &checkpoint,
                                                                   stdout);
        return conclusion.outcome == OUTCOME_FOUND ? EXIT_DONE : EXIT_BAD_RESULT;
    }
    if (!stop_requested())
        return report_failure(EXIT_BAD_RESULT);
    progress_notice("Stopped. To go on, run the same command again");
    return EXIT_SIGNAL_BASE + stop_signal;
}

int command_bisect(int argc, const char **argv)
{
    static struct request request;
    const struct poptOption options[] = {
        {"repo", 0, POPT_ARG_STRING, &request.repository, 0, "a clone of Linux; it is only read",
         "DIR"},
        {"good", 0, POPT_ARG_STRING, &request.good, 0, "a commit without the regression", "REV"},
        {"bad", 0, POPT_ARG_STRING, &request.bad, 0, "a commit with it", "REV"},
        {"metric", 0, POPT_ARG_STRING, &request.metric, 0,
         "what got worse (default: each measure's main result)", "NAME"},
        {"threshold", 0, POPT_ARG_STRING, &request.threshold, 0,
         "the least change that matters (default: 2%)", "PERCENT"},
        {"boots", 0, POPT_ARG_STRING, &request.boots, 0,
         "the most boots of a commit that stays unclear (default: 6)", "N"},
        {"build", 0, POPT_ARG_STRING, &request.build, 0,
         "builds a kernel in the work tree (default: make, with the shipped configuration)",
         "COMMAND"},
        {"kernel", 0, POPT_ARG_STRING, &request.kernel, 0,
         "the bzImage or .deb that --build leaves (default: " KERNEL_IMAGE ")", "FILE"},
        {"out", 'o', POPT_ARG_STRING, &request.folder, 0,
         "the folder for the results; one that holds this bisection is resumed", "DIR"},
        {"json", 0, POPT_ARG_NONE, &request.json, 0, "print JSON", NULL},
        POPT_TABLEEND};
    struct operands words = parse_options(
        argc, argv, options, "--repo DIR --good REV --bad REV [SCENARIO] [KEY=VALUE]...");
    struct question *question = &request.question;
    *question = (struct question){.words = words.words, .word_count = (size_t)words.count};
    if (!read_criteria(&request, question) || !read_recipe(&request, &question->recipe) ||
        !read_ends(&request, question) || !read_plan(question))
        return report_failure(EXIT_BAD_USAGE);
    return bisect(&request);
}
